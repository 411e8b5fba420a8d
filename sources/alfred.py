"""Loads ALFRED's past vintages of a series, one window of dates in each poll."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd

from sources.base import Download, Poll, PollState, SourceError
from sources.fred_api import FredApi

FRED_TIME_ZONE = ZoneInfo("America/Chicago")
BEGINNING = date(1776, 7, 4)
# FRED allows 2,000 vintage dates in a window, and counts its edges.
MAX_WINDOW_DATES = 1998
MIN_WINDOW_DATES = 100
# Requests for millions of rows fail, and some series revise every period each time.
WINDOW_ROWS = 500_000
# A failing ALFRED would otherwise slow down every poll that is waiting for a release.
PAUSE_AFTER_TWO_FAILURES = timedelta(minutes=15)


@dataclass(frozen=True)
class _Window:
    """The vintages that one poll loads."""

    changes: pd.DataFrame | None
    """The `period, vintage, value` rows, or None if there are none."""
    last_vintage: date
    is_last: bool


def backfill(api: FredApi, current: Download, poll_state: PollState, now: datetime) -> Poll:
    """Return a poll with the next window of vintages, and a poll state that records the progress.

    `current` holds the series' values, which have not changed since the last poll.
    """
    paused_until = poll_state.get("backfill_paused_until")
    if paused_until and now < datetime.fromisoformat(paused_until):
        return Poll(None, poll_state, poll_state["backfill_warning"])
    after = date.fromisoformat(poll_state.get("last_vintage", BEGINNING.isoformat()))
    yesterday = now.astimezone(FRED_TIME_ZONE).date() - timedelta(days=1)
    try:
        window = _next_window(api, after, yesterday, len(current.values))
    except SourceError as error:
        return _failed_backfill(error, poll_state, now)
    new_state = {"sha256": current.sha256, "last_vintage": window.last_vintage.isoformat()}
    if window.is_last:
        new_state["backfilled"] = current.sha256
    download = None
    if window.changes is not None:
        download = replace(current, vintages=window.changes)
    return Poll(download, new_state, unfinished=not window.is_last)


def _failed_backfill(error: SourceError, poll_state: PollState, now: datetime) -> Poll:
    warning = f"ALFRED's vintages were not loaded, and a later poll tries again: {error}"
    new_state = {**poll_state, "backfill_warning": warning}
    failed_before = "backfill_warning" in poll_state
    if failed_before:
        new_state["backfill_paused_until"] = (now + PAUSE_AFTER_TWO_FAILURES).isoformat()
    return Poll(None, new_state, warning, unfinished=not failed_before)


def _next_window(api: FredApi, after: date, through: date, periods: int) -> _Window:
    """Return the earliest window of the vintages dated after one day and up to another.

    `periods`, the series' length, sets the size of the window.
    """
    days = [day for day in api.vintage_dates() if after < day <= through]
    if not days:
        return _Window(None, after, is_last=True)
    size = min(max(WINDOW_ROWS // periods, MIN_WINDOW_DATES), MAX_WINDOW_DATES)
    end = days[:size][-1]
    changes = _changes(api.history(after, end), after, end)
    changes = changes.sort_values(["vintage", "period"], ignore_index=True)
    return _Window(None if changes.empty else changes, end, is_last=end == days[-1])


def _changes(history: pd.DataFrame, start: date, end: date) -> pd.DataFrame:
    """Return the values printed, revised or withdrawn after `start`, up to `end`.

    A window opens on a day already read, so whatever FRED clips to that day is known.
    """
    printed = history.assign(vintage=history["first"])
    expired = history[(history["last"] < pd.Timestamp(end)) & history["value"].notna()]
    withdrawn = expired.assign(vintage=expired["last"] + pd.Timedelta(days=1), value=float("nan"))
    rows = pd.concat([printed, withdrawn]).drop_duplicates(["period", "vintage"])
    rows = rows.sort_values(["period", "vintage"], ignore_index=True)
    before = rows.groupby("period")["value"].shift()
    unchanged = (rows["value"] == before) | (rows["value"].isna() & before.isna())
    news = ~unchanged & (rows["vintage"] > pd.Timestamp(start))
    return rows.loc[news, ["period", "vintage", "value"]]
