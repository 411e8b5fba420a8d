"""Above or below a level, until a separate level clears it."""

from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import Event, State, count_streak, refuse_percentages
from alerts.rules.watched_value import Watch


class Level(Watch):
    above: float | None = None
    """Trip above this level. Give this or `below`."""
    below: float | None = None
    """Trip below this level."""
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
        if self._is_past(self.clear_level, self.level):
            raise ValueError(f"`clear` must not be {self.trip_side} the level that trips the rule")
        return self

    @property
    def sign(self) -> int:
        """1 for a rule that trips above its level, and -1 for one that trips below."""
        return 1 if self.below is None else -1

    @property
    def trip_side(self) -> str:
        return "above" if self.sign > 0 else "below"

    @property
    def clear_side(self) -> str:
        return "below" if self.sign > 0 else "above"

    @property
    def level(self) -> float:
        level = self.above if self.below is None else self.below
        assert level is not None
        return level

    @property
    def clear_level(self) -> float:
        return self.level if self.clear is None else self.clear

    @property
    def subject(self) -> str:
        return f"{super().subject} {self.trip_side}"

    def check(self, quantity: str | None) -> None:
        refuse_percentages(
            self.quantity(quantity),
            above=self.above,
            below=self.below,
            clear=self.clear,
            update_by=self.update_by,
        )

    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        latest = self.latest(outlook)
        if latest is None:
            return state, None
        value, marker, peer_effect = latest
        state = self._with_peer_effect(state, peer_effect, outlook)
        without_peer = value - state.peer_effect
        if state.peer_effect and self._tests(state, value) != self._tests(state, without_peer):
            return state, None  # A peer's coming or going is not news, then or at the next release.
        if state.active:
            if self._is_past(self.clear_level, value):
                return State(subject=state.subject), self._cleared(state, value, outlook)
            if not self._was_raised(state, value):
                return self._while_tripped(state, value, outlook)
            state = State(subject=state.subject)
        state = count_streak(state, self._is_past(value, self.level), marker)
        if state.streak < self.persist:
            return state, None
        tripped = replace(
            state, active=True, since=outlook.now, peak=value, told=value, threshold=(self.level,)
        )
        return tripped, self._fired(self._beyond(outlook), value, outlook)

    def reminder(self, state: State, outlook: Outlook) -> Event | None:
        latest = self.latest(outlook)
        if latest is None:
            return None
        return self._fired(self.still_tripped(state, outlook), latest.value, outlook)

    def _with_peer_effect(self, state: State, step_effect: float, outlook: Outlook) -> State:
        """Return the state with the effect of a peer's coming or going, until its next update."""
        current = None
        if self.model and (step_effect or state.peer_basis):
            current = outlook.current(self.model)
        if current is None or state.peer_basis == current.peer_basis:
            return state
        if not step_effect:
            return replace(state, peer_effect=0.0, peer_basis=None)
        effect = state.peer_effect + step_effect
        return replace(state, peer_effect=effect, peer_basis=current.peer_basis)

    def _is_past(self, value: float, limit: float) -> bool:
        """Return whether a value is on the side of a limit that trips the rule."""
        return self.sign * (value - limit) > 0

    def _tests(self, state: State, value: float) -> tuple[bool, ...]:
        """Return whether a value would trip the rule or, once tripped, clear or update it."""
        if not state.active or state.told is None:
            return (self._is_past(value, self.level),)
        updates = self.update_by is not None and self.sign * (value - state.told) >= self.update_by
        return self._is_past(self.clear_level, value), updates

    def _was_raised(self, state: State, value: float) -> bool:
        """Return whether the level was moved while tripped, so that its crossing is yet to tell."""
        assert state.told is not None
        if not self._is_past(state.told, self.level):
            return True
        moved_out = bool(state.threshold) and self._is_past(self.level, state.threshold[0])
        return moved_out and not self._is_past(value, self.level)

    def _fired(self, text: str, value: float, outlook: Outlook) -> Event:
        footer = f"Clears {self.clear_side} {self.show(self.clear_level, outlook)}."
        return self.event("fired", text, value, outlook, footer=footer)

    def _cleared(self, state: State, value: float, outlook: Outlook) -> Event:
        assert state.since and state.peak is not None
        lasted = formatting.duration((outlook.now - state.since).days)
        extreme = f"{'peak' if self.sign > 0 else 'low'} {self.show(state.peak, outlook)}"
        text = f"{self.title} cleared after {lasted} ({extreme})"
        return self.event("cleared", text, value, outlook)

    def _while_tripped(
        self, state: State, value: float, outlook: Outlook
    ) -> tuple[State, Event | None]:
        """Keep track of the peak, and give an update if the value has gone much further."""
        assert state.peak is not None and state.told is not None
        further = self.sign * (value - state.told)
        if self._is_past(value, state.peak):
            state = replace(state, peak=value)
        if state.threshold != (self.level,):
            state = replace(state, threshold=(self.level,))
        if self.update_by and further >= self.update_by:
            event = self.event("updated", f"further {self._beyond(outlook)}", value, outlook)
            return replace(state, told=value), event
        return state, None

    def _beyond(self, outlook: Outlook) -> str:
        return f"{self.trip_side} your {self.show(self.level, outlook)} {self.title}"
