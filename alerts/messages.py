"""Events become one message."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from alerts import explain, outlook, words
from alerts.explain import Change
from alerts.rules.base import Event
from alerts.situation import Situation
from storage.records import Section


@dataclass(frozen=True)
class Message:
    headline: str
    sections: Sequence[Section]
    models: Sequence[str] = ()
    """Those whose forecasts it quotes, the subject first."""
    since: datetime | None = None


def headline(situation: Situation, event: Event) -> str:
    if event.model is None:
        stale = event.series and situation.series[event.series].stale(situation.now)
        text = f"{event.subject}: {event.text}" if event.subject else event.text
        return text + (" [stale]" if stale else "")
    subject = event.subject or outlook.state(situation, event.model)
    if move := _move(situation, event.model, event.since):
        if not event.subject:
            subject += f", {explain.movement(situation, move)}"
        elif move.only_refit:
            subject += " on a refit, not on news"
    return f"{subject}: {event.text}{outlook.staleness(situation, event.model)}"


def alert(situation: Situation, events: Sequence[Event], footers: Sequence[str]) -> Message:
    """The first event leads. Events about one model or series are told together, and explained."""
    groups: dict[object, list[Event]] = {}
    for event in events:
        groups.setdefault(event.model or event.series or event, []).append(event)
    sections = [
        section
        for n, group in enumerate(groups.values())
        for section in _story(situation, group, leads=n == 0)
    ]
    lead, shown = events[0], list(dict.fromkeys(e.model for e in events if e.model))
    if shown or lead.series:
        others = [model for model in situation.headlines if model not in shown]
        sections += [Section(outlook.aside(situation, m, _move(situation, m))) for m in others]
        shown += others
        footers = [outlook.freshness(situation, *shown), *footers] if shown else footers
    sections.append(Section("\n".join(footers), "small"))
    move = _move(situation, lead.model, lead.since) if lead.model else None
    since = move.before.as_of if move else None
    return Message(headline(situation, lead), _filled(sections), shown, since)


def bare(situation: Situation, events: Sequence[Event]) -> Message:
    """For when the explanation fails: the alert still goes out."""
    first, *rest = (headline(situation, event) for event in events)
    lines = [*(f"Also: {line}." for line in rest), "The explanation failed; the log has the cause."]
    return Message(first, [Section("\n".join(lines))])


def summary(situation: Situation, tripped: Sequence[Event]) -> Message:
    """The one message of the first backfill."""
    models = situation.headlines
    sections = []
    for model in models:
        current = situation.current(model)
        level = explain.level_line(situation, current) if current else ""
        sections.append(Section(f"{outlook.paragraph(situation, model)}\n{level}".strip()))
    if not models:
        held_now = [s for s in situation.series.values() if s.last_value is not None]
        latest = [f"{s.title} {situation.show(s.series, s.last_value or 0)}" for s in held_now]
        sections.append(Section(f"Latest: {words.listing(latest)}."))
    if standing := [headline(situation, event) for event in tripped]:
        sections.append(
            Section("\n".join(["Already tripped:", *(f"- {line}" for line in standing)]))
        )
    held = words.count(sum(s.last_period is not None for s in situation.series.values()), "input")
    sections.append(Section(f"{outlook.freshness(situation, *models)} Holding {held}.", "small"))
    return Message(_overview(situation, "Monitor started", models), sections, models)


def brief(situation: Situation, week_ago: datetime) -> Message:
    models, today = situation.headlines, situation.now.date()
    sections = []
    for model in models:
        move = explain.change(situation, model, week_ago)
        moved = f", {explain.movement(situation, move)}" if move else ""
        sections.append(
            Section(
                f"{outlook.state(situation, model)}{moved}. {outlook.context(situation, model)}"
            )
        )
        sections.append(Section(explain.change_table(situation, move) if move else "", "table"))
    due = sorted(
        (s.next_due, s.series)
        for s in situation.series.values()
        if s.next_due and s.frequency != "daily" and 0 <= (s.next_due - today).days < 7
    )
    listed = words.listing([f"{series} ({day:%a})" for day, series in due], 10)
    sections.append(
        Section(
            f"Due this week, by their usual lags: {listed}." if due else "Nothing is due this week."
        )
    )
    sections.append(Section(outlook.freshness(situation, *models), "small"))
    return Message(
        _overview(situation, f"{words.local(situation.now, situation.zone):%A} brief", models),
        _filled(sections),
        models,
        week_ago,
    )


def _overview(situation: Situation, title: str, models: Sequence[str]) -> str:
    states = "; ".join(outlook.state(situation, model) for model in models)
    return f"{title}. {states}{outlook.staleness(situation, *models)}" if models else title


def _move(situation: Situation, model: str, since: datetime | None = None) -> Change | None:
    """The model's move, if it moved just now."""
    move = explain.change(situation, model, since)
    return move if move and move.after.as_of == situation.now else None


def _story(situation: Situation, events: Sequence[Event], leads: bool) -> list[Section]:
    """What follows the headline if the events lead, and otherwise all that is said of them."""
    first, *rest = events
    opening = [None if leads else f"Also: {headline(situation, first)}.", first.detail]
    more = [f"Also: {_clause(situation, event, first)}." for event in rest]
    if first.model is None:
        values = _series(situation, first.series) if first.series else []
        return [Section("\n".join(filter(None, [*opening, *more]))), *values]
    model, move = first.model, _move(situation, first.model, first.since)
    # A model beside the headline reads the same inputs, so a second table would only repeat.
    in_full = leads or situation.models[model].role != "beside"
    if first.subject:
        more.append(outlook.paragraph(situation, model, move))
    elif leads or situation.models[model].quantity == "growth":
        more.append(outlook.context(situation, model))
    current = situation.current(model)
    level = explain.level_line(situation, current) if current else ""
    if not leads and situation.models[model].quantity == "probability":
        level = level.replace("(SHAP)", f"(SHAP, {situation.models[model].title})", 1)
    return [
        Section("\n".join(filter(None, [*opening, *more]))),
        Section(_cause(situation, model, move) if leads else ""),
        Section(explain.change_table(situation, move) if move and in_full else "", "table"),
        Section(level),
    ]


def _clause(situation: Situation, event: Event, first: Event) -> str:
    """Without its subject and move, where the first event has just given the same."""
    same = headline(situation, replace(event, text=first.text)) == headline(situation, first)
    return event.text if same else headline(situation, event)


def _cause(situation: Situation, model: str, move: Change | None) -> str:
    """The releases that the model reads, those that moved it most first."""
    impact: Counter[str] = Counter()
    for part in move.parts if move else ():
        impact[part.input.lower()] += round(1e6 * abs(part.change))
    releases = [r for r in situation.releases if r.series in situation.models[model].reads]
    releases.sort(key=lambda release: -impact[release.series.lower()])
    return outlook.cause(situation, releases) if releases else ""


def _series(situation: Situation, series: str) -> list[Section]:
    status, today = situation.series[series], situation.now.date()
    rows = [
        [words.period(period, status.frequency, today), words.reading(value, status.display)]
        for period, value in situation.values(series)[-4:]
    ]
    releases = [r for r in situation.releases if r.series == series] or list(situation.releases)
    cause = outlook.cause(situation, releases) if releases else ""
    return [Section(cause), Section(words.columns(rows, right=[1]), "table")]


def _filled(sections: Sequence[Section]) -> list[Section]:
    return [section for section in sections if section.text]
