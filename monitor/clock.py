"""All times are naive UTC, as in the store."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time

Clock = Callable[[], datetime]


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def end_of(day: date) -> datetime:
    return datetime.combine(day, time.max)
