"""The changes that `whatif` is given: `RSAFS=-1%` is a print, and `ads=-3` sets an input."""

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
from monitor.releases.expectations import Expectations
from monitor.releases.levels import RECENT_PERIODS, next_period, recent_levels
from monitor.releases.scenario_prints import on_the_eve
from monitor.releases.typed_prints import TypedPrint, indicator_named, read_print

RECENT_VALUES = 2600
NAME = re.compile(r"@|[+-]?=")
"""What ends the name in a change."""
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
    def series(self) -> str:
        return self.input.series

    @property
    def usual_move(self) -> float:
        """Its standard deviation, over ten years if it is daily."""
        return float(self.history.tail(RECENT_VALUES).std())

    def moved_to(self, value: float) -> pd.Series:
        """Return the series, with its latest reading moved to a value."""
        moved = self.history.to_numpy(copy=True)
        moved[self.history.index.searchsorted(self.start) :] += value - self.was
        return pd.Series(moved, self.history.index, name=self.history.name, copy=False)

    @property
    def warning(self) -> str | None:
        low, high = self.history.min(), self.history.max()
        if low <= self.value <= high:
            return None
        return f"{self.name} at {self.value:g} is outside all its history, {low:g} to {high:g}"


@dataclass(frozen=True)
class PrintChange:
    """One print of a scenario, beside what we expect of it or what it was published as."""

    name: str
    typed: TypedPrint
    was: float | None
    usual_move: float
    """The standard deviation of its recent prints, or the reach of our 80% range."""
    warning: str | None

    @classmethod
    def of(cls, typed: TypedPrint, expectations: Expectations) -> "PrintChange":
        values, unit = expectations.data.values(typed.series), typed.unit
        assert values is not None
        levels = recent_levels(values, len(values))
        past = pd.Series({period: unit.print_of(levels, period) for period in levels}, dtype=float)
        was, usual_move = past.get(typed.period), float(past.tail(RECENT_PERIODS).std())
        if not typed.is_published:
            eve = on_the_eve(expectations, typed.series, typed.period)
            expectation = eve.of(typed.series, unit)
            was = expectation.expected if expectation else None
            if expectation and expectation.high80 is not None:
                usual_move = expectation.high80 - expectation.expected
        name, warning = typed.series, None
        frequency = expectations.data.config.series_settings[typed.series].frequency
        if typed.period != next_period(values, frequency):
            name += f"@{typed.period}"
        if typed.value < past.min() or typed.value > past.max():
            span = f"{unit.brief(past.min())} to {unit.brief(past.max())}"
            warning = f"{name} at {unit.show(typed.value)} is outside all its history, {span}"
        return cls(name, typed, was, usual_move, warning)

    @property
    def series(self) -> str:
        return self.typed.series

    @property
    def value(self) -> float:
        return self.typed.value


def read_change(text: str, data_as_of: DataAsOf) -> InputChange | TypedPrint:
    """Read one change: a print if it names an indicator or a release, and otherwise an input."""
    config, name = data_as_of.config, NAME.split(text)[0].strip()
    series = indicator_named(name, config)
    if series and (series in config.quoted or name not in _named_inputs(config)):
        return read_print(text, data_as_of)
    if name and name.lower() not in map(str.lower, _inputs(config)) and "=" in text:
        one_of(name, [*_inputs(config), *config.releases], "whatif")
    if "@" in text:
        raise UsageError(f"{name} is not a published indicator, so it takes no period")
    return _read_input(text, data_as_of)


def _read_input(text: str, data_as_of: DataAsOf) -> InputChange:
    match = CHANGE.fullmatch(text.strip())
    if match is None:
        raise UsageError(
            f"cannot read `{text}`. "
            "Write RSAFS=-1% for a print, ads=-3 to set an input, or spread=+50bp to shift one."
        )
    inputs, name = _inputs(data_as_of.config), match["name"].strip()
    if name not in inputs:
        by_case = {known.lower(): known for known in reversed(inputs)}
        name = by_case.get(name.lower()) or one_of(name, inputs, "whatif")
    changed = inputs[name]
    history = data_as_of.values(changed.series)
    if history is None:
        raise UsageError(f"there is no data for {name} to change")
    in_percent = data_as_of.config.series_settings[changed.series].display == "percent"
    is_derived = data_as_of.config.formula(changed.series) is not None
    if in_percent and is_derived and match["unit"] == "%" and match["number"][0] in "+-":
        size = match["number"].lstrip("+")
        raise UsageError(
            f"`{text}` is ambiguous, as {name} is in percent. Write {name}={size} to set it, "
            f"or {name}{match['number'][0]}={size.lstrip('-')} to shift it."
        )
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


def _named_inputs(config: Config) -> dict[str, Input]:
    """Return the recession models' inputs, by the names that those give them."""
    named: dict[str, Input] = {}
    for entry in reversed(list(config.models.values())):
        if isinstance(entry.model, Classifier):
            named |= entry.model.inputs
    return named


def _inputs(config: Config) -> dict[str, Input]:
    """Return every name that can be set: the recession models' inputs, and any series."""
    named = _named_inputs(config)
    averaged = {each.series: each.mean_of_last for each in named.values()}
    for id in list(averaged):
        averaged = dict.fromkeys(config.stored_behind([id]), averaged[id]) | averaged
    for id in config.series:
        named.setdefault(id, Input(series=id, mean_of_last=averaged.get(id, 1)))
    return named
