"""The release calendar, and the scheduled and past dates that it is made from."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from storage import rows
from storage.release_records import CalendarEntry, Postponement, ReleaseSchedule
from storage.rows import Connection


def entries(db: Connection) -> list[CalendarEntry]:
    """The coming dates, soonest first."""
    return rows.records(db, CalendarEntry, "FROM raw.calendar ORDER BY day, due_at, release")


def replace_entries(db: Connection, calendar: Sequence[CalendarEntry]) -> None:
    db.execute("DELETE FROM raw.calendar")
    rows.insert(db, "calendar", calendar)


def schedules(db: Connection) -> dict[str, ReleaseSchedule]:
    return rows.records_by(db, "release", ReleaseSchedule, "FROM raw.schedules")


def save_schedules(db: Connection, read: Sequence[ReleaseSchedule]) -> None:
    rows.replace(db, "schedules", "release", read)


def postponements(db: Connection) -> list[Postponement]:
    return rows.records(db, Postponement, "FROM raw.postponements")


def add_postponements(db: Connection, found: Sequence[Postponement]) -> None:
    rows.insert(db, "postponements", found)


def take_untold_postponements(db: Connection) -> list[Postponement]:
    """The postponements that no message has given yet. Taking them marks them as told."""
    untold = [postponement for postponement in postponements(db) if not postponement.told]
    if untold:
        db.execute("UPDATE raw.postponements SET told = true")
    return untold


def first_seen_days(
    db: Connection, series: Sequence[str], since: date
) -> dict[str, dict[date, date]]:
    """For each series, the day on which each period from `since` on first had a value.

    The periods of a series' oldest vintage are left out, as they came out some time before it.
    """
    query = """
        SELECT series, period, min(vintage)::DATE FROM raw.standing
        WHERE series IN (SELECT unnest(?::VARCHAR[])) AND period >= ? AND value IS NOT NULL
        GROUP BY series, period
        QUALIFY min(vintage) > min(min(vintage)) OVER (PARTITION BY series)
    """
    days: dict[str, dict[date, date]] = defaultdict(dict)
    for id, period, day in db.execute(query, [list(series), since]).fetchall():
        days[id][period] = day
    return days
