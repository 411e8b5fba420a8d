"""A run of dates is read as a whole, because one cell rarely shows its order or its century."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from sources.read_options import ReadOptions
from sources.tables.cells import Array, Cells, matches
from sources.tables.spellings import FORMS, MONTHS, ROMAN, SERIAL

DAY, MONTH, QUARTER, YEAR = 0, 1, 3, 12
"""What a date names, as its length in months."""

Fields = dict[str, str]
_NOT_A_DATE = "is not a date. Write it like 2024-03-31, 2024-03, 2024Q1 or 2024."


class _Stamp(NamedTuple):
    start: date
    months: int


@dataclass(frozen=True)
class Dates:
    """One entry for each distinct text."""

    starts: Array
    months: Array
    times: Sequence[str] = ()
    notes: tuple[str, ...] = ()


def read_dates(cells: Cells, options: ReadOptions) -> Dates:
    if matches(cells.texts, r"[12]\d{3}-\d\d-\d\d").all():
        days = pd.to_datetime(cells.texts.to_pandas(), format="%Y-%m-%d", errors="coerce")
        if days.notna().all():
            return Dates(days.to_numpy("datetime64[D]"), np.zeros(len(days), np.int8))
    fields, notes = _fields(cells)
    _settle_counts(cells, fields, options)
    order, stamps = _settle_order(cells, fields, options.dates)
    if any("a" in each for each in fields):
        notes.append(f"Dates are in the order {order}.")
    starts = _starts(stamps)
    if any(len(each.get("year") or each["c"]) == 2 for each in fields):
        notes.append(f"Two-digit years are read as {str(starts.min())[:4]} onwards.")
    months = np.array([stamp.months for stamp in stamps], np.int8)
    return Dates(starts, months, [each.get("time", "") for each in fields], tuple(notes))


def _fields(cells: Cells) -> tuple[list[Fields], list[str]]:
    texts = [text.lower() for text in cells.texts.to_pylist()]
    notes = []
    if matches(cells.texts, r"(?:19|20)\d\d[1-4]").all():
        texts = [f"{text[:4]}q{text[4]}" for text in texts]
    elif (serials := np.flatnonzero(matches(cells.texts, SERIAL))).size:
        notes.append("Five-digit dates are read as spreadsheet day counts (1900 system).")
        for n in serials.tolist():
            texts[n] = str(np.datetime64("1899-12-30") + int(float(texts[n])))
    fields = []
    for n, text in enumerate(texts):
        found = next(filter(None, (form.fullmatch(text) for form in FORMS)), None)
        if found is None:
            raise cells.refusal(n, _NOT_A_DATE)
        fields.append({key: value for key, value in found.groupdict().items() if value})
    if any("week" in each for each in fields):
        notes.append("ISO weeks are dated on their Monday.")
    return fields, notes


def _settle_counts(cells: Cells, fields: list[Fields], options: ReadOptions) -> None:
    """Decide whether 1947:2 is a month or a quarter."""
    counted = [each for each in fields if "count" in each]
    if not counted:
        return
    unit = "month"
    if all(int(each["count"]) <= 4 for each in counted) and len(counted) == len(fields):
        if options.frequency is None and len({each["year"] for each in counted}) == 1:
            raise cells.refusal(
                0, "could be a month or a quarter. Set --frequency monthly or quarterly."
            )
        unit = "month" if options.frequency == "monthly" else "quarter"
    for each in counted:
        each[unit] = each.pop("count")


def _settle_order(
    cells: Cells, fields: list[Fields], asked: str | None
) -> tuple[str, list[_Stamp]]:
    """The one order of day, month and year that makes sense of every date."""
    unordered = [n for n, each in enumerate(fields) if "a" in each]
    orders = [asked] if asked else ["dmy", "mdy", "ymd"] if unordered else ["ymd"]
    tried = {order: _stamps(fields, order) for order in orders}
    valid = {order: stamps for order, stamps in tried.items() if len(stamps) == len(fields)}
    if not valid:
        order = max(tried, key=lambda order: len(tried[order]))
        bad = len(tried[order])
        reason = f"is not a date in the order {order}. Correct it, or set --dates."
        raise cells.refusal(bad, reason if bad in unordered else _NOT_A_DATE)
    if len({tuple(stamps) for stamps in valid.values()}) == 1:
        return next(iter(valid.items()))
    even = [order for order, stamps in valid.items() if _evenly_spaced(stamps)]
    if len(even) == 1 and _no_coincidence(valid[even[0]]):
        return even[0], valid[even[0]]
    doubt = next(n for n in unordered if len({stamps[n] for stamps in valid.values()}) > 1)
    flags = " or ".join(f"--dates {order}" for order in valid)
    raise cells.refusal(doubt, f"does not show which is the day and which the month. Set {flags}.")


def _starts(stamps: list[_Stamp]) -> Array:
    days = np.array([stamp.start.toordinal() for stamp in stamps])
    return np.asarray(np.datetime64("0001-01-01") + (days - 1))


def in_order(dates: Array) -> bool:
    """Oldest first or newest first."""
    steps = np.diff(dates).astype(int)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _evenly_spaced(stamps: list[_Stamp]) -> bool:
    gaps = np.sort(np.diff(np.unique(_starts(stamps))).astype(int))
    return not gaps.size or bool(gaps[-1] <= max(14, 4 * gaps[(len(gaps) - 1) // 2]))


def _no_coincidence(stamps: list[_Stamp]) -> bool:
    """A few scattered days can look evenly spaced the wrong way round."""
    days = pd.DatetimeIndex(_starts(stamps))
    return len(days) >= 20 or bool(days.is_month_start.all() or days.is_month_end.all())


def _stamps(fields: list[Fields], order: str) -> list[_Stamp]:
    """The dates up to the first that does not exist."""
    keys = [{"d": "day", "m": "month", "y": "year"}[letter] for letter in order]
    ordered = [
        dict(zip(keys, (each["a"], each["b"], each["c"]), strict=True)) if "a" in each else each
        for each in fields
    ]
    first = _first_year({int(each["year"]) for each in ordered if len(each["year"]) <= 2})
    stamps = []
    for each in ordered:
        year = int(each["year"])
        try:
            stamps.append(_stamp(year if year > 99 else first + (year - first) % 100, each))
        except ValueError:
            break
    return stamps


def _first_year(short_years: set[int]) -> int:
    """Where a run of two-digit years starts: after its widest gap, from 1940 if it can."""
    years = sorted(short_years) or [0]
    gaps = np.diff(years, prepend=years[-1] - 100)
    first = years[int(gaps.argmax())]
    return first + (1900 if first >= 40 or first != years[0] else 2000)


def _stamp(year: int, fields: Fields) -> _Stamp:
    if "week" in fields:
        return _Stamp(date.fromisocalendar(year, int(fields["week"]), 1), DAY)
    if "quarter" in fields:
        quarter = ROMAN.get(fields["quarter"]) or int(fields["quarter"])
        return _Stamp(date(year, 3 * quarter - 2, 1), QUARTER)
    if "month" not in fields:
        return _Stamp(date(year, 1, 1), YEAR)
    month = MONTHS.get(fields["month"]) or int(fields["month"])
    return _Stamp(date(year, month, int(fields.get("day", 1))), DAY if "day" in fields else MONTH)


def read_periods(cells: Cells, options: ReadOptions) -> Dates:
    dates = read_dates(cells, options)
    for n, time in enumerate(dates.times):
        if re.fullmatch(r"2[1-3]:00(:00(\.0+)?)? ?(z|utc|\+00:?00)", time):
            raise cells.refusal(
                n, "may be the next day's midnight moved to UTC. Export dates without a time."
            )
    return dates
