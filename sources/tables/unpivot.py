"""Give every cell of a block its series, period and vintage.

Every layout is one shape. A cell's row gives its period, and may give its series and its vintage.
Its column may give its series, its vintage, or its month within the row's year.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sources import limits
from sources.base import listing
from sources.read_options import ReadOptions
from sources.tables import headers
from sources.tables.dates import YEAR, in_order, read_dates
from sources.tables.headers import says
from sources.tables.layout import Block
from sources.tables.sheet import Array, Kind
from sources.tables.stray_rows import check_stray_rows
from sources.tables.vintages import read_vintages, series_in_vintage_headers

ENTRY = np.dtype(
    [
        ("row", "i4"),
        ("column", "i4"),
        ("present", "?"),
        ("period", "M8[D]"),
        ("months", "i1"),
        ("vintage", "M8[us]"),
        ("value", "f8"),  # NaN until its series is chosen.
    ]
)


@dataclass(frozen=True)
class Candidate:
    """A series that the table offers."""

    name: str
    header: str
    labels: list[str]
    """Everything else by which the user may ask for it."""
    entries: Array
    """One `ENTRY` for each of its cells, with or without a value."""
    block: Block
    notes: list[str]


def unpivot(block: Block, stem: str, options: ReadOptions) -> Iterator[Candidate]:
    """A series that nothing names is called `stem`."""
    sheet, main = block.sheet, block.timeline.main
    notes = [f"Dates are in {sheet.place(main.column)}.", *block.timeline.dates.notes]
    check_stray_rows(block, notes)
    entries, names = _with_dated_headers(block, _entries(block, options, notes), options, notes)
    groups = _row_groups(block)
    if len(groups) == 1 and block.alone and not block.changes_only:
        _note_unread_columns(block, notes)
    by_header = defaultdict[str, list[int]](list)
    for position, name in enumerate(names):
        by_header[name].append(position)
    limits.check_count(len(groups) * len(by_header), limits.MAX_SERIES, "series")
    for key, labels, rows in groups:
        for header, columns in by_header.items():
            own = entries[rows[:, None], columns]
            idle = len(by_header) == 1 and (key or says(headers.VALUE, header))
            name = ",".join(filter(None, [key, "" if idle else header])) or stem
            if block.changes_only or own["present"].any():
                above = _labels_above(block, own["column"][0]) if header else []
                yield Candidate(name, header, [header, *labels, *above], own.ravel(), block, notes)


def foretells(offered: list[Candidate]) -> bool:
    """Most values postdate their vintage when periods and vintages are taken for each other."""
    if not offered or any(each.header or each.block.changes_only for each in offered):
        return False
    entries = np.concatenate([each.entries[each.entries["present"]] for each in offered])
    return bool((entries["period"] > entries["vintage"]).mean() > 0.5)


def _entries(block: Block, options: ReadOptions, notes: list[str]) -> Array:
    """Rows by columns, with all that each cell's row says of it."""
    sheet, timeline, roles = block.sheet, block.timeline, block.roles
    entries = np.empty((len(timeline.rows), len(roles.values)), ENTRY)
    entries["row"], entries["column"] = timeline.rows[:, None], roles.values
    entries["present"] = sheet.kinds[np.ix_(timeline.rows, roles.values)] > Kind.MISSING
    entries["period"] = timeline.dates.starts[timeline.labels.codes, None]
    entries["months"] = timeline.dates.months[timeline.labels.codes, None]
    entries["vintage"], entries["value"] = np.datetime64("NaT", "us"), np.nan
    if roles.vintage is not None:
        notes.append(f"Vintages are in {sheet.place(roles.vintage)}.")
        cells = sheet.cells(timeline.rows, roles.vintage)
        entries["vintage"] = read_vintages(cells, options, notes)[:, None]
    return entries


def _with_dated_headers(
    block: Block, entries: Array, options: ReadOptions, notes: list[str]
) -> tuple[Array, list[str]]:
    """Headers may name parts of each row's year, or vintages. Also gives each column's series."""
    sheet, row, columns = block.sheet, block.headers.row, block.roles.values
    names = [block.names[column] for column in columns]
    if row is None:
        return entries, names
    parts = sheet.kinds[row, columns] == Kind.PART
    corner = sheet.texts[row] if sheet.turned else [sheet.texts[row, block.timeline.main.column]]
    coded = says(headers.CODE, *corner)  # MAR is also Morocco.
    if parts.sum() > 1 and parts.mean() > 0.4 and not coded and (entries["months"] == YEAR).all():
        if others := [block.names[column] for column in columns[~parts]]:
            notes.append(f"Not part of a year: {listing(others, 5)}.")
        return _within_years(block, row, entries[:, parts], options), [""] * parts.sum()
    if not block.changes_only and (series := series_in_vintage_headers(sheet.texts[row, columns])):
        notes.append("Each header names a vintage.")
        entries["vintage"] = read_vintages(sheet.cells(row, columns), options, notes)
        return entries, series
    return entries, names


def _within_years(block: Block, row: int, entries: Array, options: ReadOptions) -> Array:
    cells = block.sheet.cells(row, entries["column"][0])
    dates = read_dates(replace(cells, texts="2000 " + cells.texts), options)
    offsets = dates.starts[cells.codes].astype("M8[M]") - np.datetime64("2000-01")
    months = dates.months[cells.codes]
    if not in_order(offsets[months == months.min()]):
        reason = "starts a year that is not a calendar year. Give each value its date."
        raise cells.refusal(0, reason)
    entries["period"], entries["months"] = entries["period"].astype("M8[M]") + offsets, months
    return entries


def _row_groups(block: Block) -> list[tuple[str, list[str], Array]]:
    """The series that a long table stacks in the same columns: each one's key, labels and rows.

    A column headed like an identifier always counts. Any other counts only if it separates rows
    that share a period and vintage, since it may be no more than a remark.
    """
    sheet, rows, names = block.sheet, block.timeline.rows, block.headers.names
    usable = [n for n in block.roles.labels if block.alone and not says(headers.REMARK, names[n])]
    series = [n for n in usable if says(headers.SERIES, names[n])]
    identifiers = series + [n for n in usable if says(headers.SUBJECT, names[n])]
    moments = block.timeline.labels.codes
    if block.roles.vintage is not None:
        moments = _pair(moments, sheet.texts[rows, block.roles.vintage])
    groups, keys = np.zeros(len(rows), np.int64), series[:1]
    for column in dict.fromkeys(identifiers + usable):
        finer = _pair(groups, sheet.texts[rows, column])
        if finer.max() > groups.max() and (
            column in identifiers or _pair(finer, moments).max() > _pair(groups, moments).max()
        ):
            cells = sheet.cells(rows, column)
            cells.refuse(
                cells.texts == "", "should say which series its row belongs to. Fill it in."
            )
            groups, keys = finer, list(dict.fromkeys([*keys, column]))
    limits.check_count(int(groups.max()) + 1, limits.MAX_SERIES, "series")
    members = np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])
    lines = ((sheet.texts[rows[own[0]]], own) for own in members)
    return [(",".join(line[keys]), list(line[usable]), own) for line, own in lines]


def _pair(codes: Array, others: Array) -> Array:
    """Number the distinct pairs in two columns from 0."""
    other_codes, distinct = pd.factorize(others)
    return np.asarray(pd.factorize(codes * len(distinct) + other_codes)[0])


def _labels_above(block: Block, columns: Array) -> list[str]:
    ticker = [] if block.alone else block.timeline.main.above  # Terminals put it above the dates.
    return [*block.sheet.texts[np.ix_(block.headers.filled, columns)].flat, *ticker]


def _note_unread_columns(block: Block, notes: list[str]) -> None:
    filled = np.flatnonzero(block.sheet.kinds[block.timeline.rows].max(axis=0) > Kind.MISSING)
    unread = sorted(set(filled) - {*block.roles.values, *block.timeline.columns})
    if names := [name for n in unread if (name := block.headers.names[n])]:
        notes.append(f"Not read as values: {listing(names, 5)}.")
