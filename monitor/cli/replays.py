"""A replay, printed."""

from collections import Counter
from statistics import median
from typing import Any

from alerts import formatting
from alerts.delivery.route import as_text as message_text
from alerts.track_record import RuleRecord
from monitor.cli import output
from monitor.pipeline.replay import Replayed

CAVEAT = (
    "Before the monitor first ran, this rests on revised data, read once a week, "
    "and the default rules were chosen on it. Expect worse in real time."
)


def as_json(replayed: Replayed, messages: bool) -> None:
    rules = {
        name: {
            "record": record.in_words(),
            "firings": _firings(record),
            "lead_months": _leads(replayed, record),
        }
        for name, record in replayed.rules.items()
    }
    texts = [{"at": alert.created_at, "text": alert.text} for alert in replayed.alerts]
    found = {"rules": rules, "posts_by_year": _posts(replayed), "caveat": CAVEAT}
    output.as_json(found | ({"messages": texts} if messages else {}))


def as_text(replayed: Replayed, messages: bool) -> None:
    if messages:
        for alert in replayed.alerts:
            output.say(f"--- {alert.created_at:%Y-%m-%d}\n{message_text(alert)}\n")
    for name, record in replayed.rules.items():
        output.say(f"{name}: {record.in_words()}")
        if rows := [[f["start"], f["lasted"], f["verdict"]] for f in _firings(record)]:
            output.table(["Fired", "Lasted", "Then"], rows)
        else:
            output.say()
    leads = {
        name: found
        for name, record in replayed.rules.items()
        if (found := _leads(replayed, record))
    }
    if leads:
        recessions = sorted({month for found in leads.values() for month in found})
        table = [
            [name, *(_months(found.get(month)) for month in recessions)]
            for name, found in leads.items()
        ]
        output.table(
            ["Rule", *recessions], table, "Months of warning", range(1, len(recessions) + 1)
        )
    posts = _posts(replayed)
    output.say("Posts by year: " + ", ".join(f"{year}: {count}" for year, count in posts.items()))
    output.say(f"Median {median(posts.values()):g} a year, most {max(posts.values())}.\n{CAVEAT}")


def _firings(record: RuleRecord) -> list[dict[str, Any]]:
    return [
        {
            "start": firing.start.date(),
            "end": firing.end and firing.end.date(),
            "lasted": "still tripped"
            if firing.end is None
            else formatting.duration(days)
            if (days := (firing.end - firing.start).days)
            else "",
            "verdict": record.recessions and record.recessions.verdict(firing),
        }
        for firing in record.firings
    ]


def _leads(replayed: Replayed, record: RuleRecord) -> dict[str, float | None]:
    if not (record.recessions and record.watched_from and replayed.span):
        return {}
    starts = [first for first, _ in record.recessions.spans]
    watched = [
        first for first in starts if record.watched_from.date() < first <= replayed.span[1].date()
    ]
    return {f"{first:%Y-%m}": record.lead_months(first) for first in watched}


def _months(lead: float | None) -> str:
    return "none" if lead is None else f"{lead:.0f}"


def _posts(replayed: Replayed) -> dict[int, int]:
    assert replayed.span
    counts = Counter(alert.created_at.year for alert in replayed.alerts)
    return {year: counts[year] for year in range(replayed.span[0].year, replayed.span[1].year + 1)}
