"""One cycle of the monitor: store, forecast, alert, publish. Every way of running it calls this."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from alerts import charts
from alerts.delivery.outbox import Outbox
from alerts.delivery.route import Route
from alerts.rules.base import Event
from monitor import lazy
from monitor.clock import Clock, SteadyClock
from monitor.config.schema import Config
from monitor.pipeline.fetching import Fetched
from monitor.pipeline.intake import Intake
from monitor.pipeline.jobs import Finished, Job, plan_histories_and_scores
from monitor.pipeline.previews import Previews
from monitor.pipeline.update import Updater
from monitor.releases import waiting
from monitor.releases.calendar import ReleaseCalendar
from monitor.releases.poll_plan import ReleaseState
from monitor.report import page
from sources.web import Web
from storage import history, polls, progress
from storage.alert_records import Alert
from storage.archive import Cache
from storage.polls import PollRecord
from storage.rows import Connection
from storage.store import Store

log = logging.getLogger(__name__)

CACHED_VALUES = 400_000
"""Enough for each input's newest vintage and the one before."""
PUBLISH_AT_LEAST_EVERY = timedelta(hours=1)


@dataclass(frozen=True)
class CycleResult:
    """What a cycle did, and what it leaves for its caller."""

    poll_records: Sequence[PollRecord]
    jobs: Sequence[Job]
    """For the worker. What they read has been published."""
    release_state: ReleaseState
    retry_at: datetime | None
    """When to try again with alerts that could not be delivered."""
    wait_ends_at: datetime | None
    """When the first wait for the rest of a release is over."""
    healthy: bool


class Monitor:
    """The pipeline of one home, from polls to alerts."""

    def __init__(self, config: Config, store: Store, web: Web, route: Route, clock: Clock) -> None:
        self.config, self.store, self.web, self.clock = config, store, web, clock
        cache = self._cache = Cache(CACHED_VALUES)
        with store.session():
            self._steady_clock = SteadyClock(clock)
            self.outbox = Outbox(store, route, clock, config.general.timezone, self._chart)
            self.updater = Updater(
                config, store, self._steady_clock, cache, self.outbox.destination
            )
            self._previews = Previews(config, store, cache, self.updater.fits)
            self.intake = Intake(config, store, web, self._steady_clock, cache)
            self.calendar = ReleaseCalendar(config, store, web, clock)
            self.calendar.refresh(has_news=True)
        self.outbox.look_up_channels(config.channels)
        self._published = datetime.min
        self._unpublished = False
        self._notices: list[Event] = []

    def announce(self, notice: Event) -> None:
        """Add a notice to the next cycle's messages."""
        self._notices.append(notice)

    def cycle(
        self, fetched: Sequence[Fetched] = (), finished: Sequence[Finished] = ()
    ) -> CycleResult:
        """Store what came in, forecast and alert. Only then see to the calendar, and publish."""
        poll_records: list[PollRecord] = []

        def take_in() -> None:
            poll_records.extend(self._take_in(fetched, finished))

        with self.store.deferred_checkpoints():
            waiting_alerts = None
            try:
                update = self.updater.update(take_in, self._notices)
                self._notices, waiting_alerts = [], update.waiting
                self._unpublished |= update.changed
            finally:  # Alerts that are already waiting go out whatever else fails.
                delivery = self.outbox.deliver(waiting_alerts)
                self._unpublished |= delivery.attempted
        with self.store.session() as db:
            self._unpublished |= self.calendar.refresh(has_news=self._unpublished)
            jobs = list(update.jobs)
            backfilling = self.intake.backfilling
            if not backfilling:  # Each piece of a backfill would outdate the weekly history.
                jobs += plan_histories_and_scores(
                    self.config, self.store.home, db, self.clock(), self._cache
                )
            release_state = replace(self.calendar.release_state(), backfilling=set(backfilling))
            self._prune_polls(db)
            previews_are_due = self._previews.is_due(db, self._steady_clock(), update.changed)
        if previews_are_due and self._previews.run(self._steady_clock()):
            delivery, self._unpublished = self.outbox.deliver(), True
        if self._unpublished or abs(self.clock() - self._published) >= PUBLISH_AT_LEAST_EVERY:
            self.publish()
        if self.outbox.upload_charts():
            self.publish()
        ends = [
            waiting.wait_ends(self.config, whole)
            for whole in release_state.last_releases.values()
            if whole.acted_at is None
        ]
        healthy = update.healthy and not delivery.retry_at
        return CycleResult(
            poll_records, jobs, release_state, delivery.retry_at, min(ends, default=None), healthy
        )

    def has_started(self) -> bool:
        """Whether the first summary has been written."""
        with self.store.session() as db:
            return progress.last_update(db) is not None

    def publish(self) -> None:
        page.publish(self.store, self.clock())
        self._published, self._unpublished = self.clock(), False

    def _take_in(
        self, fetched: Sequence[Fetched], finished: Sequence[Finished]
    ) -> list[PollRecord]:
        """Store polls and the worker's results, and decide which releases are whole."""
        with self.store.session():
            poll_records = self.intake.store(fetched)
            for done in finished:
                self._save(done)
            self._unpublished |= self.intake.take_news() or bool(finished)
            with self.store.transaction() as db:
                set_aside = self.intake.set_aside()
                changed = waiting.group_updates(self.config, db, set_aside, self._steady_clock)
            self._unpublished |= bool(changed)
        return poll_records

    def _save(self, done: Finished) -> None:
        with self.store.transaction() as db:
            if done.error:
                done.job.save_failure(db, done.error)
            else:
                done.job.save(db, done.result)

    def _prune_polls(self, db: Connection) -> None:
        now = self.clock()
        if now.date() != self._published.date():
            polls.prune(db, now - timedelta(days=self.config.general.polling.keep_days))

    def _chart(self, alert: Alert) -> bytes | None:
        with history.read(self.store.home) as db:
            chart = charts.load(db, alert, self.config.desk.recessions_series)
        if chart is None:
            return None
        return lazy.chart_png.render(chart)
