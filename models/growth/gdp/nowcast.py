"""The headline nowcast: the members, combined by their earlier errors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from models.base import Forecast, News, RealTimeData, Snapshot, revised
from models.growth.gdp import weights as blend
from models.growth.gdp.bridge import REST
from models.growth.gdp.factor_member import Factors
from models.growth.gdp.grid import HISTORY_QUARTERS, QuarterGrid
from models.growth.gdp.members import MEMBERS, REMAINDER, Members, MemberViews
from models.growth.gdp.past_errors import PastErrors, past_days, past_errors
from models.growth.gdp.simple import is_real_time
from models.growth.outliers import capped

NOTABLE_POINTS = 0.05
FEWEST_INDEX_MONTHS = 60
"""The months of true vintages that it takes to judge the simple member with its index."""


@dataclass(frozen=True)
class NowcastFit:
    factors: Factors | str
    """The factor model, or why there is none."""
    index: str | None
    """The index that the simple member earned its weight with, and so may read."""
    record: PastErrors


class GdpNowcast(Members):
    slow: ClassVar[bool] = True

    @property
    def terms(self) -> tuple[str, ...]:
        return (*self.components, REST, REMAINDER, *MEMBERS.values())

    @property
    def measures(self) -> tuple[str, ...]:
        return (*blend.RANGES, *MEMBERS, *(f"{m}_weight" for m in MEMBERS), "months_known")

    def fit(self, past: RealTimeData) -> NowcastFit:
        snapshots = [past.as_of(day) for day in (*past_days(past), past.day)]
        factors = self.estimate_factors(snapshots[-1])
        with_index = [known for known in snapshots if is_real_time(known, self.index)]
        if len(with_index) >= FEWEST_INDEX_MONTHS:
            return NowcastFit(factors, self.index, past_errors(self, with_index, self.index))
        return NowcastFit(factors, None, past_errors(self, snapshots, None))

    def forecast(self, fit: NowcastFit, known: Snapshot) -> list[Forecast]:
        views = self.views(fit.factors, fit.index, known)
        return [self._headline(views, fit.record, quarter) for quarter in views.grid.targets]

    def news(self, fit: NowcastFit, before: Snapshot, after: Snapshot) -> dict[str, list[News]]:
        """The exact split, with each newest value beside the one expected, in the series' unit."""
        split = super().news(fit, before, after)
        arrived = {n.input for parts in split.values() for n in parts if n.cause == "new_data"}
        extended = arrived & set(before.series)
        unseen = {id: revised(before.series[id], after.series[id]) for id in extended}
        expected = self._expected_months(after, unseen)
        expected |= self._expected_quarters(fit, after, unseen)
        return {
            target: [
                replace(n, expected=expected.get(n.input), actual=_newest(after, n.input))
                if n.cause == "new_data"
                else n
                for n in parts
            ]
            for target, parts in split.items()
        }

    def _expected_months(self, after: Snapshot, unseen: dict[str, pd.Series]) -> dict[str, float]:
        """Each indicator's newest value, as forecast from all the other data."""
        grid = QuarterGrid.of(after, self.series)
        expected = {}
        for id in unseen.keys() & self.indicators.keys():
            months = self.months(grid, after.with_series({id: unseen[id]})).get(id)
            month = grid.last_month(after.series[id])
            if months and month < len(months.levels):
                expected[id] = float(months.levels[month])
        return expected

    def _expected_quarters(
        self, fit: NowcastFit, after: Snapshot, unseen: dict[str, pd.Series]
    ) -> dict[str, float]:
        """GDP and its components give each other away, so all are held back together."""
        held = {id: unseen[id] for id in self.quarterly if id in unseen}
        if not held:
            return {}
        views = self.views(fit.factors, fit.index, after.with_series(held))
        paths = dict(views.accounts.levels) if views.accounts else {}
        if self.series in held:
            calls = [self._headline(views, fit.record, q).value for q in views.grid.targets]
            rises = np.r_[np.ones(HISTORY_QUARTERS), (1 + np.array(calls) / 100) ** 0.25]
            paths[self.series] = held[self.series].iloc[-1] * rises.cumprod()
        newest = {id: views.grid.last_month(after.series[id]) // 3 for id in held if id in paths}
        return {id: float(paths[id][q]) for id, q in newest.items() if q < views.grid.size}

    def _headline(self, views: MemberViews, record: PastErrors, quarter: int) -> Forecast:
        values = {member: float(growth[quarter]) for member, growth in views.growth.items()}
        months_known = views.months_known(quarter)
        scored = record.scored(list(values))
        if scored:
            mix = blend.learn(record, {m: values[m] for m in scored}, months_known)
        else:
            spread = float(capped(views.published).std())
            mix = blend.Blend(dict.fromkeys(values, 1 / len(values)), spread)
        value = sum(weight * values[member] for member, weight in mix.weights.items())
        base, parts = _explained(views, mix.weights, quarter, value)
        widening = (1 + len(views.absent) / len(self.reads)) ** 0.5
        weights = {f"{member}_weight": mix.weights.get(member, 0.0) for member in values}
        ranges = blend.ranges(value, mix.mean_error * widening)
        return self.answer(
            views.grid.label(quarter),
            value,
            base=base,
            contributions=parts,
            measures=ranges | values | weights | {"months_known": months_known},
            absent=views.absent,
            notes=_notes(views, quarter, scored),
        )


def _explained(
    views: MemberViews, weights: Mapping[str, float], quarter: int, value: float
) -> tuple[float, dict[str, float]]:
    """A base and parts that add up to `value`: by component if there is a bridge, or by member."""
    if views.accounts and "bridge" in weights:
        parts = {name: float(c[quarter]) for name, c in views.accounts.contributions.items()}
        return 0.0, parts | {REMAINDER: value - sum(parts.values())}
    base = float(capped(views.published).mean())
    gaps = {member: float(views.growth[member][quarter]) - base for member in weights}
    return base, {MEMBERS[member]: weight * gaps[member] for member, weight in weights.items()}


def _newest(known: Snapshot, id: str) -> float:
    return float(known.series[id].iloc[-1])


def _notes(views: MemberViews, quarter: int, scored: list[str]) -> tuple[str, ...]:
    notes = [f"The {MEMBERS[m]} is left out: {why}." for m, why in views.failures.items()]
    if not scored:
        notes.append("Too few past errors: weights are equal, and ranges follow past growth.")
    elif unscored := [MEMBERS[member] for member in views.growth if member not in scored]:
        notes.append(f"Too few past errors to give weight to: {', '.join(unscored)}.")
    if views.accounts and views.accounts.inferred:
        inferred = ", ".join(views.accounts.inferred)
        notes.append(f"Forecast as GDP less the other components, for want of data: {inferred}.")
    if views.accounts and abs(absorbed := views.accounts.absorbed[quarter]) > NOTABLE_POINTS:
        notes.append(f"Inventories include {-absorbed:+.1f} to offset an unusual swing in trade.")
    return tuple(notes)
