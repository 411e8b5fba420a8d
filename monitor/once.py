"""One pass over every source."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from monitor.jobs import Job
from monitor.monitor import Monitor, Turn
from monitor.worker import Finished, Worker

PROCESSES = 2
SLACK_PATIENCE = timedelta(seconds=15)


def poll_everything(monitor: Monitor, finished: Sequence[Finished] = ()) -> Turn:
    series = monitor.intake.sources
    with ThreadPoolExecutor(max(1, len(series)), finished) as threads:
        return monitor.turn(list(threads.map(monitor.intake.fetch, series)))


def wait_for_slack(monitor: Monitor, turn: Turn) -> Turn:
    """Sit out a short refusal. What is still waiting stays in the outbox for the next pass."""
    deadline = monitor.clock() + SLACK_PATIENCE
    while turn.retry_at and turn.retry_at <= deadline:
        time.sleep(max(0, (turn.retry_at - monitor.clock()).total_seconds()))
        turn = monitor.turn()
    return turn


def wait_for_worker(
    monitor: Monitor,
    turn: Turn,
    worker: Worker,
    show: Callable[[Mapping[str, float]], None] = lambda shares: None,
    skip: type[Job] | tuple[()] = (),
) -> Turn:
    """Until there is nothing left to do. A job that fails is not tried again."""
    tried = set[tuple[str, str]]()
    while True:
        jobs = [job for job in turn.jobs if not isinstance(job, skip)]
        worker.submit(job for job in jobs if (job.title, job.fingerprint) not in tried)
        if not worker.progress():
            return turn
        while not (finished := worker.collect()):
            show(worker.progress())
            time.sleep(0.1)
        tried |= {(done.job.title, done.job.fingerprint) for done in finished}
        turn = monitor.turn(finished=finished)
