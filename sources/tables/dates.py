"""Reads a column of dates as a whole, since one cell rarely shows its order or its century."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd

from sources.publisher_files import ends_far_from_the_rest
from sources.read_options import ReadOptions
from sources.tables import cell_patterns as patterns
from sources.tables.month_names import in_english
from sources.tables.sheet import Array, Cells, matches

DAY, MONTH, QUARTER, YEAR = 0, 1, 3, 12  # What a date names, as its length in months.
DAY_ZERO = np.datetime64("1899-12-30")  # Spreadsheets count days from it.
NOT_A_DATE = "is not a date. Write it like 2024-03-31, 2024-03, 2024Q1 or 2024."

_NAMED = {"d": "day", "m": "month", "y": "year"}
_ORDERS = ("dmy", "mdy", "ymd")

Fields = dict[str, str]  # The named groups of a date's form. In 01/02/24 they are a, b and c.


@dataclass(frozen=True)
class Dates:
    """The first day and the length in months of each distinct text in a run of dates."""

    starts: Array
    months: Array
    times: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_periods(cells: Cells, options: ReadOptions) -> Dates:
    """Read dates that are periods, refusing what would put a value in the wrong period."""
    dates = read_dates(cells, options)
    late = matches(dates.times, r"2[1-3]:00(:00(\.0+)?)? ?(z|utc|\+00:?00)")
    cells.refuse(late, "may be the next day's midnight moved to UTC. Export dates without a time.")
    finest = dates.months == dates.months.min()
    days = np.unique(dates.starts[finest])
    for run in (days[::-1], days):
        if ends_far_from_the_rest(run):
            reason = "is over five years from any other date. Check its year."
            cells.refuse(finest & (dates.starts == run[-1]), reason)
    return dates


def read_dates(cells: Cells, options: ReadOptions) -> Dates:
    if matches(cells.texts, r"[12]\d{3}-\d\d-\d\d").all():
        with suppress(ValueError):  # The slow way names the date that does not exist.
            return Dates(cells.texts.astype("M8[D]"), np.full(len(cells.texts), DAY))
    notes: list[str] = []
    fields = _fields(cells, notes)
    _settle_counts(cells, fields, options)
    written = set[str]().union(*fields)
    orders: Sequence[str] = [options.dates or "ymd"]
    if "a" in written and not options.dates:
        orders = _ORDERS
    order, starts = _settle_order(cells, fields, orders)
    steps = set(np.diff(np.unique(starts.astype("M8[M]"))).astype(int))
    if steps not in ({MONTH}, {QUARTER}) or not np.ptp(starts.astype("M8[Y]")):
        reason = "may be a day or a year. Write the year in full."  # Unlike 23-Dec, 24-Jan.
        cells.refuse(matches(cells.texts, r"\d\d?-\D+"), reason)
    if "week" in written:
        notes.append("ISO weeks are dated on their Monday.")
    if "a" in written:
        notes.append(f"Dates are in the order {order}.")
    times, months, has_short_years = [], [], False
    for each in fields:
        times.append(each.get("time", ""))
        months.append(_length(each))
        has_short_years |= len(each.get("year") or each["c"]) == 2
    if has_short_years:
        notes.append(f"Two-digit years are read as {str(starts.min())[:4]} onwards.")
    return Dates(starts, np.array(months), times, notes)


def in_order(dates: Array) -> bool:
    """Return whether the dates run oldest first or newest first."""
    steps = np.diff(dates).astype(int)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _fields(cells: Cells, notes: list[str]) -> list[Fields]:
    """Return the year, month and other parts of each text, or refuse one that is not a date."""
    texts = list(map(str.lower, cells.texts))
    if matches(cells.texts, patterns.QUARTER_CODE).all():
        texts = [f"{text[:4]}q{text[4]}" for text in texts]
    elif (serials := np.flatnonzero(matches(cells.texts, patterns.SERIAL))).size:
        notes.append("Five-digit dates are read as spreadsheet day counts (1900 system).")
        for n in serials:
            texts[n] = str(DAY_ZERO + int(float(texts[n])))
    foreign = np.flatnonzero(~matches(texts, f"{patterns.DATE}|{patterns.NUMERIC_DATE}"))
    for n, english in zip(foreign, in_english(cells.texts[foreign]), strict=True):
        texts[n] = english
    fields = list(map(_fields_of, texts))
    if {} in fields:
        raise cells.refusal(fields.index({}), NOT_A_DATE)
    return fields


def _fields_of(text: str) -> Fields:
    for form in patterns.DATE_FORMS:
        found = re.fullmatch(form, text)
        if found:
            return {key: value for key, value in found.groupdict().items() if value}
    return {}


def _settle_counts(cells: Cells, fields: list[Fields], options: ReadOptions) -> None:
    """Decide whether 1947:2 is a month or a quarter."""
    unit = "month"
    if all("count" in each and int(each["count"]) <= 4 for each in fields):
        if options.frequency is None and len({each["year"] for each in fields}) == 1:
            reason = "could be a month or a quarter. Set --frequency monthly or quarterly."
            raise cells.refusal(0, reason)
        if options.frequency != "monthly":
            unit = "quarter"
    for each in fields:
        if "count" in each:
            each[unit] = each.pop("count")


def _settle_order(cells: Cells, fields: list[Fields], orders: Sequence[str]) -> tuple[str, Array]:
    """Return the one order of day, month and year that makes sense of every date, and the dates."""
    valid, even = {}, []
    first_bad, best_order = -1, ""
    for order in orders:
        starts = _starts(fields, order)
        if len(starts) > first_bad:
            first_bad, best_order = len(starts), order
        if len(starts) == len(fields):
            valid[order] = starts
            if _evenly_spaced(starts):
                even.append(order)
    if not valid:
        if "a" not in fields[first_bad]:
            raise cells.refusal(first_bad, NOT_A_DATE)
        reason = f"is not a date in the order {best_order}. Correct it, or set --dates."
        raise cells.refusal(first_bad, reason)
    if len(even) == 1:
        days = pd.DatetimeIndex(valid[even[0]])
        # A few scattered days can look evenly spaced the wrong way round.
        if len(days) >= 20 or days.is_month_start.all() or days.is_month_end.all():
            return even[0], valid[even[0]]
    flags = "--dates " + " or --dates ".join(valid)
    differ = (np.array(list(valid.values())) != valid[best_order]).any(axis=0)
    cells.refuse(differ, f"does not show which is the day and which the month. Set {flags}.")
    return best_order, valid[best_order]


def _evenly_spaced(starts: Array) -> bool:
    gaps = np.sort(np.diff(np.unique(starts)).astype(int))
    return not gaps.size or bool(gaps[-1] <= max(14, 4 * gaps[(len(gaps) - 1) // 2]))


def _starts(fields: list[Fields], order: str) -> Array:
    """Return the dates up to the first that does not exist."""
    keys, ordered, short_years = list(map(_NAMED.__getitem__, order)), [], set()
    for each in fields:
        if "a" in each:
            each = dict(zip(keys, each.values(), strict=False))
        if len(each["year"]) <= 2:
            short_years.add(int(each["year"]))
        ordered.append(each)
    first, days = _first_year(short_years), []
    with suppress(ValueError):
        for each in ordered:
            year = int(each["year"])
            if year < 100:
                year = first + (year - first) % 100
            days.append(str(_start(year, each)))
    return np.array(days, "M8[D]")


def _first_year(short_years: set[int]) -> int:
    """Return where a run of two-digit years starts: after its widest gap, from 1940 if it can."""
    years = sorted(short_years) or [0]
    first = years[int(np.diff(years, prepend=years[-1] - 100).argmax())]
    return first + (1900 if first >= 40 or first != years[0] else 2000)


def _start(year: int, fields: Fields) -> date:
    if "week" in fields:
        return date.fromisocalendar(year, int(fields["week"]), 1)
    if "quarter" in fields:
        quarter = fields["quarter"]
        return date(year, 3 * (patterns.ORDINALS.get(quarter) or int(quarter)) - 2, 1)
    month = re.findall(r"\d+|[a-z]{3}", fields.get("month") or fields.get("month_range", "1"))[0]
    return date(year, patterns.MONTHS.get(month) or int(month), int(fields.get("day", 1)))


def _length(fields: Fields) -> int:
    if fields.keys() & {"a", "day", "week"}:
        return DAY
    if fields.keys() & {"quarter", "month_range"}:
        return QUARTER
    return MONTH if "month" in fields else YEAR
