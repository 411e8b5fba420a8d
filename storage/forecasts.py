"""What the models said, and how far each has got."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from storage import rows
from storage.records import Fit, ForecastRecord, Part, Reading
from storage.rows import Connection


@dataclass(frozen=True)
class Run:
    """A model's last run. The fingerprint names its fit and its inputs' vintages."""

    model: str
    fingerprint: str
    error: str | None = None


@dataclass(frozen=True)
class Replay:
    subject: str
    fingerprint: str
    result: str | None = None


def add(
    db: Connection, forecasts: Sequence[ForecastRecord], fits: Sequence[Fit]
) -> list[ForecastRecord]:
    first = rows.next_id(db, "forecasts")
    numbered = [replace(forecast, id=id) for id, forecast in enumerate(forecasts, start=first)]
    rows.insert(db, "forecasts", [_row(forecast) for forecast in numbered])
    rows.replace(db, "fits", "key", [vars(fit) for fit in fits])
    return numbered


def replace_replayed(
    db: Connection, model: str, forecasts: Sequence[ForecastRecord], fits: Sequence[Fit]
) -> None:
    """Replayed rows were never said at the time, so they alone may be worked out again."""
    db.execute("DELETE FROM raw.forecasts WHERE model = ? AND replayed", [model])
    add(db, forecasts, fits)


def latest(db: Connection) -> dict[str, list[ForecastRecord]]:
    """Each model's last live forecasts, nearest target first."""
    last = "SELECT max(id) FROM raw.forecasts f WHERE f.model = forecasts.model AND f.position = 0"
    return _by_model(_select(db, f"NOT replayed AND id >= ({last} AND NOT f.replayed)"))


def recent(db: Connection, start: datetime) -> dict[str, list[ForecastRecord]]:
    """Each model's live forecasts since `start`, and the two runs before, oldest first."""
    where = """NOT replayed AND (as_of > $1 OR (model, as_of) IN (
        SELECT model, as_of FROM raw.forecasts WHERE NOT replayed AND position = 0 AND as_of <= $1
        QUALIFY row_number() OVER (PARTITION BY model ORDER BY as_of DESC) <= 2
    ))"""
    return _by_model(_select(db, where, [start]))


def history(db: Connection, models: Sequence[str]) -> dict[str, list[ForecastRecord]]:
    """All forecasts of some models, replayed and live, oldest first."""
    return _by_model(_select(db, "model IN (SELECT unnest(?::VARCHAR[]))", [list(models)]))


def steps(
    db: Connection, model: str, target: str, start: datetime, end: datetime
) -> list[ForecastRecord]:
    return _select(
        db, "model = ? AND target = ? AND as_of > ? AND as_of <= ?", [model, target, start, end]
    )


def by_id(db: Connection, ids: Sequence[int]) -> list[ForecastRecord]:
    return _select(db, "id IN (SELECT unnest(?::BIGINT[]))", [list(ids)])


def first_live(db: Connection, model: str) -> ForecastRecord | None:
    where = "id = (SELECT min(id) FROM raw.forecasts WHERE model = ? AND NOT replayed)"
    return next(iter(_select(db, where, [model])), None)


def fit(db: Connection, key: str) -> Fit | None:
    return next((Fit(**row) for row in rows.select(db, "FROM raw.fits WHERE key = ?", [key])), None)


def runs(db: Connection) -> dict[str, Run]:
    return {row["model"]: Run(**row) for row in rows.select(db, "FROM raw.runs")}


def record_runs(db: Connection, done: Sequence[Run]) -> None:
    rows.replace(db, "runs", "model", [vars(run) for run in done])


def replays(db: Connection) -> dict[str, Replay]:
    return {row["subject"]: Replay(**row) for row in rows.select(db, "FROM raw.replays")}


def record_replays(db: Connection, done: Sequence[Replay]) -> None:
    rows.replace(db, "replays", "subject", [vars(replay) for replay in done])


def last_update(db: Connection) -> tuple[datetime, int] | None:
    """When the pipeline last took in releases, and the last one that it took."""
    found = db.execute("FROM raw.updates ORDER BY through_release DESC LIMIT 1").fetchall()
    return (found[0][0], found[0][1]) if found else None


def last_moment(db: Connection) -> datetime:
    """The latest time on any download or forecast."""
    query = """SELECT greatest((SELECT max(seen_at) FROM raw.releases WHERE kind = 'download'),
                               (SELECT max(as_of) FROM raw.forecasts))"""
    return rows.scalar(db, query) or datetime.min


def record_update(db: Connection, now: datetime, through_release: int) -> None:
    db.execute("INSERT INTO raw.updates VALUES (?, ?)", [now, through_release])


def _row(forecast: ForecastRecord) -> dict[str, Any]:
    nested = {name: [vars(x) for x in getattr(forecast, name)] for name in ("readings", "parts")}
    return {**vars(forecast), **nested}


def _select(db: Connection, where: str, parameters: Sequence[Any] = ()) -> list[ForecastRecord]:
    found = rows.select(db, f"FROM raw.forecasts WHERE {where} ORDER BY as_of, id", parameters)
    for row in found:
        row["readings"] = [Reading(**reading) for reading in row["readings"]]
        row["parts"] = [Part(**part) for part in row["parts"]]
    return [ForecastRecord(**row) for row in found]


def _by_model(found: Sequence[ForecastRecord]) -> dict[str, list[ForecastRecord]]:
    grouped: dict[str, list[ForecastRecord]] = {}
    for forecast in found:
        grouped.setdefault(forecast.model, []).append(forecast)
    return grouped
