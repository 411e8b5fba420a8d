"""The BEA's file of release dates, which needs no key."""

from __future__ import annotations

import json
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import Field

from sources.base import SourceError, listing, quote
from sources.calendars.base import Calendar, ScheduledDate, check_size, one_a_day
from sources.publisher import Url

if TYPE_CHECKING:
    from sources.web import Web


class BeaCalendar(Calendar):
    name: str = Field(min_length=1)
    """The release, as the BEA's file names it, such as "Gross Domestic Product"."""
    url: Url = "https://apps.bea.gov/API/signup/release_dates.json"
    """The BEA's file."""

    def scheduled(self, series: str, web: Web) -> list[ScheduledDate] | None:
        try:
            reply = web.get(self.url, mirror_name="release_dates.json", poll_state={})
        except SourceError:
            if web.mirrored:
                return None
            raise
        assert reply is not None
        check_size(reply.body)
        try:
            releases = json.loads(reply.body)
            if self.name not in releases:
                raise SourceError(f"the BEA lists {listing(releases)}, not {quote(self.name)}")
            texts = releases[self.name]["release_dates"]
            return one_a_day(ScheduledDate.of(datetime.fromisoformat(text)) for text in texts)
        except (LookupError, TypeError, ValueError):
            raise SourceError("the BEA's calendar cannot be read") from None
