"""FRED's release calendar, which needs a key and gives days without times."""

from __future__ import annotations

import json
from datetime import date
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from pydantic import PositiveInt

from sources.base import SourceError
from sources.calendars.base import Calendar, ScheduledDate, one_a_day
from sources.publisher import Url

if TYPE_CHECKING:
    from sources.web import Web


class FredCalendar(Calendar):
    release_id: PositiveInt | None = None
    """FRED's number for the release. By default, that of the release's first series."""
    api_url: Url = "https://api.stlouisfed.org/fred"
    """The API, used with `FRED_API_KEY`."""

    def scheduled(self, series: str, web: Web) -> list[ScheduledDate] | None:
        if not web.fred_api_key or web.mirrored:
            return None
        try:
            release = self.release_id
            if release is None:
                release = self._ask(web, "series/release", series_id=series)["releases"][0]["id"]
            reply = self._ask(
                web,
                "release/dates",
                release_id=release,
                include_release_dates_with_no_data="true",
                sort_order="desc",
            )
            rows = reply["release_dates"]
            return one_a_day(ScheduledDate(date.fromisoformat(row["date"])) for row in rows)
        except (LookupError, TypeError, ValueError):
            raise SourceError("FRED's API sent a calendar that cannot be read") from None

    def _ask(self, web: Web, endpoint: str, **parameters: object) -> Any:
        query = urlencode({**parameters, "file_type": "json", "api_key": web.fred_api_key})
        answer = web.call(f"{self.api_url.rstrip('/')}/{endpoint}?{query}")
        if answer.status != 200:
            raise SourceError(f"FRED's API answered {answer.summary}")
        return json.loads(answer.body)
