"""The results of evaluations, a cell to a row. Earlier runs are kept."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime

from storage.rows import Connection, insert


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


def add(db: Connection, evaluation: str, evaluated_at: datetime, cells: Iterable[Cell]) -> None:
    run = {"evaluation": evaluation, "evaluated_at": evaluated_at}
    insert(db, "scores", (run | asdict(cell) for cell in cells))
