"""The [releases] tables: what a publisher puts out at one time."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import Field

from models.base import Settings
from models.release_dates import RULES
from monitor.config.keys import a_series, one_of, validate, with_absolute_path
from monitor.errors import UsageError
from sources.base import Source
from sources.calendars import CALENDARS, Calendar
from sources.calendars.fred import FredCalendar
from sources.fred import Fred


class ReleaseKeys(Settings):
    title: str | None = Field(
        None, description="Its name in messages. The table's name, unless given."
    )
    series: tuple[str, ...] = Field(
        min_length=1, description="Its series. The first gives the release its period."
    )
    at: time = Field(description="The time at which it comes out, in the publisher's time zone.")
    timezone: ZoneInfo = Field(
        ZoneInfo("America/New_York"), description="The publisher's time zone."
    )
    usual_day: str | None = Field(
        None,
        description=f"The publisher's habit, to estimate dates by: one of {', '.join(RULES)}.",
    )
    calendar: dict[str, Any] | None = Field(
        None, description="Where its scheduled dates are. For a series from FRED, FRED's calendar."
    )
    wait_minutes: float = Field(
        10, ge=0, le=1440, description="The longest wait for series that are late."
    )


@dataclass(frozen=True)
class Release:
    """What a publisher puts out at one time: a name, its series, its time and its calendar."""

    name: str
    title: str
    series: tuple[str, ...]
    at: time
    timezone: ZoneInfo
    wait: timedelta
    usual_day: str | None
    calendar: Calendar | None

    def time_on(self, day: date) -> datetime:
        """When it comes out on a day of the publisher's, in UTC."""
        return datetime.combine(day, self.at, self.timezone).astimezone(UTC).replace(tzinfo=None)

    def day_of(self, moment: datetime) -> date:
        """The publisher's day at a moment in UTC."""
        return moment.replace(tzinfo=UTC).astimezone(self.timezone).date()


def all_releases(
    tables: Mapping[str, dict[str, Any]],
    sources: Mapping[str, Source | None],
    folder: Path,
) -> dict[str, Release]:
    """The checked releases. `sources` has every series in the config."""
    releases = {}
    owners: dict[str, str] = {}
    for name, table in tables.items():
        key = f"releases.{name}"
        keys = validate(ReleaseKeys, table, key)
        for series in keys.series:
            a_series(series, sources, f"{key}.series")
            if sources[series] is None:
                raise UsageError(f"{key}.series: {series} has no `source`, so it is never polled")
            if series in owners:
                raise UsageError(f"{key}.series: {series} is already in `{owners[series]}`")
            owners[series] = name
        if name in sources and name not in keys.series:
            raise UsageError(f"{key}: a series outside this release has that name. Rename one.")
        if keys.usual_day is not None:
            one_of(keys.usual_day, RULES, f"{key}.usual_day")
        releases[name] = Release(
            name,
            keys.title or name.replace("_", " "),
            keys.series,
            keys.at,
            keys.timezone,
            timedelta(minutes=keys.wait_minutes),
            keys.usual_day,
            _calendar(keys.calendar, sources[keys.series[0]], f"{key}.calendar", folder),
        )
    return releases


def _calendar(
    table: dict[str, Any] | None, first_source: Source | None, key: str, folder: Path
) -> Calendar | None:
    if table is None:
        if isinstance(first_source, Fred):
            return FredCalendar(api_url=first_source.api_url)
        return None
    own = with_absolute_path(table, folder)
    kind = one_of(own.pop("source", None), CALENDARS, f"{key}.source")
    return validate(CALENDARS[kind], own, key, ["source"])
