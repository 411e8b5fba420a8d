"""Times of day and time zones, as people write them in a table."""

import re
from contextlib import suppress
from datetime import time, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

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


def read_time(text: str, zone: tzinfo) -> time:
    """A time such as "08:30" or "8:30 a.m. et", in `zone` unless it names its own."""
    found = _TIME.fullmatch(" ".join(text.split()))
    if found is None or text.startswith("0."):  # 0.35 is a spreadsheet's share of a day.
        raise ValueError(text)
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "p")
    if found["zone"] and found["zone"][0] in "+-":
        return time.fromisoformat(f"{hour:02}:{minute:02}{found['zone']}")
    return time(hour, minute, tzinfo=named_zone(found["zone"]) if found["zone"] else zone)


def named_zone(name: str) -> ZoneInfo:
    """The zone with this IANA name or short name. Any other name raises `ValueError`."""
    with suppress(ZoneInfoNotFoundError, OSError):
        return ZoneInfo(ZONES.get(name.lower(), name))
    raise ValueError(name)
