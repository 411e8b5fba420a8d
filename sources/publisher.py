"""The base classes and helpers that the publishers' sources share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import StringConstraints

from sources.base import Download, Poll, PollState, Source, SourceError
from sources.poll_state import Reply, digest

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

Url = Annotated[str, StringConstraints(pattern=r"^https?://\S+$")]
Code = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]


class Publisher(Source):
    """A source whose publisher has its own name, or code, for each series."""

    id: Code | None = None
    """The publisher's name for the series, where it differs from ours."""

    def poll(self, series: str, web: Web, poll_state: PollState) -> Poll:
        return self.fetch(self.id or series, web, poll_state)

    @abstractmethod
    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        """Poll the series that the publisher calls `code`."""


class FilePublisher(Publisher):
    """A publisher that keeps all its series in one file, so that they can share a download."""

    file_name: ClassVar[str]
    """The file's name on a mirror."""
    url: Url

    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        reply = web.get(self.url, mirror_name=self.file_name, poll_state=poll_state)
        return poll_of(reply, poll_state, partial(self.parse, code))

    @abstractmethod
    def parse(self, code: str, body: bytes) -> pd.Series:
        """Return one series from the file."""


def poll_of(
    reply: Reply | None, poll_state: PollState, parse: Callable[[bytes], pd.Series]
) -> Poll:
    """Return a series' poll from a file. It has a download only if the series' values changed."""
    if reply is None:
        return Poll(None, poll_state)
    same_bytes = reply.sha256 == poll_state.get("sha256")
    if same_bytes and "values" in poll_state:
        return Poll(None, {**reply.poll_state, "values": poll_state["values"]})
    values = parse(reply.body)
    new_state = {**reply.poll_state, "values": digest_values(values)}
    if same_bytes or new_state["values"] == poll_state.get("values"):
        return Poll(None, new_state)
    return Poll(Download(values, reply.sha256), new_state)


def poll_or_error(
    reply: Reply | None, poll_state: PollState, parse: Callable[[bytes], pd.Series]
) -> Poll | SourceError:
    """Return `poll_of` or its error, so that one series of a shared file fails alone."""
    try:
        return poll_of(reply, poll_state, parse)
    except SourceError as error:
        return error


def digest_values(values: pd.Series) -> str:
    """Return a hash of a series' dates and values, whatever file they were read from."""
    return digest(values.index.to_numpy().tobytes() + values.to_numpy().tobytes())


def dated_poll(download: Download, previous: PollState, poll_state: PollState) -> Poll:
    """Return the poll for a download that states its release date.

    A correction under an unchanged release date was not known then, so it loses that date.
    """
    published = str(download.published)
    if published == previous.get("published"):
        download = replace(download, published=None)
    return Poll(download, {**poll_state, "published": published})


def with_query(url: str, query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{query}"
