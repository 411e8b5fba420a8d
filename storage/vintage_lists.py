"""Which vintages the store holds of each series, without their values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from storage.rows import Connection

LISTED = """
    SELECT e.series, undo.id AS retracted_by, r.last_period > r.seen_at AS runs_ahead,
           vintage, release, whole, self_contained, r.seen_at,
           coalesce(w.acted_at, r.seen_at) AS acted_at
    FROM raw.editions e JOIN raw.releases r ON r.id = e.release
    LEFT JOIN raw.releases undo ON undo.retracts = e.release
    LEFT JOIN (
        SELECT unnest(updates) AS id, coalesce(acted_at, '9999-01-01') AS acted_at
        FROM raw.whole_releases
    ) w ON w.id = e.release
    WHERE $1::VARCHAR[] IS NULL OR e.series IN (SELECT unnest($1::VARCHAR[]))
"""
"""The vintages of the series in $1, or of all. The last six columns are a `VintageEntry`."""


class VintageEntry(NamedTuple):
    """One stored vintage of a series, without its values."""

    vintage: datetime
    release: int
    """The id of the series update that brought it."""
    whole: bool
    """Whether it is the entire series. Otherwise it is a list of changes."""
    self_contained: bool
    """Whether its own rows hold every value."""
    seen_at: datetime
    acted_at: datetime
    """When its release was whole, or had been waited for long enough."""


@dataclass(frozen=True)
class VintageList:
    """Every vintage that the store holds of one series, oldest first."""

    digest: int
    """A hash of the rows that it was made from."""
    entries: list[VintageEntry]
    last_update: int
    retracted_by: dict[int, int]
    """For each update that was retracted, the one that retracted it."""
    runs_ahead: bool
    """Whether any vintage has values that lay in the future."""

    def standing(self, through: int) -> list[VintageEntry]:
        """Return the vintages that stood once a series update was in."""
        if through >= self.last_update and not self.retracted_by:
            return self.entries
        gone = {update for update, later in self.retracted_by.items() if later <= through}
        return [e for e in self.entries if e.release <= through and e.release not in gone]


def load(
    db: Connection, only: Iterable[str] | None, held: dict[str, VintageList]
) -> dict[str, VintageList]:
    """Return the list of each series, and keep it in `held`.

    Years of vintages take far longer to fetch than to hash, so only changed lists are fetched.
    """
    # A row's hash ends in an XOR with its last column's, so one change to two rows would cancel.
    query = f"SELECT series, bit_xor(hash(hash(listed))) FROM ({LISTED}) listed GROUP BY series"
    digests = dict(db.execute(query, [None if only is None else list(only)]).fetchall())
    changed = [id for id in digests if id not in held or held[id].digest != digests[id]]
    if changed:
        found = db.execute(f"{LISTED} ORDER BY e.series, vintage, release", [changed]).fetchall()
        for series, rows in groupby(found, itemgetter(0)):
            held[series] = _from_rows(digests[series], list(rows))
    return {series: held[series] for series in digests}


def _from_rows(digest: int, rows: Sequence[tuple[Any, ...]]) -> VintageList:
    _, retractions, runs_ahead, *fields = zip(*rows, strict=True)
    updates = fields[1]
    pairs = zip(updates, retractions, strict=True)
    retracted_by = {update: later for update, later in pairs if later}
    entries = list(map(VintageEntry, *fields))
    return VintageList(digest, entries, max(updates), retracted_by, any(runs_ahead))
