"""What we expect each published indicator to print next, in its market unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from math import hypot

import pandas as pd

from alerts.outlook import Outlook
from models.base import ModelError
from models.expectations import ExpectedLevel, ExpectsInputs
from models.growth.base import TargetModel
from models.growth.own_past import expect_from_own_past
from monitor.config.units import unit_of_target
from monitor.forecasting.data_as_of import DataAsOf
from monitor.releases.levels import next_period, recent_levels, with_level
from storage.market_units import MarketUnit
from storage.print_records import Expectation
from storage.records import ForecastRecord

FORECAST_AS_INPUTS = ("weekly", "monthly")
"""The frequencies of series that have an expectation without being any model's target."""
Sourced = tuple[ExpectedLevel, str | None]
"""An expected level, and the model that gave it."""


@dataclass(frozen=True)
class Expectations:
    """The models' expectations on some data, which may be a scenario's.

    A series is expected by the model whose target it is, else by one that forecasts it as an
    input, else from its own past. A formula is worked out from its series.
    """

    data: DataAsOf
    forecasts: Mapping[str, Sequence[ForecastRecord]]
    """Each model's current forecasts."""

    @classmethod
    def in_outlook(cls, data: DataAsOf, outlook: Outlook) -> "Expectations":
        return cls(data, {name: outlook.model(name).targets for name in outlook.models})

    def of(self, series: str, unit: MarketUnit | None = None) -> Expectation | None:
        """Return the expectation of a series' next print, or None if nothing gives one."""
        found, values = self.level_of(series), self.data.values(series)
        if found is None or values is None:
            return None
        (expected, model), unit = found, unit or self.data.config.unit_of(series)
        levels, prints = recent_levels(values), []
        for level in (expected.level, expected.low80, expected.high80):
            prints.append(unit.print_of({**levels, expected.period: level}, expected.period))
        value, low, high = prints
        if value is None:
            return None
        if low == high:
            low = high = None
        made_at = self.data.moment
        return Expectation(series, expected.period, unit.name, made_at, value, low, high, model)

    def level_of(self, series: str) -> Sourced | None:
        """Return the level that a series' next period is expected at."""
        values = self.data.values(series)
        if values is None:
            return None
        frequency = self.data.config.series_settings[series].frequency
        period = next_period(values, frequency)
        if self.data.config.formula(series):
            return self._of_formula(series, period)
        found = self._of_target(series, values, period) or self._of_inputs.get(series)
        if found is None and frequency in FORECAST_AS_INPUTS:
            alone = expect_from_own_past(values, period)
            return (alone, None) if alone else None
        return found

    def given(self, overrides: Mapping[str, pd.Series]) -> "Expectations":
        """Return the expectations once some series have other values."""
        data = replace(self.data, overrides={**self.data.overrides, **overrides})
        return Expectations(data, self.forecasts)

    def _of_target(self, series: str, values: pd.Series, period: date) -> Sourced | None:
        """Return the forecast of a main model that takes in no peer, as a level."""
        config = self.data.config
        for name in config.main_models:
            model = config.models[name].model
            if not isinstance(model, TargetModel) or config.model_infos[name].takes_in:
                continue
            if model.series != series or model.target.given_as != "level":
                continue
            unit, levels = unit_of_target(model.target), recent_levels(values)
            for forecast in self.forecasts.get(name, ()):
                if forecast.target == str(pd.Period(period, model.target.period)):
                    ends = [forecast.measures.get(k, forecast.value) for k in ("low80", "high80")]
                    found = [unit.level_of(levels, period, v) for v in (forecast.value, *ends)]
                    level, low, high = found
                    if level and low and high:
                        return ExpectedLevel(period, level, low, high), name
        return None

    @cached_property
    def _of_inputs(self) -> dict[str, Sourced]:
        config, found = self.data.config, dict[str, Sourced]()
        for name in reversed(config.main_models):
            model = config.models[name].model
            if isinstance(model, ExpectsInputs):
                try:
                    expected = model.expect(replace(self.data, ids=model.reads).known())
                except ModelError:  # Its own forecast says what is wrong.
                    continue
                found |= {id: (level, name) for id, level in expected.items()}
        return found

    def _of_formula(self, series: str, period: date) -> Sourced | None:
        """Work a formula out on its series' expected levels, taking their errors as independent."""
        awaited = self.awaited_behind(series, period)
        if not awaited:
            return None
        middle = {id: expected.level for id, (expected, _) in awaited.items()}
        level, gaps = self.formula_at(series, period, middle), []
        if level is None:
            return None
        for id, (expected, _) in awaited.items():
            high = self.formula_at(series, period, middle | {id: expected.high80})
            gaps.append(0.0 if high is None else high - level)
        (_, model), reach = next(iter(awaited.values())), hypot(*gaps)
        return ExpectedLevel(period, level, level - reach, level + reach), model

    def awaited_behind(self, series: str, period: date) -> dict[str, Sourced]:
        """Return the expected level of each series behind a formula that is next due a period."""
        awaited = {}
        for id in self.data.config.stored_behind([series]):
            found = self.level_of(id)
            if found and found[0].period == period:
                awaited[id] = found
        return awaited

    def formula_at(self, series: str, period: date, levels: Mapping[str, float]) -> float | None:
        """Return a formula's level in a period, were the series behind it at these levels."""
        overrides = {}
        for id, level in levels.items():
            overrides[id] = with_level(self.data.values(id), period, level)
        values = self.given(overrides).data.values(series)
        return None if values is None else recent_levels(values).get(period)
