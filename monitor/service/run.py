"""Running the monitor: as a daemon, or for one pass over every source."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from alerts.outlook import Outlook, load_outlook
from monitor import environment, lazy, liveness
from monitor.clock import utc_now
from monitor.config.schema import Config
from monitor.pipeline.cycle import Monitor
from monitor.running import logs, once
from monitor.running.damage import report_damage
from monitor.running.heartbeat import Heartbeat
from monitor.running.worker import Worker
from storage.polls import PollRecord
from storage.store import Store, StoreDamagedError

Progress = AbstractContextManager[Callable[[Mapping[str, float]], None]]
"""Gives a function to call with the share done of each task, by its title."""


@dataclass(frozen=True)
class Pass:
    """The result of one pass."""

    outlook: Outlook
    polls: Sequence[PollRecord]
    alerts_waiting: bool
    has_reading: bool


def as_daemon(home: Path, config: Config, mirror: str | None) -> None:
    with _monitor(home, config, mirror, logging.INFO) as (monitor, heartbeat):
        lazy.daemon.Daemon(monitor, heartbeat).run()


def one_pass(
    home: Path,
    config: Config,
    mirror: str | None,
    on_start: Callable[[int], None],
    wait: Progress | None,
) -> Pass:
    """Poll every source and send any alerts. With `wait`, also finish the slow fits and backfills.

    `on_start` is called with the number of sources.
    """
    with _monitor(home, config, mirror, logging.WARNING) as (monitor, heartbeat):
        on_start(len(monitor.intake.sources))
        first = once.poll_everything(monitor)
        cycle = once.wait_for_slack(monitor, first)
        if wait:
            cycle = once.finish_backfills(monitor, cycle)
        cycle = once.read_calendars(monitor, cycle)
        if cycle.healthy:
            heartbeat.ping()
        if wait:
            with wait as show, closing(Worker(once.PROCESSES)) as worker:
                cycle = once.wait_for_worker(monitor, cycle, worker, show)
        monitor.publish()
        with monitor.store.session() as db:
            outlook = load_outlook(db, monitor.clock()).detached()
    main = config.main_models or outlook.models
    has_reading = any(map(outlook.current, main)) if main else bool(outlook.inputs.with_data())
    return Pass(outlook, first.poll_records, bool(cycle.retry_at), has_reading)


@contextmanager
def _monitor(
    home: Path, config: Config, mirror: str | None, log_level: int
) -> Iterator[tuple[Monitor, Heartbeat]]:
    """Start the only monitor of a home, and tell Slack if its store turns out to be damaged."""
    route, heartbeat = environment.route(), Heartbeat(environment.url("NOWCAST_HEARTBEAT_URL"))
    logs.configure(log_level)
    store = Store(home)
    with liveness.only_monitor(home), closing(environment.web(config, mirror)) as web:
        try:
            yield Monitor(config, store, web, route, utc_now), heartbeat
        except StoreDamagedError as error:
            report_damage(error, route, utc_now())
            raise
