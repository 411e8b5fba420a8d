"""Long runs of forecasts, and stored scores, in the shape that charts and tables need."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime

from storage import rows
from storage.rows import Connection


@dataclass(frozen=True)
class Point:
    as_of: datetime
    value: float
    base: float | None
    contributions: Mapping[str, float]
    low80: float | None
    high80: float | None
    replayed: bool


@dataclass(frozen=True)
class Score:
    evaluated_at: datetime
    evaluation: str
    section: str
    subject: str
    measure: str
    value: float | None
    text: str | None


def points(db: Connection, model: str, target: str, until: datetime) -> list[Point]:
    """The last forecast of a target on each day, replayed or live, oldest first."""
    query = """
        SELECT as_of, value, base, contributions, map_extract(measures, 'low80')[1],
               map_extract(measures, 'high80')[1], replayed
        FROM raw.forecasts WHERE model = ? AND target = ? AND as_of <= ?
        QUALIFY row_number() OVER (PARTITION BY as_of::DATE ORDER BY as_of DESC, id DESC) = 1
        ORDER BY as_of
    """
    return [Point(*row) for row in db.execute(query, [model, target, until]).fetchall()]


def values(db: Connection, series: str) -> list[tuple[date, float]]:
    query = "SELECT period, value FROM observations WHERE series = ? ORDER BY period"
    return db.execute(query, [series]).fetchall()


def scores(db: Connection) -> list[Score]:
    """The newest run of each evaluation, in the order in which its cells were stored."""
    query = """
        FROM raw.scores QUALIFY evaluated_at = max(evaluated_at) OVER (PARTITION BY evaluation)
        ORDER BY rowid
    """
    return [Score(**row) for row in rows.select(db, query)]
