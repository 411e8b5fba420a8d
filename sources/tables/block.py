"""Give every value of a table its series, period and vintage.

Every layout is one shape. A value's row gives its period, and may give its series and its vintage.
Its column may give its series, its vintage, or its month within the row's year.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from sources.read_options import ReadOptions
from sources.tables import words
from sources.tables.cells import Array, Cells, listing
from sources.tables.dates import YEAR, in_order, read_dates
from sources.tables.grid import Grid, Kind
from sources.tables.headers import Headers
from sources.tables.keys import Groups, group_rows, pair
from sources.tables.roles import Roles
from sources.tables.strays import check_strays
from sources.tables.timeline import Timeline
from sources.tables.vintages import read_vintages, vintage_headers


@dataclass(frozen=True)
class Block:
    """A column of dates and the columns of values that it dates."""

    grid: Grid
    rows: Array
    columns: Array
    groups: Groups
    names: list[str]
    labels: list[list[str]]
    """Like `names`, one entry for each of `columns`."""
    starts: Array
    months: Array
    vintages: Array
    """These three broadcast to rows by columns."""
    notes: list[str]
    changes_only: bool = False
    valid_until: Array | None = None


def read_block(
    grid: Grid, timeline: Timeline, roles: Roles, headers: Headers, options: ReadOptions
) -> Block:
    rows, columns, moments = timeline.rows, roles.values, timeline.labels.codes
    notes = [f"Dates are in {grid.place(timeline.axis.column)}.", *timeline.dates.notes]
    notes += check_strays(grid, timeline, columns, headers)
    vintages = np.full(1, "NaT", "datetime64[us]")
    if roles.vintage is not None:
        cells = grid.cells(rows, roles.vintage)
        vintages, more = read_vintages(cells, options)
        moments = pair(moments, cells.codes)
        notes += [f"Vintages are in {grid.place(roles.vintage)}.", *more]
    block = Block(
        grid,
        rows,
        columns,
        group_rows(grid, rows, moments, roles.labels),
        names=[headers.names[column] for column in columns],
        labels=[headers.labels[column] for column in columns],
        starts=timeline.dates.starts[timeline.labels.codes, None],
        months=timeline.dates.months[timeline.labels.codes, None],
        vintages=vintages[:, None],
        notes=notes,
        changes_only=roles.vintage is not None,
        valid_until=None if roles.valid_until is None else _days(grid, rows, roles.valid_until),
    )
    return _with_dated_headers(block, headers, options)


def _days(grid: Grid, rows: Array, column: int) -> Array:
    cells = grid.cells(rows, column)
    days = pd.to_datetime(cells.texts.to_pandas(), format="ISO8601", errors="coerce")
    return np.asarray(days.to_numpy("datetime64[us]")[cells.codes])


def _with_dated_headers(block: Block, headers: Headers, options: ReadOptions) -> Block:
    """Headers may name months or quarters of each row's year, or vintages."""
    if headers.row is None:
        return block
    parts = block.grid.kinds[headers.row, block.columns] == Kind.PART
    coded = block.grid.turned and words.says(words.CODE, headers.names)  # MAR is also Morocco.
    if parts.sum() > 1 and parts.mean() > 0.4 and not coded and (block.months == YEAR).all():
        return _with_parts(block, headers.row, parts, options)
    series = vintage_headers(block.grid.line(headers.row, block.columns))
    if series is None or block.changes_only:
        return block
    known, notes = read_vintages(block.grid.cells(headers.row, block.columns), options)
    notes = [*block.notes, "Each header names a vintage.", *notes]
    return replace(block, names=series, vintages=known[None, :], notes=notes)


def _with_parts(block: Block, row: int, parts: Array, options: ReadOptions) -> Block:
    columns = block.columns[parts]
    cells = block.grid.cells(row, columns)
    in_any_year = pa.array([f"2000 {text}" for text in cells.texts.to_pylist()])
    dates = read_dates(Cells(in_any_year, cells.codes, cells.address), options)
    offsets = dates.starts[cells.codes].astype("datetime64[M]") - np.datetime64("2000-01")
    months = dates.months[cells.codes]
    if not in_order(offsets[months == months.min()]):
        raise block.grid.refusal(
            row, columns[0], "starts a year that is not a calendar year. Give each value its date."
        )
    others = [name for name, part in zip(block.names, parts, strict=True) if not part]
    return replace(
        block,
        columns=columns,
        names=[""] * len(columns),
        labels=[[]] * len(columns),
        starts=(block.starts.astype("datetime64[M]") + offsets).astype("datetime64[D]"),
        months=months[None, :],
        notes=block.notes + ([f"Not part of a year: {listing(others, 5)}."] if others else []),
    )
