"""The headline nowcast: the members, combined by their earlier errors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from models.base import Forecast, Known, Model, ModelError, News, Past, categorise, revised
from models.gdp import blend
from models.gdp.factor import Factors, estimate
from models.gdp.grid import HISTORY_QUARTERS, Grid, published_growth
from models.gdp.members import MEMBERS, REMAINDER, Members, Views
from models.gdp.regression import Usual, log_change, observed

RECORD_MONTHS = 120
RECORD_DAY = 22
"""After a month's retail sales and production, and before any GDP release."""
NOTABLE_POINTS = 0.05


@dataclass(frozen=True)
class Fit:
    factors: Factors | str
    """The factor model, or why there is none."""
    record: blend.Record


class GdpNowcast(Members, Model):
    quantity: ClassVar[Literal["probability", "growth"]] = "growth"
    slow: ClassVar[bool] = True

    band: float = Field(default=0.5, ge=0)
    """Growth within this many points of zero is `constant`."""

    @property
    def unit(self) -> str:
        return "annualised"

    @property
    def terms(self) -> tuple[str, ...]:
        return (*self.components, REMAINDER, *MEMBERS.values())

    @property
    def measures(self) -> tuple[str, ...]:
        return (*blend.RANGES, *MEMBERS, *(f"{m}_weight" for m in MEMBERS), "months_known")

    def outcomes(self, known: Known) -> Mapping[str, float]:
        return published_growth(known, self.series)

    def fit(self, past: Past) -> Fit:
        known = past.as_of(past.day)
        grid = Grid.of(known, self.series)
        months = self.months(grid, known)
        factors: Factors | str
        try:
            factors = estimate(
                {id: months[id].published for id in self.factor if id in months},
                log_change(grid.quarterly(known.series[self.series])),
            )
        except ModelError as error:
            factors = str(error)
        return Fit(factors, self._replay(past, factors))

    def forecast(self, fit: Fit, known: Known) -> list[Forecast]:
        views = self.views(fit.factors, known)
        return [self._headline(views, fit.record, quarter) for quarter in views.grid.targets]

    def news(self, fit: Fit, before: Known, after: Known) -> dict[str, list[News]]:
        """The exact split, with each newest value beside the one expected, in the series' unit."""
        split = super().news(fit, before, after)
        arrived = {n.input for parts in split.values() for n in parts if n.cause == "new_data"}
        extended = arrived & set(before.series)
        unseen = {id: revised(before.series[id], after.series[id]) for id in extended}
        expected = self._expected_months(after, unseen) | self._expected_quarters(
            fit, after, unseen
        )
        return {
            target: [
                replace(n, expected=expected.get(n.input), actual=_newest(after, n.input))
                if n.cause == "new_data"
                else n
                for n in parts
            ]
            for target, parts in split.items()
        }

    def _expected_months(self, after: Known, unseen: dict[str, pd.Series]) -> dict[str, float]:
        """Each indicator's newest value, as forecast from all the other data."""
        grid = Grid.of(after, self.series)
        expected = {}
        for id in unseen.keys() & self.indicators.keys():
            months = self.months(grid, after.with_series({id: unseen[id]})).get(id)
            month = grid.last_month(after.series[id])
            if months and month < len(months.levels):
                expected[id] = float(months.levels[month])
        return expected

    def _expected_quarters(
        self, fit: Fit, after: Known, unseen: dict[str, pd.Series]
    ) -> dict[str, float]:
        """GDP and its components give each other away, so all are held back together."""
        held = {id: unseen[id] for id in self.quarterly if id in unseen}
        if not held:
            return {}
        views = self.views(fit.factors, after.with_series(held))
        paths = dict(views.accounts.levels) if views.accounts else {}
        if self.series in held:
            calls = [self._headline(views, fit.record, q).value for q in views.grid.targets]
            rises = np.r_[np.ones(HISTORY_QUARTERS), (1 + np.array(calls) / 100) ** 0.25]
            paths[self.series] = held[self.series].iloc[-1] * rises.cumprod()
        newest = {id: views.grid.last_month(after.series[id]) // 3 for id in held if id in paths}
        return {id: float(paths[id][q]) for id, q in newest.items() if q < views.grid.size}

    def _replay(self, past: Past, factors: Factors | str) -> blend.Record:
        """Forecast once a month on what was known then, and score on the first value seen."""
        starts = pd.date_range(end=past.day, periods=RECORD_MONTHS, freq="MS")
        days = [day for day in starts + pd.Timedelta(days=RECORD_DAY - 1) if day < past.day]
        outcomes: dict[str, float] = {}
        calls: list[tuple[str, float, list[float]]] = []
        for day in [*days, past.day]:
            try:
                views = self.views(factors, self._without_hindsight(past.as_of(day)))
            except ModelError:  # GDP's history was still too short.
                continue
            for q in np.flatnonzero(np.isfinite(views.published))[-4:]:
                outcomes.setdefault(views.grid.label(q), views.published[q])
            for q in views.grid.targets:
                values = [views.growth[m][q] if m in views.growth else np.nan for m in MEMBERS]
                calls.append((views.grid.label(q), views.months_known(q), values))
        rows = [[stage, *np.subtract(v, outcomes[q])] for q, stage, v in calls if q in outcomes]
        table = np.array(rows).reshape(-1, 1 + len(MEMBERS))
        return blend.Record(table[:, 0], table[:, 1:])

    def _without_hindsight(self, known: Known) -> Known:
        """An index such as ADS is smoothed over later GDP, so cutting it does not blind it."""
        if self.index not in known.pseudo:
            return known
        return replace(known, series={id: v for id, v in known.series.items() if id != self.index})

    def _headline(self, views: Views, record: blend.Record, quarter: int) -> Forecast:
        values = {member: float(growth[quarter]) for member, growth in views.growth.items()}
        months_known = views.months_known(quarter)
        history = observed(views.published)
        history = Usual.of(history).clip(history)
        scored = record.scored(list(values))
        if scored:
            mix = blend.learn(record, {m: values[m] for m in scored}, months_known)
        else:
            mix = blend.Blend(dict.fromkeys(values, 1 / len(values)), float(history.std()))
        value = sum(weight * values[member] for member, weight in mix.weights.items())
        if views.accounts and "bridge" in mix.weights:
            base = 0.0
            parts = {name: float(c[quarter]) for name, c in views.accounts.contributions.items()}
            parts[REMAINDER] = value - sum(parts.values())
        else:
            base = float(history.mean())
            parts = {MEMBERS[m]: weight * (values[m] - base) for m, weight in mix.weights.items()}
        widening = (1 + len(views.absent) / len(self.reads)) ** 0.5
        weights = {f"{member}_weight": mix.weights.get(member, 0.0) for member in values}
        ranges = blend.ranges(value, mix.mean_error * widening)
        return Forecast(
            target=views.grid.label(quarter),
            value=value,
            base=base,
            contributions=parts,
            measures=ranges | values | weights | {"months_known": months_known},
            category=categorise(value, self.band),
            absent=views.absent,
            notes=_notes(views, quarter, scored),
        )


def _newest(known: Known, id: str) -> float:
    return float(known.series[id].iloc[-1])


def _notes(views: Views, quarter: int, scored: list[str]) -> tuple[str, ...]:
    notes = [f"The {MEMBERS[m]} is left out: {why}." for m, why in views.failures.items()]
    if not scored:
        notes.append("Too few past errors: weights are equal, and ranges follow past growth.")
    elif unscored := [MEMBERS[member] for member in views.growth if member not in scored]:
        notes.append(f"Too few past errors to give weight to: {', '.join(unscored)}.")
    if views.accounts and abs(absorbed := views.accounts.absorbed[quarter]) > NOTABLE_POINTS:
        notes.append(f"Inventories include {-absorbed:+.1f} to offset an unusual swing in trade.")
    return tuple(notes)
