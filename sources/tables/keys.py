"""Tell apart the series that a long table stacks in the same columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sources import limits
from sources.tables import words
from sources.tables.cells import Array
from sources.tables.grid import Grid, Kind


@dataclass(frozen=True)
class Groups:
    of_row: Array
    names: list[str]
    labels: list[list[str]]


def pair(left: Array, right: Array) -> Array:
    """Number the distinct pairs of two columns of codes from 0."""
    return np.asarray(pd.factorize(left.astype(np.int64) * (int(right.max()) + 1) + right)[0])


def group_rows(grid: Grid, rows: Array, moments: Array, headers: dict[int, str]) -> Groups:
    """Group rows by the label columns in `headers`.

    A column headed like an identifier always counts. Any other counts only if it separates rows
    that share a moment, since it may be no more than a remark.
    """
    usable = [n for n, header in headers.items() if not words.says(words.REMARK, [header])]
    series = [n for n in usable if words.says(words.SERIES, [headers[n]])]
    subjects = [n for n in usable if words.says(words.SUBJECT, [headers[n]])]
    groups, keys = np.zeros(len(rows), np.int64), series[:1]
    for column in dict.fromkeys(series + subjects + usable):
        finer = pair(groups, grid.codes[rows, column])
        if finer.max() > groups.max() and (
            column in series + subjects or pair(finer, moments).max() > pair(groups, moments).max()
        ):
            _check_labelled(grid, rows, column)
            groups, keys = finer, list(dict.fromkeys([*keys, column]))
    limits.check_count(int(groups.max()) + 1, limits.MAX_SERIES, "series")
    firsts = rows[np.unique(groups, return_index=True)[1]]
    texts = {column: grid.line(firsts, column) for column in usable}
    each = range(len(firsts))
    names = [",".join(texts[column][n] for column in keys) for n in each]
    return Groups(groups, names, [[texts[column][n] for column in usable] for n in each])


def _check_labelled(grid: Grid, rows: Array, column: int) -> None:
    blank = grid.kinds[rows, column] == Kind.BLANK
    if blank.any():
        raise grid.refusal(
            rows[blank.argmax()], column, "should say which series its row belongs to. Fill it in."
        )
