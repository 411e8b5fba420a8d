"""The user's own calendar: an ICS file or a table, on disk or at an address."""

from __future__ import annotations

import re
from http import HTTPStatus
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import Field

from sources import lazy
from sources.calendars.base import Calendar, ScheduledDate, check_size, download, one_a_day
from sources.errors import RequestError, SourceError, naming, redact
from sources.file import FilePlace
from sources.limits import read_bytes
from sources.read_options import ReadOptions

if TYPE_CHECKING:
    from sources.web import Web

_ICS_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*BEGIN:VCALENDAR", re.IGNORECASE)


class FileCalendar(FilePlace, Calendar):
    """An ICS file, such as the BLS's, or a CSV file or workbook with a column of dates."""

    name: str | None = Field(None, min_length=1)
    """The release, as the file names it, less the period. Leave out if the file holds no other."""
    user_agent: str | None = None
    """The User-Agent to send. The BLS refuses one that does not name a contact."""
    timezone: ZoneInfo = ZoneInfo("America/New_York")
    """The time zone of any times that do not state their own."""
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year in a table's 01/02/26."""
    encoding: str | None = Field(None, min_length=1)
    """A CSV file's encoding, if not UTF-8."""
    sheet: str | None = Field(None, min_length=1)
    """A workbook's sheet, by name."""

    def scheduled(self, series: str, web: Web) -> list[ScheduledDate] | None:
        if self.path is not None:
            body = read_bytes(self.path)
            with naming(self.path.name):
                return self._read(body, web)
        place = f"the calendar at {urlsplit(self.url or '').hostname}"
        mirror_name = self.file_name or "calendar.ics"
        try:
            downloaded = download(web, self.url or "", mirror_name, self.user_agent)
        except SourceError as error:
            # The path of a private Google or Outlook calendar is its password.
            text = str(error).replace(redact(self.url or ""), place)
            if isinstance(error, RequestError) and error.status == HTTPStatus.FORBIDDEN:
                text += ". The BLS admits only a user_agent that names a contact, such as an email."
            raise SourceError(text) from None
        if downloaded is None:
            return None
        with naming(place):
            return self._read(downloaded, web)

    def _read(self, body: bytes, web: Web) -> list[ScheduledDate]:
        check_size(body)
        if _ICS_START.match(body):
            today = web.clock().date()
            return one_a_day(lazy.calendar_ics.read_ics(body, self.name, self.timezone, today))
        options = ReadOptions(dates=self.dates, encoding=self.encoding, sheet=self.sheet)
        return one_a_day(lazy.calendar_table.read_schedule(body, self.name, self.timezone, options))
