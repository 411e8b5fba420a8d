"""Worker processes, which exist only while there is work."""

import faulthandler
import logging
import math
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, MutableSequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

from monitor import liveness
from monitor.pipeline.jobs import Finished, Job
from monitor.running import logs

log = logging.getLogger(__name__)

RETRY_SECONDS = (5, 60, 3600)

_shares: MutableSequence[float] = []
"""In a worker: memory shared with its parent, one slot for each job's progress."""


class Worker:
    def __init__(self, processes: int, wake: Callable[[], None] = lambda: None) -> None:
        self._processes, self._wake = processes, wake
        self._context = multiprocessing.get_context("spawn")
        self._shares: Any = self._context.RawArray("d", processes)
        self._pool: ProcessPoolExecutor | None = None
        self._running: dict[str, tuple[Job, int, Future[Any]]] = {}
        self._failed: dict[str, tuple[int, float]] = {}

    def submit(self, jobs: Iterable[Job]) -> None:
        """Start the first jobs that are neither running nor resting after a failure.

        None is queued, or one that hangs would take the rest down with it. Offer them again.
        """
        for job in jobs:
            resting = time.monotonic() < self._failed.get(job.title, (0, 0))[1]
            free = set(range(self._processes)) - {slot for _, slot, _ in self._running.values()}
            if job.title in self._running or resting or not free:
                continue
            self._pool = self._pool or ProcessPoolExecutor(
                self._processes, self._context, _start, (self._shares,)
            )
            self._shares[slot := min(free)] = 0
            with suppress(BrokenProcessPool):  # `collect` will find its jobs failed, and end it.
                future = self._pool.submit(_run, job, slot)
                self._running[job.title] = job, slot, future
                future.add_done_callback(lambda _: self._wake())
        if not self._running:
            self.close()

    def seconds_to_retry(self) -> float:
        waits = (until - time.monotonic() for _, until in self._failed.values())
        return min((wait for wait in waits if wait > 0), default=math.inf)

    def progress(self) -> dict[str, float]:
        return {title: self._shares[slot] for title, (_, slot, _) in self._running.items()}

    def collect(self) -> list[Finished]:
        done = [(job, future) for job, _, future in self._running.values() if future.done()]
        if any(isinstance(future.exception(), BrokenProcessPool) for _, future in done):
            self.close()
        return [self._finish(job, future) for job, future in done]

    def close(self) -> None:
        """Stop at once. Whatever was unfinished is planned again at the next start."""
        if self._pool:
            for process in self._context.active_children():
                if isinstance(process, self._context.Process):
                    process.kill()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def _finish(self, job: Job, future: "Future[Any]") -> Finished:
        del self._running[job.title]
        error = future.exception()
        if error is None:
            self._failed.pop(job.title, None)
            log.info("job done", extra={"job": job.title})
            return Finished(job, future.result())
        failures = self._failed.get(job.title, (0, 0))[0]
        rest = RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)]
        self._failed[job.title] = failures + 1, time.monotonic() + rest
        died = isinstance(error, BrokenProcessPool)
        reason = (
            "the worker died or ran out of time" if died else f"{type(error).__name__}: {error}"
        )
        log.warning("job failed", extra={"job": job.title, "reason": reason})
        return Finished(job, error=reason)


def _start(shares: MutableSequence[float]) -> None:
    global _shares
    _shares = shares
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(5)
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
