"""Rules on the monitor itself: stale inputs, and failing feeds and models."""

from abc import abstractmethod
from dataclasses import replace
from datetime import timedelta
from typing import ClassVar

from pydantic import Field

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import Event, Rule, State


class HealthRule(Rule):
    """Says once that something has gone wrong, and once that it is over."""

    began: ClassVar[str]
    ended: ClassVar[str]

    @abstractmethod
    def troubles(self, state: State, outlook: Outlook) -> dict[str, str]:
        """What is wrong now, in words, by series or model."""

    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        found = {
            name: text
            for name, text in self.troubles(state, outlook).items()
            if name in state.labels or name not in outlook.silenced
        }
        new = [name for name in found if name not in state.labels]
        over = [name for name in state.labels if name not in found]
        state = replace(state, labels=tuple(found), active=bool(found))
        recovery = f"{self.ended}: {formatting.listing(over)}"
        if new:
            lines = [
                formatting.listing([found[name] for name in new], 8, "\n"),
                *([recovery] * bool(over)),
            ]
            return state, Event(
                "fired", f"{self.began}: {formatting.listing(new)}", detail="\n".join(lines)
            )
        return state, Event("cleared", recovery) if over else None


class Stale(HealthRule):
    began: ClassVar[str] = "Overdue"
    ended: ClassVar[str] = "Up to date again"

    series: tuple[str, ...] = ()
    """Empty means every series in the config."""

    @property
    def series_ids(self) -> tuple[str, ...]:
        return self.series

    def troubles(self, state: State, outlook: Outlook) -> dict[str, str]:
        today = outlook.now.date()
        gone = (
            id for id in state.labels if id in outlook.series and not outlook.series[id].last_period
        )
        return {id: f"{id} has no data." for id in gone} | {
            id: f"{s.title} ends at {formatting.period(s.last_period, s.frequency, today)}; "
            f"more was due by {formatting.day(s.fresh_until, today)}."
            for id, s in outlook.series.items()
            if s.last_period and s.fresh_until and s.stale(outlook.now)
            if not self.series or id in self.series
        }


class Faults(HealthRule):
    began: ClassVar[str] = "Not working"
    ended: ClassVar[str] = "Working again"

    after_hours: float = Field(6, ge=0)
    """How long a feed may fail unmentioned. A download that was set aside is told at once."""

    def troubles(self, state: State, outlook: Outlook) -> dict[str, str]:
        patience = outlook.now - timedelta(hours=self.after_hours)
        feeds = {
            id: f"{s.title}: {s.fault}"
            for id, s in outlook.series.items()
            if s.fault_since
            if s.set_aside or s.fault_since <= patience or outlook.first or id in state.labels
        }
        return feeds | {
            f"model {name}": f"{formatting.sentence(outlook.models[name].title)}: {error}"
            for name, error in outlook.errors.items()
            if outlook.models[name].role != "other"
        }
