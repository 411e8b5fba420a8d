"""Find the columns that tell time, and the period of each row."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from sources.read_options import ReadOptions
from sources.tables import headers
from sources.tables.cell_patterns import QUARTER_CODE, SERIAL
from sources.tables.dates import YEAR, Dates, in_order, read_periods
from sources.tables.headers import DAY, MONTH, QUARTER, WEEK, says, written_above
from sources.tables.sheet import (
    Array,
    Cells,
    Kind,
    Sheet,
    are_parts_of_year,
    classify,
    matches,
    may_be_dates,
)

_JOINTS = {MONTH: "m", QUARTER: "q", WEEK: "w", "period": ":", DAY: "d"}  # As in 2024m03d28.
Orientation = tuple[Sheet, list["DateColumn"]]


@dataclass(frozen=True)
class DateColumn:
    column: int
    top: int  # The first dated row; headers are above it.
    dated: Array  # Which of the sheet's rows have a date here.
    above: list[str]
    named: bool  # Whether a header such as `date` is above it.
    may_be_periods: bool  # False under a header such as `released`.
    spelled: bool  # Whether any of its cells can be nothing but a date.
    distinct: int

    def rank(self) -> tuple[bool, bool, int, int]:
        varies = self.distinct > 1 or self.named or bool(self.dated.sum() == 1)
        return self.may_be_periods, varies, self.named + self.spelled, self.distinct


@dataclass(frozen=True)
class RowPeriods:
    main: DateColumn
    columns: set[int]  # The main one, and those with its months, quarters or days.
    rows: Array
    labels: Cells
    dates: Dates


def orientations(sheet: Sheet) -> list[Orientation]:
    """Return the ways in which time may run, the likelier first."""
    ways = []
    for each in (sheet, sheet.turn()):
        found = _date_columns(each)
        if found:
            ways.append((each, found))
    return sorted(ways, key=_likelihood, reverse=True)


def _likelihood(way: Orientation) -> tuple[bool, bool, int, bool]:
    turned, best = way[0].turned, max(way[1], key=DateColumn.rank)
    # A corner cell such as `vintage` heads the column below it, not the row beside it.
    fits = best.may_be_periods or (turned and says(headers.VINTAGES_BELOW, *best.above[-1:]))
    return fits, not turned and best.named, best.distinct, best.spelled


def _date_columns(sheet: Sheet) -> list[DateColumn]:
    """Return every column of dates that has figures beside it."""
    figures = sheet.kinds >= Kind.NUMBER
    figures_in_row = figures.sum(axis=1, dtype=np.int32)
    width = headers.MAX_HEADER_ROWS if sheet.turned else sheet.width
    likely = 2 * may_be_dates(sheet.kinds[:, :width]).sum(0) > figures[:, :width].sum(0)
    likely[:20] = True  # Day counts, which only a header marks as dates.
    found = []
    for column in np.flatnonzero(likely).tolist():
        found.append(_date_column(sheet, column, figures_in_row > figures[:, column]))
    return list(filter(None, found))


def _date_column(sheet: Sheet, column: int, has_figures: Array) -> DateColumn | None:
    """Return a column of dates, or None. `has_figures` marks the rows with figures elsewhere."""
    texts, kinds = sheet.texts[:, column], sheet.kinds[:, column]
    dated = _dated_rows(sheet, column)
    for row in np.flatnonzero(dated[:-1] & ~dated[1:] & ~has_figures[:-1])[:3]:
        has_figures[row] = Kind.TEXT not in sheet.kinds[row] and _is_divided(sheet, row, column)
    if not (dated & has_figures).any():
        return None
    top = _first_dated_row(sheet, dated, int((dated & has_figures).argmax()))
    dated[:top] = False
    undated_kinds, count = kinds[top:][(has_figures & ~dated)[top:]], dated.sum()
    if count <= (undated_kinds == Kind.NUMBER).sum():
        return None
    numbers, distinct = texts[dated & (kinds != Kind.DATE)], len(pd.unique(texts[dated]))
    above = written_above(sheet, top, column)
    named, periods = says(headers.TIME, *above), not says(headers.NOT_A_PERIOD, *above[-1:])
    if named:
        are_dates = True
    elif 2 * len(numbers) < count:
        in_a_title = count == 1 and (Kind.BLANK in undated_kinds or not periods)
        are_dates = not in_a_title
    elif _heads_figures(sheet, top, column):
        are_dates = False
    elif distinct > 1:
        are_dates = _counts_time(numbers)
    else:
        are_dates = _is_divided(sheet, top, column)
    if not are_dates:
        return None
    return DateColumn(column, top, dated, above, named, periods, len(numbers) < count, distinct)


def _dated_rows(sheet: Sheet, column: int) -> Array:
    """Return which cells of a column may be dates, counting day counts and codes such as 20241."""
    texts, kinds = sheet.texts[:, column], sheet.kinds[:, column]
    dated, plain = may_be_dates(kinds), np.flatnonzero(kinds == Kind.NUMBER)
    if plain.size and says(headers.TIME, *written_above(sheet, int(plain[0]), column)[-1:]):
        dated[plain] = matches(texts[plain], SERIAL)
    elif plain.size > 4 and re.fullmatch(QUARTER_CODE, texts[plain[0]]):
        dated[plain] = matches(texts[plain], QUARTER_CODE).all()
    return dated


def _first_dated_row(sheet: Sheet, dated: Array, first_figures: int) -> int:
    """Return the first date below the headers. Dates may begin before the figures do."""
    has_content = (sheet.kinds[:first_figures] > Kind.MISSING).any(axis=1)
    start = np.flatnonzero(has_content & ~dated[:first_figures]).max(initial=-1) + 1
    return int(start + dated[start:].argmax())


def _heads_figures(sheet: Sheet, top: int, column: int) -> bool:
    """Return whether a date or a figure heads a column, so that its 2019s are figures too."""
    kinds = sheet.kinds[: top + 1, column]
    heading = kinds[np.flatnonzero(kinds)[-2:]]
    return column > 0 and (Kind.DATE in heading or Kind.NUMBER in heading[:-1])


def _is_divided(sheet: Sheet, row: int, column: int) -> bool:
    """Return whether a cell holds a year, with a month or a quarter beside it or below it."""
    near = sheet.texts[row : row + 2, column : column + 2].ravel()
    alone = sheet.kinds[row, column : column + 2].min() < Kind.NUMBER  # Not in a run of figures.
    return bool(alone and re.match(r"\D*\d{4}(?!-..-)", near[0]) and are_parts_of_year(near).any())


def _counts_time(texts: Array) -> bool:
    """Return whether numbers such as 1990 step as dates do, rather than wander as data does."""
    numbers = np.array([int(re.split(r"\D", text)[0]) for text in pd.unique(texts)])
    steps = np.abs(np.diff(numbers))
    codes = (numbers > 9999).all() and (steps <= numbers[1:] / 1000).all()  # At most two years.
    regular = in_order(numbers) and (codes or np.isin(steps, (5, 10, 20)).all())
    return bool(steps.size and (regular or (steps == 1).mean() > 0.6))


def read_row_periods(sheet: Sheet, main: DateColumn, options: ReadOptions) -> RowPeriods:
    rows = np.flatnonzero(main.dated)
    labels = sheet.cells(rows, main.column)
    parts = {}
    if matches(labels.texts, r"\d{4}(\.0|\D*)").all():
        parts = _parts_of_years(sheet, main)
    if parts or _parts_in(sheet, main, main.column).any():
        rows, labels = _join_parts(sheet, main, parts or {main.column: " "})
    dates = read_periods(labels, options)
    # A year written once must stand on the first of its rows, or they get the wrong one.
    carried = rows[~main.dated[rows]]
    if carried.size and not in_order(dates.starts[labels.codes][dates.months[labels.codes] < YEAR]):
        raise sheet.refusal(carried[0], main.column, "needs its year: the dates are out of order.")
    return RowPeriods(main, {main.column, *parts}, rows, labels, dates)


def _parts_of_years(sheet: Sheet, years: DateColumn) -> dict[int, str]:
    """Return the columns that divide a column of years, each with the text that joins it on."""
    found: dict[str, int] = {}
    near = abs(np.arange(sheet.width) - years.column) < 7
    worded = (sheet.kinds[years.top] == Kind.TEXT) & (years.distinct < years.dated.sum())
    for column in np.flatnonzero(near | worded).tolist():
        kinds = sheet.kinds[years.top : np.flatnonzero(years.dated)[-1] + 1, column]
        header = written_above(sheet, years.top, column)[-1:]
        if says(headers.SUBJECT, *header):  # MAR is also Morocco.
            continue
        if 2 * _parts_in(sheet, years, column).sum() > (kinds > Kind.MISSING).sum():
            found[" "] = column
        elif column != years.column and (kinds == Kind.NUMBER).any():
            found |= {joint: column for word, joint in _JOINTS.items() if says(word, *header)}
    parts = [(found[joint], joint) for joint in "m qw:" if joint in found][:1]
    if parts and "d" in found:
        parts.append((found["d"], "d" if "m" in found else " "))
    return dict(parts)


def _parts_in(sheet: Sheet, years: DateColumn, column: int) -> Array:
    """Return which rows of the table name a month or a quarter in this column, without its year."""
    found = np.isin(sheet.kinds[:, column], (Kind.TEXT, Kind.NUMBER_AND_MORE))
    found[: max(years.top - 1, 0)] = False
    found[found] = (sheet.kinds[found] >= Kind.NUMBER).any(axis=1)
    found[found] = are_parts_of_year(sheet.texts[found, column])
    return found


def _join_parts(sheet: Sheet, years: DateColumn, parts: dict[int, str]) -> tuple[Array, Cells]:
    """Give each month or quarter the year beside it, or else the last year above it."""
    first = next(iter(parts))
    carried = _parts_in(sheet, years, first)
    if first != years.column:
        carried |= sheet.kinds[:, first] == Kind.NUMBER
        carried &= sheet.kinds[:, years.column] == Kind.BLANK
    if years.top and carried[years.top - 1]:
        raise sheet.refusal(years.top - 1, first, "has no year. Put the year beside it.")
    carried[: years.top] = False
    rows = np.flatnonzero(years.dated | carried)
    written = pd.Series(sheet.texts[rows, years.column])
    labels = written.where(years.dated[rows]).ffill().str.replace(r".*(\d{4}).*", r"\1", regex=True)
    for column, joint in parts.items():
        part = pd.Series(sheet.texts[rows, column]).str.removesuffix(".0")
        labels += (joint + part.str.zfill(2 if joint in "md" else 0)).where(part != "", "")
    labels = labels.where(carried[rows] | (first != years.column), written)
    codes, distinct = pd.factorize(labels)
    dated = may_be_dates(classify(pa.array(distinct)))[codes]
    if dated.any():  # The other rows are accounted for once the series is chosen.
        rows, labels = rows[dated], labels[dated]
    return rows, Cells.of(labels.to_numpy(object), lambda n: sheet.address(rows[n], first))
