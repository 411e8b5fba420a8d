"""Worker processes, which exist only while there is work."""

import faulthandler
import gc
import logging
import math
import multiprocessing
import os
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, MutableSequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from monitor import liveness
from monitor.pipeline.jobs import Finished, Job
from monitor.running import logs

log = logging.getLogger(__name__)

RETRY_SECONDS = (5, 60, 3600)

_shares: MutableSequence[float] = []
"""In a worker: memory shared with its parent, one slot for each job's progress."""


@dataclass(frozen=True)
class _Running:
    job: Job
    slot: int
    future: Future[Any]


@dataclass(frozen=True)
class _Failures:
    count: int = 0
    retry_at: float = 0
    """On the monotonic clock."""


class Worker:
    """Runs jobs in other processes. `wake` is called whenever one ends."""

    def __init__(self, processes: int, wake: Callable[[], None] = lambda: None) -> None:
        self._processes, self._wake = processes, wake
        self._context = multiprocessing.get_context("spawn")
        self._shares: Any = self._context.RawArray("d", processes)
        self._pool: ProcessPoolExecutor | None = None
        self._running: dict[str, _Running] = {}
        self._failures: dict[str, _Failures] = defaultdict(_Failures)

    def submit(self, jobs: Iterable[Job]) -> None:
        """Start the first jobs that can start.

        None is queued, or one that hangs would take the rest down with it. Offer them again.
        """
        for job in jobs:
            if self.can_start(job):
                self._start_job(job)
        if not self._running:
            self.close()

    def can_start(self, job: Job) -> bool:
        """Whether a process is free, and the job is neither running nor resting after a failure."""
        resting = time.monotonic() < self._failures[job.title].retry_at
        has_room = len(self._running) < self._processes
        return has_room and not resting and job.title not in self._running

    def seconds_to_retry(self) -> float:
        """The time until a job that failed may be tried again."""
        soonest, now = math.inf, time.monotonic()
        for failures in self._failures.values():
            if failures.retry_at > now:
                soonest = min(soonest, failures.retry_at - now)
        return soonest

    def progress(self) -> dict[str, float]:
        """The share that is done of each running job, by title."""
        return {title: self._shares[running.slot] for title, running in self._running.items()}

    def collect(self, wait_seconds: float = 0) -> list[Finished]:
        """The jobs that have ended since the last call, after waiting up to so long for one."""
        wait([running.future for running in self._running.values()], wait_seconds, FIRST_COMPLETED)
        ended = [running for running in self._running.values() if running.future.done()]
        return [self._finish(running.job, running.future) for running in ended]

    def close(self) -> None:
        """Stop at once. Whatever was unfinished is planned again at the next start."""
        if self._pool:
            for process in self._context.active_children():
                if isinstance(process, self._context.Process):
                    process.kill()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def _start_job(self, job: Job) -> None:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(
                self._processes, self._context, _start, (self._shares,)
            )
        taken = {running.slot for running in self._running.values()}
        slot = min(set(range(self._processes)) - taken)
        self._shares[slot] = 0
        with suppress(BrokenProcessPool):  # `collect` will find its jobs failed, and end it.
            future = self._pool.submit(_run, job, slot)
            self._running[job.title] = _Running(job, slot, future)
            future.add_done_callback(lambda _: self._wake())

    def _finish(self, job: Job, future: Future[Any]) -> Finished:
        del self._running[job.title]
        error = future.exception()
        if error is None:
            self._failures.pop(job.title, None)
            log.info("job done", extra={"job": job.title})
            return Finished(job, future.result())
        count = self._failures[job.title].count + 1
        rest = RETRY_SECONDS[min(count, len(RETRY_SECONDS)) - 1]
        self._failures[job.title] = _Failures(count, time.monotonic() + rest)
        reason = f"{type(error).__name__}: {error}"
        if isinstance(error, BrokenProcessPool):
            reason = "the worker died or ran out of time"
            self.close()
        log.warning("job failed", extra={"job": job.title, "reason": reason})
        return Finished(job, error=reason)


def _start(shares: MutableSequence[float]) -> None:
    global _shares
    _shares = shares
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(5)
    gc.set_threshold(50_000)  # Libraries and histories are many objects, and little garbage.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # Its notice ignores the log level.
    logs.configure(logging.WARNING)
    liveness.die_with_parent()


def _run(job: Job, slot: int) -> Any:
    # This watchdog is a C thread, so it ends the process even if a library holds the GIL.
    limit = job.config.general.polling.worker_minutes * 60
    faulthandler.dump_traceback_later(limit, file=sys.stderr, exit=True)
    try:
        return job.run(lambda share: _shares.__setitem__(slot, share))
    finally:
        faulthandler.cancel_dump_traceback_later()
