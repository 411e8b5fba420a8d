"""FRED's release calendar, which needs a key and gives days without times."""

from __future__ import annotations

import json
from datetime import date
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from pydantic import PositiveInt

from sources import lazy
from sources.calendars.base import Calendar, ScheduledDate, check_size, one_a_day
from sources.errors import SourceError, naming
from sources.publisher import Url

if TYPE_CHECKING:
    from sources.web import Web

MOST_DATES = 1000
"""Asked for newest first, so this holds all the future dates even of a daily release."""


class FredCalendar(Calendar):
    """FRED's days for a release. It is used only with `FRED_API_KEY`, and never with a mirror."""

    release_id: PositiveInt | None = None
    """FRED's number for the release. By default, FRED is asked which release holds the series."""
    api_url: Url = "https://api.stlouisfed.org/fred"
    """FRED's API."""

    def scheduled(self, series: str, web: Web) -> list[ScheduledDate] | None:
        if not web.fred_api_key or web.mirrored:
            return None
        with naming(f"FRED's calendar for {series}"):
            try:
                return self._dates(web, self.release_id or self._release_of(series, web))
            except (LookupError, TypeError, ValueError):
                raise SourceError("the reply is malformed.") from None

    def _release_of(self, series: str, web: Web) -> int:
        releases = self._ask(web, "series/release", series_id=series)["releases"]
        if not releases:
            raise SourceError("FRED puts the series in no release. Set release_id.")
        return int(releases[0]["id"])

    def _dates(self, web: Web, release_id: int) -> list[ScheduledDate]:
        reply = self._ask(
            web,
            "release/dates",
            release_id=release_id,
            include_release_dates_with_no_data="true",
            sort_order="desc",
            limit=MOST_DATES,
        )
        rows, owed = reply["release_dates"], min(reply["count"], MOST_DATES)
        if len(rows) < owed:
            raise SourceError(f"the reply is cut short: {len(rows)} of {owed} dates.")
        return one_a_day(ScheduledDate(date.fromisoformat(row["date"])) for row in rows)

    def _ask(self, web: Web, endpoint: str, **parameters: object) -> dict[str, Any]:
        answer = lazy.fred_api.call(web, self.api_url, endpoint, **parameters, file_type="json")
        check_size(answer.body)
        try:
            reply = json.loads(answer.body)
        except (ValueError, RecursionError):
            reply = None
        if isinstance(reply, dict) and "error_message" in reply:
            raise lazy.fred_api.refusal(web, str(reply["error_message"]))
        if answer.status != HTTPStatus.OK:
            raise SourceError(f"the API answered {answer.summary}")
        if not isinstance(reply, dict):
            raise SourceError("the reply is an HTML page, or is empty or cut short.")
        return reply
