"""The gasoline index's monthly change, from weekly pump prices and daily oil."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.base import Arrays, Floats
from models.growth.caching import cached
from models.growth.timeseries import percent_change
from models.inflation.momentum import recent_variance
from models.inflation.prices import YEAR, Months, Prices

SEASON_YEARS = 3
GALLONS_IN_A_BARREL = 42
PASS_THROUGH_DAYS = 24
"""The mean wait for a change in the price of oil to reach the pump."""
USED_MONTHS = 96
OIL_DAYS = USED_MONTHS * YEAR
"""How many of the last oil prices are read."""
DAILY_SHOCKS_IN_A_MONTH = 20
"""A random walk's monthly means change with the variance of this many daily steps."""


@dataclass(frozen=True)
class Gasoline:
    """What pump prices say of the gasoline index."""

    months: Months
    first: int
    """The first month for which pump prices were read."""
    last_day: int
    """The day of the last pump price."""
    daily: Floats
    """The pump price on each day from the start of `first`, projected after `last_day`."""
    changes: Floats
    """The seasonally adjusted change in each month, in percent."""
    index: Prices

    @classmethod
    @cached(8)
    def of(
        cls, index: Prices, pump: Arrays, oil: Arrays | None, months: Months
    ) -> "Gasoline | None":
        """Return the estimate, or None if the pump prices lack the index's last two years."""
        starts, pump_days = months.first_days(), _day_numbers(pump.days)
        first = max(index.last - USED_MONTHS, int(starts.searchsorted(pump_days[0])))
        if first > index.last - 2 * YEAR or pump_days[-1] < starts[index.last]:
            return None
        days = np.arange(starts[first], starts[-1])
        daily = np.interp(days, pump_days, pump.values)
        season = _season(_monthly_changes(daily, starts, first) - index.changes, index.last)
        ahead, middles = days > pump_days[-1], (starts[:-1] + starts[1:]) / 2
        drift = np.interp([pump_days[-1], *days[ahead]], middles, np.cumsum(season) / 100)
        daily[ahead] *= np.exp(drift[1:] - drift[0])
        if oil is not None:
            arrived = -np.expm1((pump_days[-1] - days[ahead]) / PASS_THROUGH_DAYS)
            daily[ahead] += arrived * _yet_to_pass_through(oil, pump_days[-1])
        changes = _monthly_changes(daily, starts, first) - season
        return cls(months, first, int(pump_days[-1]), daily, changes, index)

    def error_variance(self, month: int) -> float:
        """Return the variance of a month's error: the usual miss, and the days still unpriced."""
        published = slice(self.index.last + 1)
        usual_miss = recent_variance((self.index.changes - self.changes)[published])
        daily = recent_variance(self.index.changes[published]) / DAILY_SHOCKS_IN_A_MONTH
        before, start, end = self.months.first_days()[month - 1 : month + 2]
        effects = np.interp(np.arange(self.last_day + 1, end), [before, start, end], [0, 1, 0])
        return usual_miss + daily * float(effects @ effects)

    def price_on(self, day: np.datetime64) -> float:
        position = _day_numbers(day) - self.months.first_days()[self.first]
        return float(self.daily[min(position, len(self.daily) - 1)])


def _day_numbers(days: Any) -> Any:
    return days.astype("datetime64[D]").astype(int)


def _monthly_changes(daily: Floats, starts: Any, first: int) -> Floats:
    means = np.full(len(starts) - 1, np.nan)
    edges = starts[first:] - starts[first]
    means[first:] = np.add.reduceat(daily, edges[:-1]) / (edges[1:] - edges[:-1])
    return percent_change(means)


def _season(gaps: Floats, last: int) -> Floats:
    """Return each month's mean gap between pump prices and the index, in the years before it."""
    known = np.isfinite(gaps)
    known[last + 1 :] = False
    values, totals, counts = np.where(known, gaps, 0), np.zeros(len(gaps)), np.zeros(len(gaps))
    for lag in range(YEAR, YEAR * SEASON_YEARS + 1, YEAR):
        totals[lag:] += values[:-lag]
        counts[lag:] += known[:-lag]
    return totals / np.maximum(counts, 1)


def _yet_to_pass_through(oil: Arrays, day: int) -> float:
    """Return the change in oil that the pump price of `day` does not yet hold, for a gallon."""
    ages = np.arange(5 * PASS_THROUGH_DAYS)
    prices = np.interp(day - ages, _day_numbers(oil.days), oil.values)
    weights = np.exp(-ages / PASS_THROUGH_DAYS)
    return float(oil.values[-1] - weights @ prices / weights.sum()) / GALLONS_IN_A_BARREL
