"""A time series of the UK's Office for National Statistics."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from pydantic import BaseModel, StringConstraints, ValidationError

from sources.base import Download, Poll, PollState, SourceError, quote
from sources.poll_state import Reply
from sources.publisher import Publisher, Url, dated_poll, with_query
from sources.publisher_files import csv_rows, parse_period, tidy

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

_GDP = "/economy/grossdomesticproductgdp/timeseries"
_OUTPUT = "/economy/economicoutputandproductivity/output/timeseries"
# PN2 holds a quarter's first estimate. QNA and UKEA follow about six weeks later.
KNOWN_PATHS = {
    "ABMI": (f"{_GDP}/abmi/pn2", f"{_GDP}/abmi/qna"),
    "ECY2": (f"{_GDP}/ecy2/mgdp",),
    "L2NC": (f"{_GDP}/l2nc/pn2", f"{_GDP}/l2nc/qna", f"{_GDP}/l2nc/ukea"),
    "L2N8": (f"{_GDP}/l2n8/pn2", f"{_GDP}/l2n8/qna", f"{_GDP}/l2n8/ukea"),
    "S2KU": (f"{_OUTPUT}/s2ku/ios1",),
    "K222": (f"{_OUTPUT}/k222/diop",),
    "K22A": (f"{_OUTPUT}/k22a/diop",),
}
# The files give only the day. GDP and output come out at 07:00.
RELEASE_HOUR, RELEASE_ZONE = 7, ZoneInfo("Europe/London")

Periods = Literal["months", "quarters", "years"]
_FINEST_FIRST: dict[Periods, str] = {"months": "M", "quarters": "Q", "years": "Y"}


class _Match(BaseModel):
    uri: str


class _Search(BaseModel):
    items: list[_Match]


class Ons(Publisher):
    url: Url = "https://www.ons.gov.uk/generator"
    """The address that makes a series' CSV file."""
    search_url: Url = "https://api.beta.ons.gov.uk/v1/search"
    """Where unknown `paths` are looked up."""
    paths: tuple[Annotated[str, StringConstraints(pattern=r"^/\S+$")], ...] = ()
    """One for each data set that carries the series. By default known, or else searched for."""
    periods: Periods | None = None
    """Which of the file's rows to read. By default the finest it has."""

    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        """Return the latest release in any of the data sets, which take turns at being newest."""
        code = code.upper()
        if web.mirrored:
            # A mirror has one file for the series, whichever data set it came from.
            paths, new_state = ["mirror"], dict(poll_state)
        else:
            paths = self._paths(code, web, poll_state)
            new_state = {**poll_state, "paths": " ".join(paths)}
        several = len(paths) > 1
        downloads, failures = [], []
        for path in paths:
            try:
                reply = self._get(path, code, web, poll_state)
                if reply:
                    downloads.append(self._parse(reply, code))
                    new_state[path] = json.dumps(reply.poll_state)
            except SourceError as error:
                if not several:
                    raise
                data_set = path.rpartition("/")[2]
                failures.append(f"{data_set}: {error}")
        if len(failures) == len(paths):
            raise SourceError("; ".join(failures))
        poll = _latest(downloads, new_state, several_data_sets=several)
        if failures:
            return replace(poll, warning=f"a newer release may be missed: {'; '.join(failures)}")
        return poll

    def _get(self, path: str, code: str, web: Web, poll_state: PollState) -> Reply | None:
        url = with_query(self.url, urlencode({"format": "csv", "uri": path}, safe="/"))
        path_state = json.loads(poll_state.get(path, "{}"))
        return web.get(url, mirror_name=f"{code}.csv", poll_state=path_state)

    def _paths(self, code: str, web: Web, poll_state: PollState) -> list[str]:
        known = self.paths or KNOWN_PATHS.get(code) or poll_state.get("paths", "").split()
        if known:
            return list(known)
        query = urlencode({"content_type": "timeseries", "cdids": code})
        answer = web.call(with_query(self.search_url, query))
        found = set()
        with suppress(ValidationError):
            for match in _Search.model_validate_json(answer.body).items:
                if f"/timeseries/{code.lower()}/" in match.uri:
                    found.add(match.uri)
        if found:
            return sorted(found)
        raise SourceError(
            f"the ONS search found no series {code} ({answer.summary}); check `id`, or set `paths`"
        )

    def _parse(self, reply: Reply, code: str) -> Download:
        about, data = {}, []
        for row in csv_rows(reply.body):
            if row[0][:1].isdigit():
                data.append(row)
            elif len(row) > 1:
                about[row[0].casefold()] = row[1]
        if about.get("cdid", "").upper() != code:
            raise SourceError(f"the download holds {about.get('cdid', 'no CDID')[:30]}, not {code}")
        if any(len(row) != 2 for row in data) or reply.body.endswith(b","):
            raise SourceError("a row is not a period and a value; the download may be cut short")
        values = self._select([(parse_period(label), cell) for label, cell in data])
        return Download(values, reply.sha256, _published(about.get("release date", "")))

    def _select(self, rows: list[tuple[pd.Period, str]]) -> pd.Series:
        """Return the rows of the periods asked for, or else of the finest that the file has."""
        for periods, frequency in _FINEST_FIRST.items():
            if self.periods not in (None, periods):
                continue
            starts, cells = [], []
            for period, cell in rows:
                if period.freqstr[0] == frequency:
                    starts.append(period.start_time)
                    cells.append(cell)
            if starts:
                return tidy(starts, cells)
        raise SourceError(f"the download holds no {self.periods or 'values'}")


def _published(text: str) -> datetime:
    try:
        day = datetime.strptime(text, "%d-%m-%Y")
    except ValueError:
        raise SourceError(f"the release date, {quote(text)}, is not DD-MM-YYYY") from None
    return day.replace(hour=RELEASE_HOUR, tzinfo=RELEASE_ZONE).astimezone(UTC).replace(tzinfo=None)


def _latest(downloads: list[Download], poll_state: PollState, *, several_data_sets: bool) -> Poll:
    """Return the newest download, unless another data set has already given a newer release."""
    if not downloads:
        return Poll(None, poll_state)
    latest = max(downloads, key=attrgetter("published"))
    if several_data_sets and str(latest.published) < poll_state.get("published", ""):
        return Poll(None, poll_state)
    return dated_poll(latest, poll_state, poll_state)
