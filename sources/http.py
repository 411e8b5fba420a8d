"""HTTP requests with timeouts, a size limit and retries."""

import logging
import re
import time
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from threading import Lock, Thread
from typing import Any

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from sources.errors import RequestError, SourceError, redact
from sources.pacing import Pacer, Timer

# The ONS asks for this shape.
USER_AGENT = "nowcast/Version0.2.0 (macroeconomic monitor)"
HTTPX_USER_AGENT = f"python-httpx/{httpx.__version__}"
RETRIED_STATUSES = frozenset({408, 423, 429, 500, 502, 503, 504})
MAX_REDIRECTS = 10
TIMEOUTS_PER_DOWNLOAD = 30
"""A download whose bytes keep arriving may take this many times the timeout in all."""


class _TemporaryError(RequestError):
    """A failure that another attempt may not meet."""


@dataclass(frozen=True)
class HttpAnswer:
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def summary(self) -> str:
        return f"HTTP {self.status} {httpx.codes.get_reason_phrase(self.status)}".strip()


@dataclass
class _Transfer:
    """One attempt's request and progress, shared by its thread and the caller who waits for it."""

    url: httpx.URL
    headers: Mapping[str, str]
    timeout_seconds: float
    last_heard: float = field(default_factory=time.monotonic)
    abandoned: bool = False
    outcome: Future[HttpAnswer | SourceError] = field(default_factory=Future)


def too_large(max_bytes: int) -> SourceError:
    return SourceError(f"larger than the limit of {max_bytes / 1e6:g} MB")


class Http:
    """An HTTP client that threads can share. Its errors give the cause and never the address.

    It is its own `Timer` unless it is given one, so that closing it ends every sleep.
    """

    def __init__(
        self,
        transport: httpx.BaseTransport | None,
        timer: Timer | None,
        attempts: int,
        max_bytes: int,
        gap_seconds: float,
        backoff_seconds: float,
    ) -> None:
        for name in ("httpx", "httpcore.http11"):  # These log each URL, and each redirect's target.
            logging.getLogger(name).addFilter(_redact_record)
        self._transport, self._attempts, self._max_bytes = transport, attempts, max_bytes
        self._client: httpx.Client | None = None
        self._lock = Lock()
        # A future, unlike an event, can be waited on together with a download.
        self._closed: Future[Any] = Future()
        self.timer = timer or self
        self._pacer = Pacer(self.timer, gap_seconds, backoff_seconds)

    def monotonic(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        wait([self._closed], seconds)
        self.check_open()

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
        """Return the first answer, of any status, that is not worth another attempt."""
        # The pause between attempts is the host's back-off, which each attempt waits for.
        retrying = Retrying(
            retry=retry_if_exception_type(_TemporaryError),
            stop=stop_after_attempt(self._attempts),
            reraise=True,
        )
        return retrying(self._attempt, url, headers, timeout_seconds)

    def _attempt(self, url: httpx.URL, headers: Mapping[str, str], timeout: float) -> HttpAnswer:
        self._pacer.wait_for_turn(url.netloc, str(url))
        outcome = self._wait_for(_Transfer(url, headers, timeout))
        retry_after = 0.0
        if isinstance(outcome, HttpAnswer):
            if outcome.status not in RETRIED_STATUSES:
                self._pacer.record_answer(url.netloc)
                return outcome
            retry_after = _retry_after_seconds(outcome.headers)
            outcome = _TemporaryError(outcome.summary, outcome.status)
        if isinstance(outcome, RequestError):
            self._pacer.record_failure(url.netloc, str(url), outcome, retry_after)
        raise outcome

    def _wait_for(self, transfer: _Transfer) -> HttpAnswer | SourceError:
        """Run a transfer until it ends, falls silent or has taken too long in all."""
        # httpx times each read, not their sum, and a blocked read cannot be interrupted. So the
        # download has a thread of its own, which can be left behind.
        Thread(target=self._run, args=[transfer], daemon=True).start()
        longest = transfer.timeout_seconds * TIMEOUTS_PER_DOWNLOAD
        deadline = time.monotonic() + longest
        while True:
            give_up_at = min(transfer.last_heard + transfer.timeout_seconds, deadline)
            if time.monotonic() >= give_up_at:
                break
            wait([transfer.outcome, self._closed], give_up_at - time.monotonic(), FIRST_COMPLETED)
            self.check_open()
            if transfer.outcome.done():
                return transfer.outcome.result()
        transfer.abandoned = True
        if give_up_at == deadline:
            return RequestError(f"timed out, still arriving after {longest:g} s", timed_out=True)
        return _timed_out(transfer.timeout_seconds)

    def _run(self, transfer: _Transfer) -> None:
        """Download and set the outcome. No error is chained to httpx's, which holds the URL."""
        outcome: HttpAnswer | SourceError
        try:
            outcome = self._download(transfer)
        except SourceError as error:
            outcome = error
        except httpx.TimeoutException:
            outcome = _timed_out(transfer.timeout_seconds)
        except httpx.RequestError as error:
            outcome = _TemporaryError(f"the connection failed ({redact(str(error))})")
        except Exception as error:
            outcome = SourceError(f"the request failed ({redact(repr(error))})")
        transfer.outcome.set_result(outcome)

    def _download(self, transfer: _Transfer) -> HttpAnswer:
        client = self._open_client()
        request = client.build_request(
            "GET", transfer.url, headers=transfer.headers, timeout=transfer.timeout_seconds
        )
        # Left to follow redirects, httpx would read their bodies with no limit.
        for _ in range(MAX_REDIRECTS):
            with closing(client.send(request, stream=True)) as response:
                transfer.last_heard = time.monotonic()
                if response.next_request is None:
                    body = self._read(response, transfer)
                    return HttpAnswer(response.status_code, response.headers, body)
                request = response.next_request
        raise SourceError(f"redirected {MAX_REDIRECTS} times without reaching a file")

    def _read(self, response: httpx.Response, transfer: _Transfer) -> bytes:
        _check_compression(response.headers)
        body = bytearray()
        for chunk in response.iter_bytes():
            transfer.last_heard = time.monotonic()
            body += chunk
            if len(body) > self._max_bytes:
                raise too_large(self._max_bytes)
            if transfer.abandoned:
                raise httpx.ReadTimeout("nobody is waiting for the rest")
        return bytes(body)

    def _open_client(self) -> httpx.Client:
        """Return the client. It is made on first use, since loading certificates is slow."""
        with self._lock:
            self.check_open()
            if self._client is None:
                self._client = _new_client(self._transport)
            return self._client


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), ()
    return True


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
    """Refuse any compression but one layer of gzip or deflate.

    httpx unpacks each 64 KB read whole: 64 MB at most from one gzip, but no limit otherwise.
    """
    used = re.findall("gzip|deflate|br|zstd", headers.get("Content-Encoding", "").lower())
    if used not in ([], ["gzip"], ["deflate"]):
        raise SourceError(f"the server sent {' and '.join(used)} when asked for plain gzip")


def _timed_out(seconds: float) -> SourceError:
    return _TemporaryError(f"timed out after {seconds:g} s", timed_out=True)


def _retry_after_seconds(headers: httpx.Headers) -> float:
    text = headers.get("Retry-After", "")
    if text.isdecimal():
        return float(text)
    with suppress(ValueError):
        return parsedate_to_datetime(text).timestamp() - time.time()
    return 0
