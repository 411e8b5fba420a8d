"""The user's own calendar: an ICS file or a table, on disk or at an address."""

from __future__ import annotations

from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote, urlsplit

from pydantic import Field, model_validator

from sources.base import SourceError, listing, quote
from sources.calendars.base import Calendar, ScheduledDate, check_size, one_a_day
from sources.limits import read_bytes
from sources.publisher import Url

if TYPE_CHECKING:
    from sources.web import Web


class FileCalendar(Calendar):
    path: Path | None = None
    """The file on disk. Give this or `url`."""
    url: Url | None = None
    """The address to download it from."""
    name: str | None = Field(None, min_length=1)
    """The release, as the file names it. Leave out if the file holds no other."""
    user_agent: str | None = None
    """The User-Agent to send. The BLS refuses one that names no contact."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("a calendar file needs either path or url, and not both")
        return self

    def scheduled(self, series: str, web: Web) -> list[ScheduledDate] | None:
        from datetime import datetime

        import icalendar

        if self.path:
            body = read_bytes(self.path)
        else:
            name = unquote(PurePosixPath(urlsplit(self.url or "").path).name)
            reply = web.get(self.url or "", mirror_name=name, poll_state={})
            assert reply is not None
            body = reply.body
        check_size(body)
        events = icalendar.Calendar.from_ical(body).walk("VEVENT")
        starts = [e.decoded("DTSTART") for e in events if self.name in (None, e.get("SUMMARY"))]
        if not starts:
            names = listing({str(event.get("SUMMARY")) for event in events})
            raise SourceError(f"the calendar lists {names}, not {quote(self.name)}")
        return one_a_day(
            ScheduledDate.of(at) if isinstance(at, datetime) else ScheduledDate(at) for at in starts
        )
