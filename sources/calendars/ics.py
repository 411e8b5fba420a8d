"""A release's dates in an iCalendar (ICS) file."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import icalendar
from dateutil.rrule import rrulestr  # type: ignore[import-untyped]

from sources.calendars.base import ScheduledDate
from sources.calendars.release_titles import titles_of
from sources.errors import SourceError, quote

HORIZON = timedelta(days=2 * 366)
"""How far ahead an event that repeats is followed."""
MOST_DATES = 20_000

Event = Any
"""A VEVENT, whose properties icalendar leaves untyped."""


def read_ics(body: bytes, name: str | None, zone: ZoneInfo, today: date) -> list[ScheduledDate]:
    """Return the dates of the events called `name`, unless cancelled. `zone` is for bare times."""
    events = _newest_versions(_events(body))
    titles = titles_of(name, map(_title, events))
    moved = defaultdict(list)
    for event in events:
        if "RECURRENCE-ID" in event:
            moved[str(event.get("UID"))].append(event["RECURRENCE-ID"])
    dates: list[ScheduledDate] = []
    for event in events:
        if _title(event) not in titles or str(event.get("STATUS")).upper() == "CANCELLED":
            continue
        try:
            dates += _dates(event, moved[str(event.get("UID"))], zone, today + HORIZON)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            raise SourceError(
                f"an event {quote(_title(event))} has a missing or malformed date."
            ) from None
        if len(dates) > MOST_DATES:
            raise SourceError(f"it gives over {MOST_DATES:,} dates for the release.")
    return dates


def _events(body: bytes) -> list[Event]:
    if not body.rstrip().upper().endswith(b"END:VCALENDAR"):
        raise SourceError("it is cut short: the last line is not END:VCALENDAR.")
    events: list[Event] = []
    try:
        for calendar in icalendar.Calendar.from_ical(body, multiple=True):
            events += calendar.walk("VEVENT")
    except (ValueError, LookupError, TypeError, AttributeError, OSError, RecursionError) as error:
        raise SourceError(f"it is not a valid ICS file ({quote(error)}).") from None
    return events


def _title(event: Event) -> str:
    return str(event.get("SUMMARY", ""))


def _newest_versions(events: list[Event]) -> list[Event]:
    """Return each event's last version. An edited one comes again, with a higher SEQUENCE."""
    versions = defaultdict(list)
    for position, event in enumerate(events):
        occurrence = event.get("RECURRENCE-ID")
        versions[str(event.get("UID", position)), repr(occurrence)].append(event)
    newest = []
    for same in versions.values():
        highest = max(map(_sequence, same))
        newest += [event for event in same if _sequence(event) == highest]
    return newest


def _sequence(event: Event) -> int:
    sequence = event.get("SEQUENCE")
    return sequence if isinstance(sequence, int) else 0


def _dates(event: Event, moved: list[Any], zone: ZoneInfo, until: date) -> list[ScheduledDate]:
    """Return an event's dates. Those in `moved` have events of their own, which replace them."""
    start = _moment(event["DTSTART"], zone)
    if "RECURRENCE-ID" in event:
        return [_scheduled(start)]
    moments = [start]
    if "RRULE" in event:
        moments += _repeats(event["RRULE"], start, until)
    moments += _listed(event, "RDATE", zone)
    left_out = _listed(event, "EXDATE", zone) + [_moment(each, zone) for each in moved]
    days_left_out = {_scheduled(each).day for each in left_out}
    return [each for each in map(_scheduled, moments) if each.day not in days_left_out]


def _moment(field: Any, zone: ZoneInfo) -> date:
    """Return a day, or a time that knows its zone."""
    moment: date = field.dt
    if not isinstance(moment, datetime) or moment.tzinfo is not None:
        return moment
    return moment.replace(tzinfo=_zone(field.params.get("TZID"), zone))


def _zone(name: str | None, default: ZoneInfo) -> ZoneInfo:
    """Return the zone that icalendar did not know. The BLS writes US-Eastern for US/Eastern."""
    if name is None:
        return default
    try:
        return ZoneInfo(name.replace("-", "/", 1))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise SourceError(f"it uses the time zone {quote(name)} and does not define it.") from None


def _listed(event: Event, key: str, zone: ZoneInfo) -> list[date]:
    lines = event.get(key, [])
    moments = []
    for line in lines if isinstance(lines, list) else [lines]:
        for field in line.dts:
            field.params.update(line.params)
            moments.append(_moment(field, zone))
    return moments


def _repeats(rule: Any, start: date, until: date) -> list[date]:
    """Return the days of a repeating event, at the same time on its own zone's clock."""
    if rule["FREQ"][0] not in ("DAILY", "WEEKLY", "MONTHLY", "YEARLY"):
        raise SourceError("an event repeats more often than daily.")
    if rule.get("INTERVAL", [1])[0] < 1:
        raise ValueError("an interval under 1 never advances")
    last = rule.get("UNTIL", [until])[0]
    if isinstance(last, datetime):
        if isinstance(start, datetime):
            last = last.astimezone(start.tzinfo) if last.tzinfo else last
            last -= timedelta(hours=start.hour, minutes=start.minute)
        last = last.date()
    by_day = type(rule)(rule)
    for key in ("UNTIL", "BYHOUR", "BYMINUTE", "BYSECOND"):
        by_day.pop(key, None)
    first = datetime.combine(start, time())
    moments: list[date] = []
    for midnight in rrulestr(by_day.to_ical().decode(), dtstart=first):
        if midnight.date() > min(last, until) or len(moments) > MOST_DATES:
            break
        moments.append(start + (midnight - first))
    return moments


def _scheduled(moment: date) -> ScheduledDate:
    return ScheduledDate.of(moment) if isinstance(moment, datetime) else ScheduledDate(moment)
