"""Polls on threads, so that no source waits for another."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from monitor.pipeline.fetching import Fetched

# Series of one release should make one message, but a slow one must not hold back the rest.
SETTLE_SECONDS = 3
FIRST_SETTLE_SECONDS = 15
"""The first summary is worth a longer wait."""


def settle_seconds(started: bool) -> float:
    """How long a poll of everything waits for the next source to answer."""
    return SETTLE_SECONDS if started else FIRST_SETTLE_SECONDS


class Poller:
    """A series is not polled again until its last poll is stored."""

    def __init__(
        self, fetch: Callable[[str], Fetched], series: int, wake: Callable[[], None]
    ) -> None:
        self._fetch, self._wake = fetch, wake
        self._threads = ThreadPoolExecutor(max(1, series), "poll")
        self._lock = threading.Lock()
        self._busy: set[str] = set()
        self._again: set[str] = set()
        self._done: list[Fetched] = []

    def poll(self, series: Sequence[str], patience_seconds: float = SETTLE_SECONDS) -> None:
        """Hand results over together, for as long as they keep coming."""
        with self._lock:
            idle = [id for id in series if id not in self._busy]
            self._again |= self._busy.intersection(series)
            self._busy.update(idle)
        waiting = {self._threads.submit(self._fetch, id) for id in idle}
        ready: set[Future[Fetched]] = set()
        while waiting:
            done, waiting = wait(waiting, patience_seconds, "FIRST_COMPLETED")
            ready |= done
            if not done:
                break
        self._hand_over(*ready)
        for late in waiting:
            late.add_done_callback(self._hand_over)

    def take(self) -> list[Fetched]:
        with self._lock:
            done, self._done = self._done, []
        return done

    def give_back(self, fetched: Sequence[Fetched]) -> None:
        """They could not be stored this time."""
        with self._lock:
            self._done += fetched

    def release(self, fetched: Sequence[Fetched]) -> None:
        """They are stored. A poll that was asked for meanwhile, as after a pause, starts now."""
        stored = {item.series for item in fetched}
        with self._lock:
            again, self._again = self._again & stored, self._again - stored
            self._busy -= stored - again
        for id in again:
            self._threads.submit(self._fetch, id).add_done_callback(self._hand_over)

    def close(self) -> None:
        self._threads.shutdown(wait=False)

    def _hand_over(self, *futures: "Future[Fetched]") -> None:
        with self._lock:
            self._done += sorted((f.result() for f in futures), key=lambda item: item.series)
        self._wake()
