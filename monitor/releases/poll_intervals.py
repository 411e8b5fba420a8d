"""How often a release is polled: often when it is due, less as it gets later, and else hardly.

Polls fall on a grid of their interval, so releases that are due together share their requests.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from models.release_dates import is_business_day
from monitor.config.releases import Release
from storage.release_records import CalendarEntry

Steps = Sequence[tuple[int, int]]
"""Up to so many minutes after a release's time, so many seconds between polls."""

# An 08:30 release is usually on FRED by 08:55, the jobs report by 09:25, and any by 13:00.
ON_A_SCHEDULED_DAY: Steps = ((75, 15), (300, 60), (600, 300))
ON_THE_ESTIMATED_DAY: Steps = ((60, 15), (75, 60), (300, 300))
AROUND_THE_ESTIMATE: Steps = ((30, 15), (75, 60))
WHEN_UNLIKELY: Steps = ((75, 60),)
"""For a release that is overdue, or might be a few days early."""
DAYS_EARLY = timedelta(days=4)


@dataclass(frozen=True)
class Window:
    """A span of time in which a series is polled at a set interval."""

    start: datetime
    end: datetime
    seconds: int


def windows(
    release: Release, entries: Sequence[CalendarEntry], day: date, country: str
) -> Iterator[Window]:
    """The windows of one day, for a release that is expected on the dates in `entries`."""
    for entry in entries:
        start = release.time_on(day)
        if day == entry.day and entry.due_at:
            start = entry.due_at
        yield from stepped(start, _steps(entry, day, country))


def stepped(start: datetime, steps: Steps) -> Iterator[Window]:
    """The windows that ease off, step by step, from `start`."""
    for minutes, seconds in steps:
        yield Window(start, start + timedelta(minutes=minutes), seconds)


def next_poll(after: datetime, within: Sequence[Window]) -> datetime:
    """The first time after `after` for a poll in any of these windows."""
    soonest = datetime.max
    for window in within:
        time = window.start if after < window.start else on_grid(after, window.seconds)
        if time <= window.end:
            soonest = min(soonest, time)
    return soonest


def on_grid(after: datetime, seconds: int) -> datetime:
    """The first time after `after` that is a whole number of intervals into the calendar."""
    interval = timedelta(seconds=seconds)
    return after + interval - (after - datetime.min) % interval


def _steps(entry: CalendarEntry, day: date, country: str) -> Steps:
    if day == entry.day:
        return ON_THE_ESTIMATED_DAY if entry.estimated else ON_A_SCHEDULED_DAY
    if entry.period is None or not is_business_day(day, country):
        return ()
    if day > entry.latest:
        return WHEN_UNLIKELY
    if day >= entry.earliest:
        return AROUND_THE_ESTIMATE
    is_uncertain = entry.earliest < entry.latest and entry.frequency != "daily"
    return WHEN_UNLIKELY if is_uncertain and day >= entry.earliest - DAYS_EARLY else ()
