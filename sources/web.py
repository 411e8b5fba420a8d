"""Downloads files from publishers, or from the mirror that stands in for them all."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import quote

import httpx

from sources.errors import RequestError, SourceError, naming, redact
from sources.http import Http, HttpAnswer, too_large
from sources.pacing import Timer, UnknownIds
from sources.poll_state import PollState, Reply, digest, if_changed

_CONDITIONS = {"etag": "If-None-Match", "last_modified": "If-Modified-Since"}


class Web:
    """The client through which every source downloads. It is safe to share between threads.

    `mirror` is a folder or a base URL. `timeout_seconds` is the longest that a server may stay
    silent. `gap_seconds` is the least time between requests to one publisher, and `backoff_seconds`
    the first wait after a failure. Those two go by `timer`, which is real time by default.
    """

    def __init__(
        self,
        mirror: str | None = None,
        fred_api_key: str | None = None,
        timeout_seconds: float = 30,
        attempts: int = 3,
        transport: httpx.BaseTransport | None = None,
        *,
        gap_seconds: float = 1,
        backoff_seconds: float = 1,
        max_bytes: int = 200_000_000,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        timer: Timer | None = None,
    ) -> None:
        self.mirrored = bool(mirror)
        self.fred_api_key = (fred_api_key or "").strip() or None
        self.clock = clock
        self._mirror = mirror or ""
        self._timeout_seconds = timeout_seconds
        self._max_bytes = max_bytes
        gap_seconds = 0 if mirror else gap_seconds
        self._http = Http(transport, timer, attempts, max_bytes, gap_seconds, backoff_seconds)
        self.unknown_ids = UnknownIds(self._http.timer)

    def close(self) -> None:
        """Make every download, under way or yet to come, raise `SourceError` at once."""
        self._http.close()

    def get(
        self,
        url: str,
        *,
        mirror_name: str,
        poll_state: PollState,
        patience: float = 1,
        user_agent: str | None = None,
    ) -> Reply | None:
        """Return the file, or None if it is as the last poll saw it.

        `patience` multiplies the timeout. `user_agent` replaces nowcast's own in a request to the
        publisher; a mirror is never sent it.
        """
        timeout_seconds = self._timeout_seconds * patience
        if not self.mirrored:
            with naming(redact(url), self.fred_api_key):
                headers = _user_agent_header(user_agent)
                return self._download(_parse_url(url), headers, poll_state, timeout_seconds)
        with naming(f"{mirror_name} on the mirror", self.fred_api_key):
            if "://" in self._mirror:
                address = self._mirror_url(mirror_name)
                return self._download(address, {}, poll_state, timeout_seconds)
            self._http.check_open()
            return if_changed(self._read_mirror_folder(mirror_name), poll_state)

    def call(self, url: str) -> HttpAnswer:
        """Call an API that explains its refusals in the body. A mirror cannot stand in for it."""
        with naming(redact(url), self.fred_api_key):
            return self._http.get(_parse_url(url), {}, self._timeout_seconds)

    def _download(
        self, url: httpx.URL, headers: dict[str, str], poll_state: PollState, timeout_seconds: float
    ) -> Reply | None:
        self._http.check_open()
        conditions = _conditions(poll_state, url)
        answer = self._http.get(url, headers | conditions, timeout_seconds)
        if answer.status == httpx.codes.NOT_MODIFIED and conditions:
            return None
        if answer.status != httpx.codes.OK:
            raise RequestError(answer.summary, answer.status)
        return if_changed(answer.body, poll_state, **self._validators(answer.headers, url))

    def _read_mirror_folder(self, name: str) -> bytes:
        folder = Path(self._mirror).expanduser()
        path = folder / name
        try:
            if not folder.is_dir():
                raise SourceError(f"there is no folder {folder}; check NOWCAST_MIRROR")
            if path.name != name or not path.is_file():
                raise SourceError(f"no such file in {folder}")
            if path.stat().st_size > self._max_bytes:
                raise too_large(self._max_bytes)
            return path.read_bytes()
        except OSError as error:
            raise SourceError(f"cannot be read ({error.strerror})") from error

    def _mirror_url(self, name: str) -> httpx.URL:
        base, mark, query = self._mirror.partition("?")
        return _parse_url(f"{base.rstrip('/')}/{quote(name, safe='')}{mark}{query}")

    def _validators(self, headers: httpx.Headers, address: httpx.URL) -> dict[str, str]:
        validators = {"address": _fingerprint(address)}
        etag = headers.get("ETag")
        if etag and etag.isascii():
            validators["etag"] = etag
        # Files copied to a mirror often keep an old time, which would hide the change.
        if not self.mirrored and _has_settled(headers):
            validators["last_modified"] = headers["Last-Modified"]
        return validators


def _parse_url(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host:
            return url
    raise SourceError("not a valid http or https address; percent-encode any password in it")


def _user_agent_header(user_agent: str | None) -> dict[str, str]:
    if not user_agent:
        return {}
    if not (user_agent.isascii() and user_agent.isprintable()):
        raise SourceError("the user agent must be one line of ASCII text")
    return {"User-Agent": user_agent.strip()}


def _fingerprint(address: httpx.URL) -> str:
    return digest(address.netloc + address.raw_path)


def _conditions(poll_state: PollState, address: httpx.URL) -> dict[str, str]:
    if poll_state.get("address") != _fingerprint(address):
        return {}
    return {header: poll_state[key] for key, header in _CONDITIONS.items() if key in poll_state}


def _has_settled(headers: httpx.Headers) -> bool:
    """Return whether the file is old enough for its Last-Modified time to be trusted.

    A file written just now can change again under the same time (RFC 9110, 8.8.2.2).
    """
    with suppress(KeyError, ValueError, TypeError):
        sent = parsedate_to_datetime(headers["Date"])
        written = parsedate_to_datetime(headers["Last-Modified"])
        return sent - written >= timedelta(minutes=1)
    return False
