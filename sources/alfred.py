"""ALFRED's record of a series, as the days on which each value changed."""

from datetime import date
from itertools import pairwise

import pandas as pd

from sources.fred_api import FredApi

BEGINNING = date(1776, 7, 4)
# FRED allows 2,000 vintage dates in a window, and counts its edges.
MAX_WINDOW_DATES = 1998
MIN_WINDOW_DATES = 100
# Requests for millions of rows fail, and some series revise every period each time.
WINDOW_ROWS = 500_000


def vintages_between(
    api: FredApi, after: date, through: date, periods: int
) -> tuple[pd.DataFrame | None, date]:
    """The `period, vintage, value` rows dated after one day and up to another, if any.

    Also the last vintage read. `periods`, the series' length, sets the size of the windows.
    """
    days = [day for day in api.vintage_dates() if after < day <= through]
    if not days:
        return None, after
    size = min(max(WINDOW_ROWS // periods, MIN_WINDOW_DATES), MAX_WINDOW_DATES)
    edges = sorted({after, *days[size - 1 :: size], days[-1]})
    windows = [_changes(api.spells(start, end), start, end) for start, end in pairwise(edges)]
    rows = pd.concat(windows).sort_values(["vintage", "period"], ignore_index=True)
    return (None if rows.empty else rows), days[-1]


def _changes(spells: pd.DataFrame, start: date, end: date) -> pd.DataFrame:
    """What changed after `start`, up to `end`.

    A window opens on a day already read, so whatever FRED clips to that day is known.
    """
    printed = spells.assign(vintage=spells["first"])
    expired = spells[(spells["last"] < pd.Timestamp(end)) & spells["value"].notna()]
    withdrawn = expired.assign(vintage=expired["last"] + pd.Timedelta(days=1), value=float("nan"))
    rows = pd.concat([printed, withdrawn]).drop_duplicates(["period", "vintage"])
    rows = rows.sort_values(["period", "vintage"], ignore_index=True)
    before = rows.groupby("period")["value"].shift()
    unchanged = (rows["value"] == before) | (rows["value"].isna() & before.isna())
    news = ~unchanged & (rows["vintage"] > pd.Timestamp(start))
    return rows.loc[news, ["period", "vintage", "value"]]
