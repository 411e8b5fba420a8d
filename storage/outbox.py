"""Alerts, their deliveries, and the state of the rules behind them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from storage import rows
from storage.alert_records import Alert, AlertStatus, Delivery, RuleEvent, Section, Silence
from storage.rows import Connection


def add(db: Connection, alerts: Sequence[Alert]) -> None:
    rows.insert(db, "alerts", [{**asdict(alert), "text": alert.text} for alert in alerts])


def next_id(db: Connection) -> int:
    return rows.next_id(db, "alerts")


def pending(db: Connection) -> list[Alert]:
    return _select(db, "id IN (SELECT id FROM main.alerts WHERE status = 'pending')")


def alert(db: Connection, id: int) -> Alert | None:
    return next(iter(_select(db, "id = ?", [id])), None)


def log(db: Connection, limit: int) -> list[tuple[Alert, AlertStatus]]:
    """Return the newest alerts first, each with its status."""
    query = "SELECT id, status, destination FROM main.alerts ORDER BY id DESC LIMIT ?"
    statuses = {}
    for id, status, destination in db.execute(query, [limit]).fetchall():
        statuses[id] = AlertStatus(status, destination)
    found = _select(db, "id >= ?", [min(statuses, default=0)])
    return [(alert, statuses[alert.id]) for alert in reversed(found)]


def last_created(db: Connection, kinds: Sequence[str]) -> datetime | None:
    query = "SELECT max(created_at) FROM raw.alerts WHERE kind IN (SELECT unnest(?))"
    found: datetime | None = rows.scalar(db, query, [list(kinds)])
    return found


def deliveries(db: Connection, alert: int) -> list[Delivery]:
    query = "FROM main.deliveries WHERE alert = ? ORDER BY attempted_at, outcome <> 'retry'"
    return rows.records(db, Delivery, query, [alert])


def refused_since(db: Connection, moment: datetime) -> list[int]:
    query = "SELECT alert FROM raw.deliveries WHERE outcome = 'refused' AND attempted_at > ?"
    return [alert for (alert,) in db.execute(query, [moment]).fetchall()]


def channel_ids(db: Connection, default: str | None) -> dict[str, str]:
    """Return the id that Slack last gave for each address that was posted to.

    Deliveries from before schema 5 have no address. If the default channel is given by name,
    those that went to it stand in.
    """
    query = """
        WITH posts AS (
            SELECT alert, slack_channel, coalesce(
                address, CASE WHEN channel IS NULL AND $1 LIKE '#%' THEN $1 END
            ) AS posted_to
            FROM raw.deliveries JOIN raw.alerts ON id = alert
            WHERE slack_channel IS NOT NULL AND (address IS NOT NULL OR thread IS NULL)
        )
        SELECT posted_to, arg_max(slack_channel, alert) FROM posts
        WHERE posted_to IS NOT NULL GROUP BY posted_to
    """
    return dict(db.execute(query, [default]).fetchall())


def record_deliveries(db: Connection, attempts: Sequence[Delivery]) -> None:
    rows.insert(db, "deliveries", attempts)


def rule_states(db: Connection) -> dict[str, str]:
    return dict(db.execute("FROM raw.rule_states").fetchall())


def tripped_rules(db: Connection) -> list[str]:
    return [rule for rule, state in rule_states(db).items() if json.loads(state)["active"]]


def rule_errors(db: Connection) -> dict[str, str]:
    """Return the error of each rule that crashed when it was last checked."""
    errors = {}
    for rule, state in rule_states(db).items():
        error = json.loads(state).get("error")
        if error:
            errors[rule] = error
    return errors


def save_rule_states(db: Connection, states: Mapping[str, str]) -> None:
    db.execute("DELETE FROM raw.rule_states")
    rows.insert(db, "rule_states", [{"rule": k, "state": v} for k, v in states.items()])


def add_silence(db: Connection, silence: Silence) -> None:
    rows.insert(db, "silences", [silence])


def silences(db: Connection, now: datetime) -> dict[str, Silence]:
    query = """
        FROM raw.silences
        QUALIFY created_at = max(created_at) OVER (PARTITION BY subject) AND expires_at > ?
    """
    return rows.records_by(db, "subject", Silence, query, [now])


def _select(db: Connection, where: str, parameters: Sequence[Any] = ()) -> list[Alert]:
    query = f"SELECT * EXCLUDE (text) FROM raw.alerts WHERE {where} ORDER BY id"
    found = rows.select(db, query, parameters)
    for row in found:
        row["sections"] = [Section(**section) for section in row["sections"]]
        row["events"] = [RuleEvent(**event) for event in row["events"]]
    return [Alert(**row) for row in found]
