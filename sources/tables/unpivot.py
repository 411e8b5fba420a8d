"""Give every cell of a block its series, period and vintage.

Every layout is one shape. A cell's row gives its period, and may give its series and its vintage.
Its column may give its series, its vintage, or its month within the row's year.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sources import limits
from sources.read_options import ReadOptions
from sources.tables import headers
from sources.tables.dates import YEAR
from sources.tables.headers import join_labels, says, section_headings, stated_ids
from sources.tables.layout import Block
from sources.tables.sheet import Array, Cells, Kind, are_parts_of_year, fill_blanks, matches
from sources.tables.vintages import read_vintages, series_in_vintage_headers
from sources.tables.year_by_month import doubt_about_parts, spell_parts, within_years

SECTION, STATED_ID = -1, -2  # Stand for column numbers where a key is on a line above its rows.
_PLACE = [("row", "i4"), ("column", "i4"), ("present", "?")]
_TIME = [("period", "M8[D]"), ("months", "i1"), ("vintage", "M8[us]")]
ENTRY = np.dtype([*_PLACE, *_TIME, ("value", "f8")])  # A cell. Its value is NaN until chosen.


@dataclass(frozen=True)
class Candidate:
    """A series that the table offers."""

    name: str
    header: str
    labels: list[str]  # Everything else by which the user may ask for it.
    entries: Array  # One `ENTRY` for each of its cells, with or without a value.
    block: Block
    keys: dict[int, str]  # In a long table, its label in each column that tells series apart.
    notes: list[str]


class _RowGroup(NamedTuple):
    """The rows of one series in a long table."""

    keys: dict[int, str]
    labels: list[str]
    rows: Array


def unpivot(block: Block, stem: str, options: ReadOptions) -> Iterator[Candidate]:
    """Yield the block's series. One with no name takes the id above the table, or else `stem`."""
    sheet, main = block.sheet, block.periods.main
    notes = [f"Dates are in {sheet.place(main.column)}.", *block.periods.dates.notes]
    entries, names = _named_entries(block, options, notes)
    groups = list(_row_groups(block))
    if (entries["months"][:, 0] == YEAR).all():
        _check_keys_are_not_months(block, groups, options)
    by_header = defaultdict[str, list[int]](list)
    for position, name in enumerate(names):
        by_header[name].append(position)
    limits.check_count(len(groups) * len(by_header), limits.MAX_SERIES, "series")
    stated, ticker = "", []
    if not block.alone:
        ticker = main.above  # Terminals put it above the dates.
    elif len(groups) * len(by_header) == 1:
        stated = stated_ids(sheet.turn() if sheet.turned else sheet)[-1]
    for keys, labels, rows in groups:
        for header, columns in by_header.items():
            own = entries[rows[:, None], columns]
            if not (block.changes_only or own["present"].any()):
                continue
            name_parts, every = list(keys.values()), [header, stated, *labels, *ticker]
            if len(by_header) > 1 or not (keys or says(f"{headers.VALUE}|annual", header)):
                name_parts.append(header)
            if header:
                every += list(sheet.texts[np.ix_(block.headers.filled, own["column"][0])].flat)
            name = join_labels(*name_parts) or stated or stem
            yield Candidate(name, header, every, own.ravel(), block, keys, notes)


def values_postdate_vintages(offered: list[Candidate]) -> bool:
    """Return whether most values postdate their vintage, as when the two are swapped."""
    if not offered or any(each.header or each.block.changes_only for each in offered):
        return False
    entries = np.concatenate([each.entries[each.entries["present"]] for each in offered])
    return bool((entries["period"] > entries["vintage"]).mean() > 0.5)


def _entries(block: Block, options: ReadOptions, notes: list[str]) -> Array:
    """Return rows by columns of entries, with all that each cell's row says of it."""
    sheet, periods = block.sheet, block.periods
    entries = np.empty((len(periods.rows), len(block.values)), ENTRY)
    entries["row"], entries["column"] = periods.rows[:, None], block.values
    entries["present"] = sheet.kinds[np.ix_(periods.rows, block.values)] > Kind.MISSING
    entries["period"] = periods.dates.starts[periods.labels.codes, None]
    entries["months"] = periods.dates.months[periods.labels.codes, None]
    entries["vintage"], entries["value"] = np.datetime64("NaT", "us"), np.nan
    if block.vintage is not None:
        notes.append(f"Vintages are in {sheet.place(block.vintage)}.")
        cells = sheet.cells(periods.rows, block.vintage)
        entries["vintage"] = read_vintages(cells, options, notes)[:, None]
    return entries


def _named_entries(block: Block, options: ReadOptions, notes: list[str]) -> tuple[Array, list[str]]:
    """Return the entries and each column's series. Headers may name months or vintages instead."""
    sheet, row, columns = block.sheet, block.headers.row, block.values
    entries, names = _entries(block, options, notes), [block.headers.names[n] for n in columns]
    if row is None:
        return entries, names
    coded = says(headers.CODE, block.headers.corner[row])  # MAR is also Morocco.
    if not coded and (block.periods.dates.months == YEAR).all():
        labels = spell_parts(sheet, block.headers, row, columns, options)
        parts = _parts_of_year(labels, block.periods.main.column, columns)
        if parts.any():
            cells = Cells.of(labels[columns[parts]], sheet.cells(row, columns[parts]).address)
            return within_years(cells, entries[:, parts], options), [""] * parts.sum()
    series = series_in_vintage_headers(sheet.texts[row, columns])
    if series and not block.changes_only:
        notes.append("Each header names a vintage.")
        entries["vintage"] = read_vintages(sheet.cells(row, columns), options, notes)
        return entries, series
    return entries, names


def _parts_of_year(labels: Array, years: int, columns: Array) -> Array:
    """Return which columns are headed by a month or a quarter. None is, if too few are."""
    # Months that have no figures count too.
    beside = labels[years + 1 :] if columns[-1] > years else labels[:years]
    if len(beside) > 1:
        beside = beside[are_parts_of_year(beside)]
    enough = len(beside) > max(1, 0.4 * len(columns))
    are_money = matches(beside, "m[1-4]").all()
    return np.asarray(np.isin(labels[columns], beside) & (enough and not are_money))


def _check_keys_are_not_months(block: Block, groups: list[_RowGroup], asked: ReadOptions) -> None:
    for column in groups[0].keys.keys() - {SECTION, STATED_ID}:
        labels = pd.unique(np.array([group.keys[column] for group in groups], object))
        doubt = doubt_about_parts(labels, block.headers.names[column], asked)
        if doubt:
            raise block.sheet.refusal(block.periods.rows[0], column, doubt)


def _row_groups(block: Block) -> Iterator[_RowGroup]:
    """Yield the series that a long table stacks in the same columns.

    A column headed like an identifier always counts. Any other counts only if it separates rows
    that share a period and vintage, since it may be no more than a remark. So do section headings.
    """
    sheet, rows, names = block.sheet, block.periods.rows, block.headers.names
    usable = _label_columns(block)
    series = [n for n in usable if says(headers.SERIES, names[n])]
    identifiers = series + [n for n in usable if says(headers.SUBJECT, names[n])]
    labels = {column: sheet.texts[rows, column] for column in identifiers + usable}
    if rows[-1] - rows[0] >= len(rows) and block.alone and not sheet.turned:
        ids = stated_ids(sheet)[rows]
        if len(set(ids)) > 1:  # Tables are stacked, each under its id.
            labels[STATED_ID], identifiers = ids, [*identifiers, STATED_ID]
        labels[SECTION] = section_headings(sheet)[rows]
    moments = block.periods.labels.codes
    if block.vintage is not None:
        moments = _pair(moments, sheet.texts[rows, block.vintage])
    groups, keys = np.zeros(len(rows), np.int64), series[:1]
    for column, texts in labels.items():
        if 2 * np.count_nonzero(sheet.kinds[rows, column]) <= len(rows):
            texts = labels[column] = fill_blanks(texts)  # A label is written once for its rows.
        finer = _pair(groups, texts)
        if finer.max() > groups.max() and (
            column in identifiers or _pair(finer, moments).max() > _pair(groups, moments).max()
        ):
            if column >= 0 and "" in texts:
                reason = "should say which series its row belongs to. Fill it in."
                raise sheet.refusal(rows[(texts == "").argmax()], column, reason)
            groups, keys = finer, [*keys, column]
    limits.check_count(int(groups.max()) + 1, limits.MAX_SERIES, "series")
    for own in np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1]):
        first = own[0]
        yield _RowGroup(
            {n: labels[n][first] for n in keys}, [labels[n][first] for n in usable], own
        )


def _label_columns(block: Block) -> list[int]:
    """Return the columns whose labels may tell one series from another."""
    sheet, names, found = block.sheet, block.headers.names, []
    if block.alone:
        found = [column for column in block.labels if not says(headers.REMARK, names[column])]
    if sheet.turned:  # A line such as `Ticker:, A` that comes again is true of one table only.
        for column in list(found):
            has_one_cell = np.count_nonzero(sheet.kinds[block.periods.rows, column]) == 1
            if has_one_cell and names[column] and names.count(names[column]) > 1:
                found.remove(column)
    return found


def _pair(codes: Array, others: Array) -> Array:
    """Number the distinct pairs in two columns from 0."""
    other_codes, distinct = pd.factorize(others)
    return np.asarray(pd.factorize(codes * len(distinct) + other_codes)[0])
