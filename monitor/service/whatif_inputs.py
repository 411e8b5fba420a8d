"""Reading a scenario's changes: `ads=-3` sets an input, and `spread=+50bp` shifts one."""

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
    amount = float(change["number"]) / (100 if unit == "bp" else 1)
    if change["how"] == "=" and change["number"][0] not in ("+-" if unit else "+"):
        return amount
    shift = amount * abs(was) / 100 if unit == "%" else amount
    return was - shift if change["how"] == "-=" else was + shift


def _start(changed: Input, inputs: Mapping[str, Input], data_as_of: DataAsOf) -> pd.Timestamp:
    readers = [
        i
        for i in inputs.values()
        if i == changed or changed.series in data_as_of.config.stored_behind([i.series])
    ]
    known = replace(data_as_of, ids=[i.series for i in readers]).known().series
    return min(known[i.series].index[-i.mean_of_last :][0] for i in readers if i.series in known)


def _inputs(config: Config) -> dict[str, Input]:
    """Every name that can be set: the recession models' inputs, and any series."""
    classifiers = [
        entry.model for entry in config.models.values() if isinstance(entry.model, Classifier)
    ]
    named = {name: i for model in reversed(classifiers) for name, i in model.inputs.items()}
    weeks = {i.series: i.mean_of_last for i in named.values()}
    for id in list(weeks):
        weeks = dict.fromkeys(config.stored_behind([id]), weeks[id]) | weeks
    return named | {
        id: Input(series=id, mean_of_last=weeks.get(id, 1))
        for id in config.series
        if id not in named
    }
