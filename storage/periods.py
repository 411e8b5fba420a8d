"""When a period ends, is published and turns stale.

The SQL views say the same for clients that run no Python, and a test holds the two together.
"""

from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache

import pandas as pd

from storage.records import Frequency, SeriesSettings, SeriesStatus

PERIOD_CODES = {"monthly": "M", "quarterly": "Q", "annual": "Y"}


def period_end(period: pd.Timestamp, frequency: Frequency, days_later: int = 0) -> date:
    end = period.to_period(PERIOD_CODES.get(frequency, "D")).end_time
    return date(end.year, end.month, end.day) + timedelta(days=days_later)


def status_of(settings: SeriesSettings, values: pd.Series | None = None) -> SeriesStatus:
    """As the `series` view would give it, for values that are not the stored latest ones."""
    status = SeriesStatus(settings.id, settings.title, settings.frequency, display=settings.display)
    if values is None:
        return status
    last = values.index[-1]
    until = period_end(last, settings.frequency, settings.stale_days or 0)
    return replace(status, last_period=last.date(), last_value=values.iloc[-1], fresh_until=until)


@lru_cache(maxsize=256)
def last_period_out(settings: SeriesSettings, day: date) -> pd.Timestamp:
    """The last period whose usual publication lag has passed."""
    ended_by = day - timedelta(days=settings.lag_days)
    if settings.frequency not in PERIOD_CODES:
        return pd.Timestamp(ended_by)
    following = pd.Period(ended_by + timedelta(days=1), PERIOD_CODES[settings.frequency])
    return (following - 1).start_time
