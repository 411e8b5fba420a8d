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
    counted,
    observation_marker,
    refuse_percentages,
)


class ShapCount(ModelRule):
    count: int = Field(ge=1)
    above: float
    clear: float | None = None
    persist: int = Field(1, ge=1)

    @model_validator(mode="after")
    def _clear_is_lower(self) -> Self:
        if self.clear is not None and self.clear > self.above:
            raise ValueError("`clear` must not be above the level that trips the rule")
        return self

    def check(self, quantity: str | None) -> None:
        refuse_percentages(quantity, above=self.above)

    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        current = outlook.current(self.model)
        if current is None or not current.contributions:
            return state, None
        quantity = outlook.models[self.model].quantity
        clear = self.above if self.clear is None else self.clear
        limit = clear if state.active else self.above
        high = [name for name, value in current.contributions.items() if value > limit]
        names = " and ".join(outlook.input_title(current, name) for name in high)
        pushing = f"over {formatting.distance(clear, quantity)}" if clear else "above zero"
        if state.active and state.since:
            if len(high) >= self.count:
                return state, None
            lasted = formatting.duration((outlook.now - state.since).days)
            left = f"only {names} {'is' if len(high) == 1 else 'are'}" if high else "no input is"
            text = f"{self.title} cleared after {lasted}, as {left} still {pushing}"
            return State(subject=state.subject), Event("cleared", text, self.model)
        state = counted(state, len(high) >= self.count, observation_marker(outlook, self.model))
        if state.streak < self.persist:
            return state, None
        text = f"{self.title}, as {names} each add over {formatting.distance(self.above, quantity)}"
        footer = f"Clears when fewer than {self.count} SHAP values are {pushing}."
        tripped = replace(state, active=True, since=outlook.now)
        return tripped, Event("fired", text, self.model, footer=footer)

    def reminder(self, state: State, outlook: Outlook) -> Event | None:
        if outlook.current(self.model) is None:
            return None
        return Event("fired", self.still_tripped(state, outlook), self.model)
