"""From a file's bytes to its series."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa

from sources.base import SourceError
from sources.read_options import Frequency, ReadOptions
from sources.tables.cells import listing, quote
from sources.tables.choice import Candidate, candidates, choose, matching
from sources.tables.formats import read_grids
from sources.tables.grid import Grid
from sources.tables.layout import Ways, orientations, read_blocks
from sources.tables.series import has_values, read_series


@dataclass(frozen=True)
class Table:
    rows: pd.DataFrame
    """`series, period, vintage, value`, with no key twice and each series in time order.

    A period is its first day. A vintage is naive UTC, or NaT where the file has none. A value is
    NaN only where a table of changes withdraws it.
    """
    frequencies: Mapping[str, Frequency]
    complete: bool
    """Whether each vintage is a whole series, rather than the changes since the one before."""
    notes: tuple[str, ...]
    """What was understood or skipped, for printing."""


def read_table(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read the file called `name`, or raise a `SourceError` that names the cause and the fix."""
    where = name
    try:
        grids = read_grids(data, options)
        pa.default_memory_pool().release_unused()  # Or the raw fields' memory adds to the peak.
        sheets = _sheets_with_dates(grids)
        sheet = next(iter(sheets)) if len(sheets) == 1 else _sheet_with_column(sheets, options)
        where = f"{name}, sheet {quote(sheet)}" if sheet else name
        offered = _offered(sheets[sheet], PurePath(name).stem, options)
        return _table(choose(offered, options), sheet, options)
    except SourceError as error:
        raise SourceError(f"{where}: {error}") from error


def _sheets_with_dates(grids: dict[str, Grid]) -> dict[str, Ways]:
    sheets = {name: ways for name, grid in grids.items() if (ways := orientations(grid))}
    if not sheets:
        raise SourceError(
            "found no column or row of dates with numbers beside it. Head the dates 'date' and "
            "write them like 2024-03-31, 2024-03, 2024Q1 or 2024."
        )
    return sheets


def _sheet_with_column(sheets: dict[str, Ways], options: ReadOptions) -> str:
    """Of several sheets with data, the only one that has the series asked for."""
    several = f"several sheets hold data. Pick one with --sheet: {listing(sheets)}."
    if not options.column:
        raise SourceError(several)
    try:
        offers = {name: _offered(ways, "", options) for name, ways in sheets.items()}
    except SourceError as error:
        raise SourceError(several) from error
    found = [name for name, offered in offers.items() if matching(offered, options.column)]
    if len(found) != 1:
        raise SourceError(several)
    return found[0]


def _offered(ways: Ways, stem: str, options: ReadOptions) -> list[Candidate]:
    every = (each for block in read_blocks(ways, options) for each in candidates(block, stem))
    return list(filter(has_values, every))


def _table(chosen: list[Candidate], sheet: str, options: ReadOptions) -> Table:
    series = read_series(chosen, options)
    names = [options.series or each.name for each in chosen]
    if len(set(names)) < len(names):
        raise SourceError(f"two of its series have one name, among {listing(names)}. Rename one.")
    which = np.repeat(np.arange(len(series)), [len(each.values) for each in series])
    rows = pd.DataFrame(
        {
            "series": pd.array(names, dtype="str").take(which),
            "period": np.concatenate([each.periods for each in series]).astype("datetime64[us]"),
            "vintage": np.concatenate([each.vintages for each in series]),
            "value": np.concatenate([each.values for each in series]),
        }
    )
    notes = [f"Read sheet {quote(sheet)}."] if sheet else []
    if options.column:
        notes.append(f"Picked {quote(chosen[0].name)}.")
    notes += [note for each in chosen for note in each.block.notes]
    notes += [note for each in series for note in each.notes]
    frequencies = {name: each.frequency for name, each in zip(names, series, strict=True)}
    return Table(rows, frequencies, not chosen[0].block.changes_only, tuple(dict.fromkeys(notes)))
