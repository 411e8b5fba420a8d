"""Whether the monitor can be relied on right now."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from alerts import formatting
from alerts.outlook import Outlook
from monitor import liveness
from storage import outbox
from storage.alert_records import Alert
from storage.rows import Connection

STUCK = timedelta(minutes=15)


@dataclass(frozen=True)
class Health:
    """The daemon's state, and each reason for `status --check` to fail."""

    daemon: str
    pending_alerts: int
    problems: list[str]


def check(db: Connection, home: Path, outlook: Outlook) -> Health:
    daemon, pending = liveness.state(home), outbox.pending(db)
    problems = []
    if daemon != "running":
        problems.append(f"the daemon is {daemon}")
    overdue = []
    for id, status in outlook.series.items():
        if status.stale(outlook.now) and id not in outlook.silenced:
            overdue.append(id)
    if overdue:
        problems.append(f"overdue: {formatting.listing(overdue, 10)}")
    problems += _delivery_problems(db, pending, outlook.now)
    for name, error in outlook.errors.items():
        if outlook.models[name].role != "other":
            problems.append(f"model {name} has no answer: {error}")
    for name, error in outbox.rule_errors(db).items():
        problems.append(f"rule {name} crashed: {error}")
    return Health(daemon, len(pending), problems)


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
