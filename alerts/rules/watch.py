"""The number that a rule watches: a forecast, one of its measures or SHAP values, or a series."""

from datetime import datetime, time
from typing import Any, Literal, NamedTuple, Self

from pydantic import model_validator

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import Event, Rule, observation_marker
from storage.records import ForecastRecord


class Sample(NamedTuple):
    when: datetime
    value: float


class Watch(Rule):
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

    def quantity(self, of_model: str | None) -> str | None:
        """None for a measure that is neither a probability nor a growth rate."""
        if self.measure is None or (of_model == "growth" and self.measure[-2:].isdigit()):
            return of_model
        return "probability" if self.measure.endswith("probability") else None

    def pick(self, forecast: ForecastRecord) -> float | None:
        if self.shap:
            return forecast.contributions.get(self.shap)
        return forecast.measures.get(self.measure) if self.measure else forecast.value

    def now(self, outlook: Outlook) -> tuple[float, str] | None:
        """The value, and a name for the observation behind it."""
        if self.model is None:
            values = outlook.values(self.series or "")
            return (values[-1][1], str(values[-1][0])) if values else None
        current = outlook.current(self.model)
        value = None if current is None else self.pick(current)
        return None if value is None else (value, observation_marker(outlook, self.model))

    def trail(self, outlook: Outlook) -> list[Sample]:
        """Recent values, oldest first. Earlier forecasts are moved by any refit since: no news."""
        if self.model is None:
            values = outlook.values(self.series or "")
            return [Sample(datetime.combine(period, time()), value) for period, value in values]
        path = [(f, v) for f in outlook.path(self.model) if (v := self.pick(f)) is not None]
        trail, refits = [], 0.0
        for n, (forecast, value) in reversed(list(enumerate(path))):
            trail.append(Sample(forecast.as_of, value + refits))
            if not (self.shap or self.measure):
                refits += sum(part.change for part in forecast.parts if part.cause == "refit")
            elif n and {part.cause for part in forecast.parts} == {"refit"}:
                refits += value - path[n - 1][1]
        return trail[::-1]

    def show(self, value: float, outlook: Outlook) -> str:
        if self.model is None:
            return outlook.show(self.series or "", value)
        quantity = self.quantity(outlook.models[self.model].quantity)
        if quantity is None:
            return formatting.reading(value)
        return (
            f"{formatting.points(value, quantity)} points"
            if self.shap
            else formatting.level(value, quantity)
        )

    def show_distance(self, change: float, outlook: Outlook) -> str:
        if self.model is None:
            return self.show(abs(change), outlook).lstrip("+")
        return formatting.distance(change, self.quantity(outlook.models[self.model].quantity) or "")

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
        return Event(change, text, self.model, self.series, subject, **more)

    def _name(self, outlook: Outlook) -> str | None:
        if self.model is None:
            return outlook.title(self.series or "")
        title, current = outlook.models[self.model].title, outlook.current(self.model)
        if self.measure == "fall_probability" and current:
            return f"Chance of a fall in {current.target} ({title})"
        if self.measure:
            return f"{formatting.sentence(title)}, {self.measure}"
        return f"{formatting.sentence(title)}, SHAP value of {self.shap}" if self.shap else None
