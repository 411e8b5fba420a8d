"""Series as arrays on one grid of quarters, so that a step back is always one month or quarter."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from models.base import Arrays, Floats, ModelError, Snapshot
from models.growth.caching import cached
from models.periods import month_numbers

HISTORY_QUARTERS = 120
MIN_QUARTERS = 12
MAX_TARGETS = 40


@dataclass(frozen=True)
class QuarterGrid:
    """Thirty years up to the last published quarter, then the quarters to forecast."""

    first: int
    """The first quarter, counted from 1970Q1."""
    size: int

    @classmethod
    def of(cls, known: Snapshot, target: str) -> "QuarterGrid":
        known.require(target)
        days, levels = known.arrays(target)
        if len(levels) < MIN_QUARTERS or (levels <= 0).any():
            raise ModelError(
                f"{target} must hold at least {MIN_QUARTERS} positive quarterly levels"
            )
        months = month_numbers(days)
        if np.diff(months).min() != 3:
            raise ModelError(f"{target} is not quarterly; set `series` to real GDP by quarter")
        published, today = int(months[-1]) // 3, int(month_numbers(known.day.to_datetime64())) // 3
        ahead = max(today + 1 - published, 1)
        if ahead > MAX_TARGETS:
            raise ModelError(f"{target} ends too long before {known.day:%Y-%m-%d} to forecast from")
        return cls(published + 1 - HISTORY_QUARTERS, HISTORY_QUARTERS + ahead)

    @property
    def targets(self) -> range:
        return range(HISTORY_QUARTERS, self.size)

    def label(self, quarter: int) -> str:
        year, within = divmod(self.first + quarter, 4)
        return f"{1970 + year}Q{within + 1}"

    def start(self, month: int) -> date:
        year, within = divmod(3 * self.first + month, 12)
        return date(1970 + year, within + 1, 1)

    def last_month(self, series: Arrays) -> int:
        return int(month_numbers(series.days[-1])) - 3 * self.first

    @cached(32)
    def quarterly(self, series: Arrays) -> Floats:
        return self.means(series, months=3)

    def means(self, series: Arrays, months: int) -> Floats:
        """Return the mean of each period of so many months, with holes filled and ends blank."""
        first, size = 3 * self.first // months, 3 * self.size // months
        ends = np.array([first, first + size]).astype(f"M8[{months}M]")
        inside = slice(*series.days.searchsorted(ends))
        slots = month_numbers(series.days[inside]) // months - first
        counts, sums = np.bincount(slots), np.bincount(slots, series.values[inside])
        (held,) = counts.nonzero()
        if not len(held):
            return np.full(size, np.nan)
        return np.interp(np.arange(size), held, sums[held] / counts[held], np.nan, np.nan)
