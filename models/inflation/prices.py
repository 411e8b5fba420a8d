"""Price indices as arrays on one run of months."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from models.base import Arrays, Floats, ModelError
from models.growth.caching import cached
from models.growth.timeseries import percent_change
from models.periods import month_numbers

YEAR = 12
QUARTER = 3
PAST_MONTHS = 180
MOST_OPEN_MONTHS = 6


@dataclass(frozen=True)
class Months:
    """The months that a model works on. A month is known by its position among them."""

    first: int
    """The number of the month at position 0."""
    count: int

    @classmethod
    def around(cls, index: Arrays, day: pd.Timestamp) -> "Months":
        """Return an index's last years, and the months from there to the end of `day`'s quarter.

        They stop at the end of an earlier quarter if the index is long out of date.
        """
        published = int(month_numbers(index.days[-1]))
        today = int(month_numbers(day.to_datetime64()))
        reach = min(max(today, published + 1), published + MOST_OPEN_MONTHS - QUARTER + 1)
        first = published + 1 - PAST_MONTHS
        return cls(first, (reach // QUARTER + 1) * QUARTER - first)

    def label(self, month: int) -> str:
        return str(np.datetime64(self.first + month, "M"))

    def start(self, month: int) -> date:
        return date.fromisoformat(f"{self.label(month)}-01")

    def name(self, month: int) -> str:
        return f"{self.start(month):%B %Y}"

    def quarter_start(self, month: int) -> int:
        return month - (self.first + month) % QUARTER

    def first_days(self) -> Any:
        """Return the first day of each month and of the one after, counted from 1970."""
        numbers = np.arange(self.first, self.first + self.count + 1)
        return numbers.astype("datetime64[M]").astype("datetime64[D]").astype(int)


@dataclass(frozen=True, eq=False)
class Prices:
    """One index by month, with NaN before its first value and after its last."""

    levels: Floats
    changes: Floats
    """Percent on the month before."""
    last: int
    """The last month published."""
    skipped: tuple[int, ...]
    """Months before the last that have no published value."""

    @classmethod
    @cached(64)
    def of(cls, id: str, index: Arrays, months: Months) -> "Prices | None":
        """Return the index, or None if it has no more than a year on these months.

        Prices are taken to have moved evenly across a skipped month, such as the CPI's
        October 2025, so that the change over the whole gap is the published one.
        """
        days, values = index.last(2 * months.count)
        positions = month_numbers(days) - months.first
        if (positions[1:] == positions[:-1]).any():
            raise ModelError(f"{id} has several values in a month; a price index must be monthly")
        start, stop = positions.searchsorted([0, months.count])
        positions, values = positions[start:stop], values[start:stop]
        if len(positions) <= YEAR:
            return None
        if values.min() <= 0:
            raise ModelError(f"{id} falls to {values.min():g}; give a price index as a level")
        logs = np.interp(np.arange(months.count), positions, np.log(values), np.nan, np.nan)
        levels = np.exp(logs)
        skipped: list[int] = []
        for gap in np.flatnonzero(positions[1:] - positions[:-1] > 1):
            skipped += range(positions[gap] + 1, positions[gap + 1])
        return cls(levels, percent_change(levels), int(positions[-1]), tuple(skipped))

    @property
    def usual_change(self) -> float:
        """The mean of its last 12 monthly changes."""
        return float(self.changes[self.last + 1 - YEAR : self.last + 1].mean())
