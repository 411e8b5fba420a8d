"""How each headline model has scored beside a naive baseline. The worker keeps these current."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from storage import rows
from storage.rows import Connection


@dataclass(frozen=True)
class HeadlineRecord:
    """The record of a headline model, of a model shown beside one, or of a pool's member."""

    model: str
    measure: Literal["Brier", "RMSE"]
    """Lower is better in both. RMSE is in points of the model's unit, against the first release."""
    score: float | None
    """None while fewer than `periods_needed` periods can be scored."""
    baseline: str
    """The naive baseline's name: `long-run rate`, `mean of ten years` or `12-month mean`."""
    baseline_score: float | None
    """The baseline's score on the same calls."""
    calls: int
    """How many forecasts were scored: up to four a quarter for GDP, and otherwise one a month."""
    periods: int
    """How many months or quarters those forecasts are of."""
    periods_needed: int
    first_period: str | None = None
    """A month (`1985-01`) or a quarter (`2017Q1`). None if there is nothing to score."""
    last_period: str | None = None
    revised_data: bool = False
    """Whether any of the calls read revised data, for want of a vintage of its own day."""
    left_out: str | None = None
    """A year within the span that is not scored: `2020`, for GDP."""
    high_calls: int | None = None
    """For a recession model, how many of the calls were above 75%."""
    high_calls_true: int | None = None
    """How many of those had a recession within the horizon."""


def load(db: Connection) -> dict[str, HeadlineRecord]:
    """Return the records by model. A model that the worker has not scored yet has none."""
    return rows.records_by(db, "model", HeadlineRecord, "FROM headline_records")


def fingerprints(db: Connection) -> dict[str, str]:
    """Return, by model, a digest of what its record was worked out from."""
    return dict(db.execute("SELECT model, fingerprint FROM raw.headline_records").fetchall())


def save(db: Connection, records: Sequence[HeadlineRecord], fingerprint: str) -> None:
    """Store records in place of the same models' earlier ones."""
    stamped = [{**vars(record), "fingerprint": fingerprint} for record in records]
    rows.replace(db, "headline_records", "model", stamped)
