"""A series' levels by period, as market units read them, and copies with one level changed."""

from datetime import date

import numpy as np
import pandas as pd

from models import release_dates
from storage.records import Frequency

RECENT_PERIODS = 40


def recent_levels(values: pd.Series, periods: int = RECENT_PERIODS) -> dict[date, float]:
    days = values.index.values[-periods:].astype("datetime64[D]").tolist()
    return dict(zip(days, values.values[-periods:].tolist(), strict=True))


def next_period(values: pd.Series, frequency: Frequency) -> date:
    """Return the first period after a series' last."""
    return release_dates.next_period(values.index[-1].date(), frequency, "US")


def with_level(values: pd.Series, period: date, level: float) -> pd.Series:
    """Return a copy of a series with this level in one of its periods, or in a later one."""
    days, levels = values.index.values, values.values.copy()
    day = np.datetime64(period).astype(days.dtype)
    if day > days[-1]:
        days, levels = np.append(days, day), np.append(levels, level)
    else:
        levels[days == day] = level
    return pd.Series(levels, pd.DatetimeIndex(days, copy=False), name=values.name, copy=False)
