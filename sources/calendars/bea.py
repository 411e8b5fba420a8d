"""The BEA's file of release dates, which needs no key."""

from __future__ import annotations

import json
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pydantic import Field

from sources.calendars.base import Calendar, ScheduledDate, check_size, download, one_a_day
from sources.calendars.release_titles import titles_of
from sources.errors import SourceError, naming, quote
from sources.publisher import Url
from sources.publisher_files import require_data

if TYPE_CHECKING:
    from sources.web import Web


class BeaCalendar(Calendar):
    """The BEA's dates and times for GDP, personal income, trade and its other releases."""

    name: str = Field(min_length=1)
    """The release, as the BEA's file names it, such as "Gross Domestic Product"."""
    url: Url = "https://apps.bea.gov/API/signup/release_dates.json"
    """The BEA's file."""

    def scheduled(self, series: str, web: Web) -> list[ScheduledDate] | None:
        body = download(web, self.url, "release_dates.json")
        if body is None:
            return None
        with naming("the BEA's calendar"):
            releases = _releases(body)
            names = {self.name} & releases.keys() or titles_of(self.name, releases)
            dates: list[ScheduledDate] = []
            for name in names:
                dates += _standing(releases[name])
        return one_a_day(dates)


def _releases(body: bytes) -> dict[str, dict[str, Any]]:
    """Return the entries that are releases, and not the time of the file's last change."""
    check_size(body)
    require_data(body)
    try:
        entries = json.loads(body).items()
    except (ValueError, AttributeError, RecursionError):
        raise SourceError("it is cut short, or is not a JSON object.") from None
    releases = {}
    for name, entry in entries:
        if isinstance(entry, dict) and isinstance(entry.get("release_dates"), list):
            releases[name] = entry
    return releases


def _standing(release: dict[str, Any]) -> set[ScheduledDate]:
    """Return a release's dates, without those that the BEA has said it will move."""
    dates = set(map(_read_moment, release["release_dates"]))
    withdrawn = release.get("to_be_rescheduled")
    if not isinstance(withdrawn, list):
        return dates
    days = {str(each)[:10] for each in withdrawn}
    return {each for each in dates if each.day.isoformat() not in days}


def _read_moment(text: Any) -> ScheduledDate:
    try:
        moment = datetime.fromisoformat(text)
        return ScheduledDate.of(moment) if moment.tzinfo else ScheduledDate(moment.date())
    except (TypeError, ValueError, OverflowError):
        raise SourceError(f"{quote(text)} is not a date.") from None
