"""One pass over every source."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

from monitor.pipeline.jobs import Finished, Job
from monitor.pipeline.turn import Monitor, Turn
from monitor.running.poller import Poller, settle_seconds
from monitor.running.worker import Worker

PROCESSES = 2
SLACK_PATIENCE = timedelta(seconds=15)


def poll_everything(monitor: Monitor, finished: Sequence[Finished] = ()) -> Turn:
    """What comes in promptly is alerted on before the stragglers are waited for."""
    series, arrived = list(monitor.intake.sources), threading.Semaphore(0)
    with closing(Poller(monitor.intake.fetch, len(series), arrived.release)) as poller:
        poller.poll(series, settle_seconds(monitor.has_started()))
        turn = monitor.turn(poller.take(), finished)
        visits = list(turn.visits)
        while len(visits) < len(series):
            arrived.acquire()
            turn = monitor.turn(poller.take())
            visits += turn.visits
    return replace(turn, visits=visits)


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
