"""A rule is a pure step from its state and a situation to a new state, and perhaps an event."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from alerts import formatting
from alerts.outlook import Outlook
from storage.alert_records import Severity

Notice = Literal["gdp_release", "gdp_revision", "recovery", "postponed", "incomplete"]


@dataclass(frozen=True)
class State:
    subject: str = ""
    """What the rule watched. Pointing a rule at something else starts it afresh."""
    active: bool = False
    streak: int = 0
    marker: str | None = None
    """Names the last observation counted."""
    since: datetime | None = None
    peak: float | None = None
    told: float | None = None
    """The value in the last message."""
    labels: tuple[str, ...] = ()
    alert: int | None = None
    """The message that opened this spell, whose thread takes the rest."""
    unheard: bool = False
    """That message was silenced."""


@dataclass(frozen=True)
class Event:
    change: Literal["fired", "updated", "cleared"]
    text: str
    """A clause to follow the subject's value, or with no subject a whole headline."""
    model: str | None = None
    series: str | None = None
    subject: str | None = None
    """The watched value in words, unless it is the model's own forecast."""
    since: datetime | None = None
    """Where the move to explain starts, if further back than the last forecast."""
    detail: str | None = None
    footer: str | None = None
    notice: Notice | None = None
    """The kind of notice, for an event that no rule raised."""


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    title: str = Field(description="Its name in messages. The table's name, unless given.")
    severity: Severity = Field("warning", description="info, warning or critical.")
    channel: str | None = Field(None, description="A Slack channel in place of the default one.")

    @property
    def models(self) -> tuple[str, ...]:
        return ()

    @property
    def series_ids(self) -> tuple[str, ...]:
        return ()

    @property
    def subject(self) -> str:
        return type(self).__name__

    @property
    def window_days(self) -> int:
        """How far back it looks."""
        return 0

    def check(self, quantity: str | None) -> None:
        """Raise `ValueError` if the settings make no sense for a model of this quantity."""

    @abstractmethod
    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        """Missing data holds the state."""

    def reminder(self, state: State, outlook: Outlook) -> Event | None:
        """For a rule that tripped while it was silenced, and has not cleared since."""
        return None

    def still_tripped(self, state: State, outlook: Outlook) -> str:
        day = formatting.day((state.since or outlook.now).date(), outlook.now.date())
        return f"{self.title} tripped on {day}, while silenced, and has not cleared"


class ModelRule(Rule):
    """A rule on one model's forecast as a whole."""

    model: str

    @property
    def models(self) -> tuple[str, ...]:
        return (self.model,)

    @property
    def subject(self) -> str:
        return f"{super().subject} {self.model}"


def refuse_percentages(quantity: str | None, **limits: float | None) -> None:
    for key, limit in limits.items():
        if quantity == "probability" and limit is not None and abs(limit) > 1:
            raise ValueError(f"`{key}` is a probability, 0 to 1: write {limit / 100:g}")


def counted(state: State, holds: bool, marker: str) -> State:
    """Count how many observations in a row a condition has held. A revision is not a new one."""
    if not (holds or state.streak):
        return state
    streak = max(1, state.streak + (marker != state.marker)) if holds else 0
    return replace(state, streak=streak, marker=marker)


def observation_marker(outlook: Outlook, model: str) -> str:
    if (current := outlook.current(model)) and current.readings:
        return " ".join([reading.through.isoformat() for reading in current.readings])
    path = outlook.path(model)
    news = (f for f in reversed(path) if any(part.cause == "new_data" for part in f.parts))
    return f"{path[-1].target} {next((f.as_of for f in news), '')}"
