"""Numbers, dates and lists as an economist would write them."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo

CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
ZONES = {"EST": "ET", "EDT": "ET"}
RECENT = timedelta(days=240)
"""A month that began within this long of today needs no year."""


def percent(probability: float) -> str:
    """Return a probability in percent. It is never 0% or 100%, since no model is that sure."""
    if probability < 0.005:
        return "under 1%"
    if probability >= 0.995:
        return "over 99%"
    return f"{probability:.0%}"


def signed(value: float, digits: int = 1) -> str:
    return f"{round(value, digits) + 0.0:+.{digits}f}"


def level(value: float, quantity: str, digits: int = 1) -> str:
    if quantity == "probability":
        return percent(value)
    return f"{signed(value, digits)}%"


def span(low: float, high: float, digits: int = 1) -> str:
    return f"{signed(low, digits)} to {signed(high, digits)}"


def yes_or_no(value: float) -> str:
    return "yes" if value >= 0.5 else "no"


def points(change: float, quantity: str, digits: int = 1) -> str:
    """Return a part of a forecast in percentage points, one decimal finer than the forecast."""
    if quantity == "probability":
        return signed(change * 100)
    return signed(change, digits + 1)


def distance(change: float, quantity: str, digits: int = 1) -> str:
    """Return the size of a move without its sign: `9 points`."""
    size = abs(change)
    if quantity == "probability":
        size *= 100
        if size >= 0.95:
            return count(round(size), "point")
    return f"{size:.{digits}f} points"


def reading(value: float, display: str | None = None) -> str:
    if display == "bp":
        return f"{signed(value * 100, 0)}bp"
    if display == "percent":
        return f"{value:.2f}%"
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    if 0 < abs(value) < 0.005:
        return f"{value:.3g}"
    return f"{value:.2f}"


def against_baseline(measure: str, error: float, baseline: str, baseline_error: float) -> str:
    """Return an error beside the naive baseline's, and say which is the better."""
    digits = 3 if baseline_error < 1 else 2
    verdict = "better than" if error < baseline_error else "worse than"
    if round(error, digits) == round(baseline_error, digits):
        verdict = "level with"
    return f"{measure} {error:.{digits}f}, {verdict} the {baseline} ({baseline_error:.{digits}f})"


def day(when: date, today: date) -> str:
    year = "" if when.year == today.year else f" {when.year}"
    return f"{when.day} {when:%b}{year}"


def period(start: date, frequency: str, today: date) -> str:
    if frequency == "annual":
        return str(start.year)
    if frequency == "quarterly":
        return f"{start.year}Q{(start.month + 2) // 3}"
    if frequency == "monthly":
        return f"{start:%b %Y}"
    return day(start, today)


def period_name(start: date, frequency: str, today: date) -> str:
    """Return a period as it goes before a title: `March`, `March 2018` or `2019Q1`."""
    if frequency == "monthly":
        return f"{start:%B}" if abs(today - start) < RECENT else f"{start:%B %Y}"
    return ("week to " if frequency == "weekly" else "") + period(start, frequency, today)


def local(moment: datetime, zone: tzinfo) -> datetime:
    return moment.replace(tzinfo=UTC).astimezone(zone)


def clock(moment: datetime, zone: tzinfo) -> str:
    there = local(moment, zone)
    return f"{there:%H:%M} {ZONES.get(f'{there:%Z}', f'{there:%Z}')}"


def stamp(moment: datetime, zone: tzinfo) -> str:
    there = local(moment, zone)
    return f"{there:%a} {there.day} {there:%b %Y} {clock(moment, zone)}"


def since(then: datetime, now: datetime, zone: tzinfo) -> str:
    start, today = local(then, zone).date(), local(now, zone).date()
    if start == today:
        return clock(then, zone)
    if (today - start).days == 1:
        return "yesterday"
    if (today - start).days < 7:
        return f"{start:%A}"
    return day(start, today)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def duration(days: float) -> str:
    if days < 1:
        return "under a day"
    if days < 21:
        return count(round(days), "day")
    if days < 120:
        return count(round(days / 7), "week")
    return count(round(days / 30.44), "month")


def listing(items: Sequence[str], most: int = 5, separator: str = ", ") -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return separator.join(items[:most]) + rest


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def mid_sentence(title: str) -> str:
    """Return a title without its capital, unless it opens with a name: `Philadelphia Fed`."""
    first, second = [*title.split(), "", ""][:2]
    is_name = not first[1:].islower() or second.istitle()
    return title if is_name else title[:1].lower() + title[1:]


def printable(text: str) -> str:
    """Return text without control characters, which would let a name drive a terminal."""
    return CONTROLS.sub(" ", text)


def headed(headers: Sequence[str], rows: Sequence[list[str]]) -> list[list[str]]:
    """Return rows under their headers. An empty column gets none."""
    shown = []
    for header, column in zip(headers, zip(*rows, strict=True), strict=True):
        shown.append(header if any(column) else "")
    return [shown, *rows]


def columns(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> str:
    """Return rows as aligned text, without the columns that are empty."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(map(row_template(widths, right), rows))


def row_template(widths: Sequence[int], right: Sequence[int]) -> Callable[[Sequence[str]], str]:
    """Return a function that lays a row out in columns. `right` has those to align right."""
    fields = []
    for position, width in enumerate(widths):
        if width:
            side = ">" if position in right else "<"
            fields.append(f"{{{position}:{side}{width}}}")
    template = "  ".join(fields)
    return lambda row: template.format(*row).rstrip()
