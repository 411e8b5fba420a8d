"""Events become one message."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from alerts import explain, formatting, outlook_text, release_text
from alerts.explain import Change
from alerts.outlook import Outlook
from alerts.rules.base import Event
from storage.alert_records import Section


@dataclass(frozen=True)
class Message:
    headline: str
    sections: Sequence[Section]
    models: Sequence[str] = ()
    """Those whose forecasts it quotes, the subject first."""
    since: datetime | None = None


def headline(outlook: Outlook, event: Event) -> str:
    if event.model is None:
        stale = event.series and outlook.series[event.series].stale(outlook.now)
        text = f"{event.subject}: {event.text}" if event.subject else event.text
        return text + (" [stale]" if stale else "")
    subject = event.subject or outlook_text.state(outlook, event.model)
    if move := _move(outlook, event.model, event.since):
        if not event.subject:
            subject += f", {explain.movement(outlook, move)}"
        elif move.only_refit:
            subject += " on a refit, not on news"
    return f"{subject}: {event.text}{outlook_text.staleness(outlook, event.model)}"


def alert(outlook: Outlook, events: Sequence[Event], footers: Sequence[str]) -> Message:
    """The first event leads. Events about one model or series are told together, and explained."""
    groups: dict[object, list[Event]] = {}
    for event in events:
        groups.setdefault(event.model or event.series or event, []).append(event)
    sections = [
        section
        for n, group in enumerate(groups.values())
        for section in _story(outlook, group, leads=n == 0)
    ]
    lead, shown = events[0], list(dict.fromkeys(e.model for e in events if e.model))
    if shown or lead.series:
        others = [model for model in outlook.headlines if model not in shown]
        sections += [Section(outlook_text.aside(outlook, m, _move(outlook, m))) for m in others]
        shown += others
        footers = [outlook_text.freshness(outlook, *shown), *footers] if shown else footers
    sections.append(Section(release_text.missing(outlook, events)))
    sections.append(Section("\n".join(footers), "small"))
    move = _move(outlook, lead.model, lead.since) if lead.model else None
    since = move.before.as_of if move else None
    first_line = headline(outlook, lead) + release_text.record_moves(outlook, lead)
    return Message(first_line, _filled(sections), shown, since)


def summary(outlook: Outlook, tripped: Sequence[Event]) -> Message:
    """The one message of the first backfill."""
    models = outlook.headlines
    sections = []
    for model in models:
        current = outlook.current(model)
        level = explain.level_line(outlook, current) if current else ""
        sections.append(Section(f"{outlook_text.paragraph(outlook, model)}\n{level}".strip()))
    if not models:
        held_now = [s for s in outlook.series.values() if s.last_value is not None]
        latest = [f"{s.title} {outlook.show(s.series, s.last_value or 0)}" for s in held_now]
        sections.append(Section(f"Latest: {formatting.listing(latest)}."))
    if standing := [headline(outlook, event) for event in tripped]:
        sections.append(
            Section("\n".join(["Already tripped:", *(f"- {line}" for line in standing)]))
        )
    held = formatting.count(
        sum(s.last_period is not None for s in outlook.series.values()), "input"
    )
    sections.append(Section(f"{outlook_text.freshness(outlook, *models)} Holding {held}.", "small"))
    return Message(_overview(outlook, "Monitor started", models), sections, models)


def brief(outlook: Outlook, week_ago: datetime) -> Message:
    models = outlook.headlines
    sections = []
    for model in models:
        move = explain.change(outlook, model, week_ago)
        moved = f", {explain.movement(outlook, move)}" if move else ""
        state, context = outlook_text.state(outlook, model), outlook_text.context(outlook, model)
        sections.append(Section(f"{state}{moved}. {context}"))
        sections.append(Section(explain.change_table(outlook, move) if move else "", "table"))
    sections.append(Section(release_text.due_this_week(outlook)))
    sections.append(Section(outlook_text.freshness(outlook, *models), "small"))
    return Message(
        _overview(outlook, f"{formatting.local(outlook.now, outlook.zone):%A} brief", models),
        _filled(sections),
        models,
        week_ago,
    )


def _overview(outlook: Outlook, title: str, models: Sequence[str]) -> str:
    states = "; ".join(outlook_text.state(outlook, model) for model in models)
    return f"{title}. {states}{outlook_text.staleness(outlook, *models)}" if models else title


def _move(outlook: Outlook, model: str, since: datetime | None = None) -> Change | None:
    """The model's move, if it moved just now."""
    move = explain.change(outlook, model, since)
    return move if move and move.after.as_of == outlook.now else None


def _story(outlook: Outlook, events: Sequence[Event], leads: bool) -> list[Section]:
    """What follows the headline if the events lead, and otherwise all that is said of them."""
    first, *rest = events
    opening = [None if leads else f"Also: {headline(outlook, first)}.", first.detail]
    more = [f"Also: {_clause(outlook, event, first)}." for event in rest]
    if first.model is None:
        values = _series(outlook, first.series) if first.series else []
        return [Section("\n".join(filter(None, [*opening, *more]))), *values]
    model, move = first.model, _move(outlook, first.model, first.since)
    # A model beside the headline reads the same inputs, so a second table would only repeat.
    in_full = leads or outlook.models[model].role != "beside"
    if first.subject:
        more.append(outlook_text.paragraph(outlook, model, move))
    elif leads or outlook.models[model].quantity == "growth":
        more.append(outlook_text.context(outlook, model))
    current = outlook.current(model)
    level = explain.level_line(outlook, current) if current else ""
    if not leads and outlook.models[model].quantity == "probability":
        level = level.replace("(SHAP)", f"(SHAP, {outlook.models[model].title})", 1)
    return [
        Section("\n".join(filter(None, [*opening, *more]))),
        Section(_cause(outlook, model, move) if leads else ""),
        Section(explain.change_table(outlook, move) if move and in_full else "", "table"),
        Section(level),
    ]


def _clause(outlook: Outlook, event: Event, first: Event) -> str:
    """Without its subject and move, where the first event has just given the same."""
    same = headline(outlook, replace(event, text=first.text)) == headline(outlook, first)
    return event.text if same else headline(outlook, event)


def _cause(outlook: Outlook, model: str, move: Change | None) -> str:
    """The releases that the model reads, those that moved it most first."""
    impact: Counter[str] = Counter()
    for part in move.parts if move else ():
        impact[part.input.lower()] += round(1e6 * abs(part.change))
    releases = [r for r in outlook.releases if r.series in outlook.models[model].reads]
    releases.sort(key=lambda release: -impact[release.series.lower()])
    return release_text.cause(outlook, releases) if releases else ""


def _series(outlook: Outlook, series: str) -> list[Section]:
    status, today = outlook.series[series], outlook.now.date()
    rows = [
        [
            formatting.period(period, status.frequency, today),
            formatting.reading(value, status.display),
        ]
        for period, value in outlook.values(series)[-4:]
    ]
    releases = [r for r in outlook.releases if r.series == series] or list(outlook.releases)
    cause = release_text.cause(outlook, releases) if releases else ""
    return [Section(cause), Section(formatting.columns(rows, right=[1]), "table")]


def _filled(sections: Sequence[Section]) -> list[Section]:
    return [section for section in sections if section.text]
