"""The store's vintages as models see them: by day, with formulas worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time

import numpy as np
import pandas as pd

from models.base import Arrays, Snapshot, TruncatedSeries
from monitor.clock import end_of
from monitor.config.schema import Config
from storage.archive import Archive, Vintage


@dataclass(frozen=True)
class DataAsOf:
    """What was known of some series up to `moment`. Fits get it as their `RealTimeData`."""

    config: Config
    archive: Archive
    ids: Sequence[str]
    moment: datetime
    overrides: Mapping[str, pd.Series] = field(default_factory=dict)
    """A scenario's values, in place of the stored ones."""
    seen_by: datetime = datetime.max
    """Nothing later is read. Unlike an earlier `moment`, it hides no release that is now whole."""

    @property
    def day(self) -> pd.Timestamp:
        return pd.Timestamp(self.moment.date())

    def until(self, moment: datetime) -> "DataAsOf":
        return replace(self, moment=min(moment, self.moment))

    def as_of(self, day: pd.Timestamp) -> Snapshot:
        return self.until(end_of(day.date())).known()

    def at_last_change(self, series: str) -> Snapshot:
        """Return what had been seen when a series last changed, or that day if no time is known."""
        changed = max(self._vintage_moments(series), default=self.moment)
        if changed.time() == time.min:
            return self.as_of(pd.Timestamp(changed))
        return replace(replace(self, seen_by=changed).known(), day=pd.Timestamp(changed.date()))

    def known(self) -> Snapshot:
        """Return each series as it stood, up to its last period that had begun."""
        wholes, pseudo = {}, set()
        for id in self.ids:
            vintage = self._vintage(id)
            count = vintage.count if vintage else 0
            if vintage and count:
                wholes[id] = vintage.values, count
                if vintage.cut_at is not None:
                    pseudo.add(id)
        return Snapshot(self.day, TruncatedSeries(wholes), frozenset(pseudo))

    def values(self, id: str) -> pd.Series | None:
        """Return any one series as it stood, or None if it had no values."""
        return replace(self, ids=[id]).known().series.get(id)

    def vintage_days(self, series: str) -> list[pd.Timestamp]:
        days: set[date] = set()
        for id in self.config.stored_behind([series]):
            days.update(vintage.date() for vintage in self._vintage_moments(id))
        return list(map(pd.Timestamp, sorted(days)))

    def _vintage_moments(self, id: str) -> list[datetime]:
        entries = self.archive.entries.get(id, ())
        return [entry.vintage for entry in entries if entry.vintage <= self.moment]

    def recent(self, id: str, days: int) -> list[tuple[date, float]]:
        """Return the last `days` of one series, and a few values before."""
        vintage = self._vintage(id)
        if vintage is None or not vintage.count:
            return []
        periods, values = Arrays.of(vintage.values).first(vintage.count)
        start = max(0, int(periods.searchsorted(periods[-1] - np.timedelta64(days, "D"))) - 8)
        dates = periods[start:].astype("datetime64[D]").tolist()
        return list(zip(dates, values[start:].tolist(), strict=True))

    def fingerprint(self) -> str:
        """Return text that changes only when something readable up to `moment` does."""
        archive, parts = self.archive, list[object](map(self._definition, self.ids))
        for id in self.config.stored_behind(self.ids):
            readable = self._moment_for(id)
            parts += archive.identity(id, readable), archive.future_count(id, readable)
            parts.append(archive.cut_at(id, self.moment))
            if id in archive.settings:
                parts.append(archive.settings[id].lag_days)
        return str(parts)

    def _moment_for(self, id: str) -> datetime:
        """Models and rules act on a release whole, so its early parts are not read."""
        return min(self.archive.before_waiting(id, self.moment), self.seen_by)

    def _definition(self, id: str) -> str:
        formula = self.config.formula(id)
        if formula is None:
            return id
        return f"{formula.text} {list(map(self._definition, formula.names))}"

    def _vintage(self, id: str) -> Vintage | None:
        if id in self.overrides:
            values = self.overrides[id]
            return Vintage(f"{id}={len(values)} {hash(values.values.tobytes())}", values)
        formula = self.config.formula(id)
        if formula is None:
            return self.archive.read(id, self._moment_for(id))
        parents = {}
        for name in formula.names:
            parent = self._vintage(name)
            if parent is None:
                return None
            parents[name] = parent
        identity = f"{formula.text} {[parent.identity for parent in parents.values()]}"
        values = self.archive.cache.get(identity)
        if values is None:
            values = formula({name: parent.values for name, parent in parents.items()})
            self.archive.cache.put(identity, values)
        cuts = [parent.cut_at for parent in parents.values() if parent.cut_at is not None]
        ends = [parent.begun for parent in parents.values() if parent.begun is not None]
        return Vintage(identity, values, min(cuts, default=None), min(ends, default=None))
