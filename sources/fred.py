"""The FRED source: its keyless CSV or, given a key, its API with ALFRED's vintages."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from pydantic import Field, StringConstraints

from sources import lazy
from sources.base import Download, Poll, PollState, SourceError
from sources.publisher import Publisher, Url, digest_values

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

UserAgent = Annotated[str, StringConstraints(pattern=r"^[!-~][ -~]*$")]


class Fred(Publisher):
    url: Url = "https://fred.stlouisfed.org/graph/fredgraph.csv"
    """The CSV download, used without a key."""
    api_url: Url = "https://api.stlouisfed.org/fred"
    """The API, used with `FRED_API_KEY`."""
    vintages: bool | None = None
    """Whether a key also loads ALFRED's vintages. By default: for monthly and slower series."""
    # Left out of dumps: a change in the dump empties the poll state, and this alters no value.
    user_agent: UserAgent | None = Field(None, exclude=True)
    """The User-Agent sent to the CSV download. By default httpx's own, which FRED answers."""

    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        if web.fred_api_key and not web.mirrored:
            return self._fetch_from_api(code, web, poll_state)
        download = lazy.fred_csv.FredCsv(web, self.url, self.user_agent)
        result = download.poll([lazy.fred_csv.Wanted(code, code, poll_state)])[code]
        if isinstance(result, SourceError):
            raise result
        return result

    def _fetch_from_api(self, code: str, web: Web, poll_state: PollState) -> Poll:
        """Return changed values at once. Only a poll that finds no change loads past vintages."""
        api = lazy.fred_api.FredApi(web, self.api_url, code)
        values = api.current()
        # The reply is stamped with the day, so its bytes change when its values do not.
        sha256 = digest_values(values)
        unfinished = self._wants_vintages(values) and poll_state.get("backfilled") != sha256
        if sha256 != poll_state.get("sha256"):
            new_state = {**poll_state, "sha256": sha256}
            warning = poll_state.get("backfill_warning")
            return Poll(Download(values, sha256), new_state, warning, unfinished)
        if not unfinished:
            return Poll(None, poll_state)
        return lazy.alfred.backfill(api, Download(values, sha256), poll_state, web.clock())

    def _wants_vintages(self, values: pd.Series) -> bool:
        if self.vintages is not None:
            return self.vintages
        is_monthly_or_slower = (values.index.day == 1).all()
        return bool(is_monthly_or_slower)
