"""Work out which way time runs in a grid, and which dates go with which values."""

from dataclasses import replace

import numpy as np

from sources import limits
from sources.base import SourceError
from sources.read_options import ReadOptions
from sources.tables import words
from sources.tables.axis import Axis, find_axes
from sources.tables.block import Block, read_block
from sources.tables.cells import Array, listing
from sources.tables.grid import Grid, Kind
from sources.tables.headers import read_headers, with_distinct_names
from sources.tables.roles import assign_roles
from sources.tables.timeline import read_timeline

Ways = list[tuple[Grid, list[Axis]]]
Span = tuple[Axis, Array]
"""A column of dates, and the columns of figures that it dates."""


def orientations(grid: Grid) -> Ways:
    """The ways in which time may run, the likelier first."""
    found = [(each, axes) for each in (grid, grid.turn()) if (axes := find_axes(each))]

    def merit(option: tuple[Grid, list[Axis]]) -> tuple[bool, bool, int]:
        way, axes = option
        best = max(axes, key=lambda axis: axis.rank)
        # Such a corner cell heads the column below it, not the row beside it.
        beside_vintages = way.turned and words.says(words.VINTAGES_BELOW, best.headers[-1:])
        likely = best.may_be_periods or beside_vintages
        return likely, not way.turned and best.named, best.distinct

    return sorted(found, key=merit, reverse=True)


def read_blocks(ways: Ways, options: ReadOptions) -> list[Block]:
    for grid, axes in ways:
        limits.check_count(grid.codes.shape[1], limits.MAX_SERIES, "series side by side")
        spans = _spans(grid, axes)
        if not spans:
            raise SourceError("its dates have more words than numbers beside them.")
        blocks = _blocks(grid, spans, options)
        if len(ways) == 1 or not any(map(_foretells, blocks)):
            return blocks
    raise SourceError(
        "its dates do not show which are periods and which vintages. "
        "Save it with the columns series, period, vintage, value."
    )


def _blocks(grid: Grid, spans: list[Span], options: ReadOptions) -> list[Block]:
    first = min((axis for axis, _ in spans), key=lambda axis: axis.top)
    headers = read_headers(grid, first, np.concatenate([figures for _, figures in spans]))
    timelines = [read_timeline(grid, axis, options) for axis, _ in spans]
    roles = [
        assign_roles(grid, timeline, figures, headers, options.column)
        for timeline, (_, figures) in zip(timelines, spans, strict=True)
    ]
    values = np.concatenate([each.values for each in roles])
    headers = with_distinct_names(grid, headers, values)
    if len(spans) == 1:
        block = read_block(grid, timelines[0], roles[0], headers, options)
        filled = np.flatnonzero(grid.kinds[block.rows].max(axis=0) > Kind.MISSING)
        unread = set(filled) - {*values, *timelines[0].columns}
        names = [headers.names[n] for n in sorted(unread) if headers.names[n]]
        if names and len(block.groups.names) == 1 and not block.changes_only:
            block.notes.append(f"Not read as values: {listing(names, 5)}.")
        return [block]
    blocks = []
    for timeline, each in zip(timelines, roles, strict=True):
        block = read_block(grid, timeline, replace(each, labels={}), headers, options)
        # A terminal writes the ticker above the dates.
        blocks.append(replace(block, labels=[own + timeline.axis.headers for own in block.labels]))
    return blocks


def _foretells(block: Block) -> bool:
    """Most values postdate their vintage when periods and vintages are taken for each other."""
    if block.changes_only or any(block.names) or np.isnat(block.vintages).all():
        return False
    filled = block.grid.kinds[np.ix_(block.rows, block.columns)] >= Kind.NUMBER
    return bool((block.starts > block.vintages)[filled].mean() > 0.5)


def _spans(grid: Grid, axes: list[Axis]) -> list[Span]:
    """Each axis with its columns of figures. Terminals export date, value, date, value."""
    main = max(axes, key=lambda axis: axis.rank)
    # A year may be written once for several rows, the last of them included.
    last = max(np.flatnonzero(axis.dated)[-1] for axis in axes)
    kinds = grid.kinds[main.top : last + (1 if main.spelled else 12)]
    text = np.isin(kinds, (Kind.TEXT, Kind.DATE, Kind.PART)).sum(axis=0)
    figures = (kinds >= Kind.SUSPECT).sum(axis=0) >= np.maximum(text, 1)
    used = kinds.max(axis=0) > Kind.MISSING
    alike = [axis for axis in axes if axis is main or _also_dates_values(grid, axis, main)]
    figures[[axis.column for axis in alike]] = False
    spans, run = list[Span](), list[Axis]()
    ends = [axis.column for axis in alike[1:]] + [len(figures)]
    for axis, end in zip(alike, ends, strict=True):
        if run and (~used[run[-1].column : axis.column]).any():
            run = []  # Those dates belong to a series that has no values.
        run.append(axis)
        columns = np.flatnonzero(figures[:end])
        if (columns > axis.column).any() or (columns.size and end == len(figures)):
            spans.append((max(run, key=lambda axis: axis.rank), columns))
            figures[:end], run = False, []
    if len(spans) > 1 and run and spans[0][1][0] < spans[0][0].column:
        raise grid.refusal(main.top, main.column, "follows its values. Put each date column first.")
    return spans


def _also_dates_values(grid: Grid, axis: Axis, main: Axis) -> bool:
    """Whether a second column of dates gives periods, rather than some fact about each row."""
    if grid.turned or not axis.may_be_periods or not (axis.distinct > 1 or axis.named):
        return False
    if axis.headers[-1:] == main.headers[-1:] or axis.named:
        return axis.spelled or not main.spelled
    if not (main.named and axis.spelled and axis.headers):
        return axis.spelled
    followed = (grid.kinds[axis.dated, axis.column + 1 :] >= Kind.NUMBER).any()
    ending = main.headers[-1].lower()
    if followed and axis.column > main.column + 1 and axis.headers[-1].lower().endswith(ending):
        raise grid.refusal(
            axis.top,
            axis.column,
            "may or may not date the values to its right. If it does, head its column 'date'; "
            "if not, move the column to the end.",
        )
    return False
