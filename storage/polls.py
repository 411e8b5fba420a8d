"""Polls of sources, the state of each feed, and downloads that were set aside."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from typing import Literal

import pandas as pd

from storage import rows
from storage.rows import Connection


@dataclass(frozen=True)
class PollRecord:
    series: str
    polled_at: datetime
    seconds: float
    outcome: Literal["release", "unchanged", "set_aside", "failed"]
    detail: str | None = None
    release: int | None = None


@dataclass(frozen=True)
class HeldValue:
    """One value that was kept out of the store, while the rest of its download went in."""

    period: date
    value: float
    reason: str
    early: bool = False
    """Whether it was held for its date, not for its size."""
    newest: bool = False
    """Whether it leaves the series a period behind its publisher."""
    replaces: float | None = None
    """The value that was stored for its period when it was first held back."""


@dataclass(frozen=True)
class Copies:
    """The versions of a series that its publisher has served lately, each named by a digest."""

    taken: str | None = None
    """The last download that was stored."""
    refused: str | None = None
    """The download that is now set aside."""
    replaced: Mapping[str, datetime] = field(default_factory=dict)
    """Earlier versions, and when the publisher moved on from each."""
    returned_at: datetime | None = None
    """Since when every poll has brought an earlier version."""


@dataclass(frozen=True)
class Feed:
    """What is remembered of one series' source between polls."""

    series: str
    settings: str
    """The source settings that the poll state belongs to."""
    poll_state: Mapping[str, str]
    polled_at: datetime
    fault: str | None = None
    fault_since: datetime | None = None
    set_aside: bool = False
    """Whether a whole download is set aside."""
    failed: bool = False
    """Whether the last poll failed."""
    held_back: Sequence[HeldValue] = ()
    copies: Copies = field(default_factory=Copies)
    agreed_through: int = 0
    """The last series update at a time when the publisher's values were the stored ones."""
    accepted_through: date | None = None
    """The last period of the series when the user last accepted what was set aside."""


@dataclass(frozen=True)
class SetAside:
    """A whole download that was kept out of the store."""

    values: pd.Series
    sha256: str
    published_at: datetime | None
    through_release: int
    """The last series update before it was first seen."""


def feeds(db: Connection) -> dict[str, Feed]:
    found = {}
    for row in rows.select(db, "FROM raw.feeds"):
        row["held_back"] = tuple(HeldValue(**held) for held in row["held_back"] or ())
        row["copies"] = Copies(**row["copies"] or {})
        found[row["series"]] = Feed(**row)
    return found


def record(db: Connection, polls: Sequence[PollRecord], states: Sequence[Feed]) -> None:
    rows.insert(db, "polls", polls)
    rows.replace(db, "feeds", "series", [asdict(feed) for feed in states])


def prune(db: Connection, before: datetime) -> None:
    """Delete the record of polls before a moment. What they brought stays."""
    db.execute("DELETE FROM raw.polls WHERE polled_at < ?", [before])


def set_aside(db: Connection, series: str, download: SetAside) -> None:
    row = {
        "series": series,
        "sha256": download.sha256,
        "published_at": download.published_at,
        "through_release": download.through_release,
        "periods": list(download.values.index.date),
        "amounts": download.values.tolist(),
    }
    rows.replace(db, "set_aside", "series", [row])


def take_set_aside(db: Connection, series: str) -> SetAside:
    """Remove and return the download of a feed that has one set aside."""
    (row,) = rows.select(db, "FROM raw.set_aside WHERE series = ?", [series])
    db.execute("DELETE FROM raw.set_aside WHERE series = ?", [series])
    values = pd.Series(row["amounts"], index=pd.DatetimeIndex(row["periods"]).as_unit("us"))
    return SetAside(values, row["sha256"], row["published_at"], row["through_release"])
