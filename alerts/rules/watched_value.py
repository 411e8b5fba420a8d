"""The number that a rule watches: a forecast, one of its measures or SHAP values, or a series."""

from datetime import datetime, time
from typing import Any, Literal, NamedTuple, Self

from pydantic import model_validator

from alerts import formatting
from alerts.model_view import ModelView
from alerts.outlook import Outlook
from alerts.rules.base import Event, Rule, observation_marker
from storage.records import ForecastRecord


class Sample(NamedTuple):
    when: datetime
    value: float


class Latest(NamedTuple):
    value: float
    marker: str
    """A name for the observation behind the value."""
    peer_effect: float = 0.0
    """How much of its last change came from a peer's coming or going."""


class Watch(Rule):
    """A rule on one number."""

    model: str | None = None
    """Watch this model's forecast of its nearest target."""
    measure: str | None = None
    """Watch one of the model's other numbers instead, such as `fall_probability`."""
    shap: str | None = None
    """Watch one input's or component's contribution instead."""
    series: str | None = None
    """Watch a series' latest value, in place of a model."""

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if (self.model is None) == (self.series is None):
            raise ValueError("give either `model` or `series`")
        if sum(key is not None for key in (self.series, self.measure, self.shap)) > 1:
            raise ValueError("give at most one of `measure` and `shap`, and only with `model`")
        return self

    @property
    def models(self) -> tuple[str, ...]:
        return (self.model,) if self.model else ()

    @property
    def series_ids(self) -> tuple[str, ...]:
        return (self.series,) if self.series else ()

    @property
    def subject(self) -> str:
        return f"{super().subject} {self.model} {self.measure} {self.shap} {self.series}"

    @property
    def silenced_with(self) -> str | None:
        return self.series

    def quantity(self, of_model: str | None) -> str | None:
        """Return "probability" or "growth" for the watched number, or None if it is neither."""
        if self.measure is None:
            return of_model
        is_range_bound = self.measure[-2:].isdigit()  # Such as low_80.
        if of_model == "growth" and is_range_bound:
            return of_model
        return "probability" if self.measure.endswith("probability") else None

    def value_in(self, forecast: ForecastRecord) -> float | None:
        if self.shap:
            return forecast.contributions.get(self.shap)
        if self.measure:
            return forecast.measures.get(self.measure)
        return forecast.value

    def latest(self, outlook: Outlook) -> Latest | None:
        """Return the watched number as it stands, or None if it is missing."""
        if self.model is None:
            values = outlook.values(self.series or "")
            if not values:
                return None
            period, last = values[-1]
            return Latest(last, str(period))
        current = outlook.current(self.model)
        value = self.value_in(current) if current else None
        if value is None:
            return None
        model, marker = outlook.model(self.model), observation_marker(outlook, self.model)
        if model.peer_just_came_or_went:
            return Latest(value, marker, self._peer_effect(model, *model.path[-2:]))
        return Latest(value, marker)

    def _peer_effect(
        self, model: ModelView, before: ForecastRecord, after: ForecastRecord
    ) -> float:
        """Return how much of a step a peer's coming or going made, and not our own model."""
        was, now = self.value_in(before), self.value_in(after)
        pooled = not self.shap and self.quantity(model.info.quantity) is not None
        if was is None or now is None or not pooled:
            return 0.0
        if self.measure is None:
            return now - was - (after.own_call - before.own_call)
        own_before, own_after = model.own_forecast(before), model.own_forecast(after)
        if own_before is None or own_after is None:
            return now - was
        return now - was - (own_after.measures[self.measure] - own_before.measures[self.measure])

    def recent(self, outlook: Outlook) -> list[Sample]:
        """Return recent values, oldest first.

        A refit is not news, and nor is a peer's coming or going. So each earlier forecast is
        shifted by those since it was made.
        """
        if self.model is None:
            values = outlook.values(self.series or "")
            return [Sample(datetime.combine(period, time()), value) for period, value in values]
        if self.model not in outlook.models:
            return []
        model, path = outlook.model(self.model), []
        for forecast in model.path:
            value = self.value_in(forecast)
            if value is not None:
                path.append((forecast, value))
        newest_first, not_news = [], 0.0
        while path:
            forecast, value = path.pop()
            newest_first.append(Sample(forecast.as_of, value + not_news))
            if not path:
                break
            before, was = path[-1]
            refits = [part.change for part in forecast.parts if part.cause == "refit"]
            if (self.shap or self.measure) and refits and len(refits) == len(forecast.parts):
                # Parts split only the forecast itself, so only a step of refits alone is known.
                not_news += value - was
                continue
            if not (self.shap or self.measure):
                not_news += sum(refits)
            if model.info.takes_in and before.takes_in_peer != forecast.takes_in_peer:
                not_news += self._peer_effect(model, before, forecast)
        return newest_first[::-1]

    def show(self, value: float, outlook: Outlook) -> str:
        """Return a value of the watched number in its own unit."""
        if self.model is None:
            return outlook.inputs[self.series or ""].show(value)
        quantity = self.quantity(outlook.models[self.model].quantity)
        if quantity is None:
            return formatting.reading(value)
        digits = outlook.models[self.model].digits
        if self.shap:
            return f"{formatting.points(value, quantity, digits)} points"
        if outlook.model(self.model).is_verdict and value in (0, 1):
            return formatting.yes_or_no(value)
        return formatting.level(value, quantity, digits)

    def show_distance(self, change: float, outlook: Outlook) -> str:
        if self.model is None:
            return self.show(abs(change), outlook).lstrip("+")
        model = outlook.models[self.model]
        return formatting.distance(change, self.quantity(model.quantity) or "", model.digits)

    def event(
        self,
        change: Literal["fired", "updated", "cleared"],
        text: str,
        value: float,
        outlook: Outlook,
        **more: Any,
    ) -> Event:
        name = self._name(outlook)
        subject = name and f"{name} {self.show(value, outlook)}"
        more |= {"measure": self.measure, "shap": self.shap}
        return Event(change, text, self.model, self.series, subject, **more)

    def _name(self, outlook: Outlook) -> str | None:
        """Return what to call the watched number. None for a model's own forecast."""
        if self.model is None:
            return outlook.inputs[self.series or ""].title
        model = outlook.model(self.model)
        title, current = model.title, model.current
        if self.measure == "fall_probability" and current:
            return f"Chance of a fall in {current.target} ({title})"
        if self.measure:
            return f"{formatting.sentence(title)}, {self.measure}"
        return f"{formatting.sentence(title)}, SHAP value of {self.shap}" if self.shap else None
