"""Reading the dates that publishers, or the user's own files, schedule for each release."""

import logging
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from monitor.config.releases import Release
from monitor.config.schema import Config
from monitor.environment import without_secrets
from monitor.forecasting.fits import digest
from sources.base import SourceError
from sources.publisher import Publisher
from storage.release_records import ReleaseSchedule

if TYPE_CHECKING:  # `next` reads the calendar, and needs no HTTP client.
    from sources.web import Web

log = logging.getLogger(__name__)

READ_EVERY = timedelta(hours=20)
READ_AFTER_A_FAULT = timedelta(hours=3)
PAST_DATES_KEPT = timedelta(days=400)


def outdated(
    config: Config, web: "Web", held: Mapping[str, ReleaseSchedule], now: datetime
) -> list[Release]:
    """The releases whose calendars are due to be read."""
    due = []
    for release in config.releases.values():
        last = held.get(release.name)
        if (
            last is None
            or last.settings != _settings(release, web)
            or abs(now - last.read_at) >= (READ_AFTER_A_FAULT if last.fault else READ_EVERY)
        ):
            due.append(release)
    return due


def read(
    config: Config, release: Release, web: "Web", last: ReleaseSchedule | None, now: datetime
) -> ReleaseSchedule:
    """A release's scheduled dates. If its calendar cannot be read, the last ones stand."""
    settings = _settings(release, web)
    try:
        return ReleaseSchedule(release.name, settings, now, _dates(config, release, web, now))
    except SourceError as error:
        fault = without_secrets(str(error))
    except Exception as error:
        log.exception("calendar crashed", extra={"release": release.name})
        fault = f"the reader crashed: {type(error).__name__}"
    log.warning("calendar not read", extra={"release": release.name, "reason": fault})
    dates = last.dates if last and last.settings == settings else []
    return ReleaseSchedule(release.name, settings, now, dates, fault)


def _dates(config: Config, release: Release, web: "Web", now: datetime) -> list[datetime]:
    if release.calendar is None:
        return []
    code = release.series[0]
    source = config.series[code].source
    if isinstance(source, Publisher) and source.id:
        code = source.id
    dates = []
    for scheduled in release.calendar.scheduled(code, web) or []:
        due_at = scheduled.at or release.time_on(scheduled.day)
        if due_at > now - PAST_DATES_KEPT:
            dates.append(due_at)
    return sorted(dates)


def _settings(release: Release, web: "Web") -> str:
    """A fingerprint of all that decides a release's dates. An address may hold a password."""
    return digest(repr(release), bool(web.fred_api_key), web.mirrored)
