"""An alert as Block Kit, within Slack's limits. Every name in it stays text."""

import textwrap
from collections.abc import Sequence
from html import escape
from typing import Any

from alerts import formatting
from alerts.delivery.route import as_text
from storage.alert_records import Alert, Section

# Slack takes 50 blocks of 3,000 characters, about 13,000 in all, or 40,000 of plain text.
HEADLINE_CHARACTERS = 1000
SECTION_CHARACTERS = 2900
BODY_CHARACTERS = 10_500
PLAIN_CHARACTERS = 39_000
BODY_BLOCKS = 47
LONGEST_ESCAPE = len("&amp;")
MARKS = {"critical": ":rotating_light: ", "warning": ":warning: ", "info": ""}
# Slack has no escape for these, so they become look-alikes.
FORMATTING = str.maketrans({"`": "\N{MODIFIER LETTER GRAVE ACCENT}", "*": "\N{ASTERISK OPERATOR}"})


def pages(headline: str, sections: Sequence[Section]) -> list[list[Section]]:
    """Return a message's sections, divided among as many posts as Slack needs for all of them."""
    if len(_escaped(headline)) > HEADLINE_CHARACTERS:
        sections = [Section(headline), *sections]
    return _paginate(sections)


def payload(alert: Alert, plain: bool = False) -> dict[str, Any]:
    """Return the body of the request that posts an alert."""
    if plain:
        return {"text": _shortened(as_text(alert), PLAIN_CHARACTERS)}
    headline = _shortened(alert.headline, HEADLINE_CHARACTERS)
    blocks = [_section(f"{MARKS[alert.severity]}*{headline}*")]
    page, *overflow = _paginate(alert.sections)
    small_print = []
    for section in page:
        text = _escaped(section.text)
        if section.style == "small":
            small_print.append(text)
        elif section.style == "table":
            blocks.append(_section(f"```{text}```"))
        else:
            blocks.append(_section(text))
    last_line = small_print.pop() if small_print else ""
    if overflow:  # Only an alert that was stored without `pages` can be this long.
        last_line += f" For the rest, run nowcast audit {alert.id}."
    if alert.id:
        last_line += f" Alert {alert.id}."
    for text in filter(None, [*small_print, last_line.strip()]):
        blocks.append({"type": "context", "elements": [_text(text)]})
    return {"text": headline, "blocks": blocks}


def _paginate(sections: Sequence[Section]) -> list[list[Section]]:
    found: list[list[Section]] = [[]]
    used = 0
    for section in sections:
        for text in _block_texts(section.text):
            size = len(_escaped(text))
            if used + size > BODY_CHARACTERS or len(found[-1]) == BODY_BLOCKS:
                found.append([])
                used = 0
            found[-1].append(Section(text, section.style))
            used += size
    return found


def _block_texts(text: str) -> list[str]:
    """Return a text in pieces that each fit a block, divided between lines where it can be."""
    lines = []
    for line in text.split("\n"):
        if len(_escaped(line)) <= SECTION_CHARACTERS:
            lines.append(line)
        else:
            lines += textwrap.wrap(line, SECTION_CHARACTERS // LONGEST_ESCAPE)
    pieces: list[list[str]] = [[]]
    used = 0
    for line in lines:
        size = len(_escaped(line))
        if used + size > SECTION_CHARACTERS:
            pieces.append([])
            used = 0
        pieces[-1].append(line)
        used += size + 1
    return ["\n".join(piece) for piece in pieces if any(piece)]


def _escaped(text: str) -> str:
    return escape(formatting.printable(text).translate(FORMATTING), quote=False)


def _shortened(text: str, limit: int) -> str:
    """Return the escaped text, cut to the limit and never inside an escape."""
    text = _escaped(text)
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    if cut.rfind("&") > cut.rfind(";"):
        cut = cut[: cut.rfind("&")]
    return cut + "…"


def _text(text: str) -> dict[str, Any]:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _section(text: str) -> dict[str, Any]:
    return {"type": "section", "text": _text(text)}
