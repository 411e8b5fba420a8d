"""Long runs of forecasts, and stored scores, in the shape that charts and tables need."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from storage import rows
from storage.rows import Connection


class Point(NamedTuple):
    as_of: datetime
    value: float
    replayed: bool
    base: float | None = None
    contributions: Mapping[str, float] = {}
    low80: float | None = None
    high80: float | None = None


@dataclass(frozen=True)
class Score:
    evaluated_at: datetime
    evaluation: str
    section: str
    subject: str
    measure: str
    value: float | None
    text: str | None


def points(
    db: Connection, model: str, target: str, until: datetime, explained: bool = True
) -> list[Point]:
    """The last forecast of a target on each day, replayed or live, oldest first."""
    more = ", base, contributions, measures['low80'], measures['high80']" if explained else ""
    query = f"""
        SELECT as_of, value, replayed{more} FROM raw.forecasts
        WHERE model = ? AND target = ? AND as_of <= ? ORDER BY as_of, id
    """
    found = db.execute(query, [model, target, until]).fetchall()
    return [Point(*row) for row in {row[0].date(): row for row in found}.values()]


def values(db: Connection, series: str) -> list[tuple[date, float]]:
    query = "SELECT period, value FROM observations WHERE series = ? ORDER BY period"
    return db.execute(query, [series]).fetchall()


def scores(db: Connection) -> list[Score]:
    """The newest run of each evaluation, in the order in which its cells were stored."""
    query = """
        FROM raw.scores QUALIFY evaluated_at = max(evaluated_at) OVER (PARTITION BY evaluation)
        ORDER BY rowid
    """
    return rows.records(db, Score, query)
