"""The long-running process: APScheduler starts polls, and one loop takes in what they bring."""

import logging
import queue
import signal
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler

from alerts import formatting
from alerts.rules.base import Event
from monitor import liveness
from monitor.pipeline.cycle import CycleResult, Monitor
from monitor.pipeline.fetching import Fetched
from monitor.running.command_process import CommandProcess
from monitor.running.poller import Poller
from monitor.running.worker import Worker
from storage.files import HISTORY
from storage.store import StoreDamagedError

log = logging.getLogger(__name__)

CYCLE_AT_LEAST_EVERY_SECONDS = 60
RETRY_SECONDS = 5
TICK_SECONDS = 0.2
"""How often the scheduler looks for polls that are due."""


class Daemon:
    """Polls by the calendar and runs a cycle whenever there is something to take in."""

    def __init__(self, monitor: Monitor, heartbeat: Callable[[], None]) -> None:
        self._monitor, self._heartbeat = monitor, heartbeat
        self._bell: queue.SimpleQueue[None] = queue.SimpleQueue()  # Safe in a signal handler.
        self._stopping = False
        self.poller = Poller(monitor, self.wake)
        self._gatherers = ThreadPoolExecutor(len(monitor.intake.sources) + 1, "gather")
        self._worker = Worker(1, self.wake)
        self._commands = CommandProcess(monitor.store.home, monitor.config)
        self.last_cycle: CycleResult | None = None
        self._failing: tuple[datetime, str] | None = None

    def run(self) -> None:
        """Run until a signal, or `stop`, ends it."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.stop())
        home = self._monitor.store.home
        liveness.beat(home)
        log.info("started", extra={"home": home, "sources": len(self._monitor.intake.sources)})
        # However late a job is, after a pause or a sleep, it runs, and runs once.
        defaults = {"misfire_grace_time": None, "coalesce": True}
        scheduler = BackgroundScheduler(timezone=UTC, job_defaults=defaults)
        scheduler.add_job(self._start_polls, "interval", seconds=TICK_SECONDS, id="polls")
        try:
            self._monitor.updater.warm_up()
            first_polls = self._gatherers.submit(self.poller.start_everything())
            first_polls.add_done_callback(lambda _: self.wake())  # Even if they changed nothing.
            scheduler.start()
            self._commands.start()
            self._loop(scheduler)
        finally:
            self._monitor.web.close()
            if scheduler.running:
                scheduler.shutdown()
            self.close()
            liveness.end(home)
        self._monitor.publish()
        log.info("stopped")

    def step(self) -> float:
        """Run one cycle. Returns the seconds until the next, unless something happens sooner."""
        while not self._bell.empty():
            self._bell.get()
        fetched = self.poller.take()
        try:
            return self._cycle(fetched)
        except StoreDamagedError:
            raise
        except Exception as error:
            if self._failing is None:
                log.exception("cycle failed")
                self._failing = self._monitor.clock(), type(error).__name__
            self.poller.give_back(fetched)
            return RETRY_SECONDS

    @property
    def woken(self) -> bool:
        """Whether something has come in since the last cycle began."""
        return not self._bell.empty()

    def wake(self) -> None:
        self._bell.put(None)

    def stop(self) -> None:
        self._stopping = True
        self._monitor.outbox.stop()
        self.wake()

    def close(self) -> None:
        self._gatherers.shutdown(wait=False)
        self.poller.close()
        self._worker.close()
        self._commands.close()

    def _start_polls(self) -> None:
        for gather in self.poller.start_due():
            self._gatherers.submit(gather)

    def _read_calendars(self) -> None:
        if self._monitor.calendar.read_schedules():
            self.wake()

    def _loop(self, scheduler: BackgroundScheduler) -> None:
        pause: float = CYCLE_AT_LEAST_EVERY_SECONDS
        while self._sleep(pause):
            # The scheduler's own timer stands still if the machine sleeps or its clock is set back.
            scheduler.modify_job("polls", next_run_time=datetime.now(UTC))
            pause = self.step()
            scheduler.add_job(self._read_calendars, id="calendars", replace_existing=True)

    def _cycle(self, fetched: list[Fetched]) -> float:
        cycle = self.last_cycle = self._monitor.cycle(fetched, self._worker.collect())
        self.poller.stored(fetched, cycle.release_state)
        self._worker.submit(cycle.jobs)
        liveness.beat(self._monitor.store.home)
        if cycle.healthy:
            self._heartbeat()
        if self._failing:
            self._announce_recovery(*self._failing)
            return 0
        if cycle.release_state.postponement_untold:
            return 0
        waits = [CYCLE_AT_LEAST_EVERY_SECONDS, self._worker.seconds_to_retry()]
        if cycle.retry_at:
            waits.append((cycle.retry_at - self._monitor.clock()).total_seconds())
        if cycle.wait_ends_at:  # Once that is past, only a poll of a missing series is awaited.
            waits.append(max(1, (cycle.wait_ends_at - self._monitor.clock()).total_seconds()))
        return min(waits)

    def _announce_recovery(self, since: datetime, error: str) -> None:
        self._failing = None
        when = formatting.stamp(since, self._monitor.config.general.timezone)
        detail = f"It had been failing since {when} ({error}). The log has the cause."
        text = "The monitor is working again"
        self._monitor.announce(Event("cleared", text, detail=detail, notice="recovery"))

    def _sleep(self, seconds: float) -> bool:
        """Until the time is up, the bell rings or another command publishes. False to stop."""
        end, stamp = time.monotonic() + seconds, self._history_stamp()
        while not self._stopping and time.monotonic() < end and stamp == self._history_stamp():
            try:
                self._bell.get(timeout=min(1, max(0, end - time.monotonic())))
                break
            except queue.Empty:
                pass
        return not self._stopping

    def _history_stamp(self) -> int | None:
        path = self._monitor.store.home / HISTORY
        return path.stat().st_mtime_ns if path.exists() else None
