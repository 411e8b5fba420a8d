"""Rows that do not fit their table: notes and totals are skipped, likely data is refused."""

import re

import numpy as np

from sources.base import SourceError
from sources.tables.cells import Array, listing
from sources.tables.grid import Grid, Kind
from sources.tables.headers import Headers
from sources.tables.timeline import Timeline

_SUMMARY = re.compile(r"(?i).*\b(totals?|sum|average|avg|mean|annual|change|h[12]|s0?[12])\b.*")


def check_strays(grid: Grid, timeline: Timeline, values: Array, headers: Headers) -> list[str]:
    """Notes on the rows that are skipped."""
    _check_alignment(grid, timeline.rows, values, headers)
    undated = np.ones(len(grid.codes), bool)
    undated[timeline.rows] = False
    undated[: max(timeline.axis.top - 1, 0)] = False
    rows = np.flatnonzero(undated)
    kinds = grid.kinds[np.ix_(rows, values)]
    _check_one_table(grid, timeline, rows[(kinds == Kind.TEXT).all(axis=1)], values)
    figured = rows[(kinds >= Kind.NUMBER).any(axis=1)]
    for row in figured:
        _check_undated(grid, timeline, row)
    skipped = [grid.address(row, timeline.axis.column) for row in figured if row != headers.row]
    return [f"Skipped figures that have no date: see {listing(skipped, 5)}."] if skipped else []


def _check_undated(grid: Grid, timeline: Timeline, row: int) -> None:
    column, first, last = timeline.axis.column, timeline.rows[0], timeline.rows[-1]
    label = grid.text(row, column)
    if any(map(_SUMMARY.fullmatch, [label] if label else grid.line(row, slice(column + 2)))):
        return
    like_a_date = grid.kinds[row, column] >= Kind.PART
    if first < row < last or like_a_date or (row == last + 1 and not label):
        raise grid.refusal(
            row, column, "has figures beside it but is not a date. Correct or remove it."
        )


def _check_one_table(grid: Grid, timeline: Timeline, worded: Array, values: Array) -> None:
    """Among the dated rows, a row of words must repeat a header, as on a printed page."""
    headers = {line.tobytes() for line in grid.codes[: timeline.axis.top, values]}
    for row in worded[(worded > timeline.rows[0]) & (worded < timeline.rows[-1])]:
        if (
            grid.text(row, timeline.axis.column)
            and grid.codes[row, values].tobytes() not in headers
        ):
            raise grid.refusal(row, values[0], "starts a second table. Keep one table to a sheet.")


def _check_alignment(grid: Grid, rows: Array, values: Array, headers: Headers) -> None:
    """An unquoted 1,234 splits into two fields and pushes the rest of its line along."""
    if grid.widths is None:
        return
    widths = grid.widths[rows]
    expected = widths.min() if headers.row is None else grid.widths[headers.row]
    if headers.row is not None and len(values) > 1 and not headers.labels[values[-1]]:
        too_long = grid.kinds[rows, values[-1]] != Kind.BLANK
    else:
        too_long = widths > max(expected, widths.min())
    if too_long.any():
        raise SourceError(
            f"row {rows[too_long.argmax()] + 1} has more fields than the table has headers. "
            f"Name every column, and quote numbers that hold {grid.delimiter!r}."
        )
