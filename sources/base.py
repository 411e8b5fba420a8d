"""The class that every source extends, and the result of a poll."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict

from sources.errors import SourceError, listing, quote
from sources.poll_state import PollState, digest

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

__all__ = ["Download", "Poll", "PollState", "Source", "SourceError", "digest", "listing", "quote"]


@dataclass(frozen=True)
class Download:
    """A whole series, as its publisher has it now."""

    values: pd.Series
    """Finite floats on a sorted, unique `DatetimeIndex` of first days of periods. Never empty."""
    sha256: str
    published: datetime | None = None
    """The time of publication in naive UTC, if the publisher gives one."""
    vintages: pd.DataFrame | None = None
    """Earlier versions, as `period, vintage, value` rows; a withdrawn value is NaN."""


@dataclass(frozen=True)
class Poll:
    """The result of asking a source for one series."""

    download: Download | None
    """None when nothing has changed since the poll state was written."""
    poll_state: PollState
    warning: str | None = None
    """A fault that left the current values usable, such as a failed backfill of vintages."""
    unfinished: bool = False
    """Whether past vintages remain to be loaded, so that the series should be polled again soon."""


class Source(BaseModel):
    """A source's settings, as written in a `[series.ID]` table, and its behaviour."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @abstractmethod
    def poll(self, series: str, web: Web, poll_state: PollState) -> Poll:
        """Fetch the series, or raise `SourceError`. Unchanged bytes are not parsed."""
