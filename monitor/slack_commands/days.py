"""Days as people type them: `yesterday`, `Tuesday`, `28 Dec` or `2026-12-28`."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from monitor.errors import UsageError

NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1, "last week": -7}
DATE_FORMATS = ("%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
"""A form such as 3/4/2026 is left out, since people on one desk read it as different days."""
YEARS = range(1900, 2200)
AGO = re.compile(r"(\d{1,4}) ?(d|days?|w|weeks?)( ago)?")
ORDINAL_ENDING = re.compile(r"(?<=\d)(st|nd|rd|th)\b")


def past_day(text: str, today: date) -> date:
    """Return the latest day up to today that a text can mean. A weekday is never today."""
    ago = AGO.fullmatch(text.lower())
    if ago:
        return today - timedelta(days=int(ago[1]) * (7 if ago[2].startswith("w") else 1))
    past = [day for day in _meanings(text, today, step=-1) if day <= today]
    if not past:
        raise UsageError(f"`{text}` is in the future")
    return max(past)


def coming_day(text: str, today: date) -> date:
    """Return the first day from today on that a text can mean. A weekday is never today."""
    coming = [day for day in _meanings(text, today, step=1) if day >= today]
    if not coming:
        raise UsageError(f"`{text}` is in the past")
    return min(coming)


def _meanings(text: str, today: date, step: int) -> list[date]:
    """Return the days that a text can mean, looking back from today (-1) or ahead (1)."""
    words = ORDINAL_ENDING.sub("", text.lower().replace(",", ""))
    if words in NAMED_DAYS:
        return [today + timedelta(days=NAMED_DAYS[words])]
    weekday = words.removeprefix("last ")
    for distance in range(1, 8):
        day = today + timedelta(days=step * distance)
        if len(weekday) >= 3 and f"{day:%A}".lower().startswith(weekday):
            return [day]
    found = []
    for written in (words, f"{words} {today.year}", f"{words} {today.year + step}"):
        for form in DATE_FORMATS:
            with suppress(ValueError):
                found.append(datetime.strptime(written, form).date())
    if not found or found[0].year not in YEARS:
        raise UsageError(f"cannot read `{text}` as a day")
    return found
