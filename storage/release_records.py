"""Releases and their calendar, as they are stored. Times are naive UTC."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from storage.records import Frequency


@dataclass(frozen=True)
class WholeRelease:
    """One coming-out of a release: the series updates that are acted on together."""

    id: int
    release: str
    title: str
    period: date | None
    """The new period, or None if it has only revised."""
    frequency: Frequency
    first_seen_at: datetime
    acted_at: datetime | None = None
    """None while it is waited for."""
    updates: Sequence[int] = ()
    missing: Sequence[str] = ()
    """The series that owe the new period, or still did when the wait ended."""


@dataclass(frozen=True)
class ReleaseSchedule:
    """The dates that a release's calendar last gave."""

    release: str
    settings: str
    """The calendar's settings when it was read."""
    read_at: datetime
    dates: Sequence[datetime]
    fault: str | None = None


@dataclass(frozen=True)
class CalendarEntry:
    """A day on which a release, or a series that is in none, is expected."""

    release: str
    title: str
    series: Sequence[str]
    period: date | None
    """None on a scheduled date that only revises."""
    frequency: Frequency
    day: date
    due_at: datetime | None
    """None for a series that is in no release, as its time is not known."""
    estimated: bool
    earliest: date
    latest: date
    """The first and last days on which it is likely to come."""


class Postponement(NamedTuple):
    """A period that did not, or will not, come out on its scheduled day."""

    release: str
    period: date
    scheduled_for: date
    told: bool = False
