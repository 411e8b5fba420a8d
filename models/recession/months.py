"""Monthly means and recession labels.

A weekly history takes 2,000 fits, so months are plain numbers here, which is many times quicker
than `resample`. They count from January 1970, as in pandas and numpy.
"""

from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.base import Arrays, Floats

Days = NDArray[np.datetime64]


def month_number(month: str | date) -> int:
    return int(np.datetime64(month, "M").view(np.int64))


def month_edges(first: int, last: int) -> Days:
    """Return the first day of each month in a span, and of the month after it."""
    return np.arange(first, last + 2).view("datetime64[M]").astype("datetime64[D]")


def means_between(series: Arrays, edges: Days) -> Floats:
    """Return the mean from each edge up to the next, or NaN where there is no value."""
    rows = series.days.searchsorted(edges)
    counts = rows[1:] - rows[:-1]
    held, means = counts > 0, np.full(len(counts), np.nan)
    means[held] = np.add.reduceat(series.values[: rows[-1]], rows[:-1][held]) / counts[held]
    return means


def any_ahead(flags: Floats, horizon: int) -> Floats:
    """Return 1 where a month of 1 lies within the horizon, and NaN where that is unknown.

    There is an answer for each month but the last `horizon`. A horizon of 0 is the month itself.
    """
    count = len(flags) - horizon
    labels = flags[horizon:]
    for months in range(1, horizon):
        labels = np.maximum(labels, flags[months : months + count])
    return labels


def monthly_means(values: pd.Series) -> pd.Series:
    months = pd.period_range(values.index[0], values.index[-1], freq="M")
    edges = month_edges(months[0].ordinal, months[-1].ordinal)
    return pd.Series(means_between(Arrays.of(values), edges), months).dropna()


def within(flags: pd.Series, horizon: int) -> pd.Series:
    """Return each month's label, where it is known, from flags by month."""
    months = pd.period_range(flags.index[0], flags.index[-1] + horizon)
    labels = any_ahead(flags.reindex(months).to_numpy(float), horizon)
    return pd.Series(labels, months[: len(labels)]).dropna()
