"""The coming releases as the monitor last stored them, so that the page runs no model."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from alerts.coming_releases import ComingPrint, ComingRelease
from alerts.outlook import Outlook
from storage import calendar, prints
from storage.print_records import Expectation
from storage.prints import PrintKey
from storage.release_records import CalendarEntry
from storage.rows import Connection

AHEAD = timedelta(days=14)


class Calendar(NamedTuple):
    coming: Sequence[ComingRelease]
    """Soonest first."""
    late: Sequence[ComingRelease]

    def foremost(self, count: int) -> Sequence[ComingRelease]:
        """The next releases that have a figure to expect, or any if none has.

        Of those due together, the oldest period is first, which puts hard data before surveys.
        """
        releases = [release for release in self.coming if release.prints] or self.coming
        return sorted(releases, key=_precedence)[:count]


def _precedence(release: ComingRelease) -> tuple[date, datetime, date]:
    entry = release.entry
    return entry.day, entry.due_at or datetime.max, entry.period or date.max


def stored(db: Connection, outlook: Outlook) -> Calendar:
    """Return the releases of the next two weeks, and the late ones, less the daily and peers'."""
    today = outlook.today
    expectations, consensus = prints.last_expectations(db), prints.consensus(db, outlook.now)
    peers = {peer for info in outlook.models.values() for peer in info.peers}
    coming, late = [], []
    for entry in calendar.entries(db):
        if entry.frequency == "daily" or entry.release in peers or entry.day > today + AHEAD:
            continue
        if _is_out(outlook, entry):
            continue
        release = ComingRelease(entry, _prints(outlook, entry, expectations, consensus))
        if entry.day < today:
            late.append(release)
        else:
            coming.append(release)
    return Calendar(coming, late)


def _is_out(outlook: Outlook, entry: CalendarEntry) -> bool:
    """Return whether an import has brought a release's period since the calendar was stored."""
    for id in entry.series:
        last = outlook.inputs[id].status.last_period
        if last and entry.period and last >= entry.period:
            return True
    return False


def _prints(
    outlook: Outlook,
    entry: CalendarEntry,
    expectations: Mapping[str, Expectation],
    consensus: Mapping[PrintKey, float],
) -> list[ComingPrint]:
    """Return the prints of a release that have an expectation or a consensus."""
    found: list[ComingPrint] = []
    if entry.period is None:
        return found
    for id in entry.series:
        unit, expectation = outlook.inputs[id].unit.name, expectations.get(id)
        if expectation and (expectation.period, expectation.unit) != (entry.period, unit):
            expectation = None
        recorded = consensus.get((id, entry.period, unit))
        if expectation or recorded is not None:
            found.append(ComingPrint(id, entry.period, expectation, recorded))
    return found
