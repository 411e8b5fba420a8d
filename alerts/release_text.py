"""Releases in words: what came, what is missing, what is postponed and what is due."""

from collections.abc import Sequence
from datetime import date, timedelta
from operator import attrgetter

from alerts import formatting
from alerts.outlook import Outlook
from storage.records import SeriesUpdate
from storage.release_records import CalendarEntry, Postponement, WholeRelease

MOST_DUE = 14


def named(outlook: Outlook, release: CalendarEntry | WholeRelease) -> str:
    """Return `March jobs report`, `jobless claims for the week to 9 Mar` or `GDP revision`."""
    title = formatting.mid_sentence(release.title)
    if release.period is None:
        return f"{title} revision"
    period = formatting.period_name(release.period, release.frequency, outlook.now.date())
    if release.frequency == "weekly":
        return f"{title} for the {period}"
    return f"{title} for {period}" if release.frequency == "daily" else f"{period} {title}"


def when(outlook: Outlook, entry: CalendarEntry) -> str:
    """Return `tomorrow 08:30 ET`, `Thu 18 Apr 08:30 ET (date estimated)` or `awaited since`."""
    today, day, time = outlook.today, entry.day, ""
    if entry.due_at:
        day = formatting.local(entry.due_at, outlook.zone).date()
        time = f" {formatting.clock(entry.due_at, outlook.zone)}"
    dated = _weekday_and_date(day, today)
    text = {0: "today", 1: "tomorrow"}.get((day - today).days, dated) + time
    if day < today:
        text = f"awaited since {dated}"
    return f"{text} (date estimated)" if entry.estimated else text


def cause(outlook: Outlook, updates: Sequence[SeriesUpdate]) -> str:
    """Return the line that names the releases behind a message, or the series in none."""
    if not updates:
        return ""
    names, alone = [], []
    for update in updates:
        for whole in outlook.whole_releases:
            if update.id in whole.updates:
                names.append(formatting.sentence(named(outlook, whole)))
                break
        else:
            alone.append(update.series)
    newest = max(updates, key=attrgetter("id"))
    if alone:
        kind = newest.kind if newest.kind in ("import", "retraction") else "update"
        names.append(f"{formatting.listing(list(dict.fromkeys(alone)))} {kind}")
    listed = formatting.listing(list(dict.fromkeys(names)), separator="; ")
    return f"Cause: {listed}, seen {formatting.stamp(newest.seen_at, outlook.zone)}"


def incomplete(outlook: Outlook, whole: WholeRelease) -> str:
    titles = [outlook.inputs[series].title for series in whole.missing]
    name = formatting.sentence(named(outlook, whole))
    since = formatting.since(whole.first_seen_at, outlook.now, outlook.zone)
    return f"{name} is incomplete: still missing {', '.join(titles)}, awaited since {since}"


def postponed(outlook: Outlook, postponement: Postponement, entry: CalendarEntry) -> str:
    today = outlook.now.date()
    name = named(outlook, entry)
    was = _weekday_and_date(postponement.scheduled_for, today)
    if entry.estimated or entry.day <= postponement.scheduled_for:
        return f"Postponed: {name} was scheduled for {was}, and has no new date"
    now = _weekday_and_date(entry.day, today)
    return f"Postponed: {name} was scheduled for {was}, and is next scheduled for {now}"


def due_this_week(outlook: Outlook, calendar: Sequence[CalendarEntry]) -> str:
    """Return the releases of the next seven days, a line for each day, and those that are late."""
    today = outlook.today
    by_day: dict[date, list[str]] = {}
    late = []
    for entry in calendar:
        if entry.frequency == "daily" or entry.day >= today + timedelta(days=7):
            continue
        if entry.day >= today:
            by_day.setdefault(entry.day, []).append(_due(outlook, entry))
        elif entry.period:
            late.append(named(outlook, entry))
    lines = ["Due this week:" if by_day else "Nothing is due this week."]
    for day, names in by_day.items():
        lines.append(
            f"{_weekday_and_date(day, today)}: {formatting.listing(names, MOST_DUE, '; ')}"
        )
    if late:
        lines.append(f"Expected earlier, and still to come: {formatting.listing(late, 5, '; ')}")
    return "\n".join(lines)


def waiting(outlook: Outlook, whole: WholeRelease) -> str:
    """Return a sentence on a release that is half in."""
    titles = ", ".join(outlook.inputs[series].title for series in whole.missing)
    return f"Waiting for the rest of the {named(outlook, whole)}: {titles}."


def _due(outlook: Outlook, entry: CalendarEntry) -> str:
    words = [formatting.sentence(named(outlook, entry))]
    if entry.due_at:
        words.append(f"at {formatting.clock(entry.due_at, outlook.zone)}")
    if entry.estimated:
        words.append("(date estimated)")
    return " ".join(words)


def _weekday_and_date(day: date, today: date) -> str:
    return f"{day:%a} {formatting.day(day, today)}"
