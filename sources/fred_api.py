"""fredapi, with its requests sent through `Web` and every page of a reply read."""

from datetime import date, datetime
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import pandas as pd
from fredapi import Fred

from sources.base import SourceError
from sources.parsing import number, parse_dates, tidy
from sources.web import Web


class NotInAlfredError(SourceError):
    """FRED keeps no vintages of this series."""


class FredApi(Fred):  # type: ignore[misc]
    def __init__(self, web: Web, root_url: str, code: str) -> None:
        # Fred's constructor is skipped: given a proxy, it changes urllib for the whole process.
        self.root_url = root_url.rstrip("/")
        self._web = web
        self._code = quote(code, safe="")

    def current(self) -> pd.Series:
        try:
            values = self.get_series(self._code)
        except (TypeError, ValueError) as error:
            raise SourceError(f"FRED's reply has a malformed row ({error})") from error
        return tidy(values.index, values.tolist())

    def vintage_dates(self) -> list[date]:
        try:
            return sorted(day.date() for day in self.get_series_vintage_dates(self._code))
        except NotInAlfredError:
            return []
        except (TypeError, ValueError) as error:
            raise SourceError(f"FRED's reply has a malformed date ({error})") from error

    def spells(self, start: date, end: date) -> pd.DataFrame:
        """Each value with the `first` and `last` day that it stood, clipped to the window.

        `get_series_all_releases` discards the last day, the only sign of some withdrawals.
        """
        rows = self._Fred__fetch_data(
            f"{self.root_url}/series/observations?series_id={self._code}"
            f"&realtime_start={start}&realtime_end={end}"
        )
        columns = {"period": "date", "first": "realtime_start", "last": "realtime_end"}
        days = {
            name: parse_dates([row.get(field) for row in rows], "%Y-%m-%d").as_unit("us")
            for name, field in columns.items()
        }
        return pd.DataFrame({**days, "value": [number(row.get("value")) for row in rows]})

    def _parse(self, date_str: str) -> datetime:
        """Fred's own calls pandas for each row, which takes seconds on a daily series."""
        return datetime.fromisoformat(date_str)

    def _Fred__fetch_data(self, url: str) -> Element:
        """Replaces Fred's private fetch, which has no timeout and reads only the first page."""
        root = self._page(url)
        count = root.get("count", "0")
        while len(root) < number(count):
            page = self._page(f"{url}&offset={len(root)}")
            if not len(page) or page.get("count") != count or page.get("offset") != str(len(root)):
                raise SourceError(f"FRED's reply is cut short: {len(root)} of {count} rows")
            root.extend(page)
        distinct = {(row.get("date"), row.get("realtime_start"), row.text) for row in root}
        if len(distinct) < len(root):
            raise SourceError("a date appears more than once in FRED's reply")
        return root

    def _page(self, url: str) -> Element:
        answer = self._web.call(f"{url}&api_key={quote(self._web.fred_api_key or '', safe='')}")
        try:
            root = ElementTree.fromstring(answer.body)
        except ElementTree.ParseError:
            root = Element("unreadable")
        if root.tag == "error":
            raise _refusal(self._web.without_key(root.get("message", answer.summary)))
        if answer.status != 200:
            raise SourceError(f"FRED's API answered {answer.summary}")
        if root.tag not in ("observations", "vintage_dates"):
            raise SourceError("FRED's API sent an HTML page, or a reply that is empty or cut short")
        return root


def _refusal(message: str) -> SourceError:
    """Nearly every refusal has status 400, so only the wording tells them apart."""
    text = f"FRED's API refused: {' '.join(message.split())[:300]}"
    if "does not exist in ALFRED" in message or "No vintage dates exist" in message:
        return NotInAlfredError(text)
    if "api_key" in message:
        return SourceError(f"{text} Correct FRED_API_KEY, or unset it to use the keyless CSV.")
    return SourceError(text)
