"""The coming dates of one release: scheduled where a calendar has them, and else estimated."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from models.release_dates import Estimate, estimate, next_period
from monitor.config.releases import Release
from storage.records import Frequency, SeriesStatus
from storage.release_records import CalendarEntry

DAYS_AHEAD = timedelta(days=45)
MOST_DAYS_EARLY: dict[Frequency, int] = {
    "daily": 0,
    "weekly": 3,
    "monthly": 11,
    "quarterly": 14,
    "annual": 90,
}
"""A scheduled date further ahead of a period's estimate than this belongs to the period before."""


@dataclass(frozen=True)
class ReleaseDates:
    """What is known of the dates of a release, or of a series that is in none."""

    lead: SeriesStatus
    """The series whose periods are the release's."""
    release: Release | None
    past: Mapping[date, date]
    """The day on which each earlier period came out."""
    scheduled: Sequence[datetime]
    country: str
    once_scheduled: Collection[date] = ()
    """The periods that have had a scheduled date."""

    def coming(self, now: datetime, missed_before: datetime) -> list[CalendarEntry]:
        """The next period's date, which is past if it is late, and the rest within 45 days.

        Scheduled dates before `missed_before` have passed without their release.
        """
        entries = list(self._new_periods(now, missed_before))
        taken = {entry.due_at for entry in entries}
        first_day = max(self._day(now), self._last_came_on + timedelta(days=1))
        last_day = min(self._day(now) + DAYS_AHEAD, entries[-1].day)
        for due_at in self.scheduled:
            day = self._day(due_at)
            if first_day <= day <= last_day and due_at not in taken:
                entries.append(self._entry(None, Estimate(day, day, day), due_at))
        return entries

    def awaited(self) -> date:
        """The first period that has not come out."""
        assert self.lead.last_period is not None
        return self._after(self.lead.last_period)

    def scheduled_for(self, period: date, not_before: datetime = datetime.min) -> datetime | None:
        """The scheduled date nearest a period's estimate. Others only revise, as GDP's do."""
        expected = self._estimate(period).day
        nearest, least_gap = None, timedelta.max
        for due_at in self.scheduled:
            day = self._day(due_at)
            can_bring_it = day >= expected - self._leeway and day > self._last_came_on
            if can_bring_it and due_at >= not_before and abs(day - expected) <= least_gap:
                nearest, least_gap = due_at, abs(day - expected)
        return nearest

    def is_about_on_time(self, entry: CalendarEntry) -> bool:
        """Whether a scheduled date is near enough its period's estimate to be the usual one."""
        assert entry.period is not None
        return not entry.estimated and entry.day <= self._estimate(entry.period).day + self._leeway

    def _new_periods(self, now: datetime, missed_before: datetime) -> Iterator[CalendarEntry]:
        today, period, not_before = self._day(now), self.awaited(), missed_before
        while True:
            entry = self._entry_for(period, today, not_before)
            yield entry
            if not today <= entry.latest <= today + DAYS_AHEAD:
                return
            period = self._after(period)
            if entry.due_at and not entry.estimated:
                not_before = entry.due_at + timedelta.resolution
            if self._estimate(period).day <= entry.day:  # It is so late that the next is due too.
                return

    def _entry_for(self, period: date, today: date, not_before: datetime) -> CalendarEntry:
        expected, due_at = self._estimate(period), self.scheduled_for(period, not_before)
        if due_at is None:
            return self._entry(period, expected)
        day = self._day(due_at)
        # A calendar may start late or have a hole, and then its next date is the next period's.
        is_the_next_periods = day >= self._estimate(self._after(period)).day - self._leeway
        if is_the_next_periods and today <= expected.latest and period not in self.once_scheduled:
            return self._entry(period, expected)
        return self._entry(period, Estimate(day, day, day), due_at)

    def _entry(
        self, period: date | None, days: Estimate, scheduled_at: datetime | None = None
    ) -> CalendarEntry:
        name, title, series, due_at = self.lead.series, self.lead.title, [self.lead.series], None
        if self.release:
            name, title, series = self.release.name, self.release.title, list(self.release.series)
            due_at = scheduled_at or self.release.time_on(days.day)
        return CalendarEntry(
            name,
            title,
            series,
            period,
            self.lead.frequency,
            days.day,
            due_at,
            estimated=scheduled_at is None,
            earliest=days.earliest,
            latest=days.latest,
        )

    def _estimate(self, period: date) -> Estimate:
        rule = self.release.usual_day if self.release else None
        lead = self.lead
        return estimate(period, lead.frequency, lead.lag_days, self.past, rule, self.country)

    def _after(self, period: date) -> date:
        return next_period(period, self.lead.frequency, self.country)

    def _day(self, moment: datetime) -> date:
        return self.release.day_of(moment) if self.release else moment.date()

    @property
    def _last_came_on(self) -> date:
        return self.past.get(self.lead.last_period or date.min, date.min)

    @property
    def _leeway(self) -> timedelta:
        return timedelta(days=MOST_DAYS_EARLY[self.lead.frequency])
