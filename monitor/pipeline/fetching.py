"""Calling the sources. This may run on any thread, and stores nothing."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from monitor.environment import without_secrets
from sources.base import Poll, PollState, Source, SourceError
from sources.shared_requests import poll_together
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

    @property
    def unfinished(self) -> bool:
        """Whether the source has more past vintages to give."""
        return self.poll is not None and self.poll.unfinished


def fetch(
    sources: Mapping[str, Source], web: Web, states: Mapping[str, PollState]
) -> list[Fetched]:
    """Poll series that share a request."""
    started = time.monotonic()
    answers: Mapping[str, Poll | SourceError]
    try:
        answers = poll_together(sources, web, states)
    except Exception as error:
        log.exception("source crashed", extra={"series": ", ".join(sources)})
        answers = dict.fromkeys(sources, SourceError(f"the reader crashed: {type(error).__name__}"))
    seconds, fetched = time.monotonic() - started, []
    for series, answer in answers.items():
        if isinstance(answer, SourceError):
            fetched.append(Fetched(series, seconds, error=without_secrets(str(answer))))
        else:
            fetched.append(Fetched(series, seconds, answer))
    return fetched
