"""A change from one forecast to a later one, split by input and by cause."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from storage.records import ForecastRecord, Part

INTERACTION = "Inputs acting together"


class Change(NamedTuple):
    """A move from one forecast to a later one, with parts that add up to it."""

    before: ForecastRecord
    after: ForecastRecord
    parts: Sequence[Part]

    @property
    def size(self) -> float:
        return self.after.value - self.before.value

    @property
    def refit(self) -> float:
        return sum(part.change for part in self.parts if part.cause == "refit")

    @property
    def only_refit(self) -> bool:
        return {part.cause for part in self.parts} == {"refit"}

    @property
    def pseudo_real_time(self) -> bool:
        return self.before.pseudo_real_time or self.after.pseudo_real_time

    def parts_by_input(self) -> dict[str, list[Part]]:
        """Return each input's new data and revisions. A refit belongs to no input."""
        by_input = defaultdict(list)
        for part in self.parts:
            if part.cause != "refit":
                by_input[part.input].append(part)
        return by_input

    def readings(self, name: str) -> list[float]:
        """Return an input's reading before and after, or nothing unless there are both."""
        return _readings([self.before, self.after], name)


def change_over(path: Sequence[ForecastRecord]) -> Change:
    """Return the change from the first of some consecutive forecasts to the last.

    A rise in an input can count for more than a larger fall, if the other inputs stood elsewhere
    at the time. Where its sum would then contradict its readings, it is given its net move at its
    average effect, and the rest is put down to the inputs acting together.
    """
    parts = _merged(path[1:])
    if not path[-1].contributions or path[-1].category:
        return Change(path[0], path[-1], parts)  # Its readings are not all that moves it.
    interaction = 0.0
    for reading in path[-1].readings:
        own = _parts_of(reading.input, parts)
        total, net = _total(own), _net_effect(path, reading.input)
        if net is not None and total and total * net <= 0:
            cause = max(own, key=lambda part: abs(part.change)).cause
            parts = [part for part in parts if part not in own] + [Part(reading.input, cause, net)]
            interaction += total - net
    if interaction:
        parts.append(Part(INTERACTION, "new_data", interaction))
    return Change(path[0], path[-1], parts)


def _net_effect(path: Sequence[ForecastRecord], name: str) -> float | None:
    """Return an input's move from first to last, times its average effect for each unit moved."""
    values = _readings(path, name)
    effect = distance = 0.0
    for forecast, (was, now) in zip(path[1:], pairwise(values), strict=False):
        part = _total(_parts_of(name, forecast.parts))
        effect += part if now > was else -part
        distance += abs(now - was)
    return (values[-1] - values[0]) * effect / distance if distance else None


def _merged(forecasts: Sequence[ForecastRecord]) -> list[Part]:
    """Return one part for each input and cause. Only a single surprise keeps its expectation."""
    merged: dict[tuple[str, str], Part] = {}
    for forecast in forecasts:
        for part in forecast.parts:
            key = part.input, part.cause
            if key in merged:
                part = Part(part.input, part.cause, merged[key].change + part.change)
            merged[key] = part
    return list(merged.values())


def _readings(path: Sequence[ForecastRecord], name: str) -> list[float]:
    """Return an input's reading in each forecast, or nothing if any is without it."""
    values = [each.value for forecast in path for each in forecast.readings if each.input == name]
    return values if len(values) == len(path) else []


def _parts_of(name: str, parts: Iterable[Part]) -> list[Part]:
    return [part for part in parts if part.input == name and part.cause != "refit"]


def _total(parts: Iterable[Part]) -> float:
    return sum(part.change for part in parts)
