"""The results of evaluations, a cell to a row. Earlier runs are kept."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from storage.rows import Connection, insert

NAIVE_BASELINES = {"Brier": "long-run rate", "RMSE": "mean of ten years"}
"""For each measure of error, the row of the evaluations' tables that a model has to beat."""
INFLATION_BASELINE = "12-month mean"
COUNTS = ("forecasts", "periods", "months")
"""The columns in which a table says how many forecasts a row scores."""


class Cell(NamedTuple):
    section: str
    """The table's heading."""
    subject: str
    """The row's labels."""
    measure: str
    """The column's name."""
    value: float | None = None
    text: str | None = None


class Run(NamedTuple):
    """One run of `nowcast evaluate`, with its cells in the order in which they were stored."""

    evaluation: str
    evaluated_at: datetime
    cells: Sequence[Cell]
    narrower: bool
    """Whether an earlier run of the same evaluation scored more forecasts."""


class ModelRecord(NamedTuple):
    """A model's error in an evaluation, beside the naive baseline's on the same periods."""

    measure: str
    error: float
    baseline: str
    baseline_error: float
    evaluated_at: datetime
    evaluation: str
    section: str
    """The heading of the table that it is from."""
    forecasts: int
    """How many forecasts were scored."""


def model_records(db: Connection) -> dict[str, ModelRecord]:
    """Return each scored model's record, from the run that scored the most of its forecasts.

    Of equal runs it is the newest, and within a run the first table that has the model.
    """
    query = f"""
        WITH cells AS (
            SELECT *, rowid AS position, regexp_replace(subject, '^.* / ', '') AS forecaster,
                   regexp_extract(subject, '^.* / ') AS horizon
            FROM raw.scores WHERE evaluation IN ('recession', 'gdp', 'growth', 'inflation')
              AND measure IN ('Brier', 'RMSE') AND value IS NOT NULL
        ), counts AS (
            SELECT evaluated_at, section, subject, value AS forecasts
            FROM raw.scores WHERE measure IN {COUNTS}
        ), months AS (
            -- A recession model's months are counted only in its table of calibration, by band.
            SELECT evaluated_at, split_part(subject, ' / ', 1) AS name, sum(forecasts) AS months
            FROM counts WHERE section LIKE '%: calibration' GROUP BY ALL
        )
        SELECT own.forecaster, own.measure, own.value, naive.forecaster, naive.value,
               own.evaluated_at, own.evaluation, own.section,
               coalesce(forecasts, months, 0)::INTEGER AS scored, own.position
        FROM cells own
        JOIN raw.models ON raw.models.name = own.forecaster
        JOIN cells naive USING (evaluated_at, section, measure, horizon)
        LEFT JOIN counts ON (counts.evaluated_at, counts.section, counts.subject)
                          = (own.evaluated_at, own.section, own.subject)
        LEFT JOIN months ON (months.evaluated_at, months.name) = (own.evaluated_at, own.forecaster)
        WHERE naive.forecaster IN {(*NAIVE_BASELINES.values(), INFLATION_BASELINE)}
        QUALIFY own.position = min(own.position)
            OVER (PARTITION BY own.evaluated_at, own.forecaster)
        ORDER BY scored DESC, own.evaluated_at DESC
    """
    records: dict[str, ModelRecord] = {}
    for model, *record, _ in db.execute(query).fetchall():
        records.setdefault(model, ModelRecord(*record))
    return records


def standing_runs(db: Connection) -> list[Run]:
    """Return the fullest run of each evaluation, and after it the newest if that is narrower."""
    query = f"""
        WITH runs AS (
            SELECT evaluation, evaluated_at,
                   coalesce(sum(value) FILTER (measure IN {COUNTS}), 0) AS scored
            FROM raw.scores GROUP BY ALL
        ), standing AS (
            SELECT evaluation, evaluated_at, scored < max(scored) OVER alike AS narrower FROM runs
            WINDOW alike AS (PARTITION BY evaluation)
            QUALIFY evaluated_at = max(evaluated_at) OVER alike
                 OR evaluated_at = arg_max(evaluated_at, (scored, evaluated_at)) OVER alike
        )
        SELECT evaluation, evaluated_at, narrower, section, subject, measure, value, text
        FROM raw.scores JOIN standing USING (evaluation, evaluated_at)
        ORDER BY evaluation, evaluated_at, raw.scores.rowid
    """
    cells = defaultdict(list)
    for evaluation, evaluated_at, narrower, *cell in db.execute(query).fetchall():
        cells[evaluation, evaluated_at, narrower].append(Cell(*cell))
    return [Run(name, at, found, narrower) for (name, at, narrower), found in cells.items()]


def add(db: Connection, evaluation: str, evaluated_at: datetime, cells: Iterable[Cell]) -> None:
    run = {"evaluation": evaluation, "evaluated_at": evaluated_at}
    insert(db, "scores", (run | cell._asdict() for cell in cells))
