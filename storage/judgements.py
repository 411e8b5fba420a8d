"""The desk's judgements and their outcomes. Rows are added and never changed."""

from collections.abc import Sequence
from datetime import datetime

from storage import rows
from storage.print_records import Judgement, Outcome
from storage.rows import Connection


def add(db: Connection, judgement: Judgement) -> None:
    rows.insert(db, "judgements", [judgement])


def standing(db: Connection, moment: datetime) -> list[Judgement]:
    """Return the last judgement of each target by a moment, unless it was lifted or had expired."""
    query = """
        FROM raw.judgements WHERE made_at <= $1
        QUALIFY rowid = max(rowid) OVER (PARTITION BY model, target)
            AND expires_at > $1 AND points <> 0
    """
    return rows.records(db, Judgement, query, [moment])


def awaiting_outcome(db: Connection) -> list[tuple[str, str]]:
    """Return the model and target of each judgement whose outcome has not been recorded."""
    query = "SELECT DISTINCT model, target FROM judgements WHERE outcome IS NULL ORDER BY ALL"
    return db.execute(query).fetchall()


def add_outcomes(db: Connection, outcomes: Sequence[Outcome]) -> None:
    rows.insert(db, "outcomes", outcomes)


def errors(db: Connection) -> list[tuple[str, float, float]]:
    """Return the model, its error and the judged figure's, for each judgement with an outcome."""
    query = """
        SELECT model, model_error, judged_error FROM judgements
        WHERE outcome IS NOT NULL AND points <> 0 ORDER BY made_at
    """
    return db.execute(query).fetchall()
