"""FRED: its keyless CSV or, given a key, its API with ALFRED's vintages."""

from __future__ import annotations

from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from sources.base import Download, Poll, PollState, SourceError, digest
from sources.parsing import csv_column
from sources.publisher import Publisher, Url, poll_file, with_query

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

FRED_TIME_ZONE = ZoneInfo("America/Chicago")


class Fred(Publisher):
    url: Url = "https://fred.stlouisfed.org/graph/fredgraph.csv"
    """The CSV download, used without a key."""
    api_url: Url = "https://api.stlouisfed.org/fred"
    """The API, used with `FRED_API_KEY`."""
    vintages: bool | None = None
    """Whether a key also loads ALFRED's vintages. By default: for monthly and slower series."""

    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        if web.fred_api_key and not web.mirrored:
            return self._fetch_from_api(code, web, poll_state)
        parse = partial(csv_column, column=code, date_headers=["observation_date", "DATE"])
        url = with_query(self.url, urlencode({"id": code}))
        return poll_file(web, url, f"{code}.csv", poll_state, parse)

    def _fetch_from_api(self, code: str, web: Web, poll_state: PollState) -> Poll:
        from sources.alfred import BEGINNING, vintages_between
        from sources.fred_api import FredApi

        api = FredApi(web, self.api_url, code)
        values = api.current()
        # The reply is stamped with the day, so its bytes change when its values do not.
        sha256 = digest(values.index.to_numpy().tobytes() + values.to_numpy().tobytes())
        download = None if sha256 == poll_state.get("sha256") else Download(values, sha256)
        poll_state = {**poll_state, "sha256": sha256}
        wanted = _is_monthly_or_slower(values) if self.vintages is None else self.vintages
        if not wanted or poll_state.get("backfilled") == sha256:
            return Poll(download, poll_state)
        after = date.fromisoformat(poll_state.get("last_vintage", BEGINNING.isoformat()))
        yesterday = web.clock().astimezone(FRED_TIME_ZONE).date() - timedelta(days=1)
        try:
            vintages, last = vintages_between(api, after, yesterday, len(values))
        except SourceError as error:
            warning = f"ALFRED's vintages were not loaded, and the next poll tries again: {error}"
            return Poll(download, poll_state, warning)
        if vintages is not None:
            download = Download(values, sha256, vintages=vintages)
        return Poll(
            download, {**poll_state, "backfilled": sha256, "last_vintage": last.isoformat()}
        )


def _is_monthly_or_slower(values: pd.Series) -> bool:
    return bool((values.index.day == 1).all())
