"""The period of each row, from one column of dates or from years and their parts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from sources.read_options import ReadOptions
from sources.tables import words
from sources.tables.axis import Axis, headers_above
from sources.tables.cells import Array, Cells, matches
from sources.tables.dates import YEAR, Dates, in_order, read_periods
from sources.tables.grid import Grid, Kind


@dataclass(frozen=True)
class Timeline:
    axis: Axis
    rows: Array
    labels: Cells
    dates: Dates
    columns: frozenset[int]
    """The columns that the labels were made from."""


def read_timeline(grid: Grid, axis: Axis, options: ReadOptions) -> Timeline:
    rows = np.flatnonzero(axis.dated)
    labels = grid.cells(rows, axis.column)
    parts = _part_columns(grid, axis) if matches(labels.texts, r"\d{4}(\.0|\D*)").all() else {}
    if parts:
        rows, labels = _joined(grid, axis, parts)
    dates = read_periods(labels, options)
    timeline = Timeline(axis, rows, labels, dates, frozenset([axis.column, *parts]))
    _check_carried_years(grid, timeline)
    _check_ends(labels, dates)
    return timeline


def _part_columns(grid: Grid, axis: Axis) -> dict[int, str]:
    """Columns that divide a column of years, each with the text that joins it on."""
    joints = (words.MONTH, "m"), (words.QUARTER, "q"), (words.WEEK, "w"), (words.PERIOD, ":")
    found: dict[str, int] = {}
    for column in range(max(0, axis.column - 6), min(grid.codes.shape[1], axis.column + 7)):
        kinds, header = grid.kinds[axis.top :, column], headers_above(grid, axis.top, column)[-1:]
        if words.says(words.SUBJECT, header):  # MAR is also Morocco.
            continue
        if 2 * (kinds == Kind.PART).sum() > (kinds > Kind.MISSING).sum():
            found[" "] = column
        elif column != axis.column and (kinds == Kind.NUMBER).any():
            for word, joint in (*joints, (words.DAY, "d")):
                if words.says(word, header):
                    found[joint] = column
    joint = next((joint for joint in "m qw:" if joint in found), "")
    if not joint:
        return {}
    day = {found["d"]: "d" if joint == "m" else " "} if "d" in found else {}
    return {found[joint]: joint, **day}


def _joined(grid: Grid, axis: Axis, parts: dict[int, str]) -> tuple[Array, Cells]:
    """Each month or quarter with the year beside it, or else the last year above it."""
    first = next(iter(parts))
    has_part = np.isin(grid.kinds[:, first], (Kind.PART, Kind.NUMBER))
    carried = has_part & (grid.kinds[:, axis.column] == Kind.BLANK)
    if axis.top and carried[axis.top - 1]:
        raise grid.refusal(axis.top - 1, first, "has no year. Put the year beside it.")
    carried[: axis.top] = False
    years, rows = np.flatnonzero(axis.dated), np.flatnonzero(axis.dated | carried)
    above = years[np.searchsorted(years, rows, side="right") - 1]
    labels = pd.Series(grid.line(above, axis.column)).str[:4]
    for column, prefix in parts.items():
        part = pd.Series(grid.line(rows, column)).str.removesuffix(".0")
        labels += (prefix + part.str.zfill(2 if prefix in "md" else 0)).where(part != "", "")
    codes, distinct = pd.factorize(labels.str.strip())
    texts = pa.array(list(distinct))
    return rows, Cells(texts, codes, lambda n: grid.address(rows[n], first))


def _check_carried_years(grid: Grid, timeline: Timeline) -> None:
    """A year written once must stand on the first of its rows, or they get the wrong one."""
    axis, dates = timeline.axis, timeline.dates
    if axis.dated[timeline.rows].all():
        return
    codes = timeline.labels.codes
    if not in_order(dates.starts[codes][dates.months[codes] != YEAR]):
        row = timeline.rows[axis.dated[timeline.rows].argmin()]
        raise grid.refusal(row, axis.column, "needs its year: the rows are not in date order.")


def _check_ends(labels: Cells, dates: Dates) -> None:
    """A mistyped year would pass for the newest or the oldest value. Annual data may skip."""
    finest = dates.months == dates.months.min()
    days = np.unique(dates.starts[finest])
    gaps = np.diff(days).astype(int)
    if len(gaps) < 3 or np.median(gaps) > 100:
        return
    for end in (0, -1):
        if gaps[end] > 5 * 366:
            text = int((finest & (dates.starts == days[end])).argmax())
            raise labels.refusal(text, "is over five years from any other date. Check its year.")
