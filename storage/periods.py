"""When a period begins, ends, is published and turns stale.

The SQL views say the same for clients that run no Python, and a test holds the two together.
"""

from dataclasses import replace
from datetime import date, datetime, timedelta

import pandas as pd

from storage.records import Frequency, SeriesSettings, SeriesStatus

PERIOD_CODES = {"monthly": "M", "quarterly": "Q", "annual": "Y"}
MONTHS_IN = {"monthly": 1, "quarterly": 3, "annual": 12}
FURTHEST_EAST = timedelta(hours=14)
"""How far a publisher's clock can be ahead of UTC."""


def last_period_begun(frequency: Frequency, moment: datetime, seen_at: datetime) -> pd.Timestamp:
    """Return the latest date that a row can have and not lie in the future at `moment`.

    A row seen at `seen_at` may be dated by a publisher whose day had already turned. A week is
    dated by its last day, so it begins six days before its date.
    """
    day = max(moment, min(seen_at, moment) + FURTHEST_EAST).date()
    if frequency == "weekly":
        day += timedelta(days=6)
    return pd.Timestamp(day)


def period_end(period: pd.Timestamp, frequency: Frequency, days_later: int = 0) -> date:
    """Return the last day of a period, or a day so many days later."""
    end = period.to_period(PERIOD_CODES.get(frequency, "D")).end_time
    return date(end.year, end.month, end.day) + timedelta(days=days_later)


def status_of(settings: SeriesSettings, values: pd.Series | None = None) -> SeriesStatus:
    """Return the status that the `series` view would give a series with these values."""
    status = SeriesStatus(settings.id, settings.title, settings.frequency, display=settings.display)
    status = replace(status, source=settings.source, lag_days=settings.lag_days)
    status = replace(status, unit=settings.unit, published_in=settings.published_in)
    if values is None:
        return status
    last = values.index[-1]
    until = period_end(last, settings.frequency, settings.stale_days or 0)
    return replace(status, last_period=last.date(), last_value=values.iloc[-1], fresh_until=until)


def last_period_out(settings: SeriesSettings, day: date) -> pd.Timestamp:
    """Return the last period whose usual publication lag has passed on a day."""
    ended_by = day - timedelta(days=settings.lag_days)
    if settings.frequency not in MONTHS_IN:
        return pd.Timestamp(ended_by)
    next_day, length = ended_by + timedelta(days=1), MONTHS_IN[settings.frequency]
    running = (12 * next_day.year + next_day.month - 1) // length
    year, month = divmod((running - 1) * length, 12)
    return pd.Timestamp(datetime(year, month + 1, 1))
