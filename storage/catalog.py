"""What the config says of series and models, kept so that readers need no config."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime

from storage import rows
from storage.records import DeskSettings, ModelInfo, SeriesSettings, SeriesStatus
from storage.rows import Connection


def configure_desk(db: Connection, desk: DeskSettings) -> None:
    db.execute("DELETE FROM raw.desk")
    rows.insert(db, "desk", [desk])


def desk(db: Connection) -> DeskSettings:
    return next(iter(rows.records(db, DeskSettings, "FROM raw.desk")), DeskSettings())


def configure(db: Connection, series: Sequence[SeriesSettings]) -> None:
    db.execute("UPDATE raw.series SET position = NULL, source = NULL, stale_days = NULL")
    rows.replace(db, "series", "id", series)


def configure_formulas(db: Connection, made_from: Mapping[str, Sequence[str]]) -> None:
    """Record the stored series behind each series."""
    db.execute("DELETE FROM raw.made_from")
    pairs = []
    for series, behind in made_from.items():
        pairs += [{"series": series, "stored": stored} for stored in behind]
    rows.insert(db, "made_from", pairs)


def introduce(db: Connection, series: Sequence[SeriesSettings]) -> None:
    """Add series that the config does not mention."""
    configured = {s.id for s in settings(db).values() if s.position is not None}
    rows.replace(db, "series", "id", [s for s in series if s.id not in configured])


def settings(db: Connection) -> dict[str, SeriesSettings]:
    return rows.records_by(db, "id", SeriesSettings, "FROM raw.series")


def statuses(db: Connection, now: datetime | None = None) -> dict[str, SeriesStatus]:
    """Return the `series` view, read up to `now`. That is the machine's time unless given."""
    query = "FROM raw.series_at(coalesce(?::TIMESTAMP, raw.utc_now())) ORDER BY position, series"
    return rows.records_by(db, "series", SeriesStatus, query, [now])


def configure_models(db: Connection, models: Sequence[ModelInfo]) -> None:
    db.execute("DELETE FROM raw.models")
    rows.insert(db, "models", models)


def models(db: Connection) -> dict[str, ModelInfo]:
    return rows.records_by(db, "name", ModelInfo, "FROM raw.models ORDER BY position")


def last_values(
    db: Connection, series: str, count: int, now: datetime | None = None
) -> list[tuple[date, float]]:
    """Return a series' latest values, oldest first, leaving out periods that have not begun."""
    query = """
        SELECT period, value FROM observations WHERE series = $1 AND period <= (
            SELECT raw.last_period_begun(
                any_value(frequency), coalesce($3::TIMESTAMP, raw.utc_now()), max(seen_at)
            )
            FROM raw.releases r LEFT JOIN raw.series s ON s.id = r.series WHERE r.series = $1
        )
        ORDER BY period DESC LIMIT $2
    """
    return db.execute(query, [series, count, now]).fetchall()[::-1]
