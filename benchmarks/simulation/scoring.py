"""What became of each publication, from the desk's history and the publisher's own log."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from storage import history, rows

WHOLE_RELEASES = """
    SELECT w.*, count(a.id) AS posts, min(a.sent_at) AS sent_at, list(a.id) AS alerts
    FROM whole_releases w LEFT JOIN alerts a ON list_has_any(a.releases, w.releases) AND a.kind <> 'brief'
    GROUP BY ALL ORDER BY w.id
"""


@dataclass
class Outcome:
    publications: int = 0
    lost: list = field(default_factory=list)
    split: list = field(default_factory=list)
    posted_twice: list = field(default_factory=list)
    wrong_calls: list = field(default_factory=list)
    calls: int = 0
    delays: list = field(default_factory=list)
    """(publication, seconds from whole at the publisher to Slack), where it made a post."""
    postponed: int = 0
    requests_by_week: Counter = field(default_factory=Counter)


def score(desk, publications, start, end):
    home, outcome = desk.monitor.store.home, Outcome()
    with history.read(home) as db:
        wholes = rows.select(db, WHOLE_RELEASES)
        forecasts = rows.select(db, "FROM forecasts WHERE model = 'gdp' ORDER BY as_of")
        headlines = rows.select(db, "SELECT created_at, headline FROM alerts")
        outcome.postponed = rows.scalar(
            db, "SELECT count(*) FROM rule_events WHERE rule = 'postponed'"
        )
    for publication in publications:
        in_span = start < publication.first_at and publication.whole_at < end - timedelta(hours=3)
        if in_span and publication.release in desk.config.releases:
            outcome.publications += 1
            _follow(outcome, publication, _until_the_next(publication, publications, wholes))
            if publication.release == "gdp" and publication.new_period:
                _check_last_call(outcome, publication, forecasts, headlines)
    for at in desk.publisher.requests:
        outcome.requests_by_week[(at - start).days // 7] += 1
    return outcome


def _until_the_next(publication, publications, wholes):
    """The whole releases that were first seen between a publication and the next of its name."""
    later = [
        other.first_at
        for other in publications
        if other.release == publication.release and other.first_at > publication.first_at
    ]
    return [
        whole
        for whole in wholes
        if whole["release"] == publication.release
        and publication.first_at <= whole["first_seen_at"]
        and (not later or whole["first_seen_at"] < min(later))
    ]


def _follow(outcome, publication, wholes):
    if {id for whole in wholes for id in whole["series"]} != set(publication.parts):
        outcome.lost.append(publication)
        return
    if publication.new_period and len(wholes) > 1:
        first = wholes[0]
        if first["acted_at"] - first["first_seen_at"] < timedelta(minutes=10):
            outcome.split.append(publication)
    if any(whole["posts"] > 1 for whole in wholes):
        outcome.posted_twice.append(publication)
    if sent_at := wholes[-1]["sent_at"]:
        outcome.delays.append((publication, (sent_at - publication.whole_at).total_seconds()))


def _check_last_call(outcome, publication, forecasts, headlines):
    quarter = str(publication.parts["GDPC1"][1].index[-1].to_period("Q"))
    blind = [f for f in forecasts if f["target"] == quarter and f["as_of"] < publication.first_at]
    pattern = rf"{quarter} GDP came in at .*our last call was ([+-][\d.]+)%"
    said = [found[1] for row in headlines if (found := re.match(pattern, row["headline"]))]
    outcome.calls += 1
    if [float(call) for call in said] != [round(blind[-1]["value"], 1)]:
        outcome.wrong_calls.append(publication)
