"""Long runs of forecasts, and failed deliveries, in the shape that charts and the page need."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise, starmap
from typing import Any, NamedTuple

from storage.rows import Connection

LONGEST_MONTHLY_WAIT = timedelta(days=36)
"""A monthly release comes four or five weeks after the last."""
NEARBY = 5


class Point(NamedTuple):
    as_of: datetime
    value: float
    replayed: bool
    base: float | None = None
    contributions: Mapping[str, float] = {}
    low80: float | None = None
    high80: float | None = None


class Failure(NamedTuple):
    attempted_at: datetime
    reason: str | None


def points(
    db: Connection, model: str, target: str, until: datetime, explained: bool = True
) -> list[Point]:
    """The last forecast of a target on each day, replayed or live, oldest first."""
    more = ", base, map_keys(contributions), map_values(contributions)"
    more += ", measures['low80'], measures['high80']"
    query = f"""
        SELECT as_of, value, replayed{more if explained else ""} FROM raw.forecasts
        WHERE model = ? AND target = ? AND as_of <= ? ORDER BY as_of, id
    """
    found = db.execute(query, [model, target, until]).fetchall()
    last_of_day = {row[0].date(): row for row in found}
    return list(starmap(_explained_point if explained else Point, last_of_day.values()))


def _explained_point(*row: Any) -> Point:
    """DuckDB hands over a map's keys and values five times as fast as the map."""
    as_of, value, replayed, base, names, sizes, low80, high80 = row
    return Point(as_of, value, replayed, base, dict(zip(names, sizes, strict=True)), low80, high80)


def models_with_history(db: Connection) -> set[str]:
    """Return the models that have forecasts from more than one day."""
    query = (
        "SELECT model FROM raw.forecasts GROUP BY ALL HAVING min(as_of)::DATE < max(as_of)::DATE"
    )
    return {model for (model,) in db.execute(query).fetchall()}


def unbroken_spans(history: Sequence[Point]) -> list[tuple[int, int]]:
    """Return the start and stop of each span of points that one line may join.

    A gap is a wait of over five weeks that is also over three times the usual one around it.
    """
    waits = [after.as_of - before.as_of for before, after in pairwise(history)]
    starts = [0]
    for position, wait in enumerate(waits):
        if wait > LONGEST_MONTHLY_WAIT:
            before = waits[max(0, position - NEARBY) : position]
            after = waits[position + 1 : position + 1 + NEARBY]
            if wait > 3 * _usual([*before, *after]):
                starts.append(position + 1)
    return list(pairwise([*starts, len(history)]))


def _usual(waits: Sequence[timedelta]) -> timedelta:
    """Return the third longest of some waits, since the two longest may be gaps themselves."""
    return sorted(waits)[-3] if len(waits) > 2 else timedelta(0)


def values(db: Connection, series: str) -> list[tuple[date, float]]:
    query = "SELECT period, value FROM observations WHERE series = ? ORDER BY period"
    return db.execute(query, [series]).fetchall()


def last_failures(db: Connection) -> dict[int, Failure]:
    """Return, by alert, the last failed attempt to deliver it."""
    query = """
        SELECT alert, max(attempted_at), arg_max(detail, rowid) FROM raw.deliveries
        WHERE outcome IN ('retry', 'refused') GROUP BY alert
    """
    return {alert: Failure(at, reason) for alert, at, reason in db.execute(query).fetchall()}
