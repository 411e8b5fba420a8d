"""What every source is given, and what it answers."""

from __future__ import annotations

import hashlib
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

PollState = Mapping[str, str]
"""What a source keeps between polls, such as an ETag and a hash. It holds no secrets.

It is empty at first, and the caller empties it whenever the source's settings change.
"""


class SourceError(Exception):
    """A download or a file cannot be used. The text names the cause and holds no secret."""


def quote(text: object) -> str:
    """Someone else's text, short and free of control characters, for an error."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(names: Iterable[str], most: int = 12) -> str:
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(quote, every[:most])) + more


@dataclass(frozen=True)
class Reply:
    """A file whose bytes have changed since the last poll."""

    body: bytes
    sha256: str
    poll_state: PollState


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def if_changed(body: bytes, poll_state: PollState, **validators: str) -> Reply | None:
    sha256 = digest(body)
    if sha256 == poll_state.get("sha256"):
        return None
    return Reply(body, sha256, {"sha256": sha256, **validators})


@dataclass(frozen=True)
class Download:
    """A whole series, as its publisher has it now."""

    values: pd.Series
    """Finite floats on a sorted, unique `DatetimeIndex` of first days of periods. Never empty."""
    sha256: str
    published: datetime | None = None
    """Naive UTC, where the publisher says."""
    vintages: pd.DataFrame | None = None
    """Earlier versions, as `period, vintage, value` rows; a withdrawn value is NaN."""


@dataclass(frozen=True)
class Poll:
    download: Download | None
    """None when nothing has changed since the poll state was written."""
    poll_state: PollState
    warning: str | None = None
    """A fault that left the current values usable, such as a failed backfill of vintages."""


class Source(BaseModel):
    """A source's settings, as written in a `[series.ID]` table, and its behaviour."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @abstractmethod
    def poll(self, series: str, web: Web, poll_state: PollState) -> Poll:
        """Fetch the series, or raise `SourceError`. Unchanged bytes are not parsed."""
