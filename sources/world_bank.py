"""One indicator for one country, from the World Bank's API."""

from __future__ import annotations

from datetime import date, datetime, time
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from pydantic import BaseModel, PositiveInt, StringConstraints, TypeAdapter, ValidationError

from sources.base import Download, Poll, PollState, SourceError
from sources.poll_state import Reply, digest
from sources.publisher import Publisher, Url, dated_poll
from sources.publisher_files import parse_period, require_data, tidy

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

PATIENCE = 3  # The API can take 45 s over a few rows.
ROWS_PER_PAGE = 1000
MAX_PAGES = 100


class _Name(BaseModel):
    id: str


class _Row(BaseModel):
    indicator: _Name
    country: _Name
    countryiso3code: str | None = None
    date: str
    value: float | None


class _Message(BaseModel):
    id: str | int = ""
    key: str = ""
    value: str = ""


class _Header(BaseModel):
    page: int = 1
    pages: int = 1
    total: int | None = None
    lastupdated: date | None = None
    message: list[_Message] = []


_Page = tuple[_Header, list[_Row] | None]
_REPLY: TypeAdapter[_Page | tuple[_Header]] = TypeAdapter(_Page | tuple[_Header])


class WorldBank(Publisher):
    country: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9]{2,3}$", to_upper=True)]
    """A two- or three-letter code, such as UZB."""
    url: Url = "https://api.worldbank.org/v2"
    """The API's address."""
    database: PositiveInt = 2
    """The API's `source`; 2 is the World Development Indicators."""

    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        # The first page carries the date of the last update, so it changes if any page does.
        first = self._get(code, 1, web, poll_state)
        if first is None:
            return Poll(None, poll_state)
        header, rows = _parse(first.body)
        if header.pages > (1 if web.mirrored else MAX_PAGES):
            raise SourceError(
                f"the reply has {header.pages} pages; the limit is {MAX_PAGES}, or 1 on a mirror "
                f"(save it with per_page={ROWS_PER_PAGE})"
            )
        bodies = [first.body]
        for page in range(2, header.pages + 1):
            reply = self._get(code, page, web, {})
            assert reply, "an empty poll state matches nothing"
            next_header, more = _parse(reply.body)
            if next_header.lastupdated != header.lastupdated:
                raise SourceError("the data were updated between two pages of the reply")
            rows += more
            bodies.append(reply.body)
        if header.total not in (None, len(rows)):
            raise SourceError(f"the reply is cut short: {len(rows)} of {header.total} rows")
        published = None
        if header.lastupdated:
            published = datetime.combine(header.lastupdated, time())
        download = Download(self._values(rows, code), digest(b"".join(bodies)), published)
        return dated_poll(download, poll_state, first.poll_state)

    def _get(self, code: str, page: int, web: Web, poll_state: PollState) -> Reply | None:
        url = (
            f"{self.url.rstrip('/')}/country/{self.country}/indicator/{quote(code, safe='')}"
            f"?format=json&source={self.database}&per_page={ROWS_PER_PAGE}&page={page}"
        )
        return web.get(
            url, mirror_name=f"{self.country}_{code}.json", poll_state=poll_state, patience=PATIENCE
        )

    def _values(self, rows: list[_Row], code: str) -> pd.Series:
        # The API's cache has been known to answer with another query's reply.
        for row in rows:
            countries = (row.country.id, row.countryiso3code)
            if row.indicator.id.upper() != code.upper() or self.country not in countries:
                raise SourceError(
                    f"the reply holds {row.indicator.id} for {row.country.id}, "
                    f"not {code} for {self.country}"
                )
        periods = [parse_period(row.date).start_time for row in rows]
        return tidy(periods, [row.value for row in rows])


def _parse(body: bytes) -> tuple[_Header, list[_Row]]:
    require_data(body)
    try:
        reply = _REPLY.validate_json(body.decode("utf-8-sig", errors="replace"))
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise SourceError(f"the reply is cut short or not the World Bank's ({cause})") from error
    # Errors come with status 200, as a header with no rows.
    for message in reply[0].message:
        hint = "; check `country` and `id`" if str(message.id) == "120" else ""
        raise SourceError(f"World Bank error {message.id}, {message.key}: {message.value}{hint}")
    if len(reply) == 1:
        return reply[0], []
    return reply[0], reply[1] or []
