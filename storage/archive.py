"""Reads a series as it stood at any moment."""

from bisect import bisect_right
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from storage import catalog
from storage.periods import last_period_begun, last_period_out
from storage.records import SeriesSettings
from storage.rows import Connection, scalar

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
class Vintage:
    """One series as it stood at one time."""

    identity: str
    """Equal identities mean equal values."""
    values: pd.Series
    cut_at: pd.Timestamp | None = None
    """Set when the vintage is later than the moment asked for: the last period out by then."""
    begun: pd.Timestamp | None = None
    """Set when the values run past the moment asked for: the last period begun by then."""

    @property
    def count(self) -> int:
        """How many of the values could be read at that moment."""
        count = len(self.values)
        for last in (self.cut_at, self.begun):
            if last is not None:
                within = self.values.index.values.searchsorted(last.to_datetime64(), "right")
                count = min(count, int(within))
        return count


class _Listing(NamedTuple):
    """Every vintage that the store holds of one series, oldest first."""

    digest: int
    """A hash of the rows that it was made from."""
    entries: list[VintageEntry]
    retractions: list[float]
    """For each entry, the update that retracted it, or infinity."""
    last_change: int
    """The last update that added or retracted an entry."""
    runs_ahead: bool
    """Whether any vintage has values that lay in the future."""

    def standing(self, through: int) -> list[VintageEntry]:
        """Return the entries that stood once an update was in."""
        if through >= self.last_change and min(self.retractions) == inf:
            return self.entries
        pairs = zip(self.entries, self.retractions, strict=True)
        return [entry for entry, retraction in pairs if entry.release <= through < retraction]


class Cache:
    """Recently read vintages, by identity, and the list of each series' vintages."""

    def __init__(self, most_values: int = 2_000_000) -> None:
        self._most_values = most_values
        self._held: OrderedDict[str, pd.Series] = OrderedDict()
        self._size = 0
        self.listings: dict[str, _Listing] = {}

    def get(self, identity: str) -> pd.Series | None:
        if identity in self._held:
            self._held.move_to_end(identity)
        return self._held.get(identity)

    def put(self, identity: str, values: pd.Series) -> pd.Series:
        self._held[identity] = values
        self._size += len(values)
        while self._size > self._most_values and len(self._held) > 1:
            self._size -= len(self._held.popitem(last=False)[1])
        return values


def last_release(db: Connection) -> int:
    """Return the id of the newest series update, or 0."""
    return int(scalar(db, "SELECT coalesce(max(id), 0) FROM raw.releases"))


def _listings(
    db: Connection, only: Iterable[str] | None, held: dict[str, _Listing]
) -> dict[str, _Listing]:
    """Return each series' listing. Those in `held` are read again only if their rows have changed.

    Years of vintages take far longer to fetch than to hash.
    """
    query = f"SELECT series, bit_xor(hash(listed)) FROM ({LISTED}) listed GROUP BY series"
    digests = dict(db.execute(query, [None if only is None else list(only)]).fetchall())
    changed = [id for id in digests if id not in held or held[id].digest != digests[id]]
    if changed:
        found = db.execute(f"{LISTED} ORDER BY e.series, vintage, release", [changed]).fetchall()
        for series, rows in groupby(found, itemgetter(0)):
            _, retracted_by, runs_ahead, *fields = zip(*rows, strict=True)
            entries = list(map(VintageEntry, *fields))
            last_change = max(*fields[1], *filter(None, retracted_by), 0)
            retractions = [update or inf for update in retracted_by]
            held[series] = _Listing(
                digests[series], entries, retractions, last_change, any(runs_ahead)
            )
    return {series: held[series] for series in digests}


class Archive:
    """The vintages that the store held once series update number `through` was in."""

    def __init__(
        self,
        db: Connection,
        through: int | None = None,
        *,
        only: Iterable[str] | None = None,
        settings: Mapping[str, SeriesSettings] | None = None,
        cache: Cache | None = None,
    ) -> None:
        self._db = db
        self.cache = cache or Cache()
        self.settings = {**catalog.settings(db), **(settings or {})}
        self._listings = _listings(db, only, self.cache.listings)
        self._stand_at(last_release(db) if through is None else through)

    def at(self, through: int) -> "Archive":
        """Return the same store as it stood after another series update."""
        other = copy(self)
        other._stand_at(through)
        return other

    def _stand_at(self, through: int) -> None:
        self.through = through
        self.entries: dict[str, list[VintageEntry]] = defaultdict(list)
        self._identities: dict[tuple[str, int], str] = {}
        for series, listing in self._listings.items():
            if standing := listing.standing(through):
                self.entries[series] = standing

    def before_waiting(self, series: str, moment: datetime) -> datetime:
        """The moment to read a series at, so as to miss any part of a release that is half in."""
        entries, position = self.entries.get(series, []), self._count(series, moment) - 1
        readable = moment
        while position > 0 and entries[position].seen_at <= moment < entries[position].acted_at:
            readable = entries[position].vintage - timedelta.resolution
            position -= 1
        return readable

    def identity(self, series: str, moment: datetime) -> str | None:
        """Return a name for the vintage that `read` would give, and every one before it."""
        count = self._count(series, moment)
        if not count:
            return None
        if (series, count) not in self._identities:
            entries = self.entries[series][:count]
            newest = max(entries, key=lambda entry: entry.release)
            name = f"{series}|{entries[-1].vintage}|{count}|{newest.release}|{newest.seen_at}"
            self._identities[series, count] = name
        return self._identities[series, count]

    def read(self, series: str, moment: datetime) -> Vintage | None:
        """The newest vintage up to `moment`, else the oldest held and where to cut it."""
        identity = self.identity(series, moment)
        if identity is None:
            return None
        values = self.cache.get(identity)
        if values is None:
            entries = self.entries[series][: self._count(series, moment)]
            values = self.cache.put(identity, self._load(series, entries))
        begun = self._begun(series, values, moment)
        return Vintage(identity, values, self.cut_at(series, moment), begun)

    def future_count(self, series: str, moment: datetime) -> int:
        """Return how many values lie in the future, without reading a series that has none."""
        if series not in self._listings or not self._listings[series].runs_ahead:
            return 0
        vintage = self.read(series, moment)
        if vintage is None or vintage.cut_at is not None:
            return 0
        return len(vintage.values) - vintage.count

    def _begun(self, series: str, values: pd.Series, moment: datetime) -> pd.Timestamp | None:
        periods = values.index.values
        if not len(periods) or periods[-1] <= np.datetime64(moment):
            return None
        dated = self.entries[series][self._count(series, moment) - 1].vintage
        frequency = self.settings[series].frequency if series in self.settings else "daily"
        return last_period_begun(frequency, moment, dated)

    def cut_at(self, series: str, moment: datetime) -> pd.Timestamp | None:
        if not self.entries.get(series) or self.entries[series][0].vintage <= moment:
            return None
        return last_period_out(self.settings[series], moment.date())

    def latest(self, series: str) -> pd.Series | None:
        """Return the newest values, with any that lie in the future."""
        vintage = self.read(series, datetime.max)
        return None if vintage is None or vintage.values.empty else vintage.values

    def scan(self, series: str, moment: datetime) -> pd.Series:
        """Return a vintage worked out from all its rows, without the cache."""
        return self._fold(series, self.entries[series][: self._count(series, moment)])

    def _count(self, series: str, moment: datetime) -> int:
        entries = self.entries.get(series)
        if not entries:
            return 0
        return bisect_right(entries, max(moment, entries[0].vintage), key=lambda e: e.vintage)

    def _load(self, series: str, entries: list[VintageEntry]) -> pd.Series:
        # ADS revises its whole history every time, so nothing older need be scanned.
        start = max((n for n, e in enumerate(entries) if e.self_contained), default=0)
        return self._fold(series, entries[start:])

    def _fold(self, series: str, entries: list[VintageEntry]) -> pd.Series:
        query = """
            SELECT period, arg_max_null(value, vintage) AS newest FROM raw.observations
            WHERE series = ? AND vintage BETWEEN ? AND ?
              AND release IN (SELECT unnest(?::BIGINT[]))
            GROUP BY period HAVING newest IS NOT NULL ORDER BY period
        """
        releases = list({entry.release for entry in entries})
        span = entries[0].vintage, entries[-1].vintage
        found = self._db.execute(query, [series, *span, releases]).fetchnumpy()
        index = pd.DatetimeIndex(found["period"]).as_unit("us")
        return pd.Series(found["newest"], index=index, dtype=float, name=series)
