"""Which series to poll, and when. It reads no clock and makes no request."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from monitor.config.releases import Release
from monitor.config.schedule import Schedule
from monitor.config.schema import Config
from monitor.releases import poll_intervals
from monitor.releases.poll_intervals import Window
from storage.records import SeriesStatus
from storage.release_records import CalendarEntry, WholeRelease

QUIET_SECONDS = 55 * 60
"""One series of each release is polled this often, so an unannounced one is found in the hour."""
EVERY_SERIES_SECONDS = 3 * QUIET_SECONDS
MISSING_SERIES_STEPS: poll_intervals.Steps = ((10, 10), (75, 15), (300, 60), (1440, 900))
SET_ASIDE_STEPS: poll_intervals.Steps = ((15, 15), (180, 60), (1440, 900))
RETRY_SECONDS = (15, 30, 30, 60, 60, 60, 300, 300, 900)
"""After so many failures in a row, the interval between further tries."""
BACKFILL_SECONDS = 5
NEARLY_DUE = timedelta(days=10)


@dataclass(frozen=True)
class ReleaseState:
    """What the store says about the releases: what is coming, and what has just come."""

    calendar: Sequence[CalendarEntry] = ()
    last_releases: Mapping[str, WholeRelease] = field(default_factory=dict)
    series: Mapping[str, SeriesStatus] = field(default_factory=dict)
    postponement_untold: bool = False
    backfilling: Collection[str] = ()


@dataclass(frozen=True)
class DuePolls:
    """The series whose time has come."""

    by_schedule: Sequence[Sequence[str]]
    """Series that share a schedule, whose results are stored together."""
    urgent: Sequence[str]
    routine: Sequence[str]
    """These can wait their turn."""


class PollPlan:
    """The next time to poll each series, given its last poll and the calendar."""

    def __init__(self, config: Config, series: Sequence[str], started: datetime) -> None:
        self._config = config
        self._last = dict.fromkeys(series, started)
        self._failures: dict[str, int] = defaultdict(int)
        self._state = ReleaseState()
        self._set_aside_at: dict[str, datetime] = {}
        self._next: dict[str, datetime] = {}
        self._next_urgent: dict[str, datetime] = {}
        self._replan(series)

    def follow(self, state: ReleaseState) -> None:
        """Take in the calendar, and the releases that have just come."""
        for id in self._last:
            was, status = self._state.series.get(id), state.series.get(id)
            if status is None or not status.set_aside:
                self._set_aside_at.pop(id, None)
            elif was is None or was.fault != status.fault:
                self._set_aside_at[id] = self._last[id]
        self._state = state
        self._replan(self._last)

    def started(self, series: Collection[str], now: datetime) -> None:
        for id in series:
            self._last[id] = now
        self._replan(series)

    def finished(self, series: str, failed: bool) -> None:
        if failed or self._failures[series]:
            self._failures[series] = self._failures[series] + 1 if failed else 0
            self._replan([series])

    def next_time(self, busy: Collection[str] = ()) -> datetime:
        return min((at for id, at in self._next.items() if id not in busy), default=datetime.max)

    def due(self, now: datetime, busy: Collection[str]) -> DuePolls:
        by_schedule, urgent, routine = defaultdict(list), [], []
        for id, at in self._next.items():
            clock_was_set_back = now < self._last[id]
            if id in busy or (now < at and not clock_was_set_back):
                continue
            if self._schedule(id) is not None and id not in self._state.backfilling:
                by_schedule[self._config.series[id].schedule].append(id)
            elif self._next_urgent[id] <= now:
                urgent.append(id)
            else:
                routine.append(id)
        routine.sort(key=self._next.__getitem__)
        return DuePolls(list(by_schedule.values()), urgent, routine)

    def companions(self, series: str) -> Sequence[str]:
        """The series of the same release, itself included."""
        release = self._config.release_of.get(series)
        return release.series if release else [series]

    def worth_adding(self, due: Sequence[str], now: datetime) -> list[str]:
        """Series to poll with those that are due, wherever that costs no further request."""
        extra = [id for series in due for id in self.companions(series)]
        early = []
        for entry in self._state.calendar:
            if entry.due_at and entry.frequency != "daily" and entry.due_at - now < NEARLY_DUE:
                lead = self._lead(self._config.releases[entry.release])
                if now - self._last[lead] >= timedelta(seconds=45):
                    early.append(lead)
        extra += sorted(early, key=self._last.__getitem__)
        return [id for id in dict.fromkeys(extra) if id not in due]

    def _replan(self, series: Collection[str]) -> None:
        for id in series:
            last = self._last[id]
            urgent, routine = [datetime.max], []
            if schedule := self._schedule(id):
                at = schedule.next_poll(last.replace(tzinfo=UTC), self._days_of(schedule.follows))
                routine.append(at.replace(tzinfo=None))
            if release := self._config.release_of.get(id):
                is_lead = id == self._lead(release)
                seconds = QUIET_SECONDS if is_lead else EVERY_SERIES_SECONDS
                routine.append(poll_intervals.on_grid(last, seconds))
                urgent.append(poll_intervals.next_poll(last, self._windows(release, id, is_lead)))
            if failures := self._failures[id]:
                seconds = RETRY_SECONDS[min(failures, len(RETRY_SECONDS)) - 1]
                routine.append(poll_intervals.on_grid(last, seconds))
            elif id in self._state.backfilling:
                routine.append(last + timedelta(seconds=BACKFILL_SECONDS))
            self._next_urgent[id] = min(urgent)
            self._next[id] = min(*urgent, *routine)

    def _schedule(self, series: str) -> Schedule | None:
        """The series' own schedule. One that is in a release needs none."""
        name = self._config.series[series].schedule
        if name is not None:
            return self._config.general.schedules[name]
        return None if series in self._config.release_of else Schedule()

    def _days_of(self, releases: Collection[str]) -> set[date]:
        """The days on which these releases are due, and on which they last came."""
        days = {entry.day for entry in self._state.calendar if entry.release in releases}
        for name, whole in self._state.last_releases.items():
            if name in releases and name in self._config.releases:
                days.add(self._config.releases[name].day_of(whole.first_seen_at))
        return days

    def _lead(self, release: Release) -> str:
        """The one series that is polled to learn whether the release is out.

        When it changes, the rest are polled at once. It is the first that is held and in order.
        """
        for id in release.series:
            status = self._state.series.get(id)
            if status is None or status.last_period is None:
                continue
            if not (status.fault or status.stale(self._last[id])):
                return id
        return release.series[0]

    def _windows(self, release: Release, series: str, is_lead: bool) -> list[Window]:
        found: list[Window] = []
        if series in self._set_aside_at:  # Its publisher is likely to correct it soon.
            found += poll_intervals.stepped(self._set_aside_at[series], SET_ASIDE_STEPS)
        last_release = self._state.last_releases.get(release.name)
        if last_release is not None:
            found += self._after_a_part(release, last_release, series)
        if not is_lead:
            return found
        came_on = release.day_of(last_release.first_seen_at) if last_release else None
        entries = [
            entry
            for entry in self._state.calendar
            if entry.release == release.name and (entry.period or entry.day != came_on)
        ]
        today = release.day_of(self._last[series])
        for day in (today - timedelta(days=1), today, today + timedelta(days=1)):
            found += poll_intervals.windows(release, entries, day, self._config.general.holidays)
        return found

    def _after_a_part(self, release: Release, whole: WholeRelease, series: str) -> list[Window]:
        """Windows for a series that has yet to follow the first part of its release."""
        status, start = self._state.series.get(series), whole.first_seen_at
        if status is None or status.last_period is None:
            return []
        if series in whole.missing:
            return list(poll_intervals.stepped(start, MISSING_SERIES_STEPS))
        if whole.period is None and status.changed_at and status.changed_at < start:
            return [Window(start, start + release.wait, 60)]
        return []
