"""Stores and reads prints, our expectations of them and the consensus. No row is ever changed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date, datetime

from storage import rows
from storage.market_units import months_later, unit_named
from storage.print_records import Consensus, Expectation, PreviewRecord, Print, Revision
from storage.records import SeriesStatus
from storage.rows import Connection

PrintKey = tuple[str, date, str]
"""A series, a period and a unit."""


def add_expectations(db: Connection, made: Sequence[Expectation]) -> None:
    rows.insert(db, "expectations", made)


def last_expectations(db: Connection) -> dict[str, Expectation]:
    """Return each series' newest expectation."""
    query = "FROM raw.expectations QUALIFY rowid = max(rowid) OVER (PARTITION BY series)"
    return rows.records_by(db, "series", Expectation, query)


def add_consensus(db: Connection, recorded: Sequence[Consensus]) -> None:
    rows.insert(db, "consensus", recorded)


def consensus(db: Connection, moment: datetime) -> dict[PrintKey, float]:
    """Return the last consensus for each print that had been recorded by a moment."""
    query = """
        SELECT series, period, unit, arg_max(value, rowid) FROM raw.consensus
        WHERE recorded_at <= ? GROUP BY ALL
    """
    found = db.execute(query, [moment]).fetchall()
    return {(series, period, unit): value for series, period, unit, value in found}


def add(db: Connection, new: Sequence[Print]) -> None:
    rows.insert(db, "prints", map(asdict, new))


def since(db: Connection, moment: datetime) -> list[Print]:
    """Return the prints that were acted on after a moment, oldest first."""
    query = "FROM raw.standing_prints WHERE acted_at > ? ORDER BY acted_at, series, period"
    found = rows.select(db, query, [moment])
    for row in found:
        row["revisions"] = [Revision(**revision) for revision in row["revisions"]]
    return [Print(**row) for row in found]


def with_last_prints(
    db: Connection, statuses: Mapping[str, SeriesStatus]
) -> dict[str, SeriesStatus]:
    """Return the statuses, with the last print of each series that has a market unit."""
    units, bases = {}, {}
    for id, status in statuses.items():
        if status.unit and status.last_period:
            units[id] = unit_named(status.unit, status.published_in)
            bases[id] = months_later(status.last_period, -units[id].months)
    found = dict(statuses)
    if not units:
        return found
    query = """
        SELECT series, period, value FROM observations
        WHERE period >= ? AND series IN (SELECT id FROM raw.series WHERE unit IS NOT NULL)
    """
    levels = defaultdict[str, dict[date, float]](dict)
    for id, period, value in db.execute(query, [min(bases.values())]).fetchall():
        levels[id][period] = value
    for id, unit in units.items():
        last = found[id].last_period or date.min
        found[id] = replace(found[id], last_print=unit.print_of(levels[id], last))
    return found


def add_previews(db: Connection, weighed: Sequence[PreviewRecord]) -> None:
    rows.insert(db, "previews", weighed)


def last_previews(db: Connection) -> dict[str, PreviewRecord]:
    """Return the last time that each release was weighed."""
    query = "FROM raw.previews QUALIFY rowid = max(rowid) OVER (PARTITION BY release)"
    return rows.records_by(db, "release", PreviewRecord, query)
