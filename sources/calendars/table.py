"""A release's dates in a table: a row for each date, with or without a time and a name."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from sources.calendars.base import ScheduledDate
from sources.calendars.release_titles import titles_of
from sources.errors import SourceError, listing
from sources.read_options import ReadOptions
from sources.tables.dates import DAY, read_dates
from sources.tables.file_formats import read_sheets
from sources.tables.sheet import Array, Kind, Sheet, matches

_NAME_WORDS = ("name", "title", "subject", "summary", "event", "indicator", "report", "release")
"""What heads the column of names, likeliest first."""
_OTHER_DATES = {"period", "reference", "observation", "end", "updated", "previous", "next"}
_UNSET = r"tb[acd]|to be \w+|postponed|cancell?ed"
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", re.IGNORECASE)
_TIME = re.compile(
    r"(?P<hour>\d\d?)(?:[:.h]?(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?| ?(?=[ap]))"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?\(?(?P<zone>[a-z]+|[-+]\d\d(?::?\d\d)?)?\)?"
)
ZONES = {
    **dict.fromkeys(("et", "est", "edt", "eastern"), "America/New_York"),
    **dict.fromkeys(("ct", "cst", "cdt", "central"), "America/Chicago"),
    **dict.fromkeys(("pt", "pst", "pdt", "pacific"), "America/Los_Angeles"),
    **dict.fromkeys(("cet", "cest"), "Europe/Berlin"),
    **dict.fromkeys(("bst", "uk", "london"), "Europe/London"),
    **dict.fromkeys(("z", "utc", "gmt"), "UTC"),
}


@dataclass(frozen=True)
class _Layout:
    """The first row of dates, and which column holds what."""

    first_row: int
    date: int
    time: int | None = None
    name: int | None = None
    zone: int | None = None
    status: int | None = None
    header_zone: ZoneInfo | None = None
    """The time zone that a header names, as in "Time (UTC)"."""


def read_schedule(
    body: bytes, name: str | None, zone: ZoneInfo, options: ReadOptions
) -> list[ScheduledDate]:
    """Return the dates in the rows called `name`, unless cancelled. `zone` is for bare times."""
    sheet, layout = _find_schedule(body, options)
    rows = _entries(sheet, layout, name)
    chosen = _rows_of(name, sheet, layout, rows)
    standing = ~matches(sheet.texts[:, layout.date], _UNSET)
    if layout.status is not None:
        standing &= ~matches(sheet.texts[:, layout.status], _UNSET)
    # Other releases' dates are read too, as they help to show the order of day and month.
    dated = sheet.kinds[rows, layout.date] == Kind.DATE
    keep = (chosen | dated) & standing[rows]
    rows, chosen = rows[keep], chosen[keep]
    if not chosen.any():
        return []
    cells = sheet.cells(rows, layout.date)
    days = read_dates(cells, options)
    is_chosen = np.isin(np.arange(len(cells.texts)), cells.codes[chosen])
    cells.refuse(is_chosen & (days.months != DAY), "does not name a day. Write it like 2026-01-09.")
    dates = []
    for row, code in zip(rows[chosen], cells.codes[chosen], strict=True):
        time_in_date = days.times[code] if days.times else ""
        dates.append(_with_time(days.starts[code].item(), time_in_date, sheet, layout, row, zone))
    return dates


def _find_schedule(body: bytes, options: ReadOptions) -> tuple[Sheet, _Layout]:
    if body.strip() and not re.search(rb"[,;\t|\0]", body):
        body += b"\n,"  # The table reader needs two columns, and a bare list of dates has one.
    found = {}
    for title, sheet in read_sheets(body, options):
        sheet = _without_weekdays(sheet)
        layout = _headed_layout(sheet) or _bare_layout(sheet)
        if layout is not None:
            found[title] = sheet, layout
    if len(found) > 1:
        raise SourceError(f"several sheets hold dates. Set sheet to one of {listing(found)}.")
    if not found:
        raise SourceError("found no column of dates. Head the columns date, time and name.")
    return found.popitem()[1]


def _without_weekdays(sheet: Sheet) -> Sheet:
    """Return the sheet less the weekday in dates like the BLS's "Friday, January 09, 2026"."""
    texts, kinds = sheet.texts.copy(), sheet.kinds.copy()
    spelled = matches(texts.ravel(), rf"{_WEEKDAY.pattern[1:]}.*\d.*\d\d.*").reshape(texts.shape)
    texts[spelled] = [_WEEKDAY.sub("", text) for text in texts[spelled]]
    kinds[spelled] = Kind.DATE
    return replace(sheet, texts=texts, kinds=kinds)


def _headed_layout(sheet: Sheet) -> _Layout | None:
    """Return the layout under the first row that heads a column of dates and holds no date."""
    for row in range(min(len(sheet.texts), 50)):
        headers = list(map(_words, sheet.texts[row]))
        if (sheet.kinds[row] == Kind.DATE).any():
            continue
        date_column = _date_column(sheet, row, headers)
        if date_column is None:
            continue
        time_column = _column(headers, ("time",), _OTHER_DATES | {"date", "zone"})
        header_zone = None
        for word in headers[date_column if time_column is None else time_column] & ZONES.keys():
            header_zone = ZoneInfo(ZONES[word])
        return _Layout(
            row + 1,
            date_column,
            time_column,
            name=_column(headers, _NAME_WORDS, {"date", "day", "time", "period", "id"}),
            zone=_column(headers, ("timezone", "zone", "tz"), set()),
            status=_column(headers, ("status",), set()),
            header_zone=header_zone,
        )
    return None


def _words(header: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", header)}


def _date_column(sheet: Sheet, row: int, headers: list[set[str]]) -> int | None:
    """Return the column whose header speaks of a date, and under which there are dates."""
    below = sheet.kinds[row + 1 :]
    if np.count_nonzero(sheet.kinds[row]) == 1 and np.count_nonzero(below.any(axis=0)) > 1:
        return None  # A title, such as "Release dates".
    columns = []
    for column, words in enumerate(headers):
        is_headed = words & {"date", "dates", "day", "datetime"} and not words & _OTHER_DATES
        if is_headed and (below[:, column] > Kind.TEXT).any():
            columns.append(column)
    columns = [each for each in columns if "release" in headers[each]] or columns
    columns = [each for each in columns if "day" not in headers[each]] or columns
    if len(columns) > 1:
        raise SourceError(
            f"it has dates under {listing(sheet.texts[row, columns])}. "
            "Head one column 'release date'."
        )
    return columns[0] if columns else None


def _column(headers: list[set[str]], wanted: tuple[str, ...], unwanted: set[str]) -> int | None:
    for word in wanted:
        for column, words in enumerate(headers):
            if word in words and not words & unwanted:
                return column
    return None


def _bare_layout(sheet: Sheet) -> _Layout | None:
    """Return the layout of a table with no header, if it has only dates, times and names."""
    kinds = sheet.kinds[0]
    dates = np.flatnonzero(kinds == Kind.DATE).tolist()
    names = np.flatnonzero(kinds == Kind.TEXT).tolist()
    times = np.flatnonzero(matches(sheet.texts[0], r"\d\d?:\d\d.*")).tolist()
    if len(dates) != 1 or len(names) > 1 or len(times) > 1:
        return None
    return _Layout(0, dates[0], min(times, default=None), min(names, default=None))


def _entries(sheet: Sheet, layout: _Layout, name: str | None) -> Array:
    """Return the rows under the header, less empty ones, notes and repeats of the header."""
    rows = np.arange(layout.first_row, len(sheet.texts))
    filled = np.count_nonzero(sheet.kinds[rows], axis=1)
    kinds = sheet.kinds[rows, layout.date]
    is_entry = (filled > 1) | (kinds > Kind.TEXT)
    if name is not None and layout.name is not None:
        is_entry |= sheet.kinds[rows, layout.name] > Kind.MISSING  # It may have lost its date.
    if layout.first_row:
        is_entry &= sheet.texts[rows, layout.date] != sheet.texts[layout.first_row - 1, layout.date]
    entries: Array = rows[is_entry]
    return entries


def _rows_of(name: str | None, sheet: Sheet, layout: _Layout, rows: Array) -> Array:
    """Return which of the rows belong to the release."""
    if layout.name is not None:
        titles = titles_of(name, sheet.texts[rows, layout.name])
        return np.array([title in titles for title in sheet.texts[rows, layout.name]])
    if name is not None:
        raise SourceError("it has no column of names. Head one 'name', or leave out name.")
    return np.ones(len(rows), bool)


def _with_time(
    day: date, time_in_date: str, sheet: Sheet, layout: _Layout, row: int, zone: ZoneInfo
) -> ScheduledDate:
    column, text = layout.date, time_in_date
    if re.fullmatch(r"(0?0:00[:0.]*|12:00(:00)? ?am).*", text):
        text = ""  # Spreadsheets write a day as its midnight.
    if layout.time is not None and sheet.kinds[row, layout.time] > Kind.MISSING:
        column, text = layout.time, sheet.texts[row, layout.time].lower()
    if not text or re.fullmatch(rf"{_UNSET}|all.day", text):
        return ScheduledDate(day)
    zone = layout.header_zone or zone
    if layout.zone is not None and sheet.texts[row, layout.zone]:
        try:
            zone = _named_zone(sheet.texts[row, layout.zone])
        except ValueError:
            raise sheet.refusal(row, layout.zone, "is not a time zone.") from None
    try:
        return ScheduledDate.of(datetime.combine(day, _read_time(text, zone)))
    except ValueError:
        raise sheet.refusal(row, column, "is not a time. Write it like 08:30.") from None


def _read_time(text: str, zone: tzinfo) -> time:
    """Return a time such as "08:30" or "8:30 a.m. et", in `zone` unless it names its own."""
    found = _TIME.fullmatch(" ".join(text.split()))
    if found is None or text.startswith("0."):  # 0.35 is a spreadsheet's share of a day.
        raise ValueError(text)
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "p")
    if found["zone"] and found["zone"][0] in "+-":
        return time.fromisoformat(f"{hour:02}:{minute:02}{found['zone']}")
    return time(hour, minute, tzinfo=_named_zone(found["zone"]) if found["zone"] else zone)


def _named_zone(name: str) -> ZoneInfo:
    """Return the zone with this IANA name or short name. Any other name raises `ValueError`."""
    with suppress(ZoneInfoNotFoundError, OSError):
        return ZoneInfo(ZONES.get(name.lower(), name))
    raise ValueError(name)
