"""The changes that `whatif` is given: `ads=-3` sets an input, and `spread=+50bp` shifts one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from models.base import Arrays
from models.recession.model import Classifier, Input
from monitor.config.keys import one_of
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.forecasting.data_as_of import DataAsOf

CHANGE = re.compile(
    r"(?P<name>.+?)(?P<how>[+-]?=)\s*(?P<number>[+-]?\d*\.?\d+)\s*(?P<unit>bp|%)?", re.I
)


@dataclass(frozen=True)
class InputChange:
    """One input of a scenario, with its reading today and the value that it is given."""

    name: str
    input: Input
    was: float
    value: float
    history: pd.Series
    start: pd.Timestamp
    """The first period to move: early enough to cover any reading that is derived from it."""

    @property
    def values(self) -> pd.Series:
        """The series, with its latest reading moved to `value`."""
        values = self.history.copy()
        values.loc[self.start :] += self.value - self.was
        return values

    @property
    def warning(self) -> str | None:
        low, high = self.history.min(), self.history.max()
        if low <= self.value <= high:
            return None
        return f"{self.name} at {self.value:g} is outside all its history, {low:g} to {high:g}"


def read_change(text: str, data_as_of: DataAsOf) -> InputChange:
    match = CHANGE.fullmatch(text.strip())
    if match is None:
        raise UsageError(
            f"cannot read `{text}`. "
            "Write ads=-3 to set an input, or spread=+50bp or ads-=1 to shift it."
        )
    inputs, name = _inputs(data_as_of.config), match["name"].strip()
    if name not in inputs:
        by_case = {known.lower(): known for known in reversed(inputs)}
        name = by_case.get(name.lower()) or one_of(name, inputs, "whatif")
    changed = inputs[name]
    history = replace(data_as_of, ids=[changed.series]).known().series.get(changed.series)
    if history is None:
        raise UsageError(f"there is no data for {name} to change")
    was, start = changed.read(Arrays.of(history)), _start(changed, inputs, data_as_of)
    return InputChange(name, changed, was, _new_value(match, was), history, start)


def _new_value(change: re.Match[str], was: float) -> float:
    unit = (change["unit"] or "").lower()
    amount = float(change["number"])
    if unit == "bp":
        amount /= 100
    sign = change["number"][0]
    shifts = change["how"] != "=" or sign == "+" or (sign == "-" and unit != "")
    if not shifts:
        return amount
    if unit == "%":
        amount = amount * abs(was) / 100
    if change["how"] == "-=":
        return was - amount
    return was + amount


def _start(changed: Input, inputs: Mapping[str, Input], data_as_of: DataAsOf) -> pd.Timestamp:
    """Return the first period that any input reads of the changed series."""
    starts = []
    for each in inputs.values():
        if each == changed or changed.series in data_as_of.config.stored_behind([each.series]):
            known = replace(data_as_of, ids=[each.series]).known().series
            if each.series in known:
                starts.append(known[each.series].index[-each.mean_of_last :][0])
    return min(starts)


def _inputs(config: Config) -> dict[str, Input]:
    """Return every name that can be set: the recession models' inputs, and any series."""
    named: dict[str, Input] = {}
    for entry in reversed(list(config.models.values())):
        if isinstance(entry.model, Classifier):
            named |= entry.model.inputs
    averaged = {each.series: each.mean_of_last for each in named.values()}
    for id in list(averaged):
        averaged = dict.fromkeys(config.stored_behind([id]), averaged[id]) | averaged
    for id in config.series:
        named.setdefault(id, Input(series=id, mean_of_last=averaged.get(id, 1)))
    return named
