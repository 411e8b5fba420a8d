"""A price index's change in each month that is not yet published."""

from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models.base import (
    Arrays,
    Forecast,
    ModelError,
    News,
    Reading,
    RealTimeData,
    Snapshot,
    with_surprises,
)
from models.expectations import ExpectedLevel
from models.growth.base import TargetModel
from models.inflation.aggregation import Accounts, Equation, Shares, weights_in
from models.inflation.explanation import OTHER_PRICES, contributions, skipped_month_notes
from models.inflation.gasoline import OIL_DAYS, Gasoline
from models.inflation.measures import longer_rates, range_reach
from models.inflation.prices import YEAR, Months, Prices
from models.periods import month_numbers
from models.target import Target

Fit = Mapping[str, Equation]
Share = Annotated[float, Field(ge=-2, le=2)]

MOST_MONTHS_BEHIND = 2
"""An input that ends more than this before the target does is treated as absent."""


class InflationNowcast(TargetModel):
    """A price index's monthly change, added up from its parts and from earlier releases.

    A forecast's `base` is the mean of the index's last 12 monthly changes.
    """

    refit: Literal["monthly", "quarterly", "yearly"] = "monthly"
    """How often it is fitted again: monthly, quarterly or yearly."""
    band: float = Field(default=0.05, ge=0)
    """A monthly change within this many points of zero is `constant`."""
    parts: dict[str, dict[str, Share]] = Field(default={}, max_length=20)
    """For each index, the parts that are published with it, and their rough shares in it."""
    sources: dict[str, Share] = Field(default={}, max_length=20)
    """Indices that come out before the target, and how far a 1% rise in each moves it."""
    gasoline: str | None = None
    """The part that pump prices foretell, seasonally adjusted."""
    pump_prices: str | None = None
    """Weekly or daily pump prices, in dollars a gallon."""
    oil: str | None = None
    """The daily price of crude oil, in dollars a barrel."""

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        try:
            indices = self._indices
        except CycleError as error:
            circle = " -> ".join(error.args[1])
            raise ValueError(f"parts and sources go round in a circle: {circle}") from None
        for id in self.parts:
            if id not in indices:
                raise ValueError(f"parts.{id}: {id} is not the target, a source or a part of one")
        if (self.gasoline is None) != (self.pump_prices is None):
            raise ValueError("give both `gasoline` and `pump_prices`, or neither")
        if self.oil and not self.pump_prices:
            raise ValueError("`oil` works through `pump_prices`; give that too")
        if self.gasoline and (self.gasoline not in indices or self._behind(self.gasoline)):
            raise ValueError(f"gasoline: {self.gasoline} must be a part, with none of its own")
        return self

    @property
    def target(self) -> Target:
        return Target(self.series, "monthly", annualised=False)

    @property
    def reads(self) -> tuple[str, ...]:
        return (*reversed(self._indices), *filter(None, [self.pump_prices, self.oil]))

    @property
    def terms(self) -> tuple[str, ...]:
        return (*self._indices[:-1], OTHER_PRICES)

    @property
    def measures(self) -> tuple[str, ...]:
        return ("yearly", "low80", "high80", "quarter_annualised")

    def fit(self, past: RealTimeData) -> Fit:
        known = self._as_published(past.as_of(past.day))
        self.target.log_growth(known)  # It refuses a series that is not a monthly level.
        return self._accounts(known).fit()

    def forecast(self, fit: Fit, known: Snapshot) -> list[Forecast]:
        known = self._as_published(known)
        accounts = self._accounts(known)
        paths, absent = accounts.project(fit), self._absent(accounts, known)
        readings, own = self._readings(accounts, known, absent), paths[self.series]
        forecasts = []
        for month in range(own.prices.last + 1, accounts.months.count):
            weights = weights_in(self.series, paths, month)
            value = float(own.changes[month])
            reach = range_reach(paths, weights, month, len(absent))
            forecast = self.answer(
                accounts.months.label(month),
                value,
                base=own.prices.usual_change,
                contributions=contributions(self.series, paths, weights, month),
                readings=readings,
                measures={
                    **longer_rates(own, accounts.months, month),
                    "low80": value - reach,
                    "high80": value + reach,
                },
                absent=absent,
                notes=skipped_month_notes(accounts, self.series, month),
            )
            forecasts.append(forecast)
        return forecasts

    def news(self, fit: Fit, before: Snapshot, after: Snapshot) -> dict[str, list[News]]:
        """Split the change as any model does, and say what each new value was expected to be."""
        before, after = self._as_published(before), self._as_published(after)
        surprises = self._surprises(fit, replace(before, day=after.day), after)
        return with_surprises(super().news(fit, before, after), surprises)

    def expect(self, known: Snapshot) -> dict[str, ExpectedLevel]:
        """Return the next level of each index behind the target."""
        known = self._as_published(known)
        accounts, expected = self._accounts(known), {}
        paths = accounts.project(accounts.fit())
        for id, path in paths.items():
            month = path.prices.last + 1
            if id != self.series and month < accounts.months.count:
                change = path.changes[month]
                reach = range_reach(paths, weights_in(id, paths, month), month, 0)
                changes = np.array([change, change - reach, change + reach])
                levels = path.prices.levels[month - 1] * (1 + changes / 100)
                expected[id] = ExpectedLevel(accounts.months.start(month), *levels.tolist())
        return expected

    def values(self, fit: Fit, known: Snapshot) -> dict[str, float]:
        accounts = self._accounts(known)
        own, values = accounts.project(fit)[self.series], {}
        for month in range(own.prices.last + 1, accounts.months.count):
            values[accounts.months.label(month)] = float(own.changes[month])
        return values

    def _behind(self, id: str) -> Shares:
        if id == self.series:
            return {**self.parts.get(id, {}), **self.sources}
        return self.parts.get(id, {})

    @property
    def _indices(self) -> tuple[str, ...]:
        """The target and every index behind it, each after those that it is made from."""
        graph: dict[str, list[str]] = {}
        waiting = [self.series]
        while waiting:
            id = waiting.pop()
            if id not in graph:
                graph[id] = sorted(self._behind(id))
                waiting += graph[id]
        return tuple(TopologicalSorter(graph).static_order())

    def _as_published(self, known: Snapshot) -> Snapshot:
        """Return the snapshot without the months of a part that its index has not reached.

        A part that has no vintage so old is dated by its usual lag, and the true release day
        varies by a week. With the shortest lag and this cut, it appears on the day its index does.
        """
        if not known.pseudo:
            return known
        series = dict(known.series)
        for id in reversed(self._indices):
            for part in known.pseudo.intersection(self.parts.get(id, ())):
                if id in series and part in series:
                    count = series[part].index.searchsorted(series[id].index[-1], "right")
                    series[part] = series[part].iloc[:count]
                    if not count:
                        del series[part]
        return Snapshot(known.day, series)

    def _accounts(self, known: Snapshot) -> Accounts:
        known.require(self.series)
        months = Months.around(known.arrays(self.series), known.day)
        own = Prices.of(self.series, known.arrays(self.series), months)
        if own is None:
            raise ModelError(f"{self.series} needs 13 months of values; load more of its history")
        held = {}
        for id in self._indices[:-1]:
            if id in known.series:
                prices = Prices.of(id, known.arrays(id), months)
                if prices and _is_usable(prices, own):
                    held[id] = prices
        held[self.series] = own
        shares = {id: self._held_shares(id, held) for id in held}
        return Accounts(months, held, shares, self._from_the_pump(known, held, months))

    def _held_shares(self, id: str, held: Mapping[str, Prices]) -> Shares:
        """Return the shares behind an index, with an absent one's own parts in its place."""
        shares: dict[str, float] = {}
        for other, share in sorted(self._behind(id).items()):
            stand_ins: Shares = {other: 1.0}
            if other not in held:
                stand_ins = self._held_shares(other, held)
            for part, part_share in stand_ins.items():
                shares[part] = shares.get(part, 0.0) + share * part_share
        return shares

    def _from_the_pump(
        self, known: Snapshot, held: Mapping[str, Prices], months: Months
    ) -> dict[str, Gasoline]:
        if not (self.gasoline and self.pump_prices):
            return {}
        if self.gasoline not in held or self.pump_prices not in known.series:
            return {}
        pump = known.arrays(self.pump_prices)
        estimate = Gasoline.of(held[self.gasoline], pump, self._fresh_oil(known, pump), months)
        return {self.gasoline: estimate} if estimate else {}

    def _fresh_oil(self, known: Snapshot, pump: Arrays) -> Arrays | None:
        if not self.oil or self.oil not in known.series:
            return None
        oil = known.arrays(self.oil)
        return (
            oil.last(OIL_DAYS) if pump.days[-1] - oil.days[-1] <= np.timedelta64(31, "D") else None
        )

    def _absent(self, accounts: Accounts, known: Snapshot) -> tuple[str, ...]:
        used: set[str | None] = set(accounts.prices)
        if accounts.gasoline and self.pump_prices:
            used.add(self.pump_prices)
            if self._fresh_oil(known, known.arrays(self.pump_prices)):
                used.add(self.oil)
        return tuple(id for id in self.reads if id not in used)

    def _readings(
        self, accounts: Accounts, known: Snapshot, absent: tuple[str, ...]
    ) -> dict[str, Reading]:
        """Return each index's last monthly change, and the last prices of gasoline and oil."""
        readings = {}
        for id in self.reads:
            if id in accounts.prices:
                prices = accounts.prices[id]
                through = accounts.months.start(prices.last)
                readings[id] = Reading(float(prices.changes[prices.last]), through)
            elif id not in absent:
                days, values = known.arrays(id)
                readings[id] = Reading(float(values[-1]), days[-1].astype("datetime64[D]").item())
        return readings

    def _surprises(
        self, fit: Fit, before: Snapshot, after: Snapshot
    ) -> dict[str, tuple[float, float]]:
        """Return the expected and the actual newest value of each input.

        An index's is its percent change from the value before, which may span a skipped month.
        """
        accounts, surprises = self._accounts(before), {}
        for id, path in accounts.project(fit).items():
            if id in after.series and len(after.series[id]) > 1:
                days, values = after.arrays(id)
                previous, newest = month_numbers(days[-2:]) - accounts.months.first
                if previous >= 0 and path.prices.last < newest < accounts.months.count:
                    expected = np.prod(1 + path.changes[previous + 1 : newest + 1] / 100)
                    actual = values[-1] / values[-2]
                    surprises[id] = float(100 * (expected - 1)), float(100 * (actual - 1))
        for estimate in accounts.gasoline.values():
            if self.pump_prices and self.pump_prices in after.series:
                days, values = after.arrays(self.pump_prices)
                surprises[self.pump_prices] = estimate.price_on(days[-1]), float(values[-1])
        if self.oil and self.oil in before.series and self.oil in after.series:
            was, now = before.arrays(self.oil).values[-1], after.arrays(self.oil).values[-1]
            surprises[self.oil] = float(was), float(now)
        return surprises


def _is_usable(prices: Prices, target: Prices) -> bool:
    """Return whether an input is up to date, and has a year in common with the target."""
    return prices.last >= target.last - MOST_MONTHS_BEHIND and bool(
        np.isfinite(prices.levels[target.last - YEAR - MOST_MONTHS_BEHIND])
    )
