"""What the publishers' sources share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import StringConstraints

from sources.base import Download, Poll, PollState, Source

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

Url = Annotated[str, StringConstraints(pattern=r"^https?://\S+$")]
Code = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]


class Publisher(Source):
    id: Code | None = None
    """The publisher's name for the series, where it differs from ours."""

    def poll(self, series: str, web: Web, poll_state: PollState) -> Poll:
        return self.fetch(self.id or series, web, poll_state)

    @abstractmethod
    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        """As `poll`, given the publisher's name for the series."""


def poll_file(
    web: Web, url: str, mirror_name: str, poll_state: PollState, parse: Callable[[bytes], pd.Series]
) -> Poll:
    reply = web.get(url, mirror_name=mirror_name, poll_state=poll_state)
    if reply is None:
        return Poll(None, poll_state)
    return Poll(Download(parse(reply.body), reply.sha256), reply.poll_state)


def dated_poll(download: Download, previous: PollState, poll_state: PollState) -> Poll:
    """A correction under an unchanged release date was not known then, so it loses that date."""
    published = str(download.published)
    if published == previous.get("published"):
        download = replace(download, published=None)
    return Poll(download, {**poll_state, "published": published})


def with_query(url: str, query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{query}"
