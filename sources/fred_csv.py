"""FRED's keyless CSV download, which gives several series in one request."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from urllib.parse import urlencode

from sources.base import Poll, PollState
from sources.errors import RequestError, SourceError, listing
from sources.http import HTTPX_USER_AGENT
from sources.poll_state import Reply, common_state, digest
from sources.publisher import poll_or_error, with_query
from sources.publisher_files import csv_column, csv_header, csv_rows
from sources.web import Web

MAX_IDS = 8  # Requests of this many are in common use. FRED states no limit.
MAX_UNZIPPED_BYTES = 50 * 2**20  # Eight daily series come to about 2 MB.
DATE_HEADERS = ("observation_date", "DATE")
KEY_ADVICE = "FRED's CSV download ignores or refuses some callers; set FRED_API_KEY to use its API"

Results = dict[str, Poll | SourceError]


@dataclass(frozen=True)
class Wanted:
    """A series to download: our id for it, FRED's, and its poll state."""

    series: str
    code: str
    poll_state: PollState


@dataclass(frozen=True)
class FredCsv:
    """The CSV download at one address."""

    web: Web
    url: str
    user_agent: str | None

    def poll(self, wanted: Sequence[Wanted]) -> Results:
        """Return each series' poll or error. As a rule they cost one request in all."""
        results: Results = {}
        alone, together = [], []
        for item in wanted:
            address = self._address([item])
            if not self.web.unknown_ids.may_ask(address):
                results[item.series] = _unknown_id(item)
            elif address in self.web.unknown_ids or _knows_only_its_own_file(item):
                alone.append(item)
            else:
                together.append(item)
        if together:
            results |= self._request(together)
        for item in alone:
            results |= self._request([item])
        return results

    def _address(self, wanted: Sequence[Wanted]) -> str:
        codes = dict.fromkeys(item.code for item in wanted)
        return with_query(self.url, urlencode({"id": ",".join(codes)}, safe=","))

    def _request(self, wanted: Sequence[Wanted]) -> Results:
        try:
            tables = self._download(wanted)
        except SourceError as error:
            return self._after_failure(wanted, error)
        results: Results = {}
        for item in wanted:
            self.web.unknown_ids.discard(self._address([item]))
            results[item.series] = _poll_from(tables, item)
        return results

    def _download(self, wanted: Sequence[Wanted]) -> dict[str, Reply] | None:
        """Return the CSV table that holds each id, or None if the reply is unchanged."""
        poll_state = common_state([item.poll_state for item in wanted])
        if _knows_only_its_own_file(wanted[0]):
            poll_state = {}
        reply = self.web.get(
            self._address(wanted),
            mirror_name=f"{wanted[0].code}.csv",
            poll_state=poll_state,
            user_agent=self.user_agent or HTTPX_USER_AGENT,
        )
        if reply is None:
            return None
        tables = {}
        for table in _unzip(reply):
            for code in csv_header(csv_rows(table.body), DATE_HEADERS)[1:]:
                tables[code.strip().upper()] = table
        return tables

    def _after_failure(self, wanted: Sequence[Wanted], error: SourceError) -> Results:
        """Return the results of a request that failed as a whole."""
        if isinstance(error, RequestError) and not self.web.mirrored:
            if error.status == HTTPStatus.NOT_FOUND:
                return self._find_unknown_ids(wanted)
            if error.timed_out or error.status == HTTPStatus.FORBIDDEN:
                error = SourceError(f"{error}. {KEY_ADVICE}")
        return {item.series: error for item in wanted}

    def _find_unknown_ids(self, wanted: Sequence[Wanted]) -> Results:
        """Ask again in two parts, since one unknown id makes FRED refuse a whole request."""
        if len(wanted) == 1:
            self.web.unknown_ids.add(self._address(wanted))
            return {wanted[0].series: _unknown_id(wanted[0])}
        seen_before, never_seen = [], []
        for item in wanted:
            if item.poll_state:
                seen_before.append(item)
            else:
                never_seen.append(item)
        if seen_before and never_seen:
            return self._request(seen_before) | self._request(never_seen)
        middle = len(wanted) // 2
        return self._request(wanted[:middle]) | self._request(wanted[middle:])


def _knows_only_its_own_file(item: Wanted) -> bool:
    """Return whether the poll state has a hash of the series' own CSV but none of its values.

    Version 0.1.0 stored such states. One request alone shows whether the series has changed.
    """
    return "sha256" in item.poll_state and "values" not in item.poll_state


def _unknown_id(item: Wanted) -> SourceError:
    return SourceError(f"FRED has no series {item.code} (HTTP 404 Not Found); check `id` and `url`")


def _poll_from(tables: dict[str, Reply] | None, item: Wanted) -> Poll | SourceError:
    if tables is None:
        return Poll(None, item.poll_state)
    table = tables.get(item.code.upper())
    if table is None:
        return SourceError(f"the download holds {listing(tables) or 'no values'}, not {item.code}")
    parse = partial(csv_column, column=item.code, date_headers=DATE_HEADERS)
    return poll_or_error(table, item.poll_state, parse)


def _unzip(reply: Reply) -> list[Reply]:
    """Return the reply's CSV tables: itself, or one for each frequency if it is a zip file."""
    if not reply.body.startswith(b"PK\x03\x04"):
        return [reply]
    tables = []
    try:
        with zipfile.ZipFile(io.BytesIO(reply.body)) as archive:
            for member in _csv_members(archive):
                with archive.open(member) as file:
                    body = file.read(member.file_size)
                # The zip's own bytes change with the time in it, so each table has its own hash.
                sha256 = digest(body)
                tables.append(Reply(body, sha256, {"sha256": sha256}))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise SourceError("the download is a zip file that is cut short or damaged") from error
    return tables


def _csv_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = [member for member in archive.infolist() if member.filename.endswith(".csv")]
    if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
        raise SourceError(f"the download unzips to over {MAX_UNZIPPED_BYTES // 2**20} MiB")
    for member in members:
        # Python unpacks the other methods with no limit on their size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SourceError("the download is a zip file with a compression other than deflate")
    return members
