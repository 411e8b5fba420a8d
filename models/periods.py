"""Months, quarters and years, and growth from one to the next."""

from typing import Any

import numpy as np
import pandas as pd

from models.base import Floats

PER_YEAR = {"M": 12, "Q": 4, "Y": 1}


def frequency_of(values: pd.Series) -> str:
    """`Y`, `Q`, or `M` for anything more frequent."""
    if values.index.is_year_start.all():
        return "Y"
    return "Q" if values.index.is_quarter_start.all() else "M"


def by_period(values: pd.Series, frequency: str) -> pd.Series:
    """Means by period, with a NaN for each missing one, so that a shift is a shift by date."""
    means = values.groupby(values.index.to_period(frequency)).mean()
    return means.reindex(pd.period_range(means.index[0], means.index[-1]))


def whole_means(values: Any, own: str, frequency: str) -> Any:
    """Means over longer periods, of values by period: NaN for a period that lacks any."""
    periods = values.groupby(values.index.asfreq(frequency))
    return periods.mean().where(periods.count() == PER_YEAR[own] // PER_YEAR[frequency])


def first_month(period: pd.Period) -> pd.Period:
    return period.asfreq("M", how="start")


def last_month(period: pd.Period) -> pd.Period:
    return period.asfreq("M", how="end")


def percent(log_growth: Any, periods: int = 1) -> Any:
    """Growth in log percent, kept up for `periods`, as an ordinary percentage."""
    return 100 * np.expm1(log_growth * periods / 100)


def annualise(log_growth: Floats) -> Floats:
    """A quarter's growth in log percent, as BEA's compound annual rate."""
    rate: Floats = percent(log_growth, PER_YEAR["Q"])
    return rate


def by_label(values: pd.Series) -> dict[str, float]:
    """The known values, each under its period's name as a forecast's `target` spells it."""
    return {str(period): float(value) for period, value in values.dropna().items()}
