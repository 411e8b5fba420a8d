"""The output of `replay`."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import date
from statistics import median

from alerts import formatting
from alerts.delivery import route
from alerts.track_record import Firing, RuleRecord
from monitor.display import Data, Table, Text
from monitor.pipeline.rule_replay import Replayed

CAVEAT = (
    "Before the monitor first ran, this rests on revised data, read once a week, "
    "and the default rules were chosen on it. Expect worse in real time."
)


MonthsByRecession = dict[str, float | None]


def as_data(replayed: Replayed, messages: bool) -> Data:
    rules = {}
    for name, record in replayed.rules.items():
        rules[name] = {
            "record": record.in_words(),
            "firings": [_firing(record, firing) for firing in record.firings],
            "lead_months": _by_recession(replayed, record, record.lead_months),
            "tripped_months": _by_recession(replayed, record, record.tripped_months),
        }
    found: Data = {"rules": rules, "posts_by_year": _posts(replayed), "caveat": CAVEAT}
    if messages:
        found["messages"] = [{"at": a.created_at, "text": a.text} for a in replayed.alerts]
    return found


def as_text(replayed: Replayed, messages: bool) -> Text:
    text: Text = []
    if messages:
        for alert in replayed.alerts:
            text.append(f"--- {alert.created_at:%Y-%m-%d}\n{route.as_text(alert)}\n")
    leads, tripped, posts = {}, {}, _posts(replayed)
    for name, record in replayed.rules.items():
        text += [f"{name}: {record.in_words()}", _firings_table(record)]
        leads[name] = _by_recession(replayed, record, record.lead_months)
        tripped[name] = _by_recession(replayed, record, record.tripped_months)
    return [
        *text,
        _months_table("Months of warning", leads),
        _months_table("Months tripped when it began", tripped),
        "Posts by year: " + ", ".join(f"{year}: {count}" for year, count in posts.items()),
        f"Median {median(posts.values()):g} a year, most {max(posts.values())}.\n{CAVEAT}",
    ]


def _firings_table(record: RuleRecord) -> Table | str:
    rows = []
    for firing in record.firings:
        shown = _firing(record, firing)
        rows.append([shown["start"], shown["lasted"], shown["verdict"]])
    return Table(["Fired", "Lasted", "Then"], rows) if rows else ""


def _months_table(title: str, by_rule: Mapping[str, MonthsByRecession]) -> Table:
    """Return a table with a row for each rule and a column for each recession."""
    recessions = sorted(set().union(*by_rule.values()))
    rows = []
    for name, months in by_rule.items():
        if months:
            rows.append([name, *map(_months, map(months.get, recessions))])
    return Table(["Rule", *recessions], rows, title, range(1, len(recessions) + 1))


def _firing(record: RuleRecord, firing: Firing) -> Data:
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
    """Return the number of posts in each year in which some rule had something to watch."""
    assert replayed.span
    starts = filter(None, (record.watched_from for record in replayed.rules.values()))
    first, last = min(starts, default=replayed.span[1]).year, replayed.span[1].year
    counts = Counter(alert.created_at.year for alert in replayed.alerts)
    return {year: counts[year] for year in range(min(first, last), last + 1)}
