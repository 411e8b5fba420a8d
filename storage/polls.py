"""Visits to sources, the state of each feed, and downloads that were set aside."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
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
class Feed:
    series: str
    settings: str
    """The source settings that the poll state belongs to."""
    poll_state: Mapping[str, str]
    polled_at: datetime
    fault: str | None = None
    fault_since: datetime | None = None
    set_aside: bool = False


@dataclass(frozen=True)
class SetAside:
    values: pd.Series
    sha256: str
    published_at: datetime | None


def feeds(db: Connection) -> dict[str, Feed]:
    return {row["series"]: Feed(**row) for row in rows.select(db, "FROM raw.feeds")}


def record(db: Connection, visits: list[PollRecord], states: list[Feed]) -> None:
    rows.insert(db, "polls", [vars(visit) for visit in visits])
    rows.replace(db, "feeds", "series", [vars(feed) for feed in states])


def set_aside(db: Connection, series: str, download: SetAside) -> None:
    row = {
        "series": series,
        "sha256": download.sha256,
        "published_at": download.published_at,
        "periods": list(download.values.index.date),
        "amounts": download.values.tolist(),
    }
    rows.replace(db, "set_aside", "series", [row])


def take_set_aside(db: Connection, series: str) -> SetAside | None:
    """The download that a feed's fault is about. Taking it ends the fault."""
    query = "FROM raw.set_aside JOIN raw.feeds f USING (series) WHERE series = ? AND f.set_aside"
    for row in rows.select(db, query, [series]):
        db.execute("DELETE FROM raw.set_aside WHERE series = ?", [series])
        db.execute(
            "UPDATE raw.feeds SET fault = NULL, fault_since = NULL, set_aside = false "
            "WHERE series = ?",
            [series],
        )
        values = pd.Series(row["amounts"], index=pd.DatetimeIndex(row["periods"]).as_unit("us"))
        return SetAside(values, row["sha256"], row["published_at"])
    return None
