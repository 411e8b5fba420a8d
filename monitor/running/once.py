"""One pass over every source."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

from monitor.pipeline.cycle import CycleResult, Monitor
from monitor.pipeline.jobs import Finished, Job
from monitor.running.poller import Poller
from monitor.running.worker import Worker

PROCESSES = 2
SLACK_PATIENCE = timedelta(seconds=15)


def poll_everything(monitor: Monitor, finished: Sequence[Finished] = ()) -> CycleResult:
    """Poll every source. What comes promptly is alerted on before the rest is waited for.

    A release that is only half in is left for a later pass.
    """
    arrived = threading.Semaphore(0)
    with closing(Poller(monitor, arrived.release, keeps_quiet=False)) as poller:
        gather = poller.start_everything()
        gather()
        cycle = monitor.cycle(poller.take(), finished)
        poll_records = list(cycle.poll_records)
        while len(poll_records) < len(monitor.intake.sources):
            arrived.acquire()
            if fetched := poller.take():
                cycle = monitor.cycle(fetched)
                poll_records += cycle.poll_records
    return replace(cycle, poll_records=poll_records)


def finish_backfills(monitor: Monitor, cycle: CycleResult) -> CycleResult:
    """Load the past vintages that the first polls left for later."""
    while monitor.backfilling:
        cycle = monitor.cycle([monitor.intake.fetch(id) for id in sorted(monitor.backfilling)])
    return cycle


def read_calendars(monitor: Monitor, cycle: CycleResult) -> CycleResult:
    """Read the publishers' calendars that are due to be read, and tell of any postponement."""
    if monitor.calendar.read_schedules():
        cycle = monitor.cycle()
    if cycle.expected.postponement_untold:
        cycle = monitor.cycle()
    return cycle


def wait_for_slack(monitor: Monitor, cycle: CycleResult) -> CycleResult:
    """Sit out a short refusal. What is still waiting stays in the outbox for the next pass."""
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
    """Until there is nothing left to do. A job that fails is not tried again."""
    tried = set[tuple[str, str]]()
    while True:
        jobs = [job for job in cycle.jobs if not isinstance(job, skip)]
        worker.submit(job for job in jobs if (job.title, job.fingerprint) not in tried)
        if not worker.progress():
            return cycle
        while not (finished := worker.collect()):
            show(worker.progress())
            time.sleep(0.1)
        tried |= {(done.job.title, done.job.fingerprint) for done in finished}
        cycle = monitor.cycle(finished=finished)
