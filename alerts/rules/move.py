"""A move of a given size within a window of days."""

from bisect import bisect_right
from dataclasses import replace
from datetime import timedelta
from typing import Literal

from pydantic import Field

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import Event, State, refuse_percentages
from alerts.rules.watch import Watch


class Move(Watch):
    by: float = Field(gt=0)
    days: int = Field(ge=1, le=3660)
    direction: Literal["up", "down", "either"] = "either"

    @property
    def window_days(self) -> int:
        return self.days

    def check(self, quantity: str | None) -> None:
        refuse_percentages(self.quantity(quantity), by=self.by)

    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        trail = self.trail(outlook)
        if not trail or (marker := f"{trail[-1].when} {trail[-1].value}") == state.marker:
            return state, None
        last, first_look = trail[-1], state.marker is None
        state = replace(state, marker=marker)
        if first_look:  # A move that came before the rule did is history.
            return replace(state, since=last.when), None
        # A move that has been reported is not reported again: the window restarts there.
        start = last.when - timedelta(days=self.days)
        start = max(start, state.since or start)
        window = trail[max(0, bisect_right(trail, start, key=lambda p: p.when) - 1) :]
        origin = max(reversed(window), key=lambda point: self._size(last.value - point.value))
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

    def _size(self, change: float) -> float:
        return {"up": change, "down": -change, "either": abs(change)}[self.direction]
