"""Name the columns of a table from the rows above it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from sources.tables import words
from sources.tables.axis import MAX_HEADER_ROWS, Axis
from sources.tables.cells import Array
from sources.tables.grid import Grid, Kind


@dataclass(frozen=True)
class Headers:
    row: int | None
    """The row that names the columns best, if any does."""
    names: list[str]
    """That row, for every column of the grid."""
    labels: list[list[str]]
    """All that is written above each column."""
    others: list[int]
    """The remaining rows, those most apt to tell columns apart first."""


def read_headers(grid: Grid, axis: Axis, columns: Array) -> Headers:
    """Titles, codes, units and notes may be stacked above `columns` in any order."""
    above = range(max(0, axis.top - MAX_HEADER_ROWS), axis.top)
    lines = {row: grid.line(row, slice(None)) for row in above}
    filled = [row for row in above if any(lines[row][column] for column in columns)]
    width = range(grid.codes.shape[1])
    if not filled:
        return Headers(None, ["" for _ in width], [[] for _ in width], list(above)[::-1])
    block = max((row + 1 for row in range(above[0], filled[-1]) if row not in filled), default=0)

    def coded(row: int) -> bool:
        return words.says(words.CODE, [lines[row][axis.column]])

    def merit(row: int) -> tuple[bool, int, bool, bool, int]:
        worded = ~np.isin(grid.kinds[row, columns], (Kind.BLANK, Kind.NUMBER))
        return (
            row >= block or grid.turned,
            len(np.unique(grid.codes[row, columns][worded])),
            coded(row),
            words.says(words.TIME, [lines[row][axis.column]]),
            -row,
        )

    best = max(filled, key=merit)
    labels = [[lines[row][n] for row in filled if lines[row][n]] for n in width]
    others = sorted(set(above) - {best}, key=lambda row: (coded(row), row), reverse=True)
    return Headers(best, lines[best], labels, others)


def with_distinct_names(grid: Grid, headers: Headers, columns: Array) -> Headers:
    """Where headers repeat, the other labels and then the position tell columns apart."""
    names = [headers.names[column] for column in columns]
    for row in headers.others:
        count = Counter(names)
        if len(count) == len(names):
            break
        longer = [
            f"{group} {name}".strip() if count[name] > 1 else name
            for group, name in zip(_spread(grid, row, columns), names, strict=True)
        ]
        names = longer if len(set(longer)) > len(count) else names
    count, every = Counter(names), list(headers.names)
    for column, name in zip(columns, names, strict=True):
        clear = count[name] == 1 and (name or len(names) == 1)
        every[column] = name if clear else f"{name} {grid.place(column)}".strip()
    return replace(headers, names=every)


def _spread(grid: Grid, row: int, columns: Array) -> list[str]:
    """A merged heading covers the blank cells to its right."""
    filled = np.where(grid.kinds[row] != Kind.BLANK, np.arange(grid.codes.shape[1]), 0)
    return grid.line(row, np.maximum.accumulate(filled)[columns])
