"""`nowcast replay`: running the rules over a home's history, and printing the result."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from statistics import median
from typing import Any

from alerts import formatting
from alerts.delivery.route import as_text as message_text
from alerts.track_record import Firing, RuleRecord
from monitor.cli import output
from monitor.clock import utc_now
from monitor.config.keys import one_of
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.pipeline import replay
from monitor.pipeline.replay import Replayed
from storage import history

CAVEAT = (
    "Before the monitor first ran, this rests on revised data, read once a week, "
    "and the default rules were chosen on it. Expect worse in real time."
)


MonthsByRecession = dict[str, float | None]


def run(
    config: Config, home: Path, names: Sequence[str], start: datetime, end: datetime
) -> Replayed:
    """Return a window of the replay of the named rules, or of all if none is named."""
    chosen = {one_of(name, config.rules, "--rule"): config.rules[name] for name in names}
    with history.read(home) as db:
        whole = replay.run(replace(config, rules=chosen or config.rules), db, utc_now())
    replayed = whole.between(start, end)
    if replayed.span is None:
        raise UsageError(
            "there is no history for those dates. "
            "`nowcast run --once` fills it, for models with `history_from`."
        )
    return replayed


def as_json(replayed: Replayed, messages: bool) -> None:
    rules = {}
    for name, record in replayed.rules.items():
        rules[name] = {
            "record": record.in_words(),
            "firings": [_firing(record, firing) for firing in record.firings],
            "lead_months": _by_recession(replayed, record, record.lead_months),
            "tripped_months": _by_recession(replayed, record, record.tripped_months),
        }
    found = {"rules": rules, "posts_by_year": _posts(replayed), "caveat": CAVEAT}
    if messages:
        found["messages"] = [{"at": a.created_at, "text": a.text} for a in replayed.alerts]
    output.as_json(found)


def as_text(replayed: Replayed, messages: bool) -> None:
    if messages:
        for alert in replayed.alerts:
            output.say(f"--- {alert.created_at:%Y-%m-%d}\n{message_text(alert)}\n")
    leads, tripped = {}, {}
    for name, record in replayed.rules.items():
        output.say(f"{name}: {record.in_words()}")
        _print_firings(record)
        leads[name] = _by_recession(replayed, record, record.lead_months)
        tripped[name] = _by_recession(replayed, record, record.tripped_months)
    _print_months("Months of warning", leads)
    _print_months("Months tripped when it began", tripped)
    posts = _posts(replayed)
    output.say("Posts by year: " + ", ".join(f"{year}: {count}" for year, count in posts.items()))
    output.say(f"Median {median(posts.values()):g} a year, most {max(posts.values())}.\n{CAVEAT}")


def _print_firings(record: RuleRecord) -> None:
    rows = []
    for firing in record.firings:
        shown = _firing(record, firing)
        rows.append([shown["start"], shown["lasted"], shown["verdict"]])
    if rows:
        output.table(["Fired", "Lasted", "Then"], rows)
    else:
        output.say()


def _print_months(title: str, by_rule: Mapping[str, MonthsByRecession]) -> None:
    """Print a table with a row for each rule and a column for each recession."""
    recessions = sorted(set().union(*by_rule.values()))
    rows = []
    for name, months in by_rule.items():
        if months:
            rows.append([name, *(_months(months.get(start)) for start in recessions)])
    if rows:
        output.table(["Rule", *recessions], rows, title, range(1, len(recessions) + 1))


def _firing(record: RuleRecord, firing: Firing) -> dict[str, Any]:
    return {
        "start": firing.start.date(),
        "end": firing.end and firing.end.date(),
        "lasted": _lasted(firing),
        "verdict": record.recessions and record.recessions.verdict(firing),
    }


def _lasted(firing: Firing) -> str:
    if firing.end is None:
        return "still tripped"
    days = (firing.end - firing.start).days
    return formatting.duration(days) if days else ""


def _by_recession(
    replayed: Replayed, record: RuleRecord, months: Callable[[date], float | None]
) -> MonthsByRecession:
    """Return a number of months for each recession that began while the rule was replayed."""
    found = {}
    if record.recessions and record.watched_from and replayed.span:
        for start, _ in record.recessions.spans:
            if record.watched_from.date() < start <= replayed.span[1].date():
                found[f"{start:%Y-%m}"] = months(start)
    return found


def _months(lead: float | None) -> str:
    return "none" if lead is None else f"{lead:.0f}"


def _posts(replayed: Replayed) -> dict[int, int]:
    """Return the number of posts in each year of the replay."""
    assert replayed.span
    counts = Counter(alert.created_at.year for alert in replayed.alerts)
    return {year: counts[year] for year in range(replayed.span[0].year, replayed.span[1].year + 1)}
