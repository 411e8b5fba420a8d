"""A rule is a step from its state and an outlook to a new state, and perhaps an event."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from alerts import formatting
from alerts.outlook import Outlook
from storage.alert_records import Severity
from storage.release_records import WholeRelease

Notice = Literal["gdp_release", "gdp_revision", "note", "recovery", "postponed", "incomplete"]


@dataclass(frozen=True)
class State:
    """What a rule remembers between steps. It is stored as JSON under these names."""

    subject: str = ""
    """What the rule watched. Pointing a rule at something else starts it afresh."""
    active: bool = False
    """Whether it has tripped and not yet cleared."""
    streak: int = 0
    """How many observations in a row have met its condition."""
    marker: str | None = None
    """A name for the last observation counted."""
    since: datetime | None = None
    """When it tripped or, for a move, where the next move is measured from."""
    peak: float | None = None
    told: float | None = None
    """The value in the last message."""
    threshold: tuple[float, ...] = ()
    """The settings that tripped it, so that an edit to them can be noticed."""
    labels: tuple[str, ...] = ()
    """The last category and its target, or the names of the things reported as not working."""
    set_aside: dict[str, tuple[str, ...]] | None = None
    """By series, what has been reported as set aside. None if no record has been kept."""
    alert: int | None = None
    """The alert in which it tripped. Updates and the all-clear reply to that."""
    peer_effect: float = 0.0
    """How much of the watched number is due to a peer's coming or going."""
    peer_basis: str | None = None
    """The target and the peer's call that this effect holds for."""
    unheard: bool = False
    """Whether that alert was silenced."""
    error: str | None = None
    """Why its last step crashed."""


@dataclass(frozen=True)
class Event:
    """Something to tell: a rule fired, updated or cleared, or a notice."""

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
    """Lines to go under the headline."""
    table: str | None = None
    """Aligned rows to go under the headline."""
    footer: str | None = None
    """Small print, such as when the rule clears."""
    notice: Notice | None = None
    """The kind of notice, for an event that no rule raised."""
    measure: str | None = None
    shap: str | None = None
    """`measure` or `shap` names the model's number that is watched, unless it is the forecast."""
    release: WholeRelease | None = field(default=None, hash=False)
    """The release that a notice says is incomplete."""


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    about_monitor: ClassVar[bool] = False
    """Whether it watches the monitor, not the economy. If so, it stands still while silenced."""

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
        """How many days of history the rule needs."""
        return 0

    @property
    def silenced_with(self) -> str | None:
        """The series whose silence mutes this rule too."""
        return None

    def check(self, quantity: str | None) -> None:
        """Raise `ValueError` if the settings make no sense for a model of this quantity."""

    @abstractmethod
    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        """Return the new state and any event. Missing data must leave the state as it is."""

    def step_after_others(
        self, state: State, outlook: Outlook, rule_errors: Mapping[str, str]
    ) -> tuple[State, Event | None]:
        """Step, given the errors of the rules that have just crashed. Most rules ignore them."""
        return self.step(state, outlook)

    def reminder(self, state: State, outlook: Outlook) -> Event | None:
        """Return what to say when a silence ends, if the rule tripped during it and still is."""
        return None

    def still_tripped(self, state: State, outlook: Outlook) -> str:
        day = formatting.day((state.since or outlook.now).date(), outlook.now.date())
        return f"{self.title} tripped on {day}, while silenced, and has not cleared"


class ModelRule(Rule):
    """A rule on one model's forecast as a whole."""

    model: str
    """The model to watch."""

    @property
    def models(self) -> tuple[str, ...]:
        return (self.model,)

    @property
    def subject(self) -> str:
        return f"{super().subject} {self.model}"


def refuse_percentages(quantity: str | None, **limits: float | None) -> None:
    """Raise `ValueError` if a limit on a probability was written as a percentage."""
    for key, limit in limits.items():
        if quantity == "probability" and limit is not None and abs(limit) > 1:
            raise ValueError(f"`{key}` is a probability, 0 to 1: write {limit / 100:g}")


def count_streak(state: State, holds: bool, marker: str) -> State:
    """Count how many observations in a row a condition has held. A revision is not a new one."""
    if not (holds or state.streak):
        return state
    streak = 0
    if holds:
        is_new = marker != state.marker
        streak = max(1, state.streak + is_new)
    return replace(state, streak=streak, marker=marker)


def observation_marker(outlook: Outlook, model: str) -> str:
    """Return a name for the data behind a forecast, which changes only with a new observation."""
    current = outlook.current(model)
    if current and current.readings and not outlook.models[model].takes_in:
        return " ".join([reading.through.isoformat() for reading in current.readings])
    path = outlook.model(model).path
    for forecast in reversed(path):
        if any(part.cause == "new_data" for part in forecast.parts):
            return f"{path[-1].target} {forecast.as_of}"
    return f"{path[-1].target} "
