"""How far the pipeline has got. Work is due wherever a fingerprint here is out of date."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from storage import rows
from storage.rows import Connection


@dataclass(frozen=True)
class Run:
    """A model's last run. The fingerprint names its fit and its inputs' vintages."""

    model: str
    fingerprint: str
    error: str | None = None


@dataclass(frozen=True)
class LastUpdate:
    """When the pipeline last acted on series updates, and the number of the newest that it had."""

    made_at: datetime
    through_release: int


def runs(db: Connection) -> dict[str, Run]:
    return rows.records_by(db, "model", Run, "FROM raw.runs")


def record_runs(db: Connection, done: Sequence[Run]) -> None:
    rows.replace(db, "runs", "model", done)


def last_update(db: Connection) -> LastUpdate | None:
    query = "FROM raw.updates ORDER BY through_release DESC, made_at DESC LIMIT 1"
    return next(iter(rows.records(db, LastUpdate, query)), None)


def record_update(db: Connection, now: datetime, through_release: int) -> None:
    db.execute("INSERT INTO raw.updates VALUES (?, ?)", [now, through_release])


def history_fingerprints(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT model, fingerprint FROM raw.histories").fetchall())


def record_history(db: Connection, model: str, fingerprint: str, gaps: Sequence[str]) -> None:
    row = {"model": model, "fingerprint": fingerprint, "gaps": "\n".join(gaps) or None}
    rows.replace(db, "histories", "model", [row])


def rule_records(db: Connection) -> dict[str, str]:
    """Each rule's record in replay, in words."""
    query = "SELECT rule, record FROM raw.rule_records WHERE record IS NOT NULL"
    return dict(db.execute(query).fetchall())


def rule_records_fingerprint(db: Connection) -> str | None:
    found: str | None = rows.scalar(db, "SELECT any_value(fingerprint) FROM raw.rule_records")
    return found


def save_rule_records(db: Connection, fingerprint: str, records: Mapping[str, str | None]) -> None:
    db.execute("DELETE FROM raw.rule_records")
    saved = [{"rule": k, "fingerprint": fingerprint, "record": v} for k, v in records.items()]
    rows.insert(db, "rule_records", saved)
