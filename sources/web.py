"""The one way out to publishers, or to the mirror that stands in for them all."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import quote

import httpx

from sources.base import PollState, Reply, SourceError, digest, if_changed
from sources.http import Http, HttpAnswer, Limits, too_large
from sources.redaction import redact

_CONDITIONS = {"etag": "If-None-Match", "last_modified": "If-Modified-Since"}


class Web:
    """Safe to share between threads. `mirror` is a folder or a base URL.

    `timeout_seconds` bounds each attempt as a whole. `gap_seconds` is the least time between
    requests to one publisher, and `backoff_seconds` the first wait after a failure.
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
    ) -> None:
        self.mirrored = bool(mirror)
        self.fred_api_key = (fred_api_key or "").strip() or None
        self.clock = clock
        self._mirror = mirror or ""
        self._timeout_seconds = timeout_seconds
        self._max_bytes = max_bytes
        limits = Limits(attempts, backoff_seconds, 0 if mirror else gap_seconds, max_bytes)
        self._http = Http(limits, transport)

    def close(self) -> None:
        """Make every download, under way or yet to come, raise `SourceError` at once."""
        self._http.close()

    def get(
        self, url: str, *, mirror_name: str, poll_state: PollState, patience: float = 1
    ) -> Reply | None:
        """The file, or None if it is as the last poll saw it. `patience` multiplies the timeout."""
        with self._naming(f"{mirror_name} on the mirror" if self.mirrored else redact(url)):
            self._http.check_open()
            if self.mirrored and "://" not in self._mirror:
                body, validators = self._read_mirror_folder(mirror_name), {}
            else:
                address = self._mirror_url(mirror_name) if self.mirrored else _parse_url(url)
                conditions = _conditions(poll_state, address)
                answer = self._http.get(address, conditions, self._timeout_seconds * patience)
                if answer.status == httpx.codes.NOT_MODIFIED and conditions:
                    return None
                if answer.status != httpx.codes.OK:
                    raise SourceError(answer.summary)
                body, validators = answer.body, self._validators(answer.headers, address)
        return if_changed(body, poll_state, **validators)

    def call(self, url: str) -> HttpAnswer:
        """Call an API that explains its refusals in the body. A mirror cannot stand in for it."""
        with self._naming(redact(url)):
            return self._http.get(_parse_url(url), {}, self._timeout_seconds)

    def without_key(self, text: str) -> str:
        return text.replace(self.fred_api_key, "[key]") if self.fred_api_key else text

    @contextmanager
    def _naming(self, place: str) -> Iterator[None]:
        try:
            yield
        except SourceError as error:
            # Reworded in place, as a new error would carry the old words in its chain.
            error.args = (self.without_key(f"{place}: {error}"),)
            raise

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
        if (etag := headers.get("ETag")) and etag.isascii():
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


def _fingerprint(address: httpx.URL) -> str:
    return digest(address.netloc + address.raw_path)


def _conditions(poll_state: PollState, address: httpx.URL) -> Mapping[str, str]:
    if poll_state.get("address") != _fingerprint(address):
        return {}
    return {header: poll_state[key] for key, header in _CONDITIONS.items() if key in poll_state}


def _has_settled(headers: httpx.Headers) -> bool:
    """A file written just now can change again under the same time (RFC 9110, 8.8.2.2)."""
    with suppress(KeyError, ValueError, TypeError):
        sent, written = (parsedate_to_datetime(headers[name]) for name in ("Date", "Last-Modified"))
        return sent - written >= timedelta(minutes=1)
    return False
