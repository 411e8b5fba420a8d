"""The GDP nowcast: its members, combined by their past errors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from models.base import Floats, Forecast, News, RealTimeData, Snapshot, revised, with_surprises
from models.growth.caching import cached, what_it_reads
from models.growth.gdp.accounts import PRIVATE_FINAL_SALES, Accounts, measure_of
from models.growth.gdp.bridge import OTHER_COMPONENTS
from models.growth.gdp.factor_member import Factors
from models.growth.gdp.members import MEMBERS, MemberForecasts, Members
from models.growth.gdp.past_errors import PastErrors, past_days, past_errors
from models.growth.gdp.quarter_grid import HISTORY_QUARTERS, QuarterGrid
from models.growth.gdp.simple import is_real_time
from models.growth.gdp.weights import RANGES, Combination, combine, ranges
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


class Nowcasts(NamedTuple):
    """The combined forecasts on one day's data, before they are explained."""

    members: MemberForecasts
    combinations: Mapping[int, Combination]
    """One for each unpublished quarter of the grid."""

    @property
    def growth(self) -> Floats:
        return np.array([combination.value for combination in self.combinations.values()])

    def accounts(self) -> Accounts | None:
        """Return the bridge's components, adjusted to add up to the combined forecasts."""
        if self.members.bridge is None:
            return None
        return self.members.bridge.accounts.reconciled(self.growth)


class GdpNowcast(Members):
    """Real GDP growth in every unpublished quarter and the next, by component."""

    slow: ClassVar[bool] = True

    @property
    def terms(self) -> tuple[str, ...]:
        return (*self.components, OTHER_COMPONENTS, *MEMBERS.values())

    @property
    def measures(self) -> tuple[str, ...]:
        names = [*RANGES, *MEMBERS, *(f"{member}_weight" for member in MEMBERS), "months_known"]
        for name, component in self.components.items():
            names.append(measure_of(name, component.role))
        if any(component.role == "government" for component in self.components.values()):
            names.append(PRIVATE_FINAL_SALES)
        return tuple(names)

    def fit(self, past: RealTimeData) -> NowcastFit:
        snapshots = [past.as_of(day) for day in (*past_days(past), past.day)]
        factors = self.estimate_factors(snapshots[-1])
        with_index = [known for known in snapshots if is_real_time(known, self.index)]
        if len(with_index) >= FEWEST_INDEX_MONTHS:
            return NowcastFit(factors, self.index, past_errors(self, with_index, self.index))
        return NowcastFit(factors, None, past_errors(self, snapshots, None))

    def forecast(self, fit: NowcastFit, known: Snapshot) -> list[Forecast]:
        nowcasts = self._nowcasts(fit, known)
        members, accounts = nowcasts.members, nowcasts.accounts()
        contributions = accounts.contributions() if accounts else {}
        by_component = accounts.measures() if accounts else {}
        forecasts = []
        for quarter, combination in nowcasts.combinations.items():
            base, parts = 0.0, _in_quarter(contributions, quarter)
            if accounts is None:
                base, parts = _by_member(members, combination.weights, quarter)
            measures = self._measures(members, combination, quarter)
            forecast = self.answer(
                members.grid.label(quarter),
                combination.value,
                base=base,
                contributions=parts,
                measures=measures | _in_quarter(by_component, quarter),
                absent=members.absent,
                notes=_notes(members, combination, quarter),
            )
            forecasts.append(forecast)
        return forecasts

    @cached(2, what_it_reads)
    def news(self, fit: NowcastFit, before: Snapshot, after: Snapshot) -> dict[str, list[News]]:
        """Return the exact split, with each newest value beside the one that was expected."""
        without_new = {}
        for id in self.reads:
            if id in before.series and id in after.series:
                kept = revised(before.series[id], after.series[id])
                if 0 < len(kept) < len(after.series[id]):
                    without_new[id] = kept
        expected = self._expected_months(after, without_new)
        expected |= self._expected_quarters(fit, after, without_new)
        surprises = {}
        for id in after.series.keys() & self.reads:
            surprises[id] = expected.get(id), float(after.arrays(id).values[-1])
        return with_surprises(super().news(fit, before, after), surprises)

    def values(self, fit: NowcastFit, known: Snapshot) -> dict[str, float]:
        nowcasts = self._nowcasts(fit, known)
        labels = map(nowcasts.members.grid.label, nowcasts.combinations)
        return dict(zip(labels, nowcasts.growth.tolist(), strict=True))

    @cached(8, what_it_reads)
    def _nowcasts(self, fit: NowcastFit, known: Snapshot) -> Nowcasts:
        members = self.forecast_members(fit.factors, fit.index, known)
        scored = fit.record.scored(list(members.growth))
        combinations = {}
        for quarter in members.grid.targets:
            values = _in_quarter(members.growth, quarter)
            if scored:
                judged = {member: values[member] for member in scored}
                combinations[quarter] = combine(fit.record, judged, members.months_known(quarter))
            else:
                spread = float(capped(members.published).std())
                combinations[quarter] = Combination.equal(values, spread)
        return Nowcasts(members, combinations)

    def _measures(
        self, members: MemberForecasts, combination: Combination, quarter: int
    ) -> dict[str, float]:
        widening = (1 + len(members.absent) / len(self.reads)) ** 0.5
        measures = ranges(combination.value, combination.mean_error * widening)
        measures |= _in_quarter(members.growth, quarter)
        for member in members.growth:
            measures[f"{member}_weight"] = combination.weights.get(member, 0.0)
        return measures | {"months_known": members.months_known(quarter)}

    def _expected_months(
        self, after: Snapshot, without_new: Mapping[str, pd.Series]
    ) -> dict[str, float]:
        """Return each indicator's newest value, as forecast from all the other data."""
        grid = QuarterGrid.of(after, self.series)
        expected = {}
        for id in without_new.keys() & self.indicators.keys():
            months = self.months(grid, after.with_series({id: without_new[id]})).get(id)
            month = grid.last_month(after.arrays(id))
            if months and month < len(months.levels):
                expected[id] = float(months.levels[month])
        return expected

    def _expected_quarters(
        self, fit: NowcastFit, after: Snapshot, without_new: Mapping[str, pd.Series]
    ) -> dict[str, float]:
        """Return the same for GDP and its components, all held back, as each gives others away."""
        held_back = {id: without_new[id] for id in self.quarterly if id in without_new}
        if not held_back:
            return {}
        nowcasts = self._nowcasts(fit, after.with_series(held_back))
        accounts, grid = nowcasts.accounts(), nowcasts.members.grid
        paths = {}
        if self.series in held_back:
            rises = np.r_[np.ones(HISTORY_QUARTERS), (1 + nowcasts.growth / 100) ** 0.25]
            paths[self.series] = held_back[self.series].iloc[-1] * rises.cumprod()
        if accounts:
            for name, line in accounts.lines.items():
                if line.levels is not None:
                    paths[self.components[name].series] = line.levels
        expected = {}
        for id in held_back.keys() & paths.keys():
            quarter = grid.last_month(after.arrays(id)) // 3
            if quarter < grid.size:
                expected[id] = float(paths[id][quarter])
        return expected


def _in_quarter(series: Mapping[str, Floats], quarter: int) -> dict[str, float]:
    return {name: float(values[quarter]) for name, values in series.items()}


def _by_member(
    members: MemberForecasts, weights: Mapping[str, float], quarter: int
) -> tuple[float, dict[str, float]]:
    """Return mean growth, and each member's weighted distance from it."""
    base = float(capped(members.published).mean())
    parts = {}
    for member, weight in weights.items():
        parts[MEMBERS[member]] = weight * float(members.growth[member][quarter] - base)
    return base, parts


def _notes(members: MemberForecasts, combination: Combination, quarter: int) -> tuple[str, ...]:
    notes = [f"The {MEMBERS[m]} is left out: {why}." for m, why in members.failures.items()]
    unweighted = [MEMBERS[member] for member in members.growth if member not in combination.weights]
    if not combination.learned:
        notes.append("Too few past errors: weights are equal, and ranges follow past growth.")
    elif unweighted:
        notes.append(f"Too few past errors to give weight to: {', '.join(unweighted)}.")
    bridge = members.bridge
    if bridge is None:
        return tuple(notes)
    if bridge.inferred:
        inferred = ", ".join(bridge.inferred)
        notes.append(f"Forecast as GDP less the other components, for want of data: {inferred}.")
    stocked = bridge.accounts.annualised(bridge.stocked)[quarter]
    if abs(stocked) > NOTABLE_POINTS:
        notes.append(f"Inventories include {-stocked:+.1f} to offset an unusual swing in trade.")
    return tuple(notes)
