"""A change between growth, constant and fall."""

from dataclasses import replace

from pydantic import Field

from alerts.model_view import ModelView
from alerts.outlook import Outlook
from alerts.rules.base import Event, ModelRule, State, count_streak, observation_marker


class CategoryChange(ModelRule):
    persist: int = Field(1, ge=1)
    """For how many observations in a row the category must differ from the last one."""

    def check(self, quantity: str | None) -> None:
        if quantity != "growth":
            raise ValueError(f"`{self.model}` has no categories; name a model of growth")

    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        current = outlook.current(self.model)
        if current is None or current.category is None:
            return state, None
        settled = State(subject=state.subject, labels=(current.category, current.target))
        if not state.labels or state.labels[0] == current.category:
            return settled, None
        model = outlook.model(self.model)
        own = model.own_forecast(current)
        basis = f"{current.peer_basis} {own and own.category}"
        if state.peer_basis == basis or _changed_by_peer(model):
            return replace(state, peer_basis=basis), None  # Until the peer or our own model moves.
        state = count_streak(state, True, observation_marker(outlook, self.model))
        if state.streak < self.persist:
            return state, None
        was, target = state.labels
        text = f"the category is now {current.category}, and was {was}"
        if target != current.target:
            text += f" for {target}"
        return settled, Event("fired", text, self.model)


def _changed_by_peer(model: ModelView) -> bool:
    """Return whether a peer has just come or gone, and our own model made no such change."""
    if not model.peer_just_came_or_went:
        return False
    before, after = map(model.own_forecast, model.path[-2:])
    if before is None or after is None:
        return True
    return before.category == after.category or after.category != model.path[-1].category
