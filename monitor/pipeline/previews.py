"""Updates the expected prints and queues previews of major releases, once the alerts are out."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from math import inf

from alerts import formatting, release_posts
from alerts.coming_releases import ComingRelease
from alerts.messages import Message
from alerts.outlook import Outlook, load_outlook
from alerts.rulebook import Rulebook
from models.base import OfGrowth
from models.business_days import add_business_days
from monitor.config.schema import Config, MajorReleases
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.fits import FitCache
from monitor.forecasting.forecaster import Forecaster
from monitor.forecasting.scenarios import Baseline
from monitor.releases.expectations import Expectations
from monitor.releases.surprises import Surprises
from storage import calendar, forecasts, judgements, outbox, prints
from storage.archive import Archive, Cache
from storage.print_records import Expectation, Outcome, PreviewRecord
from storage.release_records import CalendarEntry
from storage.rows import Connection
from storage.store import Store

log = logging.getLogger(__name__)


@dataclass
class _Found:
    """What there is to store."""

    outlook: Outlook
    expectations: Sequence[Expectation]
    outcomes: Sequence[Outcome]
    weighed: list[PreviewRecord] = field(default_factory=list)
    preview: Message | None = None


@dataclass(frozen=True)
class Previews:
    """Keeps the stored expectations current, previews major releases, and scores judgements."""

    config: Config
    store: Store
    cache: Cache
    fits: FitCache

    def is_due(self, db: Connection, now: datetime, has_news: bool) -> bool:
        """Return whether there is anything to work out. It reads little, so every cycle can ask."""
        if has_news and (self.config.quoted or judgements.awaiting_outcome(db)):
            return True
        return bool(self._unweighed(db, now))

    def run(self, now: datetime) -> bool:
        """Work on a copy of the store, and then store the results. Return whether there are any."""
        with self.store.read_copy() as db:
            try:
                found = self._work_out(db, now)
            except Exception:  # Nothing about tomorrow may stop today's alerts.
                log.exception("expectations and previews not made")
                return False
        with self.store.transaction() as db:
            prints.add_expectations(db, found.expectations)
            judgements.add_outcomes(db, found.outcomes)
            # Another process may have previewed the same releases meanwhile.
            if found.weighed and self._unweighed(db, now):
                prints.add_previews(db, found.weighed)
                if found.preview:
                    book = Rulebook({}, ids=count(outbox.next_id(db)))
                    outbox.add(db, [book.alert(found.outlook, "preview", found.preview)])
        return bool(found.expectations or found.outcomes or found.weighed)

    def _work_out(self, db: Connection, now: datetime) -> _Found:
        data = DataAsOf(self.config, Archive(db, cache=self.cache), (), now)
        outlook = load_outlook(db, now, timedelta(days=self.config.rule_days)).detached()
        expectations = Expectations.in_outlook(data, outlook)
        found = _Found(outlook, _changed(db, expectations), self._outcomes(db, data))
        settings, entries = self.config.general.major_releases, self._unweighed(db, now)
        if settings is None or not entries:
            return found
        baseline = Baseline(data, outlook, self._fits_in_use(db, data, outlook))
        surprises = Surprises(
            baseline, expectations, prints.consensus(db, now), outbox.tripped_rules(db)
        )
        major, started = [], outbox.last_created(db, ["summary"]) or now
        for entry in entries:
            release = surprises.of_release(entry)
            is_major = weight_of(release, settings, outlook) >= 1
            assert entry.period and entry.due_at
            found.weighed.append(
                PreviewRecord(entry.release, entry.period, entry.day, now, is_major)
            )
            # One that is late, or whose eve came before the monitor started, gets only a note.
            is_timely = started < self._eve(settings, entry.due_at) and now < entry.due_at
            if is_major and is_timely and settings.previews:
                major.append(surprises.with_trip_points(release))
        if major:
            major.sort(key=partial(weight_of, settings=settings, outlook=outlook), reverse=True)
            found.preview = release_posts.preview(outlook, major)
        return found

    def _unweighed(self, db: Connection, now: datetime) -> list[CalendarEntry]:
        """Return the releases whose eve has come, or has passed, without their being weighed."""
        settings, due = self.config.general.major_releases, []
        if settings is None or not (settings.previews or settings.notes):
            return []
        weighed, quoted = prints.last_previews(db), set(self.config.quoted)
        awaited: dict[str, CalendarEntry] = {}
        for entry in calendar.entries(db):
            if entry.period and quoted.intersection(entry.series):
                awaited.setdefault(entry.release, entry)
        for entry in awaited.values():
            is_weighed = _was_weighed(entry, weighed.get(entry.release))
            if entry.due_at and not is_weighed and self._eve(settings, entry.due_at) <= now:
                due.append(entry)
        return due

    def _eve(self, settings: MajorReleases, due_at: datetime) -> datetime:
        general = self.config.general
        day = formatting.local(due_at, general.timezone).date()
        before = add_business_days(day, -1, general.holidays)
        there = datetime.combine(before, settings.preview_at, general.timezone)
        return there.astimezone(UTC).replace(tzinfo=None)

    def _fits_in_use(
        self, db: Connection, data: DataAsOf, outlook: Outlook
    ) -> dict[str, tuple[Forecaster, forecasts.FitRecord]]:
        """Return the fit behind each main model's forecast, where it is at hand. None is made."""
        in_use = {}
        for name in self.config.main_models:
            current = outlook.current(name)
            if current:
                forecaster = Forecaster(self.config, name, data.archive, self.fits)
                fit = forecasts.fit_of(db, current)
                if forecaster.has_fit(fit):
                    in_use[name] = forecaster, fit
        return in_use

    def _outcomes(self, db: Connection, data: DataAsOf) -> list[Outcome]:
        """Return the newly published value of each target that the desk had judged."""
        found = []
        for name, target in judgements.awaiting_outcome(db):
            entry = self.config.models.get(name)
            if entry and isinstance(entry.model, OfGrowth):
                published = entry.model.outcomes(replace(data, ids=[entry.model.series]).known())
                if target in published:
                    found.append(Outcome(name, target, data.moment, published[target]))
        return found


def _changed(db: Connection, expectations: Expectations) -> list[Expectation]:
    """Return the expectations that differ from those last stored."""
    stored, changed = prints.last_expectations(db), []
    for series in expectations.data.config.quoted:
        new, old = expectations.of(series), stored.get(series)
        if new and (old is None or replace(old, made_at=new.made_at) != new):
            changed.append(new)
    return changed


def _was_weighed(entry: CalendarEntry, last: PreviewRecord | None) -> bool:
    """Return whether a release has had its eve. A new scheduled date gives it another."""
    if last is None or last.period != entry.period:
        return False
    return entry.estimated or entry.day == last.day


def weight_of(release: ComingRelease, settings: MajorReleases, outlook: Outlook) -> float:
    """Return how far a release could well move a headline, where 1 is enough to be major."""
    if release.has_target:
        return inf
    weights = [float(release.entry.release in settings.always)]
    for model, move in release.likely_moves().items():
        weights.append(settings.weight(move, outlook.models[model]))
    return max(weights)
