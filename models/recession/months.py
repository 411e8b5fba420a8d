"""Monthly means and recession labels.

A weekly history takes 500 fits, so months are plain numbers here, which is many times quicker
than `resample`.
"""

from collections.abc import Sequence
from datetime import date
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from models.base import Arrays, Floats

Months = NDArray[np.int64]
"""Counted from January 1970, as pandas and numpy both do."""


class Monthly(NamedTuple):
    """A value, or a row of them, for each of some months in order."""

    months: Months
    values: Floats

    @classmethod
    def means(cls, series: Arrays) -> "Monthly":
        first, last = series.days[[0, -1]].astype("datetime64[M]")
        months = np.arange(first, last + 2)
        edges = series.days.searchsorted(months.astype(series.days.dtype))
        counts = np.diff(edges)
        held = np.flatnonzero(counts)
        sums = np.add.reduceat(series.values, edges[held])
        return cls(months[held].astype(np.int64), sums / counts[held])

    @classmethod
    def table(cls, columns: Sequence["Monthly"]) -> "Monthly":
        """The columns side by side, over the months that they all have."""
        months = reduce(partial(np.intersect1d, assume_unique=True), [c.months for c in columns])
        return cls(months, np.column_stack([column.at(months).values for column in columns]))

    def at(self, months: Months) -> "Monthly":
        return Monthly(months, self.values[self.months.searchsorted(months)])

    def any_within(self, horizon: int) -> "Monthly":
        """1 where a month of 1 lies within the horizon; no row where that is unknown."""
        first = self.months[0]
        flags = np.full(self.months[-1] - first + 1 + horizon, np.nan)
        flags[self.months - first] = self.values
        ahead = sliding_window_view(flags[1:], horizon).max(axis=1) if horizon else flags
        known = np.flatnonzero(~np.isnan(ahead))
        return Monthly(first + known, ahead[known])

    def series(self) -> pd.Series:
        return pd.Series(self.values, periods(self.months))


def monthly_means(values: pd.Series) -> pd.Series:
    return Monthly.means(Arrays.of(values)).series()


def within(flags: pd.Series, horizon: int) -> pd.Series:
    return Monthly(flags.index.asi8, flags.to_numpy()).any_within(horizon).series()


def periods(months: Months) -> pd.PeriodIndex:
    return pd.PeriodIndex.from_ordinals(months, freq="M")


def month_number(month: str | date) -> int:
    return int(np.datetime64(month, "M").astype(int))
