"""The headline nowcast: a component bridge, a factor model and a simple regression, combined."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from models.base import Forecast, Known, Model, ModelError, News, Past, categorise, revised
from models.gdp import blend, bridge, months, simple
from models.gdp.factor import Factors, estimate
from models.gdp.grid import HISTORY_QUARTERS, MIN_QUARTERS, Grid, annualise
from models.gdp.regression import Floats, Usual, log_change, observed
from models.gdp.releases import annualised_growth

RECORD_MONTHS = 120
RECORD_DAY = 22
"""After a month's retail sales and production, and before any GDP release."""
REMAINDER = "other models"
_TITLES = {"bridge": "component bridge", "factor": "factor model", "simple": "simple model"}


@dataclass(frozen=True)
class Fit:
    factors: Factors | str
    """The factor model, or why there is none."""
    record: blend.Record


@dataclass(frozen=True)
class Views:
    """What each member makes of one day's data."""

    grid: Grid
    gdp_growth: Floats
    growth: Mapping[str, Floats]
    accounts: bridge.Accounts | None
    last_months: list[int]
    absent: tuple[str, ...]
    failures: Mapping[str, str]

    def months_known(self, quarter: int) -> float:
        """How far the average series reaches into the quarter; negative if it stops short."""
        return float(np.minimum(np.array(self.last_months) + 1 - 3 * quarter, 3).clip(-9).mean())


class GdpNowcast(Model):
    quantity: ClassVar[Literal["probability", "growth"]] = "growth"
    slow: ClassVar[bool] = True

    series: str = "GDPC1"
    band: float = Field(default=0.5, ge=0)
    index: str | None = None
    """A business conditions index, such as ADS, for the simple member."""
    indicators: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Monthly series, each with those above it that help forecast its missing months."""
    surveys: tuple[str, ...] = ()
    """Indicators that are read as they are, not as growth rates."""
    factor: tuple[str, ...] = ()
    """The indicators in the factor model."""
    components: dict[str, bridge.Component] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        above: set[str] = set()
        for id, helpers in self.indicators.items():
            if late := [helper for helper in helpers if helper not in above]:
                raise ValueError(
                    f"{id} is forecast from {late[0]}: list that above it in indicators"
                )
            above.add(id)
        sources = [id for component in self.components.values() for id in component.sources]
        if unlisted := [id for id in (*self.surveys, *self.factor, *sources) if id not in above]:
            raise ValueError(f"{unlisted[0]} is used but not listed: add it to indicators")
        if balances := [id for id in sources if id in self.surveys]:
            raise ValueError(f"{balances[0]} is a survey: use it in indicators, not as a source")
        roles = [component.role for component in self.components.values()]
        if roles and ("spending" not in roles or roles.count("inventories") > 1):
            raise ValueError("components need one or more of spending, and at most one inventories")
        if REMAINDER in self.components:
            raise ValueError(f"'{REMAINDER}' names the remainder: rename that component")
        return self

    @property
    def reads(self) -> tuple[str, ...]:
        index = () if self.index is None else (self.index,)
        return tuple(dict.fromkeys((*self.indicators, *index, *self._quarterly, self.series)))

    @property
    def unit(self) -> str:
        return "annualised"

    @property
    def _quarterly(self) -> tuple[str, ...]:
        return tuple(component.series for component in self.components.values())

    def fit(self, past: Past) -> Fit:
        known = past.as_of(past.day)
        grid = Grid.of(known, self.series)
        monthly = self._months(grid, known)
        factors: Factors | str
        try:
            factors = estimate(
                {id: monthly[id].published for id in self.factor if id in monthly},
                log_change(grid.quarterly(known.series[self.series])),
            )
        except ModelError as error:
            factors = str(error)
        return Fit(factors, self._replay(past, factors))

    def forecast(self, fit: Fit, known: Known) -> list[Forecast]:
        views = self._views(fit.factors, known)
        return [self._headline(views, fit.record, quarter) for quarter in views.grid.targets]

    def news(self, fit: Fit, before: Known, after: Known) -> dict[str, list[News]]:
        """The exact split, with each new value beside the one expected, in the series' unit."""
        split = super().news(fit, before, after)
        arrived = {n.input for parts in split.values() for n in parts if n.cause == "new_data"}
        seen = {id: self._surprise(fit, id, before, after) for id in arrived}
        return {
            target: [
                replace(n, expected=seen[n.input][0], actual=seen[n.input][1])
                if n.cause == "new_data"
                else n
                for n in parts
            ]
            for target, parts in split.items()
        }

    def _surprise(
        self, fit: Fit, id: str, before: Known, after: Known
    ) -> tuple[float | None, float]:
        """The newest value as expected from everything else, and as published."""
        new = after.series[id]
        actual = float(new.iloc[-1])
        if id not in before.series or id == self.index:
            return None, actual
        if id in self.indicators:
            unseen = after.with_series({id: revised(before.series[id], new)})
            grid = Grid.of(unseen, self.series)
            filled = self._months(grid, unseen).get(id)
            return float(filled.levels[grid.last_month(new)]) if filled else None, actual
        # GDP and its components give each other away, so all of them are held back.
        held = [
            q for q in (*self._quarterly, self.series) if q in before.series and q in after.series
        ]
        unseen = after.with_series({q: revised(before.series[q], after.series[q]) for q in held})
        views = self._views(fit.factors, unseen)
        quarter = views.grid.last_month(new) // 3
        if id != self.series:
            return float(views.accounts.levels[id][quarter]) if views.accounts else None, actual
        calls = [self._headline(views, fit.record, q) for q in range(HISTORY_QUARTERS, quarter + 1)]
        rise = np.prod([(1 + call.value / 100) ** 0.25 for call in calls])
        return float(unseen.series[id].iloc[-1] * rise), actual

    def _months(self, grid: Grid, known: Known) -> dict[str, months.Months]:
        held = {id: grid.monthly(known.series[id]) for id in self.indicators if id in known.series}
        levels = {id: v for id, v in held.items() if months.usable(v, id in self.surveys)}
        return months.complete(levels, self.indicators, self.surveys)

    def _views(self, factors: Factors | str, known: Known) -> Views:
        grid = Grid.of(known, self.series)
        gdp = grid.quarterly(known.series[self.series])
        monthly = self._months(grid, known)
        held = {
            id: grid.quarterly(known.series[id]) for id in self._quarterly if id in known.series
        }
        quarterly = {id: v for id, v in held.items() if len(observed(v)) >= MIN_QUARTERS}
        path = simple.project(grid, known, self.series, self.index)
        growth, failures, accounts = {"simple": path.growth}, {}, None
        if self.components:
            try:
                accounts = bridge.add_up(self.components, quarterly, monthly, gdp)
                growth["bridge"] = accounts.growth
            except ModelError as error:
                failures["bridge"] = str(error)
        if self.factor:
            try:
                if isinstance(factors, str):
                    raise ModelError(factors)
                published = {id: m.published for id, m in monthly.items()}
                growth["factor"] = factors.growth(published, log_change(gdp))
            except ModelError as error:
                failures["factor"] = str(error)
        last_months = [grid.last_month(known.series[id]) for id in monthly]
        last_months.append(3 * HISTORY_QUARTERS - 1)
        used = {self.series, *monthly, *quarterly, *path.parts}
        absent = tuple(id for id in self.reads if id not in used)
        gdp_growth = observed(annualise(log_change(gdp)))
        return Views(grid, gdp_growth, growth, accounts, last_months, absent, failures)

    def _replay(self, past: Past, factors: Factors | str) -> blend.Record:
        """Forecast once a month on what was known then, and score on the first value seen."""
        month_starts = pd.date_range(end=past.day, periods=RECORD_MONTHS, freq="MS")
        days = [d for d in month_starts + pd.Timedelta(days=RECORD_DAY - 1) if d < past.day]
        outcomes: dict[str, float] = {}
        calls: list[tuple[str, float, list[float]]] = []
        for day in [*days, past.day]:
            known = past.as_of(day)
            if self.index in known.pseudo:  # A later vintage of the index has seen GDP.
                known = replace(
                    known, series={k: v for k, v in known.series.items() if k != self.index}
                )
            try:
                views = self._views(factors, known)
            except ModelError:  # GDP's history was still too short.
                continue
            outcomes = annualised_growth(known.series[self.series].iloc[-5:]).to_dict() | outcomes
            for q in views.grid.targets:
                values = [
                    views.growth[m][q] if m in views.growth else np.nan for m in blend.MEMBERS
                ]
                calls.append((views.grid.label(q), views.months_known(q), values))
        rows = [[stage, *np.subtract(v, outcomes[q])] for q, stage, v in calls if q in outcomes]
        table = np.array(rows).reshape(-1, 1 + len(blend.MEMBERS))
        return blend.Record(table[:, 0], table[:, 1:])

    def _headline(self, views: Views, record: blend.Record, quarter: int) -> Forecast:
        values = {member: float(growth[quarter]) for member, growth in views.growth.items()}
        known = views.months_known(quarter)
        history = Usual.of(views.gdp_growth).clip(views.gdp_growth)
        notes = [f"The {_TITLES[m]} is left out: {why}." for m, why in views.failures.items()]
        if scored := record.scored(list(values)):
            mix = blend.learn(record, scored, known)
            notes += [
                f"The {_TITLES[m]} has no weight: too few past errors to judge it on."
                for m in values
                if m not in scored
            ]
        else:
            mix = blend.Blend(dict.fromkeys(values, 1 / len(values)), float(history.std()))
            notes.append("Too few past errors: weights are equal, and ranges follow past growth.")
        value = sum(weight * values[member] for member, weight in mix.weights.items())
        if views.accounts and "bridge" in mix.weights:
            base = 0.0
            parts = {name: float(c[quarter]) for name, c in views.accounts.contributions.items()}
            parts[REMAINDER] = value - sum(parts.values())
        else:
            base = float(history.mean())
            parts = {_TITLES[m]: weight * (values[m] - base) for m, weight in mix.weights.items()}
        widening = (1 + len(views.absent) / len(self.reads)) ** 0.5
        return Forecast(
            target=views.grid.label(quarter),
            value=value,
            base=base,
            contributions=parts,
            measures=blend.ranges(value, mix.mean_error * widening)
            | values
            | {f"{member}_weight": mix.weights.get(member, 0.0) for member in values}
            | {"months_known": known},
            category=categorise(value, self.band),
            absent=views.absent,
            notes=tuple(notes),
        )
