"""A move of a given size within a window of days."""

from bisect import bisect_right
from dataclasses import replace
from datetime import timedelta
from operator import attrgetter
from typing import Literal

from pydantic import Field

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import Event, State, refuse_percentages
from alerts.rules.watched_value import Sample, Watch


class Move(Watch):
    by: float = Field(gt=0)
    """The move that trips it, in the unit of the value: 0.10 is 10 points of probability."""
    days: int = Field(ge=1, le=3660)
    """The longest time that the move may take."""
    direction: Literal["up", "down", "either"] = "either"
    """Which way the value must move: up, down or either."""

    @property
    def window_days(self) -> int:
        return self.days

    def check(self, quantity: str | None) -> None:
        refuse_percentages(self.quantity(quantity), by=self.by)

    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        recent = self.recent(outlook)
        if not recent:
            return state, None
        last, first_look = recent[-1], state.marker is None
        marker = f"{last.when} {last.value}"
        if marker == state.marker:
            return state, None
        state = replace(state, marker=marker)
        if first_look:  # A move from before the rule existed is not reported.
            return replace(state, since=last.when), None
        origin = self._origin(state, recent)
        change = last.value - origin.value
        if round(self._size(change), 9) < self.by:
            return state, None
        limit = f"{self.show_distance(self.by, outlook)} in {formatting.count(self.days, 'day')}"
        text = f"{self.title} (your limit is {limit})"
        if self.series or self.measure or self.shap:
            way = f"{'up' if change > 0 else 'down'} {self.show_distance(change, outlook)}"
            text = f"{way} since {formatting.day(origin.when.date(), outlook.now.date())}, {text}"
        event = self.event("fired", text, last.value, outlook, since=origin.when)
        return replace(state, since=last.when), event

    def _origin(self, state: State, recent: list[Sample]) -> Sample:
        """Return the value in the window from which the latest has moved furthest."""
        last = recent[-1]
        start = last.when - timedelta(days=self.days)
        if state.since:  # A move is reported once, so the window restarts at the last report.
            start = max(start, state.since)
        first = max(0, bisect_right(recent, start, key=attrgetter("when")) - 1)
        return max(reversed(recent[first:]), key=lambda each: self._size(last.value - each.value))

    def _size(self, change: float) -> float:
        """Return how far a change goes in the rule's direction."""
        return {"up": change, "down": -change, "either": abs(change)}[self.direction]
