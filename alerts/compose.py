"""Fits a message to a Slack post: every event is explained if there is room, and named if not."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from alerts import formatting, messages
from alerts.delivery import blocks
from alerts.messages import Message
from alerts.outlook import Outlook
from alerts.raised_event import RaisedEvent
from storage.alert_records import Section

log = logging.getLogger(__name__)


def alert(
    outlook: Outlook, raised: Sequence[RaisedEvent], records: Mapping[str, str]
) -> list[Message]:
    """Return the message for these events, led by the first, and any continuations."""
    full = _explained(outlook, raised, records)
    if len(raised) == 1 or _fits(full):
        return _with_continuations(full)
    return _shortened(outlook, _explained(outlook, raised[:1], records), raised[1:], "Also:")


def summary(outlook: Outlook, raised: Sequence[RaisedEvent]) -> list[Message]:
    """Return the first summary, which lists the rules that are already tripped."""
    tripped, cleared = [], []
    for item in raised:
        if item.event.change == "fired":
            tripped.append(item)
        elif item.event.change == "cleared":
            cleared.append(f"{headline(outlook, item)}.")
    lines = [*_details(tripped), *cleared]
    full = _with_lines(messages.summary(outlook, [item.event for item in tripped]), lines)
    if _fits(full):
        return _with_continuations(full)
    return _shortened(outlook, messages.summary(outlook, []), tripped, "Already tripped:")


def headline(outlook: Outlook, item: RaisedEvent) -> str:
    """Return an event in one line. If its model cannot be described, the rule's own words do."""
    try:
        return messages.headline(outlook, item.event)
    except Exception:
        log.exception("headline not written", extra={"rule": item.name})
        return formatting.sentence(item.event.text)


def _explained(
    outlook: Outlook, raised: Sequence[RaisedEvent], records: Mapping[str, str]
) -> Message:
    try:
        return messages.alert(outlook, [item.event for item in raised], _footers(raised, records))
    except Exception:
        log.exception("alert not explained")
    lines = [*_one_line_each(outlook, raised[1:]), *_details(raised[:1])]
    lines.append("The explanation failed; the log has the cause.")
    return Message(headline(outlook, raised[0]), [Section("\n".join(lines))])


def _footers(raised: Sequence[RaisedEvent], records: Mapping[str, str]) -> list[str]:
    """Return the small print for each event: when its rule clears, and the rule's record."""
    footers = []
    for item in raised:
        fired = item.event.change == "fired"
        text = item.event.footer or ""
        if fired:
            text = f"{text} {records.get(item.name, '')}".strip()
        if item.rule and len(raised) > 1 and (text or fired):
            footers.append(f"{formatting.sentence(item.rule.title)}: {text or 'tripped.'}")
        elif text:
            footers.append(text)
    return footers


def _shortened(
    outlook: Outlook, opening: Message, rest: Sequence[RaisedEvent], heading: str
) -> list[Message]:
    """Return a message that gives the other events a line each or, failing that, their names."""
    message = _with_lines(opening, [heading, *_one_line_each(outlook, rest)])
    if not _fits(message):
        message = _with_lines(opening, [heading, *_names_only(outlook, rest)])
    return _with_continuations(message)


def _one_line_each(outlook: Outlook, raised: Sequence[RaisedEvent]) -> list[str]:
    lines = []
    for item in raised:
        name = f"{item.rule.title}: " if item.rule else ""
        lines += [f"- {name}{headline(outlook, item)}", *_details([item])]
    return lines


def _names_only(outlook: Outlook, raised: Sequence[RaisedEvent]) -> list[str]:
    """Return the rules by name. Notices and faults keep their lines, as a name says nothing."""
    titles: dict[str, list[str]] = {"fired": [], "updated": [], "cleared": []}
    in_words = []
    for item in raised:
        if item.rule and not item.rule.about_monitor:
            titles[item.event.change].append(item.rule.title)
        else:
            in_words.append(item)
    lines = _one_line_each(outlook, in_words)
    for change, names in titles.items():
        if names:
            lines.append(f"- {formatting.count(len(names), 'rule')} {change}: {', '.join(names)}.")
    return [*lines, "For each rule's reading, run nowcast audit with this alert's number."]


def _details(raised: Sequence[RaisedEvent]) -> list[str]:
    return [item.event.detail for item in raised if item.event.detail]


def _with_lines(message: Message, lines: Sequence[str]) -> Message:
    """Return the message with one more section, above its small print."""
    if not lines:
        return message
    body = [section for section in message.sections if section.style != "small"]
    small_print = [section for section in message.sections if section.style == "small"]
    return replace(message, sections=[*body, Section("\n".join(lines)), *small_print])


def _fits(message: Message) -> bool:
    return len(blocks.pages(message.headline, message.sections)) == 1


def _with_continuations(message: Message) -> list[Message]:
    """Return the message alone if it fits one post, and otherwise divided so that none is cut."""
    first, *rest = blocks.pages(message.headline, message.sections)
    parts = [replace(message, sections=first)]
    for number, sections in enumerate(rest, start=2):
        parts.append(Message(f"Part {number} of {len(rest) + 1}: {message.headline}", sections))
    return parts
