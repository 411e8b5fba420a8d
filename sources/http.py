"""Patient, polite HTTP: deadlines, a size limit, retries and a pace for each host."""

import re
import time
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from threading import Lock, Thread
from typing import Any

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from sources.base import SourceError
from sources.redaction import redact, redact_http_logs

# The ONS asks for this shape, and FRED leaves browsers' names unanswered.
USER_AGENT = "nowcast/Version0.1.0 (macroeconomic monitor)"
RETRIED_STATUSES = frozenset({408, 423, 429, 500, 502, 503, 504})
MAX_REDIRECTS = 10
MAX_WAIT_SECONDS = 120
MAX_HOLD_SECONDS = 3600


class _PassingError(SourceError):
    """A failure that another attempt may not meet."""


@dataclass(frozen=True)
class Limits:
    attempts: int
    backoff_seconds: float
    gap_seconds: float
    max_bytes: int


@dataclass(frozen=True)
class HttpAnswer:
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def summary(self) -> str:
        return f"HTTP {self.status} {httpx.codes.get_reason_phrase(self.status)}".strip()


def too_large(max_bytes: int) -> SourceError:
    return SourceError(f"larger than the limit of {max_bytes / 1e6:g} MB")


class Http:
    """Safe to share between threads. Errors give the cause and never the address."""

    def __init__(self, limits: Limits, transport: httpx.BaseTransport | None) -> None:
        redact_http_logs()
        self._limits = limits
        self._transport = transport
        self._client: httpx.Client | None = None
        self._lock = Lock()
        self._next_turn: dict[bytes, float] = {}
        # A future, unlike an event, can be waited on together with a download.
        self._closed: Future[Any] = Future()

    def close(self) -> None:
        with self._lock:
            if not self._closed.done():
                self._closed.set_result(None)
            if self._client:
                self._client.close()

    def check_open(self) -> None:
        if self._closed.done():
            raise SourceError("stopped, as the monitor is shutting down")

    def get(self, url: httpx.URL, headers: Mapping[str, str], timeout_seconds: float) -> HttpAnswer:
        """The first answer, of any status, that is not worth another attempt."""
        retrying = Retrying(
            retry=retry_if_exception_type(_PassingError),
            stop=stop_after_attempt(self._limits.attempts),
            wait=wait_exponential(self._limits.backoff_seconds, max=MAX_WAIT_SECONDS),
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(self._attempt, url, headers, timeout_seconds)

    def _attempt(self, url: httpx.URL, headers: Mapping[str, str], timeout: float) -> HttpAnswer:
        self._await_turn(url.netloc)
        # httpx times each read, not their sum, and a blocked read cannot be interrupted. So the
        # download has a thread of its own, which can be left behind.
        outcome: Future[HttpAnswer | Exception] = Future()
        Thread(
            target=lambda: outcome.set_result(self._outcome(url, headers, timeout)), daemon=True
        ).start()
        wait([outcome, self._closed], timeout, FIRST_COMPLETED)
        self.check_open()
        answer = outcome.result() if outcome.done() else _timed_out(timeout)
        if isinstance(answer, Exception):
            raise answer
        if answer.status in RETRIED_STATUSES:
            self._hold(url.netloc, _retry_after_seconds(answer.headers))
            raise _PassingError(answer.summary)
        return answer

    def _outcome(
        self, url: httpx.URL, headers: Mapping[str, str], timeout: float
    ) -> HttpAnswer | Exception:
        """Errors are returned, not raised, so that none is chained to one that holds the URL."""
        try:
            return self._download(url, headers, timeout)
        except SourceError as error:
            return error
        except httpx.TimeoutException:
            return _timed_out(timeout)
        except httpx.RequestError as error:
            return _PassingError(f"the connection failed ({redact(str(error))})")
        except Exception as error:
            return SourceError(f"the request failed ({redact(repr(error))})")

    def _download(self, url: httpx.URL, headers: Mapping[str, str], timeout: float) -> HttpAnswer:
        deadline = time.monotonic() + timeout
        client = self._open_client()
        request = client.build_request("GET", url, headers=headers, timeout=timeout)
        # Left to follow redirects, httpx would read their bodies with no limit.
        for _ in range(MAX_REDIRECTS):
            with closing(client.send(request, stream=True)) as response:
                if response.next_request is None:
                    body = self._read(response, deadline)
                    return HttpAnswer(response.status_code, response.headers, body)
                request = response.next_request
        raise SourceError(f"redirected {MAX_REDIRECTS} times without reaching a file")

    def _read(self, response: httpx.Response, deadline: float) -> bytes:
        _check_compression(response.headers)
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > self._limits.max_bytes:
                raise too_large(self._limits.max_bytes)
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("past the deadline")
        return bytes(body)

    def _open_client(self) -> httpx.Client:
        """Made on first use: loading certificates is slow, and a mirror folder needs none."""
        with self._lock:
            self.check_open()
            if self._client is None:
                self._client = _new_client(self._transport)
            return self._client

    def _await_turn(self, host: bytes) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                delay = self._next_turn.get(host, now) - now
                if delay <= 0:
                    self._next_turn[host] = now + self._limits.gap_seconds
                    return
            if delay > MAX_WAIT_SECONDS:
                raise SourceError(f"the server asked not to be called for another {delay:.0f} s")
            self._sleep(delay)

    def _hold(self, host: bytes, seconds: float) -> None:
        with self._lock:
            until = time.monotonic() + min(seconds, MAX_HOLD_SECONDS)
            self._next_turn[host] = max(self._next_turn[host], until)

    def _sleep(self, seconds: float) -> None:
        wait([self._closed], seconds)
        self.check_open()


def _new_client(transport: httpx.BaseTransport | None) -> httpx.Client:
    headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
    # httpx reads the environment here, and its errors can quote part of a proxy's password.
    with suppress(httpx.InvalidURL, ValueError, ImportError, OSError):
        return httpx.Client(transport=transport, headers=headers)
    raise SourceError(
        "HTTPS_PROXY, HTTP_PROXY, ALL_PROXY, NO_PROXY or SSL_CERT_FILE cannot be used. A proxy "
        "must be an http or https address (SOCKS needs httpx[socks]), with any password "
        "percent-encoded"
    )


def _check_compression(headers: httpx.Headers) -> None:
    """httpx unpacks each 64 KB read whole: 64 MB at most from one gzip, but no limit otherwise."""
    used = re.findall("gzip|deflate|br|zstd", headers.get("Content-Encoding", "").lower())
    if used not in ([], ["gzip"], ["deflate"]):
        raise SourceError(f"the server sent {' and '.join(used)} when asked for plain gzip")


def _timed_out(seconds: float) -> SourceError:
    return _PassingError(f"timed out after {seconds:g} s")


def _retry_after_seconds(headers: httpx.Headers) -> float:
    text = headers.get("Retry-After", "")
    if text.isdecimal():
        return float(text)
    with suppress(ValueError):
        return parsedate_to_datetime(text).timestamp() - time.time()
    return 0
