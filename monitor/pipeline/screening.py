"""Decides how much of a download may be stored: all of it, all but some values, or none."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pandas as pd

from alerts import formatting
from sources.download_checks import suspect
from sources.value_checks import Slip, find_slips
from storage.archive import Archive
from storage.periods import PERIOD_CODES, last_period_begun, period_end
from storage.polls import Feed, HeldValue
from storage.records import SeriesSettings

LONGEST_STEP_DAYS = {"daily": 5, "weekly": 7, "monthly": 31, "quarterly": 92, "annual": 366}
SHORTEST_PROJECTION = 2
VINTAGES_SCREENED = 5
"""How many of the newest past vintages are searched for a slip that has since been corrected."""
MOST_VALUES_NAMED = 3
MARKS = {
    "placeholder": "it looks like a placeholder",
    "zero": "a sudden zero",
    "sign": "a sudden negative",
    "unit": "over 100 times any earlier value",
}


class Screen:
    """The checks on new values of one series, against what is stored of it."""

    def __init__(self, archive: Archive, settings: SeriesSettings, now: datetime) -> None:
        self._settings, self._now = settings, now
        self.stored = archive.latest(settings.id)
        self._stored_at = now
        if self.stored is not None:
            self._stored_at = archive.entries[settings.id][-1].vintage

    def reason_to_refuse(self, values: pd.Series) -> str | None:
        """Return why a series should not replace the stored one, misdated rows aside."""
        if self.stored is None:
            return None
        old = self.stored.iloc[: self._well_dated(self.stored, self._stored_at)]
        return suspect(old, values.iloc[: self._well_dated(values, self._now)])

    def hold_back(self, values: pd.Series, feed: Feed) -> list[HeldValue]:
        """Return the values to keep out of the store, given what was held or accepted before."""
        standing = []
        for held in feed.held_back:
            period = pd.Timestamp(held.period)
            if values.get(period) == held.value != self._stored_value(period):
                standing.append(held)
        found = self._early(
            values, [held for held in standing if held.early], feed.accepted_through
        )
        found += [held for held in standing if not held.early]
        for slip in find_slips(self.stored, values, _periods(found)):
            found.append(self._held(slip.period, slip.value, _reason(slip)))
        found.sort(key=lambda held: held.period)
        kept = self.without(values, found)
        for position, held in enumerate(found):
            newest = kept.empty or held.period > kept.index[-1].date()
            found[position] = replace(held, newest=newest and not held.early)
        return found

    def without(self, values: pd.Series, held_back: Sequence[HeldValue]) -> pd.Series:
        """Return a download with the stored value, or none, in place of each that is held back."""
        if not held_back:
            return values
        kept = values.copy()
        for held in held_back:
            period = pd.Timestamp(held.period)
            stored = self._stored_value(period)
            kept.loc[period] = np.nan if stored in (None, held.value) else stored
        return kept.dropna()

    def past_vintages(
        self, table: pd.DataFrame, latest: pd.Series, held_back: Sequence[HeldValue]
    ) -> pd.DataFrame:
        """Return `period, vintage, value` rows without the slips that the download has or had."""
        bad = {(pd.Timestamp(held.period), held.value) for held in held_back}
        for day in table["vintage"].drop_duplicates().nlargest(VINTAGES_SCREENED):
            changes = table[table["vintage"] == day].set_index("period")["value"].dropna()
            then = changes.combine_first(latest).sort_index()
            bad |= {(slip.period, slip.value) for slip in find_slips(latest, then)}
        for period, value in bad:
            table = table[(table["period"] != period) | (table["value"] != value)]
        return table

    def _early(
        self, values: pd.Series, before: Sequence[HeldValue], accepted_through: date | None
    ) -> list[HeldValue]:
        """Return the rows that are dated too late to be true, unless they are a projection."""
        if self.stored is None:
            allowed = self._well_dated(values, self._now)
        elif self._run_ahead(self.stored, self._stored_at):
            allowed = self._due(values, self._now) + self._run_ahead(values, self._now)
        else:
            allowed = self._due(values, self._now)
        # The mere arrival of its date does not make a misdated row true. A later value does.
        known = dict(zip(_periods(before), before, strict=True))
        while allowed and values.index[allowed - 1] in known:
            allowed -= 1
        found = []
        for period, value in values.iloc[allowed:].items():
            if period in known:
                found.append(known[period])
            elif accepted_through is None or period.date() > accepted_through:
                found.append(self._held(period, value, self._why_early(period), early=True))
        return found

    def _why_early(self, period: pd.Timestamp) -> str:
        if period > last_period_begun(self._settings.frequency, self._now, self._now):
            return "a period that has not begun"
        return "a period that has not ended, with the one before it missing"

    def _well_dated(self, values: pd.Series, moment: datetime) -> int:
        """Count the rows that were due by a moment, and those of a projection that follows."""
        ahead = self._run_ahead(values, moment)
        return self._due(values, moment) + (ahead if ahead >= SHORTEST_PROJECTION else 0)

    def _due(self, values: pd.Series, moment: datetime) -> int:
        """Count the rows whose periods a publisher could have reported on by a moment."""
        frequency = self._settings.frequency
        begun = last_period_begun(frequency, moment, moment)
        count = int(values.index.searchsorted(begun, "right"))
        if count > 1 and frequency in PERIOD_CODES and self._settings.lag_days > 0:
            unfinished = period_end(values.index[count - 1], frequency) > begun.date()
            if unfinished and not self._follows_on(values, count - 1):
                return count - 1
        return count

    def _run_ahead(self, values: pd.Series, moment: datetime) -> int:
        """Count the rows that carry a series into the future without a gap."""
        start = end = self._due(values, moment)
        while end < len(values) and self._follows_on(values, end):
            end += 1
        return end - start

    def _follows_on(self, values: pd.Series, position: int) -> bool:
        if position == 0:
            return True
        periods = values.index.values
        longest = np.timedelta64(LONGEST_STEP_DAYS[self._settings.frequency], "D")
        return bool(periods[position] - periods[position - 1] <= longest)

    def _stored_value(self, period: pd.Timestamp) -> float | None:
        if self.stored is None or period not in self.stored.index:
            return None
        return float(self.stored[period])

    def _held(
        self, period: pd.Timestamp, value: float, reason: str, early: bool = False
    ) -> HeldValue:
        return HeldValue(
            period.date(), float(value), reason, early, replaces=self._stored_value(period)
        )


def describe_held(settings: SeriesSettings, held_back: Sequence[HeldValue]) -> str:
    """Return the words that report held values, and say how to release them."""
    named = [_named(settings, held) for held in held_back[:MOST_VALUES_NAMED]]
    if len(held_back) > len(named):
        named.append(f"and {len(held_back) - len(named):,} more")
    subject = "it is" if len(held_back) == 1 else "they are"
    return (
        f"held back {'; '.join(named)}. The rest of the download is stored. "
        f"If {subject} right: nowcast accept {settings.id}"
    )


def _named(settings: SeriesSettings, held: HeldValue) -> str:
    # Always with its year, which may be the very thing that is wrong.
    period = formatting.period(held.period, settings.frequency, today=date.min)
    return f"{held.value:.12g} for {period} ({held.reason})"


def _periods(held_back: Sequence[HeldValue]) -> list[pd.Timestamp]:
    return [pd.Timestamp(held.period) for held in held_back]


def _reason(slip: Slip) -> str:
    before = f"{slip.neighbour:.12g}"
    if slip.mark == "power_of_ten":
        factor = 10 ** round(abs(np.log10(slip.value / slip.neighbour)))
        size = f"{factor:,} times" if abs(slip.value) > abs(slip.neighbour) else f"1/{factor:,} of"
        return f"about {size} the {before} before it"
    return f"{MARKS[slip.mark]}, after {before}"
