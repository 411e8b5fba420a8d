"""Polls on threads, so that no source waits for another."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from datetime import datetime
from functools import partial

from monitor.pipeline.cycle import Monitor
from monitor.pipeline.fetching import Fetched
from monitor.releases.poll_plan import PollPlan, ReleaseState
from sources.shared_requests import shared_requests

# Series that are polled together should make one message, but a slow one must not hold the rest.
PATIENCE_SECONDS = 3
FIRST_PATIENCE_SECONDS = 15
"""The first summary is worth a longer wait."""

Request = Future[list[Fetched]]


class Poller:
    """Starts the polls that are due, and holds their results until they are stored.

    A series is not polled again until its last result is stored. `wake` is called when there is a
    result that changes something. The rest are kept to be stored with it. Without
    `wake_only_on_change`, every result wakes.
    """

    def __init__(
        self, monitor: Monitor, wake: Callable[[], None], wake_only_on_change: bool = True
    ) -> None:
        self._wake_only_on_change = wake_only_on_change
        self._monitor, self._intake, self._wake = monitor, monitor.intake, wake
        self._clock = monitor.clock
        self._plan = PollPlan(monitor.config, list(self._intake.sources), self._clock())
        self._plan.follow(monitor.calendar.release_state())
        self._requests = ThreadPoolExecutor(max(1, len(self._intake.sources)), "request")
        self._lock = threading.RLock()
        self._busy: set[str] = set()
        self._routine: dict[type, str] = {}
        self._results: list[Fetched] = []

    def start_everything(self) -> Callable[[], None]:
        """Start a poll of every source. The function returned gathers the prompt results."""
        patience = PATIENCE_SECONDS if self._monitor.has_started() else FIRST_PATIENCE_SECONDS
        return partial(self._gather, self._start(list(self._intake.sources)), patience)

    def start_due(self) -> list[Callable[[], None]]:
        """Start the polls whose time has come. Each function returned gathers some results."""
        with self._lock:
            now = self._clock()
            due = self._plan.due(now, self._busy)
            started = []
            for group in self._groups(due.urgent, now):
                started.append(self._start(group))
            for series in due.by_schedule:
                started.append(self._start(series))
            # One routine request at a time to a publisher, so an urgent one never queues for long.
            for group in self._groups(due.routine, now):
                publisher = type(self._intake.sources[group[0]])
                if self._routine.get(publisher) not in self._busy:
                    self._routine[publisher] = group[0]
                    started.append(self._start(group))
        return [partial(self._gather, requests, PATIENCE_SECONDS) for requests in started]

    @property
    def idle(self) -> bool:
        """Whether every poll so far has been answered and, if it changed anything, stored."""
        return not self._busy

    def next_time(self) -> datetime:
        with self._lock:
            return self._plan.next_time(self._busy)

    def take(self) -> list[Fetched]:
        """The results so far. Answer with `stored` or `give_back`."""
        with self._lock:
            results, self._results = self._results, []
        return results

    def give_back(self, fetched: Sequence[Fetched]) -> None:
        """Take back results that could not be stored, to be offered again."""
        with self._lock:
            self._results[:0] = fetched

    def stored(self, fetched: Sequence[Fetched], release_state: ReleaseState) -> None:
        """Let these series be polled again, by the calendar as it now stands."""
        with self._lock:
            self._busy -= {item.series for item in fetched if item.unchanged_at is None}
            self._plan.follow(release_state)

    def close(self) -> None:
        self._requests.shutdown(wait=False)

    def _groups(self, due: Sequence[str], now: datetime) -> list[list[str]]:
        """The requests for these series, with others added where a request has room."""
        due = [id for id in due if id not in self._busy]
        if not due:
            return []
        extra = [id for id in self._plan.worth_adding(due, now) if id not in self._busy]
        return [group for group in self._share([*due, *extra]) if group[0] in due]

    def _share(self, series: Sequence[str]) -> list[list[str]]:
        sources = {id: self._intake.sources[id] for id in series}
        return shared_requests(sources, self._monitor.web)

    def _start(self, series: Sequence[str]) -> set[Request]:
        with self._lock:
            idle = [id for id in series if id not in self._busy]
            self._busy.update(idle)
            self._plan.started(idle, self._clock())
        fetch = self._intake.fetch_together
        return {self._requests.submit(fetch, group) for group in self._share(idle)}

    def _gather(self, waiting: set[Request], patience_seconds: float) -> None:
        """Hand results over together, for as long as they keep coming.

        When a series has changed, the rest of its release is polled at once.
        """
        ready: list[Fetched] = []
        while waiting:
            done, waiting = wait(waiting, patience_seconds, FIRST_COMPLETED)
            if not done:
                break
            results = [item for request in done for item in request.result()]
            ready += results
            for item in results:
                if item.poll and item.poll.download:
                    waiting |= self._start(self._plan.companions(item.series))
        self._hand_over(ready)
        for late in waiting:
            late.add_done_callback(lambda request: self._hand_over(request.result()))

    def _hand_over(self, results: Sequence[Fetched]) -> None:
        news = False
        with self._lock:
            for item in sorted(results, key=lambda item: item.series):
                self._plan.finished(item.series, item.poll is None)
                if self._wake_only_on_change and self._intake.changes_nothing(item):
                    self._results.append(replace(item, unchanged_at=self._clock()))
                    self._busy.discard(item.series)
                else:
                    self._results.append(item)
                    news = True
        if news:
            self._wake()
