"""The stored outlook, and whether the monitor can be relied on right now."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from alerts import formatting
from alerts.outlook import Outlook, load_outlook
from monitor import liveness
from storage import history, outbox, scores, whole_releases
from storage.alert_records import Alert
from storage.release_records import WholeRelease
from storage.rows import Connection

STUCK = timedelta(minutes=15)


class Status(NamedTuple):
    outlook: Outlook
    tripped: Sequence[str]
    daemon: str
    pending_alerts: int
    problems: list[str]
    """Each reason for `status --check` to fail."""
    records: Mapping[str, scores.ModelRecord]
    waiting: Sequence[WholeRelease]
    """The releases that are half in."""


def read(home: Path, now: datetime, with_records: bool = False) -> Status:
    """Return the status of a home. The challengers' records are read only if asked for."""
    with history.read(home) as db:
        outlook, daemon, pending = (
            load_outlook(db, now, last_prints=True).detached(),
            liveness.state(home),
            outbox.pending(db),
        )
        problems = _problems(db, outlook, daemon, pending)
        records = scores.model_records(db) if with_records else {}
        tripped, waiting = outbox.tripped_rules(db), whole_releases.open_after(db, datetime.max)
        return Status(outlook, tripped, daemon, len(pending), problems, records, waiting)


def _problems(db: Connection, outlook: Outlook, daemon: str, pending: list[Alert]) -> list[str]:
    problems = []
    if daemon != "running":
        problems.append(f"the daemon is {daemon}")
    overdue = [series.id for series in outlook.inputs.stale() if not series.silenced]
    if overdue:
        problems.append(f"overdue: {formatting.listing(overdue, 10)}")
    problems += _delivery_problems(db, pending, outlook.now)
    for name, error in outlook.errors.items():
        if outlook.models[name].role != "other":
            problems.append(f"model {name} has no answer: {error}")
    for name, error in outbox.rule_errors(db).items():
        problems.append(f"rule {name} crashed: {error}")
    return problems


def _delivery_problems(db: Connection, pending: list[Alert], now: datetime) -> list[str]:
    """Return a line for alerts that are stuck, and one for those refused in the last day."""
    problems = []
    if pending and now - pending[0].created_at > STUCK:
        attempts = outbox.deliveries(db, pending[0].id)
        why = f" ({attempts[-1].detail})" if attempts else ""
        problems.append(f"{formatting.count(len(pending), 'alert')} not delivered{why}")
    refused = outbox.refused_since(db, now - timedelta(days=1))
    if refused:
        problems.append(f"Slack refused for good: alert {', '.join(map(str, refused))}")
    return problems
