"""One pass over every source."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

from monitor.pipeline.cycle import CycleResult, Monitor
from monitor.pipeline.jobs import Finished, Job, Refit
from monitor.running.poller import Poller
from monitor.running.worker import Worker

PROCESSES = 2
SLACK_PATIENCE = timedelta(seconds=15)


def poll_everything(monitor: Monitor, finished: Sequence[Finished] = ()) -> CycleResult:
    """Poll every source. What comes promptly is alerted on before the rest is waited for.

    A release that is only half in is left for a later pass.
    """
    arrived = threading.Semaphore(0)
    with closing(Poller(monitor, arrived.release, wake_only_on_change=False)) as poller:
        gather = poller.start_everything()
        gather()
        cycle = monitor.cycle(poller.take(), finished)
        poll_records = list(cycle.poll_records)
        while len(poll_records) < len(monitor.intake.sources):
            arrived.acquire()
            fetched = poller.take()
            if fetched:
                cycle = monitor.cycle(fetched)
                poll_records += cycle.poll_records
    return replace(cycle, poll_records=poll_records)


def finish_backfills(monitor: Monitor, cycle: CycleResult) -> CycleResult:
    """Load the past vintages that the first polls left for later."""
    while monitor.intake.backfilling:
        cycle = monitor.cycle(
            [monitor.intake.fetch(id) for id in sorted(monitor.intake.backfilling)]
        )
    return cycle


def read_calendars(monitor: Monitor, cycle: CycleResult) -> CycleResult:
    """Read the publishers' calendars that are due to be read, and tell of any postponement."""
    if monitor.calendar.read_schedules():
        cycle = monitor.cycle()
    if cycle.release_state.postponement_untold:
        cycle = monitor.cycle()
    return cycle


def wait_for_slack(monitor: Monitor, cycle: CycleResult) -> CycleResult:
    """Wait while Slack refuses briefly. What it still refuses is kept for the next pass."""
    deadline = monitor.clock() + SLACK_PATIENCE
    while cycle.retry_at and cycle.retry_at <= deadline:
        time.sleep(max(0, (cycle.retry_at - monitor.clock()).total_seconds()))
        cycle = monitor.cycle()
    return cycle


def wait_for_worker(
    monitor: Monitor,
    cycle: CycleResult,
    worker: Worker,
    show: Callable[[Mapping[str, float]], None] = lambda shares: None,
    skip: type[Job] | tuple[()] = (),
) -> CycleResult:
    """Run jobs until there are none left. A job that fails is not tried again.

    A cycle costs more than most jobs do, so results are stored together once every planned job
    has started. Only a refit is acted on at once, since it may raise an alert.
    """
    tried = set[tuple[str, str]]()
    finished: list[Finished] = []
    while True:
        untried = []
        for job in cycle.jobs:
            if not isinstance(job, skip) and (job.title, job.fingerprint) not in tried:
                untried.append(job)
        can_start = any(map(worker.can_start, untried))
        has_refit = any(isinstance(done.job, Refit) for done in finished)
        if has_refit or (finished and not can_start):
            cycle, finished = monitor.cycle(finished=finished), []
            continue
        worker.submit(untried)
        if not worker.progress() and not finished:
            return cycle
        for done in _wait_for_a_job(worker, show):
            tried.add((done.job.title, done.job.fingerprint))
            finished.append(done)


def _wait_for_a_job(worker: Worker, show: Callable[[Mapping[str, float]], None]) -> list[Finished]:
    finished: list[Finished] = []
    while worker.progress() and not finished:
        show(worker.progress())
        finished = worker.collect(wait_seconds=0.1)
    return finished
