"""A user's own file, on disk or at an address, watched for changes."""

from __future__ import annotations

from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict, model_validator

from sources import lazy
from sources.base import Download, Poll, PollState, Source, SourceError
from sources.limits import read_bytes
from sources.poll_state import if_changed
from sources.publisher import Url
from sources.read_options import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

    from sources.tables import Table
    from sources.web import Web


class FilePlace(BaseModel):
    """Where a user's file is: on disk, or at an address."""

    model_config = ConfigDict(defer_build=True)

    path: Path | None = None
    """The file on disk. Give this or `url`."""
    url: Url | None = None
    """The address to download it from."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("a file needs either path or url, and not both")
        return self

    @property
    def file_name(self) -> str:
        """The name on disk or on a mirror. It is empty if the address has none."""
        if self.path:
            return self.path.name
        return unquote(PurePosixPath(urlsplit(self.url or "").path).name)


class FileSource(FilePlace, ReadOptions, Source):
    def poll(self, series: str, web: Web, poll_state: PollState) -> Poll:
        name = self.file_name or f"{series}.csv"
        if self.path:
            reply = if_changed(read_bytes(self.path), poll_state)
        else:
            reply = web.get(self.url or "", mirror_name=name, poll_state=poll_state)
        if reply is None:
            return Poll(None, poll_state)
        options = self.model_copy(update={"series": series})
        table = lazy.tables.read_table(reply.body, name, options)
        return Poll(_download(table, name, reply.sha256), reply.poll_state)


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
