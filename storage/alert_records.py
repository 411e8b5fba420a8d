"""Messages, deliveries and silences as they are stored. Times are naive UTC."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

Severity = Literal["info", "warning", "critical"]


class Section(NamedTuple):
    text: str
    style: Literal["plain", "table", "small"] = "plain"


class RuleEvent(NamedTuple):
    rule: str
    change: str
    text: str
    settings: str


@dataclass(frozen=True)
class Alert:
    created_at: datetime
    kind: str
    headline: str
    sections: Sequence[Section] = ()
    severity: Severity = "info"
    channel: str | None = None
    events: Sequence[RuleEvent] = ()
    releases: Sequence[int] = ()
    forecasts: Sequence[int] = ()
    since: datetime | None = None
    """The start of the move that it explains."""
    thread: int | None = None
    """The alert that this one updates or clears."""
    silenced: bool = False
    id: int = 0

    @property
    def text(self) -> str:
        return "\n\n".join([self.headline, *(section.text for section in self.sections)])


@dataclass(frozen=True)
class Delivery:
    alert: int
    attempted_at: datetime
    route: str
    outcome: Literal["sent", "printed", "retry", "refused", "chart_sent", "chart_failed"]
    detail: str | None = None
    slack_channel: str | None = None
    slack_ts: str | None = None
    address: str | None = None
    """The channel that a bot's top-level post was addressed to, by name or id."""


class AlertStatus(NamedTuple):
    """What became of an alert, and where it went."""

    status: Literal["sent", "printed", "pending", "silenced", "failed"]
    destination: str | None


class Silence(NamedTuple):
    subject: str
    reason: str
    created_at: datetime
    expires_at: datetime
