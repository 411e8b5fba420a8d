"""A series' levels by period, as market units read them, and copies with one level changed."""

from datetime import date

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
    """Return a copy of a series in which a period, old or new, has this level."""
    changed = values.copy()
    changed[pd.Timestamp(period)] = level
    return changed
