"""Rules on the monitor itself: stale inputs, and failing feeds and models."""

from abc import abstractmethod
from dataclasses import replace
from datetime import timedelta
from typing import ClassVar

from pydantic import Field

from alerts import words
from alerts.rules.base import Event, Rule, State
from alerts.situation import Situation


class Trouble(Rule):
    """Says once that something has gone wrong, and once that it is over."""

    began: ClassVar[str]
    ended: ClassVar[str]

    @abstractmethod
    def troubles(self, state: State, situation: Situation) -> dict[str, str]:
        """What is wrong now, in words, by series or model."""

    def step(self, state: State, situation: Situation) -> tuple[State, Event | None]:
        found = {
            name: text
            for name, text in self.troubles(state, situation).items()
            if name in state.labels or name not in situation.silenced
        }
        new = [name for name in found if name not in state.labels]
        over = [name for name in state.labels if name not in found]
        state = replace(state, labels=tuple(found), active=bool(found))
        recovery = f"{self.ended}: {words.listing(over)}"
        if new:
            lines = [
                words.listing([found[name] for name in new], 8, "\n"),
                *([recovery] * bool(over)),
            ]
            return state, Event(
                "fired", f"{self.began}: {words.listing(new)}", detail="\n".join(lines)
            )
        return state, Event("cleared", recovery) if over else None


class Stale(Trouble):
    began: ClassVar[str] = "Overdue"
    ended: ClassVar[str] = "Up to date again"

    series: tuple[str, ...] = ()
    """Empty means every series in the config."""

    @property
    def series_ids(self) -> tuple[str, ...]:
        return self.series

    def troubles(self, state: State, situation: Situation) -> dict[str, str]:
        today = situation.now.date()
        gone = (
            id
            for id in state.labels
            if id in situation.series and not situation.series[id].last_period
        )
        return {id: f"{id} has no data." for id in gone} | {
            id: f"{s.title} ends at {words.period(s.last_period, s.frequency, today)}; "
            f"more was due by {words.day(s.fresh_until, today)}."
            for id, s in situation.series.items()
            if s.last_period and s.fresh_until and s.stale(situation.now)
            if not self.series or id in self.series
        }


class Faults(Trouble):
    began: ClassVar[str] = "Not working"
    ended: ClassVar[str] = "Working again"

    after_hours: float = Field(6, ge=0)
    """How long a feed may fail unmentioned. A download that was set aside is told at once."""

    def troubles(self, state: State, situation: Situation) -> dict[str, str]:
        patience = situation.now - timedelta(hours=self.after_hours)
        feeds = {
            id: f"{s.title}: {s.fault}"
            for id, s in situation.series.items()
            if s.fault_since
            if s.set_aside or s.fault_since <= patience or situation.first or id in state.labels
        }
        return feeds | {
            f"model {name}": f"{words.sentence(situation.models[name].title)}: {error}"
            for name, error in situation.errors.items()
            if situation.models[name].role != "other"
        }
