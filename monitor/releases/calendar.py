"""Keeping the stored calendar current, and noticing postponements."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from monitor.clock import Clock
from monitor.config.releases import Release
from monitor.config.schema import Config
from monitor.releases import schedules
from monitor.releases.dates import ReleaseDates
from monitor.releases.poll_plan import ReleaseState
from storage import calendar, catalog, progress, whole_releases
from storage.periods import status_of
from storage.records import SeriesStatus
from storage.release_records import CalendarEntry, Postponement
from storage.rows import Connection

if TYPE_CHECKING:  # `next` reads the calendar, and needs no HTTP client.
    from sources.web import Web
    from storage.store import Store

MISSED_AFTER = timedelta(hours=8)
"""An 08:30 release has reached FRED as late as 12:54."""
TOLD_WITHIN = timedelta(days=7)
PAST_DATES_USED = timedelta(days=12 * 365)
REFRESH_AT_LEAST_EVERY = timedelta(minutes=10)


class ReleaseCalendar:
    """Keeps the calendar in the store current."""

    def __init__(self, config: Config, store: "Store", web: "Web", clock: Clock) -> None:
        self._config, self._store, self._web, self._clock = config, store, web, clock
        with store.session() as db:
            self._schedules = calendar.schedules(db)
        self._saved = dict(self._schedules)
        self._refreshed = datetime.min

    def read_schedules(self) -> bool:
        """Read the calendars that are due to be read. Returns whether there were any.

        This only makes requests, so any thread may call it. The next `refresh` stores the dates.
        """
        due = schedules.outdated(self._config, self._web, self._schedules, self._clock())
        for release in due:
            last = self._schedules.get(release.name)
            read = schedules.read(self._config, release, self._web, last, self._clock())
            self._schedules = {**self._schedules, release.name: read}
        return bool(due)

    def refresh(self, has_news: bool) -> bool:
        """Work the calendar out again, if anything calls for it. Returns whether it changed."""
        now, held = self._clock(), self._schedules
        unsaved = [read for name, read in held.items() if read != self._saved.get(name)]
        if not (has_news or unsaved or abs(now - self._refreshed) >= REFRESH_AT_LEAST_EVERY):
            return False
        with self._store.transaction() as db:
            calendar.save_schedules(db, unsaved)
            changed = _rebuild(self._config, db, now)
        self._saved, self._refreshed = held, now
        return changed

    def release_state(self) -> ReleaseState:
        with self._store.session() as db:
            return ReleaseState(
                calendar.entries(db),
                whole_releases.last_of_each(db),
                catalog.statuses(db, self._clock()),
                not all(postponement.told for postponement in calendar.postponements(db)),
            )


def coming_entries(
    config: Config, db: Connection, now: datetime, known: Mapping[str, SeriesStatus] | None = None
) -> list[CalendarEntry]:
    """Return the calendar as it would be made now, soonest first. No daemon need have run.

    For a moment in the past, `known` has each series as it then stood.
    """
    entries = []
    for dates in _all_dates(config, db, now, known):
        entries += dates.coming(now, _missed_before(dates.lead))
    return sorted(entries, key=lambda entry: (entry.day, entry.due_at or datetime.max))


def _rebuild(config: Config, db: Connection, now: datetime) -> bool:
    old, entries, postponed = calendar.entries(db), [], []
    known = {(each.release, each.period) for each in calendar.postponements(db)}
    started = progress.last_update(db) is not None
    for dates in _all_dates(config, db, now):
        name = dates.release.name if dates.release else None
        scheduled = {e.period: e for e in old if e.release == name and e.period and not e.estimated}
        dates = replace(dates, once_scheduled=list(scheduled))
        coming = dates.coming(now, _missed_before(dates.lead))
        entries += coming
        found = _postponement(dates, coming[0], scheduled.get(dates.awaited()), now)
        if found and started and (found.release, found.period) not in known:
            postponed.append(found)
    calendar.add_postponements(db, postponed)
    changed = sorted(entries, key=repr) != sorted(old, key=repr)
    if changed:
        calendar.replace_entries(db, entries)
    return changed or bool(postponed)


def _all_dates(
    config: Config, db: Connection, now: datetime, known: Mapping[str, SeriesStatus] | None = None
) -> list[ReleaseDates]:
    """One for each release, and for each polled series that is in none and is not daily."""
    statuses, held = dict(known or catalog.statuses(db, now)), calendar.schedules(db)
    for id in config.series.keys() - statuses.keys():  # The config may be newer than the store.
        statuses[id] = status_of(config.series_settings[id])
    leads: list[tuple[SeriesStatus, Release | None]] = []
    for release in config.releases.values():
        if lead := _lead(release, statuses, now):
            leads.append((lead, release))
    for id, entry in config.series.items():
        status = statuses[id]
        alone = entry.source is not None and id not in config.release_of
        if alone and status.last_period and status.frequency != "daily":
            leads.append((status, None))
    slow = [lead.series for lead, _ in leads if lead.frequency != "daily"]
    past = calendar.first_seen_days(db, slow, (now - PAST_DATES_USED).date())
    found = []
    for lead, owner in leads:
        schedule = held.get(owner.name) if owner else None
        scheduled = schedule.dates if schedule else []
        days = {period: day for period, day in past[lead.series].items() if day <= now.date()}
        found.append(ReleaseDates(lead, owner, days, scheduled, config.general.holidays))
    return found


def _lead(
    release: Release, statuses: Mapping[str, SeriesStatus], now: datetime
) -> SeriesStatus | None:
    """The release's first series, unless it is absent or stale and another is not."""
    held = [statuses[id] for id in release.series if statuses[id].last_period]
    return min(held, key=lambda status: status.stale(now), default=None)


def _missed_before(lead: SeriesStatus) -> datetime:
    """Scheduled dates before this were missed. While polls fail, there is no telling."""
    last_answer = lead.fault_since or lead.polled_at
    return last_answer - MISSED_AFTER if last_answer else datetime.min


def _postponement(
    dates: ReleaseDates, first: CalendarEntry, before: CalendarEntry | None, now: datetime
) -> Postponement | None:
    """The awaited period's postponement, if its date was moved later, withdrawn or missed.

    `first` is that period's entry in the calendar now, and `before` its last scheduled one.
    """
    # Markets close on days that calendars list, so a daily series is never called postponed.
    if dates.release is None or dates.lead.frequency == "daily" or first.period is None:
        return None
    was_due = before.due_at if before else dates.scheduled_for(first.period)
    if was_due is None or not dates.scheduled:
        return None
    day = dates.release.day_of(was_due)
    if day in map(dates.release.day_of, dates.scheduled):
        # A date that passes may only have been for revisions, if another follows it closely.
        postponed = was_due < _missed_before(dates.lead) and not dates.is_about_on_time(first)
    else:
        postponed = first.estimated or first.day > day
    if not postponed:
        return None
    return Postponement(first.release, first.period, day, told=now - was_due > TOLD_WITHIN)
