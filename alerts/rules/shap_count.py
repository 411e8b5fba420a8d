"""Several SHAP values high at once: the early warning of Puglia and Tucker (2021)."""

from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import (
    Event,
    ModelRule,
    State,
    count_streak,
    observation_marker,
    refuse_percentages,
)


class ShapCount(ModelRule):
    count: int = Field(ge=1)
    """How many inputs must each add more than `above` to the forecast."""
    above: float
    """The SHAP value that an input must pass: 0.05 is 5 points of probability."""
    clear: float | None = None
    """It clears once fewer than `count` inputs pass this. The same as `above`, unless given."""
    persist: int = Field(1, ge=1)
    """For how many observations in a row that must hold."""

    @model_validator(mode="after")
    def _clear_is_lower(self) -> Self:
        if self.clear is not None and self.clear > self.above:
            raise ValueError("`clear` must not be above the level that trips the rule")
        return self

    @property
    def clear_level(self) -> float:
        return self.above if self.clear is None else self.clear

    @property
    def threshold(self) -> tuple[float, ...]:
        return self.count, self.above

    def check(self, quantity: str | None) -> None:
        refuse_percentages(quantity, above=self.above)

    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        current = outlook.current(self.model)
        if current is None or not current.contributions:
            return state, None
        holds = len(self._inputs_above(outlook, self.above)) >= self.count
        if state.active:
            remaining = self._inputs_above(outlook, self.clear_level)
            if len(remaining) < self.count:
                return State(subject=state.subject), self._cleared(state, remaining, outlook)
            if holds or not self._was_raised(state):
                return replace(state, threshold=self.threshold), None
            state = State(subject=state.subject)
        state = count_streak(state, holds, observation_marker(outlook, self.model))
        if state.streak < self.persist:
            return state, None
        tripped = replace(state, active=True, since=outlook.now, threshold=self.threshold)
        return tripped, self._fired(outlook)

    def reminder(self, state: State, outlook: Outlook) -> Event | None:
        if outlook.current(self.model) is None:
            return None
        return Event("fired", self.still_tripped(state, outlook), self.model)

    def _was_raised(self, state: State) -> bool:
        """Return whether `count` or `above` has been raised since the rule tripped."""
        if not state.threshold:
            return False
        count, above = state.threshold
        return self.count > count or self.above > above

    def _fired(self, outlook: Outlook) -> Event:
        names = self._titles(outlook, self._inputs_above(outlook, self.above))
        level = formatting.distance(self.above, outlook.models[self.model].quantity)
        footer = f"Clears when fewer than {self.count} SHAP values are {self._over_clear(outlook)}."
        text = f"{self.title}, as {names} each add over {level}"
        return Event("fired", text, self.model, footer=footer)

    def _cleared(self, state: State, remaining: list[str], outlook: Outlook) -> Event:
        assert state.since
        lasted = formatting.duration((outlook.now - state.since).days)
        left = "no input is"
        if remaining:
            left = (
                f"only {self._titles(outlook, remaining)} {'is' if len(remaining) == 1 else 'are'}"
            )
        text = f"{self.title} cleared after {lasted}, as {left} still {self._over_clear(outlook)}"
        return Event("cleared", text, self.model)

    def _over_clear(self, outlook: Outlook) -> str:
        if self.clear_level == 0:
            return "above zero"
        return f"over {formatting.distance(self.clear_level, outlook.models[self.model].quantity)}"

    def _inputs_above(self, outlook: Outlook, limit: float) -> list[str]:
        """Return the model's names for the inputs whose SHAP values are above a limit."""
        current = outlook.current(self.model)
        assert current
        names = []
        for name, value in current.contributions.items():
            if value > limit and name not in outlook.models[self.model].takes_in:
                names.append(name)
        return names

    def _titles(self, outlook: Outlook, names: list[str]) -> str:
        return " and ".join(outlook.model(self.model).input(name).title for name in names)
