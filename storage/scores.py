"""The results of evaluations, a cell to a row. Earlier runs are kept."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime

from storage.rows import Connection, insert

NAIVE_BASELINES = {"Brier": "long-run rate", "RMSE": "mean of ten years"}
"""For each measure of error, the row of the evaluations' tables that a model has to beat."""


@dataclass(frozen=True)
class Cell:
    section: str
    """The table's heading."""
    subject: str
    """The row's labels."""
    measure: str
    """The column's name."""
    value: float | None = None
    text: str | None = None


@dataclass(frozen=True)
class ModelRecord:
    """A model's error in an evaluation, beside the naive baseline's on the same periods."""

    measure: str
    error: float
    baseline: str
    baseline_error: float
    evaluated_at: datetime


def model_records(db: Connection) -> dict[str, ModelRecord]:
    """The record of each model that has been scored, from the first table of its newest run."""
    query = """
        SELECT own.subject, own.measure, own.value, naive.subject, naive.value, own.evaluated_at
        FROM raw.scores own
        JOIN raw.models ON name = own.subject
        JOIN raw.scores naive USING (evaluation, evaluated_at, section, measure)
        WHERE own.measure = ? AND naive.subject = ? AND own.value + naive.value IS NOT NULL
        ORDER BY own.evaluated_at DESC, own.rowid
    """
    records: dict[str, ModelRecord] = {}
    for measure, baseline in NAIVE_BASELINES.items():
        for model, *record in db.execute(query, [measure, baseline]).fetchall():
            records.setdefault(model, ModelRecord(*record))
    return records


def add(db: Connection, evaluation: str, evaluated_at: datetime, cells: Iterable[Cell]) -> None:
    run = {"evaluation": evaluation, "evaluated_at": evaluated_at}
    insert(db, "scores", (run | asdict(cell) for cell in cells))
