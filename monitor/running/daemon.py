"""The long-running process: APScheduler starts polls, and one loop takes in what they bring."""

import logging
import queue
import signal
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from math import inf

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from alerts import formatting
from alerts.rules.base import Event
from monitor import liveness
from monitor.config.schedule import Schedule
from monitor.pipeline.cycle import Monitor
from monitor.pipeline.fetching import Fetched
from monitor.running.poller import Poller, settle_seconds
from monitor.running.worker import Worker
from sources.web import Web
from storage.history import HISTORY

log = logging.getLogger(__name__)

CYCLE_AT_LEAST_EVERY_SECONDS = 60
RETRY_SECONDS = 5


class Window(BaseTrigger):  # type: ignore[misc]
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return self._schedule.next_poll(previous_fire_time or now)


class Daemon:
    def __init__(self, monitor: Monitor, web: Web, heartbeat: Callable[[], None]) -> None:
        self._monitor, self._web, self._heartbeat = monitor, web, heartbeat
        self._bell: queue.SimpleQueue[None] = queue.SimpleQueue()  # Safe in a signal handler.
        self._stopping = False
        self._poller = Poller(monitor.intake.fetch, len(monitor.intake.sources), self._wake)
        self._worker = Worker(1, self._wake)
        self._failing: tuple[datetime, str] | None = None

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._stop())
        scheduler, home = self._schedule(), self._monitor.store.home
        liveness.beat(home)
        log.info("started", extra={"home": home, "sources": len(self._monitor.intake.sources)})
        try:
            self._monitor.updater.warm_up()
            scheduler.start()
            self._loop(scheduler)
        finally:
            self._web.close()
            if scheduler.running:
                scheduler.shutdown()
            self._poller.close()
            self._worker.close()
            liveness.end(home)
        self._monitor.publish()
        log.info("stopped")

    def _schedule(self) -> BackgroundScheduler:
        # However late a poll is, after a pause or a sleep, it runs, and runs once.
        defaults = {"misfire_grace_time": None, "coalesce": True}
        scheduler = BackgroundScheduler(timezone=UTC, job_defaults=defaults)
        config, groups = self._monitor.config, defaultdict(list)
        for id in self._monitor.intake.sources:
            groups[config.series[id].schedule].append(id)
        for name, series in groups.items():
            schedule = config.general.schedules[name] if name else Schedule()
            scheduler.add_job(self._poller.poll, Window(schedule), [series])
        catch_up = [list(self._monitor.intake.sources), settle_seconds(self._monitor.has_started())]
        scheduler.add_job(self._poller.poll, args=catch_up)
        return scheduler

    def _loop(self, scheduler: BackgroundScheduler) -> None:
        pause = 2.0 * CYCLE_AT_LEAST_EVERY_SECONDS
        while self._sleep(pause):
            scheduler.wakeup()  # Its own timer stands still while the machine sleeps.
            fetched = self._poller.take()
            try:
                pause = self._cycle(fetched)
            except Exception as error:
                if self._failing is None:
                    log.exception("turn failed")
                    self._failing = self._monitor.clock(), type(error).__name__
                pause = RETRY_SECONDS
                self._poller.give_back(fetched)
            else:
                self._poller.release(fetched)

    def _cycle(self, fetched: list[Fetched]) -> float:
        """Returns the seconds until the next turn, unless something happens sooner."""
        cycle = self._monitor.cycle(fetched, self._worker.collect())
        self._worker.submit(cycle.jobs)
        liveness.beat(self._monitor.store.home)
        if cycle.healthy:
            self._heartbeat()
        if self._failing:
            self._announce_recovery(*self._failing)
            return 0
        to_slack = (
            (cycle.retry_at - self._monitor.clock()).total_seconds() if cycle.retry_at else inf
        )
        return min(CYCLE_AT_LEAST_EVERY_SECONDS, to_slack, self._worker.seconds_to_retry())

    def _announce_recovery(self, since: datetime, error: str) -> None:
        self._failing = None
        when = formatting.stamp(since, self._monitor.config.general.timezone)
        detail = f"It had been failing since {when} ({error}). The log has the cause."
        self._monitor.announce(Event("cleared", "The monitor is working again", detail=detail))

    def _sleep(self, seconds: float) -> bool:
        """Until the time is up, the bell rings or another command publishes. False to stop."""
        end, stamp = time.monotonic() + seconds, self._history_stamp()
        while self._bell.empty() and time.monotonic() < end and stamp == self._history_stamp():
            try:
                self._bell.get(timeout=min(1, max(0, end - time.monotonic())))
                break
            except queue.Empty:
                pass
        while not self._bell.empty():
            self._bell.get()
        return not self._stopping

    def _history_stamp(self) -> int | None:
        path = self._monitor.store.home / HISTORY
        return path.stat().st_mtime_ns if path.exists() else None

    def _wake(self) -> None:
        self._bell.put(None)

    def _stop(self) -> None:
        self._stopping = True
        self._monitor.outbox.stop()
        self._wake()
