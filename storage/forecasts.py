"""What the models said, and the fits behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

from storage import rows
from storage.records import ForecastRecord, Part, ReadingRecord
from storage.rows import Connection

AWAITING_REFIT = "awaiting a refit"
"""The fingerprint of a model's run while it has no usable fit, and the worker is making one."""


@dataclass(frozen=True)
class FitRecord:
    """What a fit was made from, which is enough to make it again."""

    key: str
    model: str
    trained_through: date
    settings: str
    corrections: Mapping[str, datetime] = field(default_factory=dict)
    """By series, the date of the vintage that it read in place of one with a wrong value."""


def add(
    db: Connection, forecasts: Sequence[ForecastRecord], fits: Sequence[FitRecord]
) -> list[ForecastRecord]:
    first = rows.next_id(db, "forecasts")
    numbered = [replace(forecast, id=id) for id, forecast in enumerate(forecasts, start=first)]
    rows.insert(db, "forecasts", numbered)
    rows.replace(db, "fits", "key", list({fit.key: vars(fit) for fit in fits}.values()))
    return numbered


def replace_replayed(
    db: Connection, model: str, forecasts: Sequence[ForecastRecord], fits: Sequence[FitRecord]
) -> None:
    """Replayed rows were never said at the time, so they alone may be worked out again."""
    db.execute("DELETE FROM raw.forecasts WHERE model = ? AND replayed", [model])
    add(db, forecasts, fits)


def latest(db: Connection) -> dict[str, list[ForecastRecord]]:
    """Each model's last live forecasts, nearest target first."""
    last_run = "max(id) FILTER (position = 0) OVER (PARTITION BY model)"
    return _by_model(_select(db, f"NOT replayed QUALIFY id >= {last_run}"))


def recent(db: Connection, start: datetime) -> dict[str, list[ForecastRecord]]:
    """Each model's live forecasts since `start`, and the two runs before, oldest first."""
    # With the ids found first, the wide columns of the other years are never read.
    where = """id IN (
        SELECT id FROM raw.forecasts LEFT JOIN (
            SELECT model, max(as_of, 2)[-1] AS last_but_one FROM raw.forecasts
            WHERE NOT replayed AND position = 0 AND as_of <= $1 GROUP BY model
        ) USING (model)
        WHERE NOT replayed AND as_of >= coalesce(last_but_one, $1)
    )"""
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


def fit_of(db: Connection, forecast: ForecastRecord) -> FitRecord:
    """The fit behind a stored forecast."""
    (row,) = rows.select(db, "FROM raw.fits WHERE key = ?", [forecast.fit])
    row["corrections"] = row["corrections"] or {}
    return FitRecord(**row)


def _select(db: Connection, where: str, parameters: Sequence[Any] = ()) -> list[ForecastRecord]:
    """Return some forecasts, oldest first.

    Maps and structs are read as lists, which DuckDB hands over two to five times as fast.
    """
    query = f"""
        SELECT map_keys(contributions), map_values(contributions),
               map_keys(measures), map_values(measures),
               {_as_lists("readings", ReadingRecord._fields)}, {_as_lists("parts", Part._fields)},
               model, as_of, target, value, position, base, category, absent, notes, fit,
               through_release, pseudo_real_time, replayed, id
        FROM raw.forecasts WHERE {where} ORDER BY as_of, id
    """
    found = []
    for row in db.execute(query, parameters).fetchall():
        found.append(
            ForecastRecord(
                *row[13:],
                contributions=dict(zip(*row[0:2], strict=True)),
                measures=dict(zip(*row[2:4], strict=True)),
                readings=list(map(ReadingRecord, *row[4:8])),
                parts=list(map(Part, *row[8:13])),
            )
        )
    return found


def _as_lists(column: str, fields: Sequence[str]) -> str:
    """Return SQL for a list of each field in a list of structs."""
    return ", ".join(f"[x.{name} FOR x IN {column}]" for name in fields)


def _by_model(found: Sequence[ForecastRecord]) -> dict[str, list[ForecastRecord]]:
    grouped: dict[str, list[ForecastRecord]] = {}
    for forecast in found:
        grouped.setdefault(forecast.model, []).append(forecast)
    return grouped
