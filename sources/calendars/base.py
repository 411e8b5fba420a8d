"""The class that every calendar extends, and the dates that it gives."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel, ConfigDict

from sources.errors import RequestError, SourceError

if TYPE_CHECKING:
    from sources.web import Web

MAX_BYTES = 2 * 2**20


@dataclass(frozen=True)
class ScheduledDate:
    """A day on which a release is scheduled."""

    day: date
    at: datetime | None = None
    """Naive UTC, where the publisher gives a time. `day` is then its day in UTC."""

    @classmethod
    def of(cls, moment: datetime) -> Self:
        """Return the date of a moment that knows its time zone."""
        at = moment.astimezone(UTC).replace(tzinfo=None)
        return cls(at.date(), at)


class Calendar(BaseModel):
    """A calendar's settings, as written in the configuration, and its behaviour."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @abstractmethod
    def scheduled(self, series: str, web: Web) -> list[ScheduledDate] | None:
        """Return the dates, past and future, of the release that holds `series`, oldest first.

        None means that this calendar is not to be had, as FRED's without a key. A calendar that
        should be there and cannot be read raises `SourceError`.
        """


def one_a_day(dates: Iterable[ScheduledDate]) -> list[ScheduledDate]:
    """Return the dates in order. Of several on one day, the earliest with a time stands."""
    by_day: dict[date, ScheduledDate] = {}
    for each in sorted(dates, key=lambda each: (each.day, each.at or datetime.max)):
        by_day.setdefault(each.day, each)
    return list(by_day.values())


def download(web: Web, url: str, mirror_name: str, user_agent: str | None = None) -> bytes | None:
    """Return a calendar's file, or None if a mirror is in use and lacks it."""
    try:
        reply = web.get(url, mirror_name=mirror_name, poll_state={}, user_agent=user_agent)
    except SourceError as error:
        failed = isinstance(error, RequestError) and error.status != HTTPStatus.NOT_FOUND
        if web.mirrored and not failed:
            return None
        raise
    return reply.body if reply else None


def check_size(body: bytes) -> None:
    """Refuse what is too large to be a calendar. The BLS's takes 40 KB a year."""
    if len(body) > MAX_BYTES:
        raise SourceError(f"it is over the limit of {MAX_BYTES // 2**20} MiB for a calendar.")
