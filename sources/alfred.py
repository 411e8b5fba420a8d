"""ALFRED's record of a series, as the days on which each value changed."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from sources.fred_api import FredApi

BEGINNING = date(1776, 7, 4)
# FRED allows 2,000 vintage dates in a window, and counts its edges.
MAX_WINDOW_DATES = 1998
MIN_WINDOW_DATES = 100
# Requests for millions of rows fail, and some series revise every period each time.
WINDOW_ROWS = 500_000


@dataclass(frozen=True)
class Window:
    """The vintages that one poll loads."""

    changes: pd.DataFrame | None
    """The `period, vintage, value` rows, or None if there are none."""
    last_vintage: date
    is_last: bool


def next_window(api: FredApi, after: date, through: date, periods: int) -> Window:
    """Return the earliest window of the vintages dated after one day and up to another.

    `periods`, the series' length, sets the size of the window.
    """
    days = [day for day in api.vintage_dates() if after < day <= through]
    if not days:
        return Window(None, after, is_last=True)
    size = min(max(WINDOW_ROWS // periods, MIN_WINDOW_DATES), MAX_WINDOW_DATES)
    end = days[:size][-1]
    changes = _changes(api.history(after, end), after, end)
    changes = changes.sort_values(["vintage", "period"], ignore_index=True)
    return Window(None if changes.empty else changes, end, is_last=end == days[-1])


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
