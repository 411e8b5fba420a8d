"""Above or below a level, until a separate level clears it."""

from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import Event, State, counted, refuse_percentages
from alerts.rules.watch import Watch


class Level(Watch):
    above: float | None = None
    below: float | None = None
    clear: float | None = None
    """The level that ends the alert. The one that trips it, unless given."""
    persist: int = Field(1, ge=1)
    """How many observations in a row must be past the level."""
    update_by: float | None = Field(None, gt=0)
    """While it is tripped, say so each time the value goes this much further."""

    @model_validator(mode="after")
    def _one_side(self) -> Self:
        if (self.above is None) == (self.below is None):
            raise ValueError("give either `above` or `below`")
        if self.sign * (self.clear_level - self.level) > 0:
            raise ValueError(f"`clear` must not be {self.sides[0]} the level that trips the rule")
        return self

    @property
    def sign(self) -> int:
        return 1 if self.below is None else -1

    @property
    def sides(self) -> tuple[str, ...]:
        return ("above", "below")[:: self.sign]

    @property
    def level(self) -> float:
        return (self.above if self.below is None else self.below) or 0.0

    @property
    def clear_level(self) -> float:
        return self.level if self.clear is None else self.clear

    @property
    def subject(self) -> str:
        return f"{super().subject} {self.sides[0]}"

    def check(self, quantity: str | None) -> None:
        refuse_percentages(
            self.quantity(quantity),
            above=self.above,
            below=self.below,
            clear=self.clear,
            update_by=self.update_by,
        )

    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        if (now := self.now(outlook)) is None:
            return state, None
        value, marker = now
        if state.active:
            return self._while_tripped(state, value, outlook)
        state = counted(state, self.sign * (value - self.level) > 0, marker)
        if state.streak < self.persist:
            return state, None
        event = self._fired(self._beyond(outlook), value, outlook)
        return replace(state, active=True, since=outlook.now, peak=value, told=value), event

    def reminder(self, state: State, outlook: Outlook) -> Event | None:
        now = self.now(outlook)
        return now and self._fired(self.still_tripped(state, outlook), now[0], outlook)

    def _fired(self, text: str, value: float, outlook: Outlook) -> Event:
        footer = f"Clears {self.sides[1]} {self.show(self.clear_level, outlook)}."
        return self.event("fired", text, value, outlook, footer=footer)

    def _while_tripped(
        self, state: State, value: float, outlook: Outlook
    ) -> tuple[State, Event | None]:
        assert state.since and state.peak is not None and state.told is not None
        if self.sign * (value - self.clear_level) < 0:
            lasted = formatting.duration((outlook.now - state.since).days)
            extreme = f"{'peak' if self.sign > 0 else 'low'} {self.show(state.peak, outlook)}"
            text = f"{self.title} cleared after {lasted} ({extreme})"
            return State(subject=state.subject), self.event("cleared", text, value, outlook)
        if self.sign * (value - state.peak) > 0:
            state = replace(state, peak=value)
        if (
            self.update_by
            and state.told is not None
            and self.sign * (value - state.told) >= self.update_by
        ):
            event = self.event("updated", f"further {self._beyond(outlook)}", value, outlook)
            return replace(state, told=value), event
        return state, None

    def _beyond(self, outlook: Outlook) -> str:
        return f"{self.sides[0]} your {self.show(self.level, outlook)} {self.title}"
