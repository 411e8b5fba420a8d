"""Adding vintages, and taking them back. Call these inside a transaction.

A whole vintage is stored as its differences from the one before. When something is put before
it, or taken away, rows are added to it so that it reads as it did. That is why the order of
loading does not matter, and why nothing is ever overwritten.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count, pairwise
from typing import Any, Literal, cast

import pandas as pd

from storage import rows
from storage.archive import Archive
from storage.largest_move import sets_record
from storage.periods import last_period_begun
from storage.records import SeriesUpdate, StoreError
from storage.rows import Connection

NOTHING = pd.Series(index=pd.DatetimeIndex([]).as_unit("us"), dtype=float)
Anchors = list[tuple[str, datetime, int, pd.Series]]
"""Whole vintages that must read as they did: each one's series, date, update and values."""


@dataclass(frozen=True)
class Arrival:
    """How and when some values reached the store."""

    kind: Literal["download", "backfill", "import", "accepted"]
    origin: str
    seen_at: datetime
    sha256: str | None = None

    def update(self, id: int, batch: int, series: str, published: datetime | None) -> SeriesUpdate:
        return SeriesUpdate(
            id, batch, series, self.kind, self.origin, self.seen_at, published, self.sha256
        )


def add_whole(
    db: Connection,
    wholes: Mapping[str, Mapping[datetime | None, pd.Series]],
    arrival: Arrival,
    before: Archive | None = None,
) -> list[SeriesUpdate]:
    """Store whole series, by published time. None means undated: it takes the seen time.

    A caller that has an archive of these series, as they now stand, may pass it as `before`.
    """
    before = before or Archive(db, only=wholes)
    ids, writer = count(before.through + 1), _Writer(db)
    updates, anchors = [], []
    for series, dated in wholes.items():
        fresh = dict(sorted(_unseen(before, series, dated, arrival), key=lambda item: item[0]))
        if not fresh:
            continue
        published = max(fresh) if max(fresh) != arrival.seen_at else None
        update = arrival.update(next(ids), before.through + 1, series, published)
        anchors += _anchors(before, series, fresh)
        writer.write_vintages(before, update, fresh)
        held = before.entries.get(series)
        newest = not held or max(fresh) > held[-1].vintage
        updates.append((update, fresh[max(fresh)] if newest else None))
    writer.flush()
    return _close(db, before, updates, anchors)


def add_changes(db: Connection, table: pd.DataFrame, arrival: Arrival) -> list[SeriesUpdate]:
    """Store `series, period, vintage, value` rows: new, revised or withdrawn (NaN) values."""
    before = Archive(db, only=table["series"].unique().tolist())
    db.register("incoming", table)
    db.execute("""
        CREATE OR REPLACE TEMP TABLE fresh AS
        SELECT i.series::VARCHAR AS series, i.period::DATE AS period,
               i.vintage::TIMESTAMP AS vintage, i.value::DOUBLE AS value, o.release AS clash
        FROM incoming i LEFT JOIN raw.standing o
          ON o.series = i.series AND o.period = i.period::DATE AND o.vintage = i.vintage
        WHERE o.release IS NULL OR o.value IS DISTINCT FROM i.value
    """)
    db.unregister("incoming")
    query = "SELECT series, vintage, clash FROM fresh WHERE clash > 0 LIMIT 1"
    if clashes := db.execute(query).fetchall():
        raise _clash(*clashes[0])
    dates = db.execute("SELECT series, list(DISTINCT vintage) FROM fresh GROUP BY 1 ORDER BY 1")
    updates, anchors = [], []
    for id, (series, vintages) in enumerate(dates.fetchall(), start=before.through + 1):
        for entry in before.entries.get(series, []):
            if entry.whole and entry.vintage in vintages:
                raise _clash(series, entry.vintage, entry.release)
        updates.append((arrival.update(id, before.through + 1, series, max(vintages)), None))
        anchors += _anchors(before, series, vintages)
    numbered = (
        f"(SELECT *, {before.through} + dense_rank() OVER (ORDER BY series) AS id FROM fresh)"
    )
    db.execute(f"""
        INSERT INTO raw.observations
        SELECT series, period, vintage, value, id FROM {numbered} ORDER BY series, vintage, period;
        INSERT INTO raw.editions SELECT DISTINCT series, vintage, id, false, false FROM {numbered};
        DROP TABLE fresh
    """)
    return _close(db, before, updates, anchors)


def retract(db: Connection, batch: int, reason: str, now: datetime) -> list[SeriesUpdate]:
    """Take an import out of every read. Its rows stay, and the retraction is recorded."""
    query = (
        "FROM releases WHERE batch = ? AND kind IN ('import', 'accepted') AND retracted_at IS NULL"
    )
    found = rows.select(db, query, [batch])
    if not found:
        raise StoreError(
            f"there is no import {batch}, or it is already retracted. To list them: "
            "nowcast sql \"SELECT batch, origin, series FROM releases WHERE kind = 'import'\""
        )
    before = Archive(db, only=[row["series"] for row in found])
    updates, anchors = [], []
    for id, row in enumerate(found, start=before.through + 1):
        series = row["series"]
        gone = [e.vintage for e in before.entries[series] if e.release == row["id"]]
        anchors += _anchors(before, series, gone)
        undo = SeriesUpdate(
            id, before.through + 1, series, "retraction", reason, now, retracts=row["id"]
        )
        updates.append((undo, None))
    return _close(db, before, updates, anchors)


def standing_updates(db: Connection, series: str) -> list[SeriesUpdate]:
    """Return the updates of one series that have not been retracted, oldest first."""
    query = """
        SELECT * EXCLUDE (retracted_at) FROM releases
        WHERE series = ? AND retracts IS NULL AND retracted_at IS NULL ORDER BY id
    """
    return rows.records(db, SeriesUpdate, query, [series])


def differences(old: pd.Series, new: pd.Series) -> pd.Series:
    """Return the values that turn `old` into `new`, with NaN for a withdrawal."""
    old, new = old.align(new)
    return new[old != new]


class _Writer:
    """Collects whole vintages, so that a file of many series or vintages is one insert."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._changes: list[pd.DataFrame] = []
        self._entries: list[dict[str, Any]] = []

    def write_vintages(
        self, before: Archive, update: SeriesUpdate, fresh: Mapping[datetime, pd.Series]
    ) -> None:
        series = update.series
        held = [entry.vintage for entry in before.entries.get(series, [])]
        earlier = {late: early for early, late in pairwise(sorted([*held, *fresh]))}
        for n, (vintage, values) in enumerate(fresh.items()):
            if vintage not in earlier:
                changes = values
            elif earlier[vintage] in fresh:
                changes = differences(fresh[earlier[vintage]], values)
            elif n == 0:
                changes = differences(_values(before, series, vintage), values)
            else:
                # The vintage before is about to gain rows itself, so lean on nothing in it.
                others = [_values(before, series, vintage), *list(fresh.values())[:n]]
                changes = values.reindex(pd.concat([values, *others]).index.unique())
            self.write(series, vintage, update.id, changes)
            alone = bool(changes.count() == len(values))
            self._entries.append(
                {
                    "series": series,
                    "vintage": vintage,
                    "release": update.id,
                    "whole": True,
                    "self_contained": alone,
                }
            )

    def write(self, series: str, vintage: datetime, release: int, changes: pd.Series) -> None:
        columns = {"period": changes.index, "value": changes.to_numpy()}
        self._changes.append(
            pd.DataFrame({"series": series, "vintage": vintage, "release": release, **columns})
        )

    def flush(self) -> None:
        if self._changes:
            rows.insert_frame(self._db, "observations", pd.concat(self._changes))
        rows.insert(self._db, "editions", self._entries)
        self._changes, self._entries = [], []


def _values(archive: Archive, series: str, moment: datetime) -> pd.Series:
    vintage = archive.read(series, moment)
    return NOTHING if vintage is None or vintage.cut_at is not None else vintage.values


def _unseen(
    before: Archive, series: str, dated: Mapping[datetime | None, pd.Series], arrival: Arrival
) -> Iterator[tuple[datetime, pd.Series]]:
    """Yield the vintages that the store lacks, each with the date to store it under."""
    taken = {entry.vintage: entry.release for entry in before.entries.get(series, [])}
    undated = [e.vintage for e in before.entries.get(series, []) if e.vintage == e.seen_at]
    for published, values in dated.items():
        hidden = published and (published in taken or any(published < seen for seen in undated))
        if hidden and arrival.kind == "download":
            published = None  # What the publisher has now is news from when we saw it.
        vintage = published or arrival.seen_at
        if published is None or vintage in taken:
            if differences(_values(before, series, vintage), values).empty:
                continue
            if vintage in taken:
                raise _clash(series, vintage, taken[vintage])
        yield vintage, values


def _anchors(before: Archive, series: str, touched: Iterable[datetime]) -> Anchors:
    """Return the first whole vintage after each touched date, as it reads now."""
    anchors, waiting = [], sorted(touched, reverse=True)
    skip = set(waiting)
    for entry in before.entries.get(series, []):
        if entry.whole and entry.vintage not in skip and waiting and waiting[-1] < entry.vintage:
            values = _values(before, series, entry.vintage)
            anchors.append((series, entry.vintage, entry.release, values))
            waiting = [vintage for vintage in waiting if vintage > entry.vintage]
    return anchors


def _close(
    db: Connection,
    before: Archive,
    updates: list[tuple[SeriesUpdate, pd.Series | None]],
    anchors: Anchors,
) -> list[SeriesUpdate]:
    """Restore the anchors, and record each update with its effect on the latest values."""
    if not updates:
        return []
    if anchors or any(latest is None for _, latest in updates):
        rows.insert(db, "releases", [update for update, _ in updates])
        after = Archive(db, only=[update.series for update, _ in updates])
        writer = _Writer(db)
        for series, vintage, id, values in anchors:
            writer.write(series, vintage, id, differences(after.scan(series, vintage), values))
            writer.flush()
        updates = [(r, _values(after, r.series, datetime.max)) for r, _ in updates]
    counted = [_counted(before, update, cast(pd.Series, latest)) for update, latest in updates]
    rows.replace(db, "releases", "id", counted)
    return counted


def _counted(before: Archive, update: SeriesUpdate, new: pd.Series) -> SeriesUpdate:
    """Return an update with its effect on the latest values filled in."""
    old = _values(before, update.series, datetime.max)
    changes = differences(old, new)
    added, withdrawn = int((~changes.index.isin(old.index)).sum()), int(changes.isna().sum())
    return replace(
        update,
        added=added,
        withdrawn=withdrawn,
        revised=len(changes) - added - withdrawn,
        last_period=None if new.empty else new.index[-1].date(),
        last_value=None if new.empty else float(new.iloc[-1]),
        largest_move=_is_largest_move(before, update, old, new),
    )


def _is_largest_move(before: Archive, update: SeriesUpdate, old: pd.Series, new: pd.Series) -> bool:
    settings = before.settings.get(update.series)
    if settings is None or update.retracts:
        return False
    begun = last_period_begun(settings.frequency, update.seen_at, update.seen_at)
    old, new = old.loc[:begun], new.loc[:begun]
    if old.empty:
        return False
    new_count = len(new) - int(new.index.searchsorted(old.index[-1], "right"))
    return sets_record(new, new_count, is_rate=settings.display in ("percent", "bp"))


def _clash(series: str, vintage: datetime, release: int) -> StoreError:
    return StoreError(
        f"{series} already has a different vintage dated {vintage:%Y-%m-%d %H:%M}, from release "
        f"{release}. Correct the date, or take the earlier import back with `nowcast retract`."
    )
