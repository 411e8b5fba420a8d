"""The text of each kind of message: an alert, the first summary and the weekly brief."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from alerts import (
    explanation_text,
    formatting,
    group_text,
    outlook_text,
    release_text,
)
from alerts.forecast_change import Change
from alerts.model_view import ModelView
from alerts.outlook import HeadlineGroup, Outlook
from alerts.rules.base import Event
from storage.alert_records import Section
from storage.release_records import CalendarEntry


@dataclass(frozen=True)
class Message:
    headline: str
    sections: Sequence[Section]
    models: Sequence[ModelView] = ()
    """Those whose forecasts it quotes, the subject first."""
    since: datetime | None = None


def headline(outlook: Outlook, event: Event) -> str:
    """Return an event in one line: its subject, how that moved, and what the rule says."""
    if event.model is None:
        text = ": ".join(filter(None, [event.subject, event.text]))
        if event.series and outlook.inputs[event.series].stale:
            text += " [stale]"
        return text
    model = outlook.model(event.model)
    subject, change = event.subject or outlook_text.state(model), model.new_change(event.since)
    if change and not event.subject:
        subject += f", {explanation_text.movement(model, change)}"
    elif change and change.only_refit:
        subject += " on a refit, not on news"
    return outlook_text.marked(f"{subject}: {event.text}", model)


def alert(outlook: Outlook, events: Sequence[Event], footers: Sequence[str]) -> Message:
    """Return an alert, led by the first event. Events on one model or series are told together."""
    lead, sections, shown = events[0], [], []
    groups: dict[object, list[Event]] = {}
    for event in events:
        groups.setdefault(event.model or event.series or event, []).append(event)
    for group in groups.values():
        sections += _story(outlook, group, leads=group[0] is lead)
        if group[0].model:
            shown.append(outlook.model(group[0].model))
    only_notes = all(event.notice == "note" for event in events)
    if not only_notes:
        footers = [*footers, *outlook_text.records(shown)]
    if (shown or lead.series) and not only_notes:
        for model in outlook.lone_headlines:
            if model.info.name not in groups:
                sections.append(Section(outlook_text.aside(outlook, model)))
                shown.append(model)
    if shown:
        footers = [outlook_text.freshness(outlook, *shown), *footers]
    for others in _groups_in_the_news(outlook, events):
        sections.append(Section(group_text.line(others)))
        shown += [model for model in others.answering if model.info.name not in groups]
    sections.append(Section(_incomplete_releases(outlook, events)))
    sections.append(Section("\n".join(footers), "small"))
    change = _change(outlook, lead)
    first_line = headline(outlook, lead) + _record_moves(outlook, lead)
    return Message(first_line, _filled(sections), shown, change.before.as_of if change else None)


def _groups_in_the_news(outlook: Outlook, events: Sequence[Event]) -> list[HeadlineGroup]:
    """Return the groups that have just moved, unless the message is only about the monitor."""
    if not any(event.model or event.series or event.notice == "note" for event in events):
        return []
    return list(filter(group_text.has_news, outlook.groups))


def _group_tables(outlook: Outlook) -> list[Section]:
    sections = []
    for group in outlook.groups:
        sections.append(
            Section(f"{group_text.heading(group)}. {group_text.remarks(group)}".strip())
        )
        sections.append(Section(group_text.table(group), "table"))
    return sections


def summary(outlook: Outlook, tripped: Sequence[Event]) -> Message:
    """Return the one message of the first backfill."""
    models, held, sections = outlook.headlines, outlook.inputs.with_data(), []
    for model in outlook.lone_headlines:
        level = explanation_text.level_line(model)
        sections.append(_lines(outlook_text.paragraph(outlook, model), level))
        sections.append(_lenses(model))
    sections += _group_tables(outlook)
    if not models:
        latest = [f"{series.title} {series.show(series.status.last_value or 0)}" for series in held]
        sections.append(Section(f"Latest: {formatting.listing(latest)}."))
    if tripped:
        standing = [f"- {headline(outlook, event)}" for event in tripped]
        sections.append(_lines("Already tripped:", *standing))
    holding = f"Holding {formatting.count(len(held), 'input')}."
    small_print = [f"{outlook_text.freshness(outlook, *models)} {holding}"]
    sections.append(
        Section("\n".join(small_print + outlook_text.records(outlook.lone_headlines)), "small")
    )
    return Message(_overview("Monitor started", outlook.lone_headlines), _filled(sections), models)


def brief(outlook: Outlook, week_ago: datetime, calendar: Sequence[CalendarEntry]) -> Message:
    """Return the weekly brief: each headline's week, and the releases that are due."""
    models, sections = outlook.headlines, []
    for model in outlook.lone_headlines:
        state, change = outlook_text.state(model), model.change(week_ago)
        if change:
            state += f", {explanation_text.movement(model, change)}"
        sections.append(Section(f"{state}. {outlook_text.context(outlook, model)}"))
        sections.append(Section(explanation_text.change_table(model, change), "table"))
        sections.append(_lenses(model))
    sections += _group_tables(outlook)
    sections.append(Section(release_text.due_this_week(outlook, calendar)))
    small_print = [
        outlook_text.freshness(outlook, *models),
        *outlook_text.records(outlook.lone_headlines),
    ]
    sections.append(Section("\n".join(small_print), "small"))
    title = f"{formatting.local(outlook.now, outlook.zone):%A} brief"
    return Message(_overview(title, outlook.lone_headlines), _filled(sections), models, week_ago)


def _overview(title: str, models: Sequence[ModelView]) -> str:
    if not models:
        return title
    return outlook_text.marked(f"{title}. {'; '.join(map(outlook_text.state, models))}", *models)


def _change(outlook: Outlook, event: Event) -> Change | None:
    return outlook.model(event.model).new_change(event.since) if event.model else None


def _story(outlook: Outlook, events: Sequence[Event], leads: bool) -> list[Section]:
    """Return all that is said of one model's or series' events, less the headline if they lead."""
    first, lines = events[0], []
    if first.notice == "note":
        return _notes(outlook, events, leads)
    if not leads:
        lines.append(f"Also: {headline(outlook, first)}.")
    lines.append(first.detail or "")
    for event in events[1:]:
        if event.notice == "note":
            lines += [f"{event.subject}.", event.detail or ""]
        elif _same_subject(outlook, event, first):
            lines.append(f"Also: {event.text}.")
        else:
            lines.append(f"Also: {headline(outlook, event)}.")
    if first.series:
        return [_lines(*lines), *_series_sections(outlook, first.series)]
    if first.model is None:
        return [_lines(*lines)]
    model, change = outlook.model(first.model), _change(outlook, first)
    if first.subject:
        lines.append(outlook_text.paragraph(outlook, model, change))
    elif leads or model.info.quantity == "growth":
        lines.append(outlook_text.context(outlook, model))
    sections = [Section(first.table or "", "table"), _lines(*lines)]
    if leads:
        sections.append(Section(_cause(outlook, model, change)))
    # A model beside the headline reads the same inputs, so a second table would only repeat.
    if leads or model.info.role != "beside":
        sections.append(Section(explanation_text.change_table(model, change), "table"))
    sections.append(Section(explanation_text.level_line(model, named=not leads)))
    return [*sections, _lenses(model)] if leads else sections


def _lenses(model: ModelView) -> Section:
    return Section(explanation_text.aligned(explanation_text.lens_table(model)), "table")


def _notes(outlook: Outlook, events: Sequence[Event], leads: bool) -> list[Section]:
    """Return the notes on releases that moved one model, when no rule on it has tripped."""
    first, *others = events
    opening = [] if leads else [f"Also: {headline(outlook, first)}."]
    sections = [_lines(*opening, *(f"Also: {event.subject}." for event in others))]
    lines = "\n".join(event.detail or "" for event in reversed(events)).splitlines()
    details = dict.fromkeys(lines)  # Two notes may both name the component that moved.
    if first.model is None:
        return [*sections, _lines(*details)]
    model = outlook.model(first.model)
    sections.append(Section(explanation_text.change_table(model, model.new_change()), "table"))
    context = f"{model.label}: {formatting.mid_sentence(outlook_text.context(outlook, model))}"
    cause = _cause(outlook, model, model.new_change()) if leads else ""
    return [*sections, _lines(*details), _lines(context, cause, style="small")]


def _same_subject(outlook: Outlook, event: Event, first: Event) -> bool:
    """Return whether two events are on one number and one change, which need saying only once."""
    if (event.notice, event.measure, event.shap) != (first.notice, first.measure, first.shap):
        return False
    return bool(event.subject) or _change(outlook, event) == _change(outlook, first)


def _cause(outlook: Outlook, model: ModelView, change: Change | None) -> str:
    """Return the line that names the releases that a model reads, those that moved it first."""
    impact: Counter[str] = Counter()
    if change:
        for part in change.parts:
            impact[part.input.lower()] += round(1e6 * abs(part.change))
    read = {*model.info.reads, *model.info.takes_in}
    updates = [update for update in outlook.updates if update.series in read]
    updates.sort(key=lambda update: -impact[update.series.lower()])
    return release_text.cause(outlook, updates)


def _series_sections(outlook: Outlook, id: str) -> list[Section]:
    """Return the release behind an event on a series, and the series' last few values."""
    series, rows = outlook.inputs[id], []
    for period, value in outlook.values(id)[-4:]:
        rows.append([series.show_period(period), series.show(value)])
    updates = [update for update in outlook.updates if update.series == id]
    cause = release_text.cause(outlook, updates or outlook.updates)
    return [Section(cause), Section(formatting.columns(rows, right=[1]), "table")]


def _lines(*lines: str, style: Literal["plain", "small"] = "plain") -> Section:
    return Section("\n".join(filter(None, lines)), style)


def _filled(sections: Sequence[Section]) -> list[Section]:
    return [section for section in sections if section.text]


def _record_moves(outlook: Outlook, lead: Event) -> str:
    """Return a clause for a message's first line, if a series behind it has never moved so far."""
    behind = outlook.models[lead.model].reads if lead.model else [lead.series]
    titles = {}
    for update in outlook.updates:
        if update.largest_move and update.series in behind:
            titles[update.series] = outlook.inputs[update.series].title
    if not titles:
        return ""
    return f". Largest move on record in {formatting.listing(list(titles.values()), 3)}"


def _incomplete_releases(outlook: Outlook, events: Sequence[Event]) -> str:
    """Return a line for each incomplete release that none of these events is about."""
    told, lines = [event.release for event in events], []
    for whole in outlook.whole_releases:
        if whole.missing and whole not in told:
            lines.append(f"{release_text.incomplete(outlook, whole)}.")
    return "\n".join(lines)
