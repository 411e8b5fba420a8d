"""A user's own file, on disk or at an address, watched for changes."""

from __future__ import annotations

from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote, urlsplit

from pydantic import model_validator

from sources import late
from sources.base import Download, Poll, PollState, Source, SourceError
from sources.limits import read_bytes
from sources.publisher import Url
from sources.read_options import ReadOptions
from sources.replies import Reply, if_changed

if TYPE_CHECKING:
    import pandas as pd

    from sources.tables import Table
    from sources.web import Web


class FileSource(ReadOptions, Source):
    path: Path | None = None
    """The file on disk. Give this or `url`."""
    url: Url | None = None
    """The address to download it from."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("a file source needs either path or url, and not both")
        return self

    def poll(self, series: str, web: Web, poll_state: PollState) -> Poll:
        name, reply = self._fetch(series, web, poll_state)
        if reply is None:
            return Poll(None, poll_state)
        options = self.model_copy(update={"series": series})
        table = late.tables.read_table(reply.body, name, options)
        return Poll(_download(table, name, reply.sha256), reply.poll_state)

    def _fetch(self, series: str, web: Web, poll_state: PollState) -> tuple[str, Reply | None]:
        if self.path is None:
            url = self.url or ""
            name = unquote(PurePosixPath(urlsplit(url).path).name) or f"{series}.csv"
            return name, web.get(url, mirror_name=name, poll_state=poll_state)
        return self.path.name, if_changed(read_bytes(self.path), poll_state)


def _download(table: Table, name: str, sha256: str) -> Download:
    rows = table.rows.drop(columns="series")
    dated = rows["vintage"].notna().all()
    if dated and table.complete:
        rows = _changes(rows)
    latest = rows.drop_duplicates("period", keep="last").set_index("period")["value"].dropna()
    if latest.empty:
        raise SourceError(f"{name}: every value of the series is withdrawn.")
    return Download(latest.rename(None).rename_axis(None), sha256, vintages=rows if dated else None)


def _changes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return what each whole vintage changed. A period that one leaves out is withdrawn."""
    wide = rows.pivot(index="period", columns="vintage", values="value")
    before = wide.shift(axis="columns")
    changed = wide.ne(before) & (wide.notna() | before.notna())
    return wide.stack()[changed.stack()].rename("value").reset_index()
