"""One vintage, cut back to earlier periods, for experiments in pseudo-real time."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from models.base import Snapshot


@dataclass(frozen=True)
class SingleVintage:
    """Real-time data that holds a single vintage, for models that fit on the latest data alone."""

    known: Snapshot

    @property
    def day(self) -> pd.Timestamp:
        return self.known.day

    def as_of(self, day: pd.Timestamp) -> Snapshot:
        if day != self.day:
            raise ValueError(f"this snapshot holds {self.day:%Y-%m-%d} only")
        return self.known

    def at_last_change(self, series: str) -> Snapshot:
        return self.known

    def vintage_days(self, series: str) -> Sequence[pd.Timestamp]:
        return [self.day] if series in self.known.series else []


def through(known: Snapshot, last: pd.Period) -> Snapshot:
    """Return every series, without the values dated after `last`."""
    end = last.end_time.normalize()
    cut = {id: values.loc[:end] for id, values in known.series.items()}
    kept = {id: values for id, values in cut.items() if len(values)}
    return Snapshot(end, kept, frozenset(kept))


def awaiting(
    known: Snapshot, target: str, period: pd.Period, inputs_through: pd.Period
) -> Snapshot:
    """Return the data before `target` is out for `period`, with the other series further on."""
    earlier = through(known, period - 1)
    earlier.require(target)
    return through(known, inputs_through).with_series({target: earlier.series[target]})
