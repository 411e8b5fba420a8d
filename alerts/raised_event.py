"""An event together with the rule or notice that raised it, and its place in a message."""

from dataclasses import dataclass

from alerts.rules.base import Event, Rule
from storage.alert_records import Severity

MOST_SEVERE_FIRST: tuple[Severity, ...] = ("critical", "warning", "info")
GDP_PRINT, ECONOMY, NOTE, MONITOR, CALENDAR = range(5)
"""The topics, in the order that a message tells them."""


@dataclass(frozen=True)
class RaisedEvent:
    event: Event
    name: str
    """The rule's name, or the kind of notice, as stored in `rule_events`."""
    rule: Rule | None = None
    """None for a notice."""
    thread: int | None = None
    """The alert that this event updates or clears."""
    muted: bool = False

    @classmethod
    def from_notice(cls, event: Event) -> "RaisedEvent":
        if event.notice == "gdp_revision":
            return cls(event, "gdp_release")
        return cls(event, event.notice or "notice")

    @property
    def channel(self) -> str | None:
        return self.rule.channel if self.rule else None

    @property
    def severity(self) -> Severity:
        if self.rule is None or self.event.change == "cleared":
            return "info"
        return self.rule.severity

    @property
    def topic(self) -> int:
        if self.event.notice == "gdp_release":
            return GDP_PRINT
        if self.event.notice == "note":
            return NOTE
        if self.event.notice in ("postponed", "incomplete"):
            return CALENDAR
        if self.event.model or self.event.series or self.event.notice == "gdp_revision":
            return ECONOMY
        return MONITOR

    def rank(self) -> tuple[int, bool, int]:
        """Return its place in a message: by topic, then bad news before good, then by severity."""
        return self.topic, self.event.change != "fired", MOST_SEVERE_FIRST.index(self.severity)
