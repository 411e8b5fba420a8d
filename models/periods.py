"""Months, quarters and years, and growth from one to the next."""

from typing import Any

import numpy as np
import pandas as pd

from models.base import Floats

PER_YEAR = {"M": 12, "Q": 4, "Y": 1}


def frequency_of(values: pd.Series) -> str:
    """Return `Y`, `Q`, or `M` for anything more frequent."""
    if values.index.is_year_start.all():
        return "Y"
    return "Q" if values.index.is_quarter_start.all() else "M"


def by_period(values: pd.Series, frequency: str) -> pd.Series:
    """Return means by period, with NaN for each missing one, so that a shift is by date."""
    means = values.groupby(values.index.to_period(frequency)).mean()
    return means.reindex(pd.period_range(means.index[0], means.index[-1]))


def whole_means(values: Any, own: str, frequency: str) -> Any:
    """Return means over longer periods, with NaN for one that lacks any of its values."""
    periods = values.groupby(values.index.asfreq(frequency))
    return periods.mean().where(periods.count() == PER_YEAR[own] // PER_YEAR[frequency])


def month_numbers(days: Any) -> Any:
    """Return the month of each day, counted from January 1970."""
    return days.astype("datetime64[M]").astype(np.int64)


def first_month(period: pd.Period) -> pd.Period:
    return period.asfreq("M", how="start")


def last_month(period: pd.Period) -> pd.Period:
    return period.asfreq("M", how="end")


def percent(log_growth: Any, periods: int = 1) -> Any:
    """Return growth in log percent, kept up for `periods`, as an ordinary percentage."""
    return 100 * np.expm1(log_growth * periods / 100)


def annualise(log_growth: Floats) -> Floats:
    """Return a quarter's growth in log percent, as BEA's compound annual rate."""
    rate: Floats = percent(log_growth, PER_YEAR["Q"])
    return rate
