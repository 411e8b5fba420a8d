"""An answer as Slack messages, laid out and escaped as an alert is."""

import re
from dataclasses import dataclass, replace
from itertools import groupby
from textwrap import dedent, indent

from alerts import formatting
from alerts.delivery import blocks
from alerts.delivery.slack_socket import Message
from monitor.clock import utc_now
from monitor.display import Table, Text
from storage.alert_records import Alert, Section

MOST_MESSAGES = 3
"""Slack takes five answers to one command, and a notice or a retry may use one up."""
CUT_SHORT = Section("The rest is too long for Slack. The command line prints it all.", "small")
QUOTED = re.compile(r"`([^`\n]+)`")


@dataclass(frozen=True)
class Reply:
    text: Text
    shared: bool = False
    small_print: str = ""

    def as_alerts(self) -> list[Alert]:
        """Return the reply in as many parts as Slack needs. Its first line is the headline."""
        headline, *lines = _lines(self.text)
        sections = _sections(lines)
        if self.small_print:
            sections.append(Section(self.small_print, "small"))
        pages = blocks.pages(headline, sections)
        if len(pages) > MOST_MESSAGES:
            pages[MOST_MESSAGES - 1][-1] = CUT_SHORT
        first = Alert(utc_now(), "answer", headline, pages[0])
        rest = [replace(first, headline="Continued", sections=page) for page in pages[1:]]
        return [first, *rest][:MOST_MESSAGES]

    def message(self, part: Alert, plain: bool = False) -> Message:
        """Return the body of the request that sends one part."""
        visibility = "in_channel" if self.shared else "ephemeral"
        return blocks.payload(part, plain) | {"response_type": visibility, "unfurl_links": False}

    def first_message(self) -> Message:
        return self.message(self.as_alerts()[0])


def _lines(text: Text) -> list[str]:
    """Return a text's lines, with each table's rows indented as the displays indent their own."""
    lines = []
    for part in text:
        if not isinstance(part, Table):
            lines += QUOTED.sub(r"“\1”", part).split("\n")
        elif part.rows:
            lines += [part.title or "", *indent(_aligned(part), "  ").split("\n"), ""]
    return "\n".join(lines).strip("\n").split("\n")


def _aligned(table: Table) -> str:
    rows = []
    for row in [table.headers, *table.rows]:
        rows.append(["" if cell is None else str(cell).replace("\n", " ") for cell in row])
    return formatting.columns(rows, table.right)


def _sections(lines: list[str]) -> list[Section]:
    """Return a section for each paragraph, and one in a fixed-width font for each table."""
    sections: list[Section] = []
    for paragraph in "\n".join(lines).split("\n\n"):
        prose: list[str] = []
        for is_indented, group in groupby(paragraph.split("\n"), lambda line: line[:1] == " "):
            run = list(group)
            if is_indented and _has_columns(run):
                sections += [Section("\n".join(prose)), Section(dedent("\n".join(run)), "table")]
                prose = []
            else:
                prose += filter(None, run)
        sections.append(Section("\n".join(prose)))
    return [section for section in sections if section.text]


def _has_columns(lines: list[str]) -> bool:
    return any("  " in line.strip() for line in lines)
