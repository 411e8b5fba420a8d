"""The times stamped on stored rows, and their repair after the clock has run ahead."""

import json
from datetime import datetime, timedelta

from storage import outbox, rows
from storage.rows import Connection

STAMPS = [
    "acted_at",
    "as_of",
    "attempted_at",
    "created_at",
    "evaluated_at",
    "fault_since",
    "first_seen_at",
    "made_at",
    "polled_at",
    "published_at",
    "seen_at",
    "since",
    "vintage",
]
"""The columns that say when something happened, as against when it is due."""


def latest(db: Connection) -> datetime:
    """Return the latest time on any series update, forecast, poll or alert."""
    query = """
        SELECT greatest(
            (SELECT max(seen_at) FROM raw.releases), (SELECT max(as_of) FROM raw.forecasts),
            (SELECT max(polled_at) FROM raw.feeds), (SELECT max(created_at) FROM raw.alerts)
        )
    """
    return rows.scalar(db, query) or datetime.min


def clock_is_behind(db: Connection, now: datetime) -> bool:
    """Return whether publishers have already reported on periods that `now` has not reached.

    Then it is the clock that is wrong, and not the stored times. One series is too few to tell
    among many, since it may be a projection or hold a misdated row.
    """
    query = """
        SELECT count(*) FILTER (last_period > $1::DATE + 1), count(*) FROM (
            SELECT max(last_period) AS last_period FROM raw.releases WHERE kind = 'download'
            GROUP BY series HAVING bool_and(last_period <= seen_at::DATE + 1)
        )
    """
    ((later, downloaded),) = db.execute(query, [now]).fetchall()
    return bool(later >= 2 or later == downloaded == 1)


def pull_back(db: Connection, now: datetime) -> None:
    """Move every time after `now` to before it, keeping their order. Call inside a transaction.

    Each model then runs again, since its last forecast was made for a day that has not come.
    """
    db.execute("DELETE FROM raw.forecasts WHERE replayed AND as_of > ?", [now])
    db.execute("DELETE FROM raw.runs")
    columns = _stamp_columns(db)
    moves = _moves(db, _stamps_after(db, columns, now), now)
    first_row = rows.scalar(db, "SELECT coalesce(max(rowid), -1) FROM raw.clock_repairs")
    rows.insert(db, "clock_repairs", [{"stamped": t, "moved_to": to} for t, to in moves.items()])
    repairs = f"(FROM raw.clock_repairs WHERE rowid > {first_row}) repair"
    db.execute(f"""
        UPDATE raw.silences SET expires_at = moved_to + (expires_at - created_at)
        FROM {repairs} WHERE created_at = stamped
    """)
    for table, column in columns:
        db.execute(
            f"UPDATE raw.{table} SET {column} = moved_to FROM {repairs} WHERE {column} = stamped"
        )
    _pull_back_rule_states(db, moves, now)


def _stamp_columns(db: Connection) -> list[tuple[str, str]]:
    query = """
        SELECT table_name, column_name FROM duckdb_columns() c
        SEMI JOIN duckdb_tables() USING (table_oid)
        WHERE c.database_name = current_database() AND c.schema_name = 'raw'
          AND data_type = 'TIMESTAMP' AND column_name IN (SELECT unnest(?))
    """
    return db.execute(query, [STAMPS]).fetchall()


def _stamps_after(db: Connection, columns: list[tuple[str, str]], now: datetime) -> list[datetime]:
    selects = [f"SELECT {column} FROM raw.{table} WHERE {column} > $1" for table, column in columns]
    found = db.execute(f"{' UNION '.join(selects)} ORDER BY 1", [now]).fetchall()
    return [stamp for (stamp,) in found]


def _moves(db: Connection, stamps: list[datetime], now: datetime) -> dict[datetime, datetime]:
    """Give each stamp the earliest time by which it is known to have happened.

    That is `now`, unless a later alert was delivered by a clock that had been put right. No
    as-of read can then see a value before it was seen.
    """
    query = """
        SELECT created_at, min(attempted_at) FROM raw.deliveries JOIN raw.alerts ON id = alert
        WHERE created_at > $1 AND attempted_at <= $1 GROUP BY created_at
    """
    delivered = dict(db.execute(query, [now]).fetchall())
    # Vintages are stored as differences, so none may pass another.
    query = "SELECT max(vintage) FROM raw.editions WHERE vintage <= ?"
    floor = rows.scalar(db, query, [now]) or datetime.min
    moves, ceiling = {}, now
    for position in reversed(range(len(stamps))):
        ceiling = min(ceiling, delivered.get(stamps[position], now)) - timedelta.resolution
        moves[stamps[position]] = max(ceiling, floor + (position + 1) * timedelta.resolution)
    return moves


def _pull_back_rule_states(db: Connection, moves: dict[datetime, datetime], now: datetime) -> None:
    states = outbox.rule_states(db)
    for rule, text in states.items():
        state = json.loads(text)
        if state.get("since") and datetime.fromisoformat(state["since"]) > now:
            state["since"] = moves.get(datetime.fromisoformat(state["since"]), now).isoformat()
            states[rule] = json.dumps(state)
    outbox.save_rule_states(db, states)
