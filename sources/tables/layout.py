"""Which columns go with which dates, and what each of them holds."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sources import limits
from sources.base import SourceError
from sources.read_options import ReadOptions
from sources.tables import headers
from sources.tables.date_columns import DateColumn, Orientation, RowPeriods, read_row_periods
from sources.tables.dates import DAY_ZERO, NOT_A_DATE
from sources.tables.headers import Headers, distinct_names, read_headers, says
from sources.tables.sheet import Array, Kind, Sheet, matches


@dataclass(frozen=True)
class Block:
    """A column of dates, and the role of each column that it dates."""

    sheet: Sheet
    periods: RowPeriods
    headers: Headers
    alone: bool  # False for terminals' blocks side by side: date, value, date, value.
    values: Array
    labels: list[int]  # Columns that may say which series a row belongs to.
    date_codes: set[int]
    vintage: int | None = None
    valid_until: int | None = None

    @property
    def changes_only(self) -> bool:
        return self.vintage is not None


def find_blocks(way: Orientation, options: ReadOptions) -> list[Block]:
    sheet, date_columns = way
    limits.check_count(sheet.width, limits.MAX_SERIES, "series side by side")
    spans = _spans(sheet, date_columns)
    if not spans:
        raise SourceError("its dates have more words than numbers beside them.")
    first = min((dates for dates, _ in spans), key=lambda dates: dates.top)
    heads = read_headers(sheet, first.top, first.column, np.concatenate([f for _, f in spans]))
    blocks = [_block(sheet, *span, heads, len(spans) == 1, options) for span in spans]
    names = distinct_names(sheet, heads, np.concatenate([each.values for each in blocks]))
    return [replace(each, headers=replace(heads, names=names)) for each in blocks]


def _spans(sheet: Sheet, date_columns: list[DateColumn]) -> list[tuple[DateColumn, Array]]:
    """Return each column of periods, with the columns of figures that it dates."""
    main = max(date_columns, key=DateColumn.rank)
    # A year may be written once for several rows, the last of them included.
    last = max(np.flatnonzero(each.dated)[-1] for each in date_columns)
    kinds = sheet.kinds[main.top : last + 12]
    kinds = kinds[(np.delete(kinds, main.column, axis=1) >= Kind.NUMBER).any(axis=1)]
    worded = ((kinds == Kind.TEXT) | (kinds == Kind.DATE)).sum(axis=0)
    numeric = (kinds >= Kind.NUMBER_AND_MORE).sum(axis=0)
    figures = numeric >= np.maximum(worded, 1)
    if sheet.turned:  # A title or a unit has a line to itself, though it may hold a number.
        figures[: main.column] &= 2 * numeric[: main.column] > len(kinds)
        figures &= (numeric > 1) | (kinds >= Kind.NUMBER).any(axis=0) | (len(kinds) == 1)
        figures &= ~matches(sheet.texts[0], headers.FOOTNOTE)
        above = sheet.kinds[main.dated, : main.column]
        under_figures = (above.all(axis=0) & (above >= Kind.NUMBER).any(axis=0)).any()
        if under_figures and not (main.spelled or main.named):
            raise sheet.refusal(main.top, main.column, "may be a figure. Head the dates 'date'.")
    used = kinds.max(axis=0, initial=0) > Kind.MISSING
    periods = [each for each in date_columns if each is main or _gives_periods(sheet, each, main)]
    figures[[each.column for each in periods]] = False
    spans, run = list[tuple[DateColumn, Array]](), list[DateColumn]()
    ends = [each.column for each in periods[1:]] + [sheet.width]
    for dates, end in zip(periods, ends, strict=True):
        if run and not used[run[-1].column : dates.column].all():
            run = []  # Those dates belong to a series that has no values.
        run.append(dates)
        columns = np.flatnonzero(figures[:end])
        if (columns > dates.column).any() or (columns.size and end == sheet.width):
            spans.append((max(run, key=DateColumn.rank), columns))
            figures[:end], run = False, []
    # Figures before the first dates and none after the last: value, date, value, date.
    repeated = len(spans) > 1 or periods[-1].above[-1:] == periods[0].above[-1:]
    if spans and run and repeated and spans[0][1][0] < spans[0][0].column:
        raise sheet.refusal(main.top, main.column, "follows its values. Put each date first.")
    return spans


def _gives_periods(sheet: Sheet, other: DateColumn, main: DateColumn) -> bool:
    """Return whether a second column of dates gives periods, and not some fact about each row."""
    if not other.may_be_periods or not (other.distinct > 1 or other.named):
        return False
    headed_as_dates = other.above[-1:] == main.above[-1:] or other.named
    if sheet.turned:  # Dates further down the sheet must repeat those above.
        upper, lower = sorted((other.column, main.column))
        apart = (sheet.kinds[main.dated, upper + 1 : lower] >= Kind.NUMBER).any()
        differ = (sheet.texts[main.dated, upper] != sheet.texts[main.dated, lower]).any()
        if apart and differ and (other.spelled or (headed_as_dates and other.above)):
            raise sheet.refusal(main.top, lower, headers.SECOND_TABLE)
        return False
    if headed_as_dates:
        return other.spelled or not main.spelled
    if not (main.named and other.spelled and other.above):
        return other.spelled
    followed = (sheet.kinds[other.dated, other.column + 1 :] >= Kind.NUMBER).any()
    headed_alike = other.above[-1].lower().endswith(main.above[-1].lower())
    if followed and headed_alike and other.column > main.column + 1:
        reason = "may or may not date the values to its right. If it does, head its column 'date'; "
        raise sheet.refusal(other.top, other.column, reason + "if not, move the column to the end.")
    return False


def _block(
    sheet: Sheet, dates: DateColumn, figures: Array, heads: Headers, alone: bool, asked: ReadOptions
) -> Block:
    """Give each column beside the dates its role. `figures` are those that mostly hold numbers."""
    periods, names = read_row_periods(sheet, dates, asked), heads.names
    kinds, numeric = sheet.kinds[periods.rows], set(figures)
    free = sorted(set(np.flatnonzero(kinds.any(axis=0)).tolist()) - periods.columns)
    dated = set(np.flatnonzero((kinds == Kind.DATE).any(axis=0))) - numeric
    repeats = len(periods.labels.texts) < len(periods.rows)

    def headed(word: str) -> list[int]:
        return [n for n in free if says(word, names[n])]

    vintage = [n for n in headed(headers.VINTAGE) if (kinds[:, n] > Kind.MISSING).any()]
    if repeats:  # Otherwise a release date does not show that the value is the first print.
        vintage += [n for n in headed(headers.RELEASE) if n in dated]
    until = headed(headers.VALID_UNTIL)[:1] if vintage else []
    keys = headed(f"{headers.SERIES}|{headers.SUBJECT}") if repeats else []
    codes = {n for n in figures if _is_date_code(sheet, periods, n, names[n])}
    if headed(headers.TIME) and not (dates.named or dates.spelled or sheet.turned):
        raise sheet.refusal(dates.top, headed(headers.TIME)[0], NOT_A_DATE)
    codes |= {*headed(f"{headers.TIME}|half [12]"), *dated & set(headed(headers.NOT_A_PERIOD))}
    first_row = list(zip(names, sheet.texts[periods.rows[0]], strict=True))
    codes |= {n for n in free if sheet.turned and first_row[n] == first_row[periods.main.column]}
    values = sorted(set(free) & numeric - {*codes, *vintage, *until, *keys})
    labels = sorted(set(free) - {*codes, *vintage, *until, *values})
    values = sorted(set(values) - set(headed(r".+\bcode")))
    named = [n for n in headed(headers.VALUE) if n in numeric]
    other_asked = asked.column and asked.column.casefold() in {names[n].casefold() for n in values}
    if named and not other_asked:
        # The other numbers of a long table describe the value: its scale, say.
        long_table = len(labels) > 1 or keys or vintage
        values = named if long_table else sorted(set(values) - set(headed(headers.REMARK)))
    if not values:
        raise SourceError(f"its dates in {sheet.place(periods.main.column)} have no values.")
    return Block(sheet, periods, heads, alone, np.r_[values], labels, codes, *vintage[:1], *until)


def _is_date_code(sheet: Sheet, periods: RowPeriods, column: int, header: str) -> bool:
    """Return whether a column only repeats the dates, as 199001 does, or numbers the rows."""
    texts, starts = sheet.texts[periods.rows, column], periods.dates.starts[periods.labels.codes]
    counter = column < periods.main.column and re.fullmatch(r"|\..*|#|Unnamed: 0|index", header)
    if counter or re.fullmatch(r"\d{4,8} ([*!][A-Za-z]|\d{5,8})|\.excel\w*", header):  # Haver
        return bool(matches(texts, r"\d*").all())
    serials = (starts - DAY_ZERO).astype(int)
    if texts[0][:4] not in (str(starts[0])[:4], str(serials[0])[:4]) or len(set(texts) - {""}) < 2:
        return False
    days = pd.DatetimeIndex(starts)
    months = 100 * days.year + days.month
    forms = (days.year, 10 * days.year + days.quarter, months, 100 * months + days.day, serials)
    return any(((texts == form.astype(str)) | (texts == "")).all() for form in forms)
