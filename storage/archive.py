"""Reads a series as it stood at any moment."""

from bisect import bisect_right
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

import numpy as np
import pandas as pd

from storage import catalog, vintage_lists
from storage.periods import last_period_begun, last_period_out
from storage.records import SeriesSettings
from storage.rows import Connection, scalar
from storage.vintage_lists import VintageEntry, VintageList
from storage.vintage_values import VintageReader

LOOK_BACK = 3
"""How many vintages back to look in the cache for one to build on."""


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


class Cache:
    """Recently read vintages, by identity, and the list of each series' vintages."""

    def __init__(self, most_values: int = 2_000_000) -> None:
        self._most_values = most_values
        self._held: OrderedDict[str, pd.Series] = OrderedDict()
        self._size = 0
        self.lists: dict[str, VintageList] = {}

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
        self._lists = vintage_lists.load(db, only, self.cache.lists)
        self._reader = VintageReader(db, self._lists)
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
        for series, listed in self._lists.items():
            standing = listed.standing(through)
            if standing:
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
        return self._identity(series, count) if count else None

    def _identity(self, series: str, count: int) -> str:
        if (series, count) not in self._identities:
            entries = self.entries[series][:count]
            newest = max(entries, key=attrgetter("release"))
            name = f"{series}|{entries[-1].vintage}|{count}|{newest.release}|{newest.seen_at}"
            self._identities[series, count] = name
        return self._identities[series, count]

    def read(self, series: str, moment: datetime) -> Vintage | None:
        """The newest vintage up to `moment`, else the oldest held and where to cut it."""
        count = self._count(series, moment)
        if not count:
            return None
        identity = self._identity(series, count)
        values = self.cache.get(identity)
        if values is None:
            values = self.cache.put(identity, self._load(series, count))
        cut_at = self.cut_at(series, moment)
        if cut_at is not None and self.settings[series].lag_days >= 0:
            return Vintage(identity, values, cut_at)  # A period that is out has begun.
        return Vintage(identity, values, cut_at, self._begun(series, values, moment))

    def future_count(self, series: str, moment: datetime) -> int:
        """Return how many values lie in the future, without reading a series that has none."""
        if series not in self._lists or not self._lists[series].runs_ahead:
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
        entries = self.entries[series][: self._count(series, moment)]
        return VintageReader(self._db, ()).read(series, entries)

    def _count(self, series: str, moment: datetime) -> int:
        entries = self.entries.get(series)
        if not entries:
            return 0
        if len(entries) == 1:
            return 1
        return bisect_right(entries, max(moment, entries[0].vintage), key=lambda e: e.vintage)

    def _load(self, series: str, count: int) -> pd.Series:
        """Return a vintage, going back only to one that is cached or that holds every value."""
        entries = self.entries[series][:count]
        for first in reversed(range(1, count)):
            if entries[first].self_contained:
                return self._reader.read(series, entries[first:])
            if count - first <= LOOK_BACK:
                before = self.cache.get(self._identity(series, first))
                if before is not None:
                    return self._reader.read(series, entries[first:], before)
        return self._reader.read(series, entries)
