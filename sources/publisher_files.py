"""Strict readers for publishers' files, whose layouts are known: anything else is refused."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from sources import lazy
from sources.errors import SourceError, listing, quote

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

MISSING = frozenset({"", ".", "NA", "#N/A"})
FIRST_YEAR, LAST_YEAR = 1600, 2199


def require_data(body: bytes) -> None:
    """Refuse what servers send with status 200 in place of a file."""
    start = body[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        raise SourceError("the download is empty")
    if start.startswith(b"<"):
        raise SourceError("the download is an HTML page, not data; the address may have moved")


def csv_rows(body: bytes) -> Iterator[list[str]]:
    """Yield the rows that are not blank."""
    require_data(body)
    text = body.decode("utf-8-sig", errors="replace")
    try:
        yield from filter(any, csv.reader(io.StringIO(text, newline=""), strict=True))
    except csv.Error as error:
        raise SourceError(f"the download is cut short or is not CSV ({error})") from error


def csv_header(rows: Iterator[list[str]], date_headers: Sequence[str]) -> list[str]:
    """Read up to the first row that starts with one of `date_headers`, and return it."""
    for row in rows:
        if row[0] in date_headers:
            return row
    raise SourceError(f"the download has no header row starting with {date_headers[0]}")


def csv_column(
    body: bytes,
    column: str,
    *,
    date_headers: Sequence[str],
    date_format: str = "%Y-%m-%d",
    ends_with_line_break: bool = True,
) -> pd.Series:
    """Return one column. The header is the first row to start with one of `date_headers`."""
    rows = csv_rows(body)
    header = csv_header(rows, date_headers)
    position = find_column(header, column)
    dates, cells = [], []
    for row in rows:
        if len(row) != len(header):
            raise SourceError(
                f"the row for {quote(row[0])} has {len(row)} of {len(header)} cells; "
                "the download is cut short or damaged"
            )
        dates.append(row[0])
        cells.append(row[position])
    if ends_with_line_break and position == len(header) - 1 and not body.endswith((b"\n", b"\r")):
        raise SourceError(
            "the last line has no line break, so its value may be cut short; "
            "if you edited the file, end it with one"
        )
    return tidy(parse_dates(dates, date_format), cells)


def find_column(header: Sequence[object], column: str) -> int:
    """Return the position of a column of values; the first column holds the dates."""
    names = [str(name).strip() for name in header[1:]]
    for position, name in enumerate(names, start=1):
        if name.casefold() == column.casefold():
            return position
    raise SourceError(f"the download holds {listing(names) or 'no values'}, not {column}")


def parse_dates(cells: Sequence[object], date_format: str) -> pd.DatetimeIndex:
    texts = lazy.pandas.Index(cells, dtype=object)
    dates = lazy.pandas.to_datetime(texts, format=date_format, errors="coerce", cache=False)
    if dates.hasnans:
        raise SourceError(f"{quote(cells[dates.isna().argmax()])} is not a date")
    return dates


def parse_period(label: str) -> pd.Period:
    """Read a year, a quarter (`2024 Q3`, `2024Q3`) or a month (`2024 JUL`, `2024M07`)."""
    if re.fullmatch(r"\d{4} ?(Q\d|M\d\d|[A-Z]{3})?", label):
        with suppress(ValueError):
            return lazy.pandas.Period(re.sub(r" ?M(?=\d)", "-", label).replace(" Q", "Q"))
    raise SourceError(f"{quote(label)} is not a year, a quarter or a month")


def tidy(periods: Sequence[datetime], cells: Sequence[object]) -> pd.Series:
    """Return a series as `Download.values` promises it. Missing values are left out."""
    index = lazy.pandas.DatetimeIndex(periods).as_unit("us")
    if index.has_duplicates:
        raise SourceError(f"{index[index.duplicated()][0].date()} appears more than once")
    numbers = list(map(number, cells))
    values = lazy.pandas.Series(numbers, index, dtype=float).dropna().sort_index()
    if values.empty:
        raise SourceError("the download holds no values")
    days = values.index
    for day in (days[0], days[-1]):
        if not FIRST_YEAR <= day.year <= LAST_YEAR:
            raise SourceError(f"{day.date()} is not a plausible date")
    if ends_far_from_the_rest(days.to_numpy()):
        raise SourceError(
            f"{days[-1].date()} is not a plausible date: the one before is {days[-2].date()}"
        )
    return values


def number(cell: object) -> float:
    """Return a finite number, or NaN for a publisher's mark of a missing value."""
    if not isinstance(cell, float):
        text = str(cell).strip()
        if cell is None or text in MISSING:
            return math.nan
        try:
            cell = float(text)
        except ValueError:
            raise SourceError(f"{quote(text)} is not a number") from None
    if math.isinf(cell):
        raise SourceError(f"{quote(cell)} is not a finite number")
    return cell


def ends_far_from_the_rest(days: np.ndarray) -> bool:
    """Return whether the last of these sorted dates is over five years from the one next to it.

    A mistyped year would pass for the newest value and make every later file look cut short.
    Annual series are exempt, as surveys do skip years.
    """
    numpy = lazy.numpy
    gaps = numpy.abs(numpy.diff(days)) / numpy.timedelta64(1, "D")
    return bool(gaps.size and gaps[-1] > 5 * 366 and numpy.median(gaps) <= 100)
