"""An alert as Block Kit, within Slack's limits. Every name in it stays text."""

from html import escape
from typing import Any

from alerts import formatting
from alerts.delivery.route import as_text
from storage.alert_records import Alert

SECTION_CHARACTERS = 2900
MESSAGE_CHARACTERS = 11_000
MOST_BLOCKS = 48
MARKS = {"critical": ":rotating_light: ", "warning": ":warning: ", "info": ""}
# Slack has no escape for these, so they become look-alikes.
FORMATTING = str.maketrans({"`": "\N{MODIFIER LETTER GRAVE ACCENT}", "*": "\N{ASTERISK OPERATOR}"})


def payload(alert: Alert, plain: bool = False) -> dict[str, Any]:
    if plain:
        return {"text": _safe(as_text(alert), SECTION_CHARACTERS)}
    headline = _safe(alert.headline, 500)
    blocks, room = [_section(f"{MARKS[alert.severity]}*{headline}*")], MESSAGE_CHARACTERS - 2000
    for section in [s for s in alert.sections if s.style != "small"][: MOST_BLOCKS - 2]:
        if room > 100:
            text = _safe(section.text, min(room, SECTION_CHARACTERS))
            blocks.append(_section(f"```{text}```" if section.style == "table" else text))
            room -= len(text)
    small = "\n".join(section.text for section in alert.sections if section.style == "small")
    footer = _text(f"{_safe(small, 1400)} Alert {alert.id}.".strip())
    return {"text": headline, "blocks": [*blocks, {"type": "context", "elements": [footer]}]}


def _safe(text: str, limit: int) -> str:
    text = escape(formatting.printable(text).translate(FORMATTING), quote=False)
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    torn = cut.rfind("&") > cut.rfind(";")
    return (cut[: cut.rfind("&")] if torn else cut) + "…"


def _text(text: str) -> dict[str, Any]:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _section(text: str) -> dict[str, Any]:
    return {"type": "section", "text": _text(text)}
