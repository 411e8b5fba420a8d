"""What every evaluation gives, and how it is stored and drawn."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from models.evaluation_tables import Study
from storage import scores
from storage.scores import Cell
from storage.store import Store

Drawing = Callable[[Figure], None]
STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    # A model's name is text, whatever dollar signs it holds.
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Result:
    name: str
    """The words after `nowcast evaluate`."""
    study: Study
    drawings: Mapping[str, Drawing] = field(default_factory=dict)

    def as_data(self) -> dict[str, Any]:
        return {
            "evaluation": self.name,
            "title": self.study.title,
            "tables": {
                heading: with_nulls(table).to_dict("records")
                for heading, table in self.study.tables.items()
            },
            "notes": self.study.notes,
        }

    def save(self, home: Path, now: datetime) -> None:
        store = Store(home)
        with store.session():
            with store.transaction() as db:
                scores.add(db, self.name, now, self._cells())
            store.publish()

    def draw(self, folder: Path) -> list[Path]:
        paths = []
        for title, drawing in self.drawings.items():
            stem = "-".join(re.findall(r"[a-z0-9]+", f"{self.name} {title}".lower()))
            paths.append(folder / f"{stem[:120]}.png")
            with rc_context(STYLE):
                figure = Figure(figsize=(9, 5), layout="constrained")
                figure.suptitle(title, fontweight="bold", wrap=True)
                drawing(figure)
                figure.savefig(paths[-1], dpi=130)
        return paths

    def _cells(self) -> Iterator[Cell]:
        for heading, table in self.study.tables.items():
            for subject, row in by_subject(table).astype(object).iterrows():
                for measure, cell in row.dropna().items():
                    if isinstance(cell, Real):
                        yield Cell(heading, subject, str(measure), value=float(cell))
                    else:
                        yield Cell(heading, subject, str(measure), text=str(cell))
        for number, note in enumerate(self.study.notes, start=1):
            yield Cell("Notes", str(number), "note", text=note)


def with_nulls(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).where(table.notna(), None)


def by_subject(table: pd.DataFrame) -> pd.DataFrame:
    """Index a table by its row labels: the fewest leading columns that tell the rows apart."""
    width = 1
    for count in range(1, table.shape[1]):
        if not table.iloc[:, :count].duplicated().any():
            width = count
            break
    subjects = [" / ".join(map(str, row)) for row in table.iloc[:, :width].itertuples(index=False)]
    return table.iloc[:, width:].set_axis(subjects)
