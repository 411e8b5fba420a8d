"""Users' own files become tidy series."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from sources.base import SourceError
from sources.tables.options import Frequency, ReadOptions

__all__ = ["Frequency", "ReadOptions", "Table", "read_table"]


@dataclass(frozen=True)
class Table:
    rows: pd.DataFrame
    frequencies: Mapping[str, Frequency]
    complete: bool
    notes: tuple[str, ...]


def read_table(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read a vintage table, or a CSV with ISO dates in its first column."""
    try:
        frame = (pd.read_parquet if data[:4] == b"PAR1" else pd.read_csv)(io.BytesIO(data))
        complete = "vintage" not in frame
        if complete:
            frame = frame.rename(columns={frame.columns[0]: "period"})
            frame = frame.melt("period", var_name="series").assign(vintage=pd.NaT)
            frame = frame[frame["value"].notna() & (frame["value"] != ".")]
        rows = frame[["series", "period", "vintage", "value"]].astype(
            {"period": "datetime64[us]", "vintage": "datetime64[us]", "value": float}
        )
    except (ValueError, KeyError) as error:
        raise SourceError(f"{PurePath(name).name}: {error}") from error
    if options.column:
        rows = rows[rows["series"] == options.column]
    if rows.empty or (options.series and rows["series"].nunique() > 1):
        raise SourceError(f"{name}: choose one series with --column")
    if options.series:
        rows = rows.assign(series=options.series)
    frequencies = {str(key): _frequency(days) for key, days in rows.groupby("series")["period"]}
    return Table(rows.reset_index(drop=True), frequencies, complete, ())


def _frequency(periods: pd.Series) -> Frequency:
    gap = periods.drop_duplicates().sort_values().diff().dt.days.median()
    longest: dict[Frequency, int] = {"daily": 5, "weekly": 20, "monthly": 60, "quarterly": 200}
    return next((name for name, days in longest.items() if gap <= days), "annual")
