"""Which columns go with which dates, and what each of them holds."""

import re
from dataclasses import dataclass

import numpy as np

from sources import limits
from sources.base import SourceError
from sources.read_options import ReadOptions
from sources.tables import headers
from sources.tables.headers import Headers, distinct_names, read_headers, says
from sources.tables.sheet import Array, Kind, Sheet, matches
from sources.tables.timeline import DateColumn, Orientation, Timeline, read_timeline


@dataclass(frozen=True)
class Roles:
    values: Array
    labels: list[int]
    """Columns that may say which series a row belongs to."""
    vintage: int | None
    valid_until: int | None


@dataclass(frozen=True)
class Block:
    """A column of dates and the columns that it dates."""

    sheet: Sheet
    timeline: Timeline
    roles: Roles
    headers: Headers
    names: dict[int, str]
    """A name of its own for each column of values."""
    alone: bool
    """False where blocks stand side by side, as terminals export them: date, value, date, value."""

    @property
    def changes_only(self) -> bool:
        return self.roles.vintage is not None


def find_blocks(way: Orientation, options: ReadOptions) -> list[Block]:
    sheet, date_columns = way
    limits.check_count(sheet.width, limits.MAX_SERIES, "series side by side")
    spans = _spans(sheet, date_columns)
    if not spans:
        raise SourceError("its dates have more words than numbers beside them.")
    first = min((dates for dates, _ in spans), key=lambda dates: dates.top)
    heads = read_headers(sheet, first.top, first.column, np.concatenate([f for _, f in spans]))
    found = []
    for dates, figures in spans:
        timeline = read_timeline(sheet, dates, options)
        found.append((timeline, _roles(sheet, timeline, figures, heads.names, options.column)))
    names = distinct_names(sheet, heads, np.concatenate([roles.values for _, roles in found]))
    return [Block(sheet, *each, heads, names, alone=len(found) == 1) for each in found]


def _spans(sheet: Sheet, date_columns: list[DateColumn]) -> list[tuple[DateColumn, Array]]:
    """Each column of periods, with the columns of figures that it dates."""
    main = max(date_columns, key=DateColumn.rank)
    # A year may be written once for several rows, the last of them included.
    last = max(np.flatnonzero(each.dated)[-1] for each in date_columns)
    kinds = sheet.kinds[main.top : last + (1 if main.spelled else 12)]
    worded = np.isin(kinds, (Kind.TEXT, Kind.DATE, Kind.PART)).sum(axis=0)
    figures = (kinds >= Kind.NUMBER_AND_MORE).sum(axis=0) >= np.maximum(worded, 1)
    used = kinds.max(axis=0) > Kind.MISSING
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
        reason = "follows its values. Put each date column first."
        raise sheet.refusal(main.top, main.column, reason)
    return spans


def _gives_periods(sheet: Sheet, other: DateColumn, main: DateColumn) -> bool:
    """Whether a second column of dates gives periods, rather than some fact about each row."""
    if sheet.turned or not other.may_be_periods or not (other.distinct > 1 or other.named):
        return False
    if other.above[-1:] == main.above[-1:] or other.named:
        return other.spelled or not main.spelled
    if not (main.named and other.spelled and other.above):
        return other.spelled
    followed = (sheet.kinds[other.dated, other.column + 1 :] >= Kind.NUMBER).any()
    headed_alike = other.above[-1].lower().endswith(main.above[-1].lower())
    if followed and headed_alike and other.column > main.column + 1:
        raise sheet.refusal(
            other.top,
            other.column,
            "may or may not date the values to its right. If it does, head its column 'date'; "
            "if not, move the column to the end.",
        )
    return False


def _roles(
    sheet: Sheet, timeline: Timeline, figures: Array, names: list[str], asked: str | None
) -> Roles:
    """`figures` are the columns that mostly hold numbers; `asked` is the user's `column`."""
    kinds, numeric = sheet.kinds[timeline.rows], set(figures)
    free = [int(n) for n in np.flatnonzero(kinds.any(axis=0)) if n not in timeline.columns]
    dated = set(np.flatnonzero((kinds == Kind.DATE).any(axis=0))) - numeric
    repeats = len(timeline.labels.texts) < len(timeline.rows)

    def headed(word: str) -> list[int]:
        return [n for n in free if says(word, names[n])]

    vintage = [n for n in headed(headers.VINTAGE) if (kinds[:, n] > Kind.MISSING).any()]
    if repeats:  # Otherwise a release date does not show that the value is the first print.
        vintage += [n for n in headed(headers.RELEASE) if n in dated]
    until = headed(headers.VALID_UNTIL) if vintage else []
    keys = headed(f"{headers.SERIES}|{headers.SUBJECT}") if repeats else []
    taken = {*vintage, *until, *headed(headers.TIME), *dated & set(headed(headers.NOT_A_PERIOD))}
    taken |= {n for n in figures if _numbers_the_rows(sheet, timeline, n, names[n])}
    values = [n for n in free if n in numeric and n not in taken and n not in keys]
    labels = sorted(set(free) - taken - set(values))
    named = [n for n in headed(headers.VALUE) if n in numeric]
    other_asked = asked and asked.casefold() in {names[n].casefold() for n in values}
    if named and (len(labels) > 1 or keys or vintage) and not other_asked:
        values = named  # The other numbers of a long table describe the value: its scale, say.
    if not values:
        place = sheet.place(timeline.main.column)
        raise SourceError(f"it has dates in {place} but no values beside them.")
    return Roles(np.array(values), labels, next(iter(vintage), None), next(iter(until), None))


def _numbers_the_rows(sheet: Sheet, timeline: Timeline, column: int, header: str) -> bool:
    """A row number or a date code, as written left of the dates by pandas, R and Haver."""
    if column > timeline.main.column or not re.fullmatch(r"|\..*|#|Unnamed: 0|index", header):
        return False
    return bool(matches(sheet.cells(timeline.rows, column).texts, r"\d+").all())
