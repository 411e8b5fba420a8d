"""Finds the vintages that corrected a wrong value in the data behind a fit.

A fit reads the vintages held on its last day. Ordinary revisions wait for the next fit, but a
wrong value would spoil this one for a month or a year, so the corrected vintage takes its place.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.base import Floats
from storage.archive import Archive, Vintage

PROMPTLY = timedelta(days=3)
"""No publisher revises a few values this soon by its calendar."""
FEW_VALUES = 0.1
"""As a share of the series. An index such as ADS revises all of itself at every release."""
JUMP = 8
"""In usual steps from one period to the next. Publishers' own revisions stay below it."""
RECENT_STEPS = 120
UNDONE = 0.1
"""A revision counts as taken back when no more than this share of it is left."""


class CorrectedArchive(Archive):
    """An archive in which each vintage held at `cutoff` gives way to the one that corrected it."""

    def __init__(self, archive: Archive, cutoff: datetime, dates: Mapping[str, datetime]) -> None:
        vars(self).update(vars(archive))
        self._cutoff, self._dates = cutoff, dates

    def read(self, series: str, moment: datetime) -> Vintage | None:
        held = super().read(series, moment)
        if held is None or series not in self._dates:
            return held
        if self.identity(series, moment) != self.identity(series, self._cutoff):
            return held
        corrected = super().read(series, self._dates[series])
        assert corrected
        values = corrected.values.loc[: held.values.index[-1]]
        return replace(held, identity=f"{held.identity} as {corrected.identity}", values=values)


class CorrectionFinder:
    """Remembers its last answer for each series, so that a release costs one comparison."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, datetime], tuple[str | None, datetime | None]] = {}

    def find(
        self, archive: Archive, ids: Iterable[str], cutoff: datetime, moment: datetime
    ) -> dict[str, datetime]:
        """By series, the date of the vintage that had by `moment` corrected the one at `cutoff`."""
        dates = {}
        for series in ids:
            readable = archive.before_waiting(series, moment)
            newest = archive.identity(series, readable)
            if newest == archive.identity(series, cutoff):
                continue
            seen, date = self._found.get((series, cutoff), (None, None))
            if seen != newest:
                date = _correction(archive, series, cutoff, readable)
                self._found[series, cutoff] = newest, date
            if date:
                dates[series] = date
        return dates


def _correction(
    archive: Archive, series: str, cutoff: datetime, moment: datetime
) -> datetime | None:
    dates = sorted({entry.vintage for entry in archive.entries[series] if entry.vintage <= moment})
    position = max(0, bisect_right(dates, cutoff) - 1)
    later = dates[position + 1 :]
    if not later:
        return None
    held = _HeldVintage(archive, series, cutoff)
    if len(held.values) < 3 or not held.revised(later[-1]).any():
        return None
    before = dates[position - 1] if position else None
    found = [
        _prompt_correction(held, dates[position], cutoff, later),
        _jumps_removed(held, later),
        _revision_undone(held, before, later),
    ]
    return max(filter(None, found), default=None)


class _HeldVintage:
    """The values that a fit reads from one series, beside the same periods in other vintages."""

    def __init__(self, archive: Archive, series: str, cutoff: datetime) -> None:
        self._archive, self._series = archive, series
        vintage = archive.read(series, cutoff)
        assert vintage
        self.frequency = archive.settings[series].frequency
        self._last_period = vintage.values.index.max()
        self._periods = vintage.values.index[: vintage.count]
        self.values: Floats = vintage.values.to_numpy()[: vintage.count]

    def on(self, date: datetime) -> Floats:
        """The same periods in the vintage of that date, with NaN where it has no value."""
        vintage = self._archive.read(self._series, date)
        assert vintage
        return np.asarray(vintage.values.reindex(self._periods))

    def revised(self, date: datetime) -> NDArray[np.bool_]:
        return np.asarray(self.on(date) != self.values)

    def has_new_period(self, date: datetime) -> bool:
        vintage = self._archive.read(self._series, date)
        assert vintage
        return bool((vintage.values.index > self._last_period).any())


def _prompt_correction(
    held: _HeldVintage, published: datetime, cutoff: datetime, later: Sequence[datetime]
) -> datetime | None:
    """The vintage that changed a few values within days of them, or on the day after the fit."""
    prompt = []
    for date in later:
        # A quarter's second and third estimates come at about the turn of the month.
        next_day = cutoff < date <= cutoff + timedelta(days=1) and held.frequency != "quarterly"
        if date - published <= PROMPTLY or next_day:
            if held.frequency != "daily" and held.has_new_period(date):
                break  # That is the next release, which revises as a matter of course.
            prompt.append(date)
    if not prompt:
        return None
    changed, corrected = held.revised(prompt[-1]), held.on(prompt[-1])
    if not 0 < changed.mean() <= FEW_VALUES:
        return None
    # The later vintage is the wrong one if it brought a jump, or has itself been taken back.
    if _jumps_gone(corrected, held.values) or not held.revised(later[-1])[changed].all():
        return None
    return _first(prompt, lambda date: np.array_equal(held.on(date), corrected, equal_nan=True))


def _jumps_removed(held: _HeldVintage, later: Sequence[datetime]) -> datetime | None:
    """The vintage that took away jumps far beyond the series' usual steps."""
    gone = _jumps_gone(held.values, held.on(later[-1]))
    if not gone:
        return None
    return _first(later, lambda date: _jumps_gone(held.values, held.on(date)) >= gone)


def _revision_undone(
    held: _HeldVintage, before: datetime | None, later: Sequence[datetime]
) -> datetime | None:
    """The vintage that took back a shift of the whole history."""
    shift = _distance(held.values, held.on(later[-1]))
    if before is None or not shift > _usual_step(held.values):
        return None
    earlier = held.on(before)

    def undone(date: datetime) -> bool:
        return _distance(earlier, held.on(date)) < UNDONE * _distance(earlier, held.values)

    return _first(later, undone) if undone(later[-1]) else None


def _first(dates: Sequence[datetime], holds: Callable[[datetime], bool]) -> datetime:
    """The first date from which a test holds, given that it holds on the last."""
    return dates[bisect_left(dates, True, hi=len(dates) - 1, key=holds)]


def _jumps_gone(old: Floats, new: Floats) -> int:
    """How many of the old values' jumps the new ones lack. A withdrawn value makes no jump."""
    was, now = _surprises(old), _surprises(pd.Series(new).ffill().to_numpy())
    return int(np.sum((was - now > JUMP * _usual_step(old)) & (now < was / 2)))


def _surprises(values: Floats) -> Floats:
    """The size of each step from one period to the next, beyond the recent trend."""
    steps = np.diff(values)
    return np.asarray(np.abs(steps - _median(steps[-RECENT_STEPS:])))


def _usual_step(values: Floats) -> float:
    return _median(_surprises(values[-RECENT_STEPS - 1 :]))


def _distance(one: Floats, other: Floats) -> float:
    return _median(np.abs(one - other))


def _median(values: Floats) -> float:
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else 0.0
