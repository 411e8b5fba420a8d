"""Prints, what was expected of them, and the desk's judgements. Times are naive UTC.

A figure is in the market unit that its record names.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple


@dataclass(frozen=True)
class Expectation:
    """What we expect one period of a series to print, with an 80% range."""

    series: str
    period: date
    unit: str
    made_at: datetime
    expected: float
    low80: float | None = None
    high80: float | None = None
    model: str | None = None
    """None if no model forecasts the series, so that its own past is all there is to go on."""


class Consensus(NamedTuple):
    """What the desk recorded that the market expects of a print."""

    series: str
    period: date
    unit: str
    recorded_at: datetime
    value: float


class Revision(NamedTuple):
    """An earlier period's print, before and after a release."""

    period: date
    was: float
    now: float


@dataclass(frozen=True)
class Print:
    """A new period as it first came out, with the expectation and consensus that then stood."""

    series: str
    period: date
    unit: str
    acted_at: datetime
    value: float
    release: str | None
    title: str
    """Its release's title, or its own if it is in none."""
    revisions: Sequence[Revision] = ()
    """Newest first."""
    expected: float | None = None
    low80: float | None = None
    high80: float | None = None
    consensus: float | None = None
    series_update: int | None = None
    """The update that brought it. If that is retracted, the print no longer counts."""


class PreviewRecord(NamedTuple):
    """A release that was weighed on its eve."""

    release: str
    period: date
    day: date
    """The day on which it was then due."""
    made_at: datetime
    major: bool


class Judgement(NamedTuple):
    """Points that the desk adds to a model's forecast of one target."""

    model: str
    target: str
    points: float
    reason: str
    made_at: datetime
    expires_at: datetime
    model_value: float
    """What the model said when the judgement was made."""


class Outcome(NamedTuple):
    """The first value seen of a target that was judged, in its model's unit."""

    model: str
    target: str
    seen_at: datetime
    value: float
