"""Strict readers for publishers' files, whose layouts are known: anything else is refused."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pandas as pd

from sources.base import SourceError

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
    """The rows that are not blank."""
    require_data(body)
    text = body.decode("utf-8-sig", errors="replace")
    try:
        yield from filter(any, csv.reader(io.StringIO(text, newline=""), strict=True))
    except csv.Error as error:
        raise SourceError(f"the download is cut short or is not CSV ({error})") from error


def csv_column(
    body: bytes,
    column: str,
    *,
    date_headers: Sequence[str],
    date_format: str = "%Y-%m-%d",
    ends_with_line_break: bool = True,
) -> pd.Series:
    """One column of a table whose header is the first row to start with one of `date_headers`."""
    rows = csv_rows(body)
    header = next((row for row in rows if row[0] in date_headers), None)
    if header is None:
        raise SourceError(f"the download has no header row starting with {date_headers[0]}")
    position = find_column(header, column)
    dates, cells = [], []
    for row in rows:
        if len(row) != len(header):
            raise SourceError(
                f"the row for {row[0][:30]!r} has {len(row)} of {len(header)} cells; "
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
    """The position of a column of values; the first column holds the dates."""
    names = [str(name).strip() for name in header[1:]]
    for position, name in enumerate(names, start=1):
        if name.casefold() == column.casefold():
            return position
    found = ", ".join(names[:12])[:200] + (", ..." if len(names) > 12 else "")
    raise SourceError(f"the download holds {found or 'no values'}, not {column}")


def parse_dates(cells: Sequence[object], date_format: str) -> pd.DatetimeIndex:
    dates = pd.to_datetime(pd.Index(cells, dtype=object), format=date_format, errors="coerce")
    if dates.hasnans:
        raise SourceError(f"{str(cells[dates.isna().argmax()])[:30]!r} is not a date")
    return dates


def parse_period(label: str) -> pd.Period:
    """A year, a quarter (`2024 Q3`, `2024Q3`) or a month (`2024 JUL`, `2024M07`)."""
    if re.fullmatch(r"\d{4} ?(Q\d|M\d\d|[A-Z]{3})?", label):
        with suppress(ValueError):
            return pd.Period(re.sub(r" ?M(?=\d)", "-", label).replace(" Q", "Q"))
    raise SourceError(f"{label[:30]!r} is not a year, a quarter or a month")


def tidy(periods: pd.DatetimeIndex, cells: Sequence[object]) -> pd.Series:
    """The shape that `Download.values` promises. Missing values are left out."""
    if periods.has_duplicates:
        raise SourceError(f"{periods[periods.duplicated()][0].date()} appears more than once")
    values = pd.Series([number(cell) for cell in cells], periods.as_unit("us"), dtype=float)
    values = values.dropna().sort_index()
    if values.empty:
        raise SourceError("the download holds no values")
    _refuse_absurd_dates(values.index)
    return values


def number(cell: object) -> float:
    """A finite number, or NaN for a publisher's mark of a missing value."""
    if cell is None or (isinstance(cell, str) and cell.strip() in MISSING):
        return math.nan
    try:
        value = cell if isinstance(cell, float) else float(str(cell))
    except ValueError:
        raise SourceError(f"{str(cell)[:30]!r} is not a number") from None
    if math.isinf(value):
        raise SourceError(f"{str(cell)[:30]!r} is not a finite number")
    return value


def _refuse_absurd_dates(periods: pd.DatetimeIndex) -> None:
    for period in (periods[0], periods[-1]):
        if not FIRST_YEAR <= period.year <= LAST_YEAR:
            raise SourceError(f"{period.date()} is not a plausible date")
    # A mistyped year would pass for the newest value and make every later file look cut short.
    # Annual series are exempt, as surveys do skip years.
    gaps = (periods[1:] - periods[:-1]).days.to_series()
    if len(gaps) and gaps.median() < 100 and gaps.iloc[-1] > 5 * 366:
        raise SourceError(
            f"{periods[-1].date()} is not a plausible date: the one before is {periods[-2].date()}"
        )
