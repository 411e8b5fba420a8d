"""Calling the sources. This may run on any thread, and stores nothing."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from monitor.environment import without_secrets
from sources.base import Poll, PollState, Source, SourceError
from sources.web import Web

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fetched:
    """The outcome of polling one series: the source's answer, or why there is none."""

    series: str
    seconds: float
    poll: Poll | None = None
    error: str | None = None
    unchanged_at: datetime | None = None
    """The time of a poll that brought nothing, and so was kept to be recorded with the next."""


def fetch(
    sources: Mapping[str, Source], web: Web, states: Mapping[str, PollState]
) -> list[Fetched]:
    """Poll series that share a request."""
    return [_one(series, source, web, states[series]) for series, source in sources.items()]


def _one(series: str, source: Source, web: Web, state: PollState) -> Fetched:
    started = time.monotonic()
    try:
        poll = source.poll(series, web, state)
        return Fetched(series, time.monotonic() - started, poll)
    except SourceError as error:
        reason = str(error)
    except Exception as error:
        log.exception("source crashed", extra={"series": series})
        reason = f"the reader crashed: {type(error).__name__}"
    return Fetched(series, time.monotonic() - started, error=without_secrets(reason))
