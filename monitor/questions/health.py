"""Whether the monitor can be relied on right now."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from alerts import formatting
from alerts.outlook import Outlook
from monitor import liveness
from storage import outbox
from storage.rows import Connection

STUCK = timedelta(minutes=15)


@dataclass(frozen=True)
class Health:
    daemon: str
    pending_alerts: int
    problems: list[str]


def check(db: Connection, home: Path, outlook: Outlook) -> Health:
    daemon, pending = liveness.state(home), outbox.pending(db)
    problems = [] if daemon == "running" else [f"the daemon is {daemon}"]
    watched = [s for s in outlook.series.values() if s.series not in outlook.silenced]
    if stale := [s.series for s in watched if s.stale(outlook.now)]:
        problems.append(f"overdue: {formatting.listing(stale, 10)}")
    if pending and outlook.now - pending[0].created_at > STUCK:
        why = next((f" ({d.detail})" for d in reversed(outbox.deliveries(db, pending[0].id))), "")
        problems.append(f"{formatting.count(len(pending), 'alert')} not delivered{why}")
    if refused := outbox.refused_since(db, outlook.now - timedelta(days=1)):
        problems.append(f"Slack refused for good: alert {', '.join(map(str, refused))}")
    for name, error in outlook.errors.items():
        if outlook.models[name].role != "other":
            problems.append(f"model {name} has no answer: {error}")
    return Health(daemon, len(pending), problems)
