"""The clock. All times are naive UTC, as in the store."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

Clock = Callable[[], datetime]


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def end_of(day: date) -> datetime:
    return datetime.combine(day, time.max)


class SteadyClock:
    """A clock whose every reading is later than the last, even if the machine's is set back."""

    def __init__(self, machine: Clock, last: datetime = datetime.min) -> None:
        self.machine = machine
        self.last = last

    def __call__(self) -> datetime:
        self.last = max(self.machine(), self.last + timedelta.resolution)
        return self.last
