"""All times are naive UTC, as in the store."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

Clock = Callable[[], datetime]


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def end_of(day: date) -> datetime:
    return datetime.combine(day, time.max)


def never_back(clock: Clock, last: datetime) -> Clock:
    """If the machine's clock is set back, a new vintage must still come after the old ones."""

    def read() -> datetime:
        nonlocal last
        last = max(clock(), last + timedelta.resolution)
        return last

    return read
