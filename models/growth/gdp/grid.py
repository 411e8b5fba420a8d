"""Series as arrays on one grid of quarters, so that a step back is always one month or quarter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.base import Floats, ModelError, Snapshot
from models.growth.caching import cached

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
        levels = known.series[target]
        if len(levels) < MIN_QUARTERS or (levels.to_numpy() <= 0).any():
            raise ModelError(
                f"{target} must hold at least {MIN_QUARTERS} positive quarterly levels"
            )
        months = _months_of(levels.index.values)
        if np.diff(months).min() != 3:
            raise ModelError(f"{target} is not quarterly; set `series` to real GDP by quarter")
        published = int(months[-1]) // 3
        ahead = max(int(known.day.to_period("Q").ordinal) + 1 - published, 1)
        if ahead > MAX_TARGETS:
            raise ModelError(f"{target} ends too long before {known.day:%Y-%m-%d} to forecast from")
        return cls(published + 1 - HISTORY_QUARTERS, HISTORY_QUARTERS + ahead)

    @property
    def targets(self) -> range:
        return range(HISTORY_QUARTERS, self.size)

    def label(self, quarter: int) -> str:
        year, within = divmod(self.first + quarter, 4)
        return f"{1970 + year}Q{within + 1}"

    def last_month(self, series: pd.Series) -> int:
        return int(_months_of(series.index.values[-1:])[0]) - 3 * self.first

    def monthly(self, series: pd.Series) -> Floats:
        return _place(series.index.values, series.values, 1, 3 * self.first, 3 * self.size)

    def quarterly(self, series: pd.Series) -> Floats:
        return _place(series.index.values, series.values, 3, self.first, self.size)


def _months_of(days: np.ndarray) -> np.ndarray:
    """Return each day's month, counted from January 1970."""
    return days.astype("datetime64[M]").astype(np.int64)


@cached(64)
def _place(days: np.ndarray, values: Floats, months: int, first: int, size: int) -> Floats:
    """Return the mean of each period of so many months, with holes interpolated and ends blank."""
    slots = _months_of(days) // months - first
    inside = (slots >= 0) & (slots < size)
    counts = np.bincount(slots[inside], minlength=size)
    sums = np.bincount(slots[inside], values[inside], minlength=size)
    held = np.flatnonzero(counts)
    if not len(held):
        return np.full(size, np.nan)
    return np.interp(np.arange(size), held, sums[held] / counts[held], left=np.nan, right=np.nan)
