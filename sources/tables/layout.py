"""Which columns go with which dates, and what each of them holds."""

import re
from dataclasses import dataclass, replace
from operator import attrgetter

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
from sources.tables.year_by_month import refuse_undated_months

_CHANGE = r".*(%|percent|per cent|change|growth).*"
_PERCENT = r"(\S+ )?(%|percent(age)?|per cent)( \S+)?"
_SAME_MEASURE = (
    r"[^\pL%]*|\W*(actual|outturn|histor|forecast|project|estimate|prelim|provisional|revised"
    r"|continued|(series )?break( in series)?)\w*( data| values)?\W*"
)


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
    headings: Array  # Row and column of each heading among the dates that may change the measure.
    units: list[int]  # Columns that give the unit of each row.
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
    dates, figures = zip(*spans, strict=True)
    first = min(dates, key=attrgetter("top"))
    heads = read_headers(sheet, first.top, first.column, np.concatenate(figures))
    blocks = [_block(sheet, *span, heads, len(spans) == 1, options) for span in spans]
    names = distinct_names(sheet, heads, np.concatenate([each.values for each in blocks]))
    return [replace(each, headers=replace(heads, names=names)) for each in blocks]


def _spans(sheet: Sheet, date_columns: list[DateColumn]) -> list[tuple[DateColumn, Array]]:
    """Return each column of periods, with the columns of figures that it dates."""
    main = max(date_columns, key=DateColumn.rank)
    # A year may be written once for several rows, the last of them included.
    last = max(np.flatnonzero(each.dated)[-1] for each in date_columns)
    body = sheet.kinds[main.top : last + 12]
    body = body[(np.delete(body, main.column, axis=1) >= Kind.NUMBER).any(axis=1)]
    figures, used = _columns_of_figures(sheet, main, body), body.max(0, initial=0) > Kind.MISSING
    periods = [each for each in date_columns if each is main or _gives_periods(sheet, each, main)]
    starts = [each.column for each in periods]
    figures[starts] = False
    spans, run = list[tuple[DateColumn, Array]](), list[DateColumn]()
    for dates, end in zip(periods, [*starts[1:], sheet.width], strict=True):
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


def _columns_of_figures(sheet: Sheet, main: DateColumn, body: Array) -> Array:
    """Return which columns hold more numbers than words, given the kinds of the table's body."""
    worded = ((body == Kind.TEXT) | (body == Kind.DATE)).sum(axis=0)
    numeric = (body >= Kind.NUMBER_AND_MORE).sum(axis=0)
    figures: Array = numeric >= np.maximum(worded, 1)
    if sheet.turned:  # A title or a unit has a line to itself, though it may hold a number.
        figures[: main.column] &= 2 * numeric[: main.column] > len(body)
        figures &= (numeric > 1) | (body >= Kind.NUMBER).any(axis=0) | (len(body) == 1)
        figures &= ~matches(sheet.texts[0], headers.FOOTNOTE)
        above = sheet.kinds[main.dated, : main.column]
        under_figures = (above.all(axis=0) & (above >= Kind.NUMBER).any(axis=0)).any()
        if under_figures and not (main.spelled or main.named):
            raise sheet.refusal(main.top, main.column, "may be a figure. Head the dates 'date'.")
    return figures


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
    kinds, numeric = sheet.kinds[periods.rows], set(figures.tolist())
    free = _columns_with(kinds) - periods.columns
    dated = _columns_with(kinds == Kind.DATE) - numeric

    def headed(word: str) -> set[int]:
        return {column for column in free if says(word, names[column])}

    vintages = sorted(headed(headers.VINTAGE) & _columns_with(kinds > Kind.MISSING))
    keys, ends = set[int](), list[int]()
    # Unless periods repeat, a release date does not show that the value is the first print.
    if len(periods.labels.texts) < len(periods.rows):
        vintages += sorted(headed(headers.RELEASE) & dated)
        keys = headed(f"{headers.SERIES}|{headers.SUBJECT}")
    if vintages:
        ends = sorted(headed(headers.VALID_UNTIL))[:1]
    if headed(headers.TIME) and not (dates.named or dates.spelled or sheet.turned):
        raise sheet.refusal(dates.top, min(headed(headers.TIME)), NOT_A_DATE)
    codes = _date_codes(sheet, periods, names, numeric, free)
    codes |= headed(f"{headers.TIME}|half [12]") | (headed(headers.NOT_A_PERIOD) & dated)
    others = free - {*codes, *vintages, *ends}
    values = (others & numeric) - keys
    labels = sorted(others - values)
    values -= headed(r".+\bcode")
    named = headed(headers.VALUE) & numeric
    other_asked = asked.column and asked.column.casefold() in {names[n].casefold() for n in values}
    if named and not other_asked:
        # The other numbers of a long table describe the value: its scale, say.
        long_table = len(labels) > 1 or keys or vintages
        values = named if long_table else values - headed(headers.REMARK)
    if not values:
        refuse_undated_months(sheet, dates.distinct)
        raise SourceError(f"its dates in {sheet.place(periods.main.column)} have no values.")
    columns = np.array(sorted(values))
    own, units = np.r_[dates.column, columns], []
    if alone:
        own, units = np.arange(sheet.width), _unit_columns(sheet, periods, names, free - values)
    roles = columns, labels, codes, _headings(sheet, periods, own, labels), units
    return Block(sheet, periods, heads, alone, *roles, *vintages[:1], *ends)


def _columns_with(marked: Array) -> set[int]:
    return set(np.flatnonzero(marked.any(axis=0)).tolist())


def _date_codes(
    sheet: Sheet, periods: RowPeriods, names: list[str], numeric: set[int], free: set[int]
) -> set[int]:
    """Return the columns that number the rows, or give their dates a second time."""
    codes = {column for column in numeric if _is_date_code(sheet, periods, column, names[column])}
    if sheet.turned:  # The line of dates may come again further down.
        first_row, main = sheet.texts[periods.rows[0]], periods.main.column
        for column in free:
            if (names[column], first_row[column]) == (names[main], first_row[main]):
                codes.add(column)
    return codes


def _unit_columns(
    sheet: Sheet, periods: RowPeriods, names: list[str], columns: set[int]
) -> list[int]:
    """Return the columns headed as units, and the full columns of labels that include `Percent`."""
    found = []
    for column in sorted(columns):
        if says(headers.UNIT_OF_ROW, names[column]):
            found.append(column)
        elif sheet.kinds[periods.rows, column].all() and not says(headers.REMARK, names[column]):
            labels = pd.unique(sheet.texts[periods.rows, column])
            if matches(labels, _PERCENT).any() and not sheet.turned:
                found.append(column)
    return found


def _headings(sheet: Sheet, periods: RowPeriods, columns: Array, labels: list[int]) -> Array:
    """Return the cells, in order of row, from which on the figures may measure something else."""
    first, last, found = periods.rows[0], periods.rows[-1], []
    undated = np.ones(last + 1, bool)
    undated[:first] = undated[periods.rows] = False
    rows = np.flatnonzero(undated)
    kinds = sheet.kinds[np.ix_(rows, columns)]
    words = (kinds == Kind.TEXT) | (kinds == Kind.NUMBER_AND_MORE)
    down, across = np.nonzero(words & (words == (kinds != Kind.BLANK)).all(axis=1)[:, None])
    if down.size:
        cells = np.column_stack([rows[down], columns[across]])
        texts, at_top = sheet.texts[*cells.T], set(sheet.texts[:first].flat)
        repeated = np.array([text in at_top for text in texts])  # As on each printed page.
        found += cells[~repeated & ~matches(texts, f"{_SAME_MEASURE}|{headers.FOOTNOTE}")].tolist()
    if sheet.turned:
        found += _headings_above_dates(sheet, periods, labels)
    return np.array(sorted(found), int).reshape(-1, 2)


def _headings_above_dates(sheet: Sheet, periods: RowPeriods, labels: list[int]) -> list[list[int]]:
    """Return the cells at which a line above dates that run across turns to changes, or back."""
    last, found = periods.rows[-1], []
    for column in labels:
        written = periods.rows[sheet.kinds[periods.rows, column] != Kind.BLANK]
        unbroken = len(written) == periods.rows.searchsorted(written[-1]) + 1
        if sheet.kinds[0, column] and (len(written) == 1 or (unbroken and written[-1] < last)):
            continue  # A title that commas have split, or a line such as `Unit:,,Percent`.
        changes = matches(sheet.texts[written, column], _CHANGE)
        found += [[row, column] for row in written[np.diff(changes, prepend=False)]]
    return found


def _is_date_code(sheet: Sheet, periods: RowPeriods, column: int, header: str) -> bool:
    """Return whether a column numbers the rows, or repeats the dates as 199001 and 1990.04 do."""
    texts, starts = sheet.texts[periods.rows, column], periods.dates.starts[periods.labels.codes]
    counter = column < periods.main.column and re.fullmatch(r"|\..*|#|Unnamed: 0|index", header)
    if counter or re.fullmatch(r"\d{4,8} ([*!][A-Za-z]|\d{5,8})|\.excel\w*", header):  # Haver
        return bool(matches(texts, r"\d*").all())
    serials = (starts - DAY_ZERO).astype(int)
    if texts[0][:4] not in (str(starts[0])[:4], str(serials[0])[:4]) or len(set(texts) - {""}) < 2:
        return False
    written = sheet.kinds[periods.rows, column] > Kind.MISSING
    numbers = pd.to_numeric(pd.Series(texts[written]).str.replace(",", "."), errors="coerce")
    days = pd.DatetimeIndex(starts[written])
    quarters, months = 10 * days.year + days.quarter, 100 * days.year + days.month
    forms = (quarters, quarters / 10, months, months / 100, 100 * months + days.day)
    if any((numbers == form).all() for form in (*forms, serials[written])):
        return True
    # A year with a fraction may mark the start, the middle or the end of its period.
    fraction, steps = numbers.to_numpy() - days.year, np.diff(np.unique(serials))
    slack_days = 5 + (np.median(steps) if steps.size else 0)
    near = abs(365 * fraction - days.day_of_year) <= slack_days
    return bool((near & (fraction >= 0) & (fraction <= 1)).all())
