"""One turn of the monitor. The daemon, `run --once` and the demo all drive this."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from alerts import charts
from alerts.delivery.outbox import Outbox
from alerts.delivery.route import Route
from alerts.rules.base import Event
from monitor.clock import Clock, never_back
from monitor.config.schema import Config
from monitor.pipeline.fetching import Fetched
from monitor.pipeline.intake import Intake
from monitor.pipeline.jobs import Finished, Job, plan_replays
from monitor.pipeline.update import Updater
from monitor.report import page
from sources.web import Web
from storage import progress
from storage.alert_records import Alert
from storage.archive import Cache
from storage.polls import PollRecord
from storage.store import Store

log = logging.getLogger(__name__)

CACHED_VALUES = 400_000
"""Enough for each input's newest vintage and the one before."""
PUBLISH_AT_LEAST_EVERY = timedelta(hours=1)


@dataclass(frozen=True)
class CycleResult:
    poll_records: Sequence[PollRecord]
    jobs: Sequence[Job]
    """For the worker. What they read has been published."""
    retry_at: datetime | None
    """When to try again with alerts that could not be delivered."""
    healthy: bool


class Monitor:
    def __init__(self, config: Config, store: Store, web: Web, route: Route, clock: Clock) -> None:
        self.config, self.store, self.clock = config, store, clock
        cache = Cache(CACHED_VALUES)
        with store.session() as db:
            steady = never_back(clock, progress.last_moment(db))
            self.updater = Updater(config, store, steady, cache)
            self.intake = Intake(config, store, web, steady, cache)
        self.outbox = Outbox(store, route, clock, config.general.timezone, self._chart)
        self._published = datetime.min
        self._unpublished = False
        self._notices: list[Event] = []

    def announce(self, notice: Event) -> None:
        """It goes out with the next turn."""
        self._notices.append(notice)

    def cycle(
        self, fetched: Sequence[Fetched] = (), finished: Sequence[Finished] = ()
    ) -> CycleResult:
        """Store what came in, forecast, alert, and only then publish."""
        with self.store.session() as db:
            try:
                poll_records = self.intake.store(fetched)
                self._save(finished)
                self._unpublished |= bool(finished) or self.intake.take_news()
                update = self.updater.update(self._notices)
                self._notices, self._unpublished = [], self._unpublished or update.changed
            finally:  # Alerts that are already waiting go out whatever else fails.
                delivery = self.outbox.deliver()
                self._unpublished |= delivery.attempted
            jobs = [*plan_replays(self.config, self.store.home, db, self.clock()), *update.jobs]
            if self._unpublished or self.clock() - self._published >= PUBLISH_AT_LEAST_EVERY:
                self.publish()
        if self.outbox.illustrate():
            self.publish()
        return CycleResult(
            poll_records, jobs, delivery.retry_at, update.healthy and not delivery.retry_at
        )

    def has_started(self) -> bool:
        """Whether the first summary has been written."""
        with self.store.session() as db:
            return progress.last_update(db) is not None

    def publish(self) -> None:
        with self.store.session() as db:
            self.store.publish()
            self._published, self._unpublished = self.clock(), False
            try:
                page.write(self.store.home, db, self.clock())
            except Exception:
                log.exception("report page not written")

    def _chart(self, alert: Alert) -> bytes | None:
        with self.store.session() as db:
            chart = charts.load(db, alert, self.config.desk.recessions_series)
        if chart is None:
            return None
        from alerts.chart_png import render

        return render(chart)

    def _save(self, finished: Sequence[Finished]) -> None:
        for done in finished:
            with self.store.transaction() as db:
                if done.error:
                    done.job.save_failure(db, done.error)
                else:
                    done.job.save(db, done.result)
