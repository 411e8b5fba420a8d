"""Find the columns that tell time, and the period of each row."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sources.read_options import ReadOptions
from sources.tables import headers
from sources.tables.dates import YEAR, Dates, in_order, read_periods
from sources.tables.headers import says, written_above
from sources.tables.sheet import Array, Cells, Kind, Sheet, matches
from sources.tables.spellings import SERIAL

_JOINTS = {
    headers.MONTH: "m",
    headers.QUARTER: "q",
    headers.WEEK: "w",
    "period": ":",
    headers.DAY: "d",
}
"""What joins a number under each header to its year, as in 2024m03d28."""


@dataclass(frozen=True)
class DateColumn:
    column: int
    top: int
    """The first dated row; headers are above it."""
    dated: Array
    """Which of the sheet's rows have a date here."""
    above: list[str]
    spelled: bool
    """Whether any of its cells can be nothing but a date."""
    distinct: int

    @property
    def may_be_periods(self) -> bool:
        return not says(headers.NOT_A_PERIOD, *self.above[-1:])

    @property
    def named(self) -> bool:
        return says(headers.TIME, *self.above)

    def rank(self) -> tuple[bool, bool, int, int]:
        varies = self.distinct > 1 or self.named
        return self.may_be_periods, varies, self.named + self.spelled, self.distinct


Orientation = tuple[Sheet, list[DateColumn]]


@dataclass(frozen=True)
class Timeline:
    main: DateColumn
    columns: set[int]
    """The main column, and those with its months, quarters or days if it holds years."""
    rows: Array
    labels: Cells
    dates: Dates


def orientations(sheet: Sheet) -> list[Orientation]:
    """The ways in which time may run, the likelier first."""

    def merit(way: Orientation) -> tuple[bool, bool, int]:
        turned, best = way[0].turned, max(way[1], key=DateColumn.rank)
        # Such a corner cell heads the column below it, not the row beside it.
        beside_vintages = turned and says(headers.VINTAGES_BELOW, *best.above[-1:])
        return best.may_be_periods or beside_vintages, not turned and best.named, best.distinct

    ways = [(each, found) for each in (sheet, sheet.turn()) if (found := _date_columns(each))]
    return sorted(ways, key=merit, reverse=True)


def _date_columns(sheet: Sheet) -> list[DateColumn]:
    """Every column of dates that has figures beside it."""
    figures = sheet.kinds >= Kind.NUMBER
    beside = figures.sum(axis=1, dtype=np.int32)
    width = headers.MAX_HEADER_ROWS if sheet.turned else sheet.width
    kinds = sheet.kinds[:, :width]
    likely = 2 * np.isin(kinds, (Kind.DATE, Kind.NUMERIC_DATE)).sum(0) > figures[:, :width].sum(0)
    likely[:20] = True  # Day counts, which only a header marks as dates.
    found = (_date_column(sheet, int(n), beside > figures[:, n]) for n in np.flatnonzero(likely))
    return list(filter(None, found))


def _date_column(sheet: Sheet, column: int, has_figures: Array) -> DateColumn | None:
    texts, kinds = sheet.texts[:, column], sheet.kinds[:, column]
    dated = (kinds == Kind.DATE) | (kinds == Kind.NUMERIC_DATE)
    plain = np.flatnonzero(kinds == Kind.NUMBER)
    if plain.size and says(headers.TIME, *written_above(sheet, int(plain[0]), column)[-1:]):
        dated[plain] = matches(texts[plain], SERIAL)
    if not (dated & has_figures).any():
        return None
    top = int((dated & has_figures).argmax())
    undated = np.flatnonzero(~dated[:top] & (sheet.kinds[:top] > Kind.MISSING).any(axis=1))
    start = undated[-1] + 1 if undated.size else 0  # Dates may begin before the figures do.
    top = int(start + dated[start:].argmax())
    dated[:top] = False
    if dated.sum() <= (kinds[top:][~dated[top:]] == Kind.NUMBER).sum():
        return None
    distinct, spelled = pd.unique(texts[dated]), bool((kinds[dated] == Kind.DATE).any())
    above = written_above(sheet, top, column)
    found = DateColumn(column, top, dated, above, spelled, len(distinct))
    return found if spelled or found.named or _counts_time(distinct) else None


def _counts_time(texts: Array) -> bool:
    """Whether numbers such as 1990 step as dates do, rather than wander as data does."""
    numbers = np.array([int(re.split(r"\D", text)[0]) for text in texts])
    steps = np.diff(numbers)
    if not steps.size:
        return False
    sorted_ = (steps > 0).all() or (steps < 0).all()
    steady = (np.abs(steps) == 1).mean() > 0.6
    return bool(steady or (sorted_ and (numbers.min() > 9999 or (steps % 5 == 0).all())))


def read_timeline(sheet: Sheet, main: DateColumn, options: ReadOptions) -> Timeline:
    rows = np.flatnonzero(main.dated)
    labels = sheet.cells(rows, main.column)
    parts = _parts_of_years(sheet, main) if matches(labels.texts, r"\d{4}(\.0|\D*)").all() else {}
    if parts:
        rows, labels = _joined(sheet, main, parts)
    dates = read_periods(labels, options)
    # A year written once must stand on the first of its rows, or they get the wrong one.
    carried = rows[~main.dated[rows]]
    if carried.size and not in_order(dates.starts[labels.codes][dates.months[labels.codes] < YEAR]):
        reason = "needs its year: the rows are not in date order."
        raise sheet.refusal(carried[0], main.column, reason)
    return Timeline(main, {main.column, *parts}, rows, labels, dates)


def _parts_of_years(sheet: Sheet, years: DateColumn) -> dict[int, str]:
    """Columns that divide a column of years, each with the text that joins it on."""
    found: dict[str, int] = {}
    for column in range(max(0, years.column - 6), min(sheet.width, years.column + 7)):
        kinds = sheet.kinds[years.top :, column]
        header = written_above(sheet, years.top, column)[-1:]
        if says(headers.SUBJECT, *header):  # MAR is also Morocco.
            continue
        if 2 * (kinds == Kind.PART).sum() > (kinds > Kind.MISSING).sum():
            found[" "] = column
        elif column != years.column and (kinds == Kind.NUMBER).any():
            found |= {joint: column for word, joint in _JOINTS.items() if says(word, *header)}
    joint = next((joint for joint in "m qw:" if joint in found), None)
    if joint is None:
        return {}
    day = {found["d"]: "d" if joint == "m" else " "} if "d" in found else {}
    return {found[joint]: joint, **day}


def _joined(sheet: Sheet, years: DateColumn, parts: dict[int, str]) -> tuple[Array, Cells]:
    """Each month or quarter with the year beside it, or else the last year above it."""
    first = next(iter(parts))
    has_part = np.isin(sheet.kinds[:, first], (Kind.PART, Kind.NUMBER))
    carried = has_part & (sheet.kinds[:, years.column] == Kind.BLANK)
    if years.top and carried[years.top - 1]:
        raise sheet.refusal(years.top - 1, first, "has no year. Put the year beside it.")
    carried[: years.top] = False
    rows = np.flatnonzero(years.dated | carried)
    labels = pd.Series(sheet.texts[rows, years.column]).where(years.dated[rows]).ffill().str[:4]
    for column, joint in parts.items():
        part = pd.Series(sheet.texts[rows, column]).str.removesuffix(".0")
        labels += (joint + part.str.zfill(2 if joint in "md" else 0)).where(part != "", "")
    return rows, Cells.of(labels.to_numpy(object), lambda n: sheet.address(rows[n], first))
