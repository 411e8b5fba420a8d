"""Puts a vintage's values together from the stored rows, each of which is a change."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from storage.rows import Connection
from storage.vintage_lists import VintageEntry

Columns = dict[str, NDArray[Any]]

QUERIES_BEFORE_LOADING = 6
"""Each query scans years of rows. Loading every short series costs about as much as these do."""
MOST_ROWS_OF_A_SERIES, MOST_ROWS_LOADED = 100_000, 1_000_000


class VintageReader:
    """Reads from the store at first, and from memory once it has been asked for many vintages."""

    def __init__(self, db: Connection, series: Collection[str]) -> None:
        self._db, self._series = db, series
        self._queries = 0
        self._loaded: dict[str, Columns] = {}

    def read(
        self, series: str, entries: Sequence[VintageEntry], start: pd.Series | None = None
    ) -> pd.Series:
        """Return the values that some vintages leave, when applied in turn to `start`."""
        releases = list({entry.release for entry in entries})
        first, last = entries[0].vintage, entries[-1].vintage
        if series in self._loaded:
            rows = self._loaded[series]
            wanted = (rows["vintage"] >= np.datetime64(first)) & (
                rows["vintage"] <= np.datetime64(last)
            )
            wanted &= np.isin(rows["release"], releases)
            periods, values = rows["period"][wanted], rows["value"][wanted]
        else:
            query = """
                SELECT period::TIMESTAMP AS period,
                       coalesce(arg_max_null(value, vintage), 'nan') AS value
                FROM raw.observations WHERE series = ? AND vintage BETWEEN ? AND ?
                  AND release IN (SELECT unnest(?::BIGINT[]))
                GROUP BY 1 ORDER BY 1
            """
            rows = self._db.execute(query, [series, first, last, releases]).fetchnumpy()
            periods, values = rows["period"], rows["value"]
            self._queries += 1
            if self._queries == QUERIES_BEFORE_LOADING:
                self._load_short_series()
        if start is not None:
            periods = np.concatenate([start.index.values, periods])
            values = np.concatenate([start.to_numpy(), values])
        return _last_of_each_period(periods, values, series)

    def _load_short_series(self) -> None:
        """Load the rows of all but the series that revise their whole history, as ADS does."""
        query = """
            SELECT series, count(*) AS size FROM raw.observations
            WHERE series IN (SELECT unnest(?::VARCHAR[])) GROUP BY series HAVING size <= ?
            QUALIFY sum(size) OVER (ORDER BY size, series) <= ? ORDER BY series
        """
        limits = MOST_ROWS_OF_A_SERIES, MOST_ROWS_LOADED
        sizes = dict(self._db.execute(query, [list(self._series), *limits]).fetchall())
        query = """
            SELECT period::TIMESTAMP AS period, vintage, coalesce(value, 'nan') AS value, release
            FROM raw.observations WHERE series IN (SELECT unnest(?::VARCHAR[]))
            ORDER BY series, period, vintage
        """
        rows, start = self._db.execute(query, [list(sizes)]).fetchnumpy(), 0
        for series, size in sizes.items():
            self._loaded[series] = {name: rows[name][start : start + size] for name in rows}
            start += size


def _last_of_each_period(periods: NDArray[Any], values: NDArray[Any], name: str) -> pd.Series:
    """Return the last value given for each period. NaN withdraws it."""
    order = periods.argsort(kind="stable")
    periods, values = periods[order], values[order]
    kept = ~np.isnan(values)
    kept[:-1] &= periods[:-1] != periods[1:]
    return pd.Series(values[kept], pd.DatetimeIndex(periods[kept]), name=name)
