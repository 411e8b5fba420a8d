"""Decides when a request may be sent: a pace for each host, and back-off after failures."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from threading import Lock
from typing import Protocol

from sources.errors import RequestError

BACKOFF_GROWTH = 4
MAX_BACKOFF_SECONDS = 30
MAX_RETRY_AFTER_SECONDS = 3600
MAX_WAIT_SECONDS = 10
"""A request waits this long for a back-off to end. If it would take longer, it fails at once."""
FIRST_RECHECK_SECONDS, MAX_RECHECK_SECONDS = 60, 3600
TOO_MANY_REQUESTS = 429


class Timer(Protocol):
    """The time that pacing and back-off go by. A simulation passes its own."""

    def monotonic(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


@dataclass
class _Backoff:
    """A host's run of failures since it last answered.

    An address that fails again holds back only the addresses that have failed. Otherwise one
    broken address, always polled first, would shut out the rest of a healthy host for good.
    """

    seconds: float = 0
    failed_addresses: set[str] = field(default_factory=set)
    ends_for_failed: float = -math.inf
    ends_for_others: float = -math.inf

    def end_for(self, address: str) -> float:
        if address in self.failed_addresses:
            return self.ends_for_failed
        return self.ends_for_others


@dataclass
class _Host:
    """When a host may next be called, and why not sooner."""

    next_turn: float = -math.inf
    retry_after_ends: float = -math.inf
    backoff: _Backoff = field(default_factory=_Backoff)
    last_failure: RequestError | None = None


class Pacer:
    """Spaces out the requests to each host. It is safe to share between threads."""

    def __init__(self, timer: Timer, gap_seconds: float, backoff_seconds: float) -> None:
        self._timer = timer
        self._gap_seconds = gap_seconds
        self._backoff_seconds = backoff_seconds
        self._hosts: defaultdict[bytes, _Host] = defaultdict(_Host)
        self._lock = Lock()

    def wait_for_turn(self, host_name: bytes, address: str) -> None:
        """Sleep until a request may be sent, or raise `RequestError` if a back-off is too long."""
        held_seconds = 0.0
        while True:
            with self._lock:
                host, now = self._hosts[host_name], self._timer.monotonic()
                hold_ends = max(host.retry_after_ends, host.backoff.end_for(address))
                hold = _seconds_until(hold_ends, now)
                held_seconds += hold
                if held_seconds > MAX_WAIT_SECONDS:
                    raise _not_sent(host, now)
                delay = max(hold, _seconds_until(host.next_turn, now))
                if delay == 0:
                    host.next_turn = now + self._gap_seconds
                    return
            self._timer.sleep(delay)

    def record_answer(self, host_name: bytes) -> None:
        """End the host's back-off. A Retry-After that it has sent still stands."""
        with self._lock:
            self._hosts[host_name].backoff = _Backoff()

    def record_failure(
        self, host_name: bytes, address: str, failure: RequestError, retry_after_seconds: float
    ) -> None:
        """Start or lengthen the host's back-off."""
        with self._lock:
            host, now = self._hosts[host_name], self._timer.monotonic()
            host.last_failure = RequestError(str(failure), failure.status, failure.timed_out)
            asked_until = now + min(retry_after_seconds, MAX_RETRY_AFTER_SECONDS)
            host.retry_after_ends = max(host.retry_after_ends, asked_until)
            backoff = host.backoff
            longer = backoff.seconds * BACKOFF_GROWTH or self._backoff_seconds
            backoff.seconds = min(longer, MAX_BACKOFF_SECONDS)
            backoff.ends_for_failed = now + backoff.seconds
            if address not in backoff.failed_addresses or failure.status == TOO_MANY_REQUESTS:
                backoff.ends_for_others = backoff.ends_for_failed
            backoff.failed_addresses.add(address)


def _seconds_until(moment: float, now: float) -> float:
    """Return the time left to the nearest millisecond, since a timer may not sleep for less."""
    return round(max(moment - now, 0), 3)


def _not_sent(host: _Host, now: float) -> RequestError:
    failure = host.last_failure
    assert failure, "only a failure holds a host back"
    reason = f"the server is left alone for up to {MAX_BACKOFF_SECONDS} s"
    if host.retry_after_ends > now:
        reason = "the server asked not to be called for a while"
    return RequestError(f"{failure}; {reason}", failure.status, failure.timed_out)


class UnknownIds:
    """The ids that a publisher says it does not have, each rechecked at doubling intervals."""

    def __init__(self, timer: Timer) -> None:
        self._timer = timer
        self._interval_seconds: dict[str, float] = {}
        self._recheck_at: dict[str, float] = {}

    def __contains__(self, address: str) -> bool:
        return address in self._recheck_at

    def may_ask(self, address: str) -> bool:
        return self._recheck_at.get(address, -math.inf) <= self._timer.monotonic()

    def add(self, address: str) -> None:
        longer = 2 * self._interval_seconds.get(address, 0) or FIRST_RECHECK_SECONDS
        interval = min(longer, MAX_RECHECK_SECONDS)
        self._interval_seconds[address] = interval
        self._recheck_at[address] = self._timer.monotonic() + interval

    def discard(self, address: str) -> None:
        self._interval_seconds.pop(address, None)
        self._recheck_at.pop(address, None)
