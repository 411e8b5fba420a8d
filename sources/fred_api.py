"""A client for FRED's API that reads every page of a reply."""

from collections.abc import Sequence
from datetime import date
from http import HTTPStatus
from urllib.parse import urlencode
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import pandas as pd

from sources.errors import SourceError, without_key
from sources.http import HttpAnswer
from sources.publisher_files import number, parse_dates, tidy
from sources.web import Web


class NotInAlfredError(SourceError):
    """FRED keeps no vintages of this series."""


class FredApi:
    """The API's calls for one series."""

    def __init__(self, web: Web, root_url: str, code: str) -> None:
        self._web, self._root_url, self._code = web, root_url, code

    def current(self) -> pd.Series:
        """Return the series as it stands today."""
        rows = self._rows("series/observations")
        return tidy(_dates(_cells(rows, "date")), _cells(rows, "value"))

    def vintage_dates(self) -> list[date]:
        """Return the days on which any value changed, oldest first."""
        try:
            rows = self._rows("series/vintagedates")
        except NotInAlfredError:
            return []
        return sorted(_dates([row.text for row in rows]).date)

    def history(self, start: date, end: date) -> pd.DataFrame:
        """Return each value with the `first` and `last` day that it stood, cut to the window."""
        rows = self._rows("series/observations", realtime_start=start, realtime_end=end)
        return pd.DataFrame(
            {
                "period": _dates(_cells(rows, "date")),
                "first": _dates(_cells(rows, "realtime_start")),
                "last": _dates(_cells(rows, "realtime_end")),
                "value": list(map(number, _cells(rows, "value"))),
            }
        )

    def _rows(self, endpoint: str, **query: object) -> Element:
        """Return the rows of every page of a reply."""
        rows = self._page(endpoint, query)
        count = rows.get("count", "0")
        while len(rows) < number(count):
            page = self._page(endpoint, {**query, "offset": len(rows)})
            if not len(page) or page.get("count") != count or page.get("offset") != str(len(rows)):
                raise SourceError(f"FRED's reply is cut short: {len(rows)} of {count} rows")
            rows.extend(page)
        distinct = {(row.get("date"), row.get("realtime_start"), row.text) for row in rows}
        if len(distinct) < len(rows):
            raise SourceError("a date appears more than once in FRED's reply")
        return rows

    def _page(self, endpoint: str, query: dict[str, object]) -> Element:
        answer = call(self._web, self._root_url, endpoint, series_id=self._code, **query)
        try:
            root = ElementTree.fromstring(answer.body)
        except ElementTree.ParseError:
            root = Element("unreadable")
        if root.tag == "error":
            raise refusal(self._web, root.get("message", answer.summary))
        if answer.status != HTTPStatus.OK:
            raise SourceError(f"FRED's API answered {answer.summary}")
        if root.tag not in ("observations", "vintage_dates"):
            raise SourceError("FRED's API sent an HTML page, or a reply that is empty or cut short")
        return root


def call(web: Web, root_url: str, endpoint: str, **query: object) -> HttpAnswer:
    signed = urlencode({**query, "api_key": web.fred_api_key})
    return web.call(f"{root_url.rstrip('/')}/{endpoint}?{signed}")


def _cells(rows: Element, attribute: str) -> list[str]:
    try:
        return [row.attrib[attribute] for row in rows]
    except KeyError:
        raise SourceError(f"FRED's reply has a malformed row, with no {attribute}") from None


def _dates(cells: Sequence[str | None]) -> pd.DatetimeIndex:
    return parse_dates(cells, "%Y-%m-%d").as_unit("us")


def refusal(web: Web, message: str) -> SourceError:
    """Return the error for a refusal. Nearly all have status 400, so the wording decides."""
    message = without_key(message, web.fred_api_key)
    text = f"FRED's API refused: {' '.join(message.split())[:300]}"
    if "does not exist in ALFRED" in message or "No vintage dates exist" in message:
        return NotInAlfredError(text)
    if "api_key" in message:
        return SourceError(f"{text} Correct FRED_API_KEY, or unset it to use the keyless CSV.")
    return SourceError(text)
