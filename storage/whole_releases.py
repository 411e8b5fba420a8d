"""Series updates, grouped into the releases that brought them."""

from collections.abc import Sequence
from datetime import date, datetime

from storage import rows
from storage.records import SeriesUpdate
from storage.release_records import WholeRelease
from storage.rows import Connection


def save(db: Connection, releases: Sequence[WholeRelease]) -> None:
    rows.replace(db, "whole_releases", "id", releases)


def next_id(db: Connection) -> int:
    return rows.next_id(db, "whole_releases")


def open_after(db: Connection, moment: datetime) -> list[WholeRelease]:
    """The releases that are still waited for, or were acted on after `moment`, oldest first."""
    query = "FROM raw.whole_releases WHERE acted_at IS NULL OR acted_at > ? ORDER BY id"
    return rows.records(db, WholeRelease, query, [moment])


def last_of_each(db: Connection) -> dict[str, WholeRelease]:
    query = "FROM raw.whole_releases QUALIFY id = max(id) OVER (PARTITION BY release)"
    return rows.records_by(db, "release", WholeRelease, query)


def updates_after(db: Connection, through: int, also: Sequence[int] = ()) -> list[SeriesUpdate]:
    """The series updates numbered above `through`, and those in `also`, oldest first."""
    query = "FROM raw.releases WHERE id > ? OR list_contains(?::BIGINT[], id) ORDER BY id"
    return rows.records(db, SeriesUpdate, query, [through, list(also)])


def last_period_before(db: Connection, update: SeriesUpdate) -> date | None:
    """The last period that a series had before one of its updates."""
    query = "SELECT last_period FROM raw.releases WHERE series = ? AND id < ? ORDER BY id DESC"
    found: date | None = rows.scalar(db, f"{query} LIMIT 1", [update.series, update.id])
    return found


def first_with_period(db: Connection, series: str, period: date) -> SeriesUpdate | None:
    """The update that brought a series up to a period, where it has stayed since."""
    query = """
        FROM raw.releases WHERE series = $1 AND last_period >= $2 AND id > (
            SELECT coalesce(max(id), 0) FROM raw.releases WHERE series = $1 AND last_period < $2
        )
        ORDER BY id LIMIT 1
    """
    return next(iter(rows.records(db, SeriesUpdate, query, [series, period])), None)


def first_update_beside(db: Connection, update: int) -> int:
    """The first update of the release that holds this one, which may be this one."""
    query = "SELECT list_min(updates) FROM raw.whole_releases WHERE list_contains(updates, ?)"
    return int(rows.scalar(db, query, [update]) or update)
