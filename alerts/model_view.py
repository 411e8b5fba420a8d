"""One model in an outlook: what it says, what that rests on, and how it has moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from functools import cached_property
from typing import NamedTuple

from alerts import formatting
from alerts.forecast_change import Change, change_over
from alerts.series_view import Inputs, SeriesView
from storage.model_track_records import HeadlineRecord
from storage.print_records import Judgement, Print, Revision
from storage.records import ForecastRecord, ModelInfo, Part

MOST_STEPS = 6


class Contribution(NamedTuple):
    """An input's SHAP value, or a component's part of growth."""

    name: str
    input: SeriesView
    size: float
    reading: float | None


class Component(NamedTuple):
    """One row of the GDP table."""

    name: str
    contribution: float
    growth: float | None
    """Annualised. None for inventories, and for a component that has no data of its own."""
    change: float | None
    """For inventories, the change in investment, in the series' chained dollars."""


class Step(NamedTuple):
    """One row of the table or waterfall that explains a change."""

    label: str
    size: float
    input: SeriesView | None = None
    readings: Sequence[float] = ()
    """The input's reading before and after, where the model has both."""
    parts: Sequence[Part] = ()
    refit: bool = False
    neutral: bool = False
    """Whether it is neither good news nor bad, as with inflation."""
    prints: Sequence[Print] = ()
    """The new prints behind it, oldest first."""
    revisions: Sequence[Revision] = ()


class Lens(NamedTuple):
    """A member of a recession pool, with the reading and the weight that the pool gave it."""

    model: "ModelView"
    probability: float | None
    """None if it had no answer, and was left out."""
    weight: float


@dataclass
class ModelView:
    """A model at an outlook's moment. Each part is worked out when it is first read."""

    info: ModelInfo
    forecasts: Sequence[ForecastRecord]
    """Its recent forecasts, oldest first."""
    error: str | None
    refitting: bool
    inputs: Inputs
    zone: tzinfo
    record: HeadlineRecord | None
    members: Sequence["ModelView"]
    """The models that a pool is made of."""
    prints: Sequence[Print] = ()
    judgements: Sequence[Judgement] = ()

    @cached_property
    def last_said(self) -> Sequence[ForecastRecord]:
        """The forecasts of its last run that gave any, nearest target first."""
        for position in reversed(range(len(self.forecasts))):
            if self.forecasts[position].position == 0:
                return self.forecasts[position:]
        return ()

    @property
    def targets(self) -> Sequence[ForecastRecord]:
        """The current forecast of each target. A failing model has none, whatever it last said."""
        return () if self.error else self.last_said

    @property
    def current(self) -> ForecastRecord | None:
        """The forecast of the nearest target."""
        return self.targets[0] if self.targets else None

    @cached_property
    def path(self) -> list[ForecastRecord]:
        """The recent forecasts of the current target, each a change from the one before."""
        if self.current is None:
            return []
        key = self.current.target, self.current.replayed
        return [each for each in self.forecasts if (each.target, each.replayed) == key]

    @property
    def label(self) -> str:
        """Its name in a heading: `Recession odds`, or `2027Q1 GDP nowcast`."""
        if self.info.role == "recession":
            return "Recession odds"
        if self.current and self.info.quantity == "growth":
            return f"{self.period(self.current.target)} {self.title}"
        return self.title

    def period(self, target: str) -> str:
        """Return one of its targets as `2027Q1`, or `Jan 2027`."""
        if self.info.frequency != "monthly":
            return target
        start = date.fromisoformat(f"{target}-01")
        return formatting.period(start, "monthly", start)

    @property
    def title(self) -> str:
        """Its title. A pooled nowcast has our own model's, and the peer's if that is taken in."""
        peer = self.peer_taken_in
        return f"{self.own_title} with {peer.title}" if peer else self.own_title

    @property
    def own_title(self) -> str:
        return (self.own_model or self).info.title

    @property
    def why_no_answer(self) -> str:
        return self.error or "it has not run yet"

    def day_of(self, forecast: ForecastRecord) -> date:
        """Return the desk's day on which one of its forecasts was made."""
        return formatting.local(forecast.as_of, self.zone).date()

    @property
    def is_verdict(self) -> bool:
        """Whether it gives a yes or a no, as the Sahm rule does, in place of a probability."""
        return bool(self.forecasts) and "tripped" in self.forecasts[-1].measures

    def show(self, value: float) -> str:
        """Return one of its forecasts as `36%`, `+1.1%` or `no`."""
        if self.is_verdict:
            return formatting.yes_or_no(value)
        return formatting.level(value, self.info.quantity, self.info.digits)

    def rounds_alike(self, one: float, other: float) -> bool:
        """Return whether two of its forecasts are equal at the precision that is shown."""
        digits = {"probability": 2, "growth": self.info.digits}[self.info.quantity]
        return round(one, digits) == round(other, digits)

    @property
    def smallest_move(self) -> float:
        """The least move that does not round to no points."""
        return 0.0005 if self.info.quantity == "probability" else 0.5 / 10.0**self.info.digits

    def show_points(self, change: float) -> str:
        return formatting.points(change, self.info.quantity, self.info.digits)

    @property
    def outdated(self) -> bool:
        """Whether it awaits a refit, or one of its inputs has changed since it last ran."""
        if self.current is None:
            return False
        for id in self.info.reads:
            status = self.inputs.statuses.get(id)
            if status and status.changed_at and status.changed_at > self.current.as_of:
                return True
        return self.refitting

    @cached_property
    def stale_inputs(self) -> list[SeriesView]:
        return self.inputs.stale(self.info.reads)

    @property
    def peers(self) -> list[tuple[SeriesView, float]]:
        """Other forecasters' calls of the current target."""
        if self.current is None:
            return []
        calls = {}
        for peer in self.info.peers:
            for start, value in self.inputs.values(peer)[-8:]:
                if formatting.period(start, "quarterly", start) == self.current.target:
                    calls[peer] = value
        if self.peer_taken_in:
            calls[self.peer_taken_in.id] = self.current.measures["peer"]
        return [(self.inputs[peer], value) for peer, value in calls.items()]

    @property
    def pooled_peer(self) -> SeriesView | None:
        """The peer whose call it takes in whenever that is recent."""
        return self.inputs[self.info.takes_in[0]] if self.info.takes_in else None

    def peer_in(self, forecast: ForecastRecord) -> SeriesView | None:
        """Return the peer whose call one of its forecasts takes in, if there is one."""
        return self.pooled_peer if forecast.takes_in_peer else None

    @property
    def peer_taken_in(self) -> SeriesView | None:
        return self.peer_in(self.current) if self.current else None

    @property
    def own_model(self) -> "ModelView | None":
        """Our own model, if this one pools it with a peer."""
        return self.members[0] if self.info.takes_in and self.members else None

    def own_forecast(self, pooled: ForecastRecord) -> ForecastRecord | None:
        """Return what our own model said of the same target when a pooled forecast was made."""
        if self.own_model:
            for forecast in reversed(self.own_model.forecasts):
                if forecast.target == pooled.target and forecast.as_of <= pooled.as_of:
                    return forecast
        return None

    @property
    def peer_just_came_or_went(self) -> bool:
        """Whether the current forecast differs from the one before in taking in a peer."""
        if not self.info.takes_in or len(self.path) < 2:
            return False
        return self.path[-2].takes_in_peer != self.path[-1].takes_in_peer

    @property
    def notes(self) -> Sequence[str]:
        """The current notes, less a pool's first, which repeats the peer's call and our own."""
        if self.current is None:
            return ()
        return self.current.notes[1:] if self.peer_taken_in else self.current.notes

    @property
    def components(self) -> list[Component]:
        return self.components_of(self.current) if self.current else []

    def components_of(self, forecast: ForecastRecord) -> list[Component]:
        """Return the components, which add up to our own call, or nothing if it has none."""
        rows, measured = [], False
        for name, contribution in forecast.contributions.items():
            if name not in self.info.takes_in:
                stem = name.replace(" ", "_")
                growth = forecast.measures.get(f"{stem}_growth")
                change = forecast.measures.get(f"{stem}_change")
                rows.append(Component(name, contribution, growth, change))
                measured |= growth is not None
        return rows if measured else []

    @property
    def lenses(self) -> list[Lens]:
        found = []
        if self.current and self.info.quantity == "probability":
            for member in self.members:
                name, measures = member.info.name, self.current.measures
                found.append(Lens(member, measures.get(name), measures.get(f"{name}_weight", 0.0)))
        return found

    def input(self, name: str) -> SeriesView:
        """Return the series behind the model's own name for an input."""
        for forecast in self.last_said:
            for reading in forecast.readings:
                if reading.input == name:
                    return self.inputs[reading.series]
        return self.inputs[name]

    @cached_property
    def contributions(self) -> list[Contribution]:
        """The parts that add up, with the base, to the current forecast."""
        if self.current is None:
            return []
        readings = {reading.input: reading.value for reading in self.current.readings}
        found = []
        for name, size in self.current.contributions.items():
            found.append(Contribution(name, self.input(name), size, readings.get(name)))
        return found

    def change(self, since: datetime | None = None) -> Change | None:
        """Return the change from the forecast in force at `since`, or from the last but one."""
        if len(self.path) < 2:
            return None
        start = len(self.path) - 2
        if since is not None:
            start = max(0, sum(forecast.as_of <= since for forecast in self.path) - 1)
        return change_over(self.path[start:])

    def new_change(self, since: datetime | None = None) -> Change | None:
        """Return that change, but only if the model has just run."""
        return self.change(since) if self.has_just_run else None

    @property
    def has_just_run(self) -> bool:
        return self.current is not None and self.current.as_of == self.inputs.now

    def steps(self, change: Change, most: int = MOST_STEPS) -> list[Step]:
        """Return a change by input, largest first, and its refit. They add up, to rounding."""
        steps = []
        for name, parts in change.parts_by_input().items():
            series, size = self.input(name), sum(part.change for part in parts)
            if series.status.unit:
                steps += self._print_steps(series, parts, change)
                continue
            label = series.title
            came_or_went = change.before.takes_in_peer != change.after.takes_in_peer
            if name in self.info.takes_in and came_or_went:
                label += " is now taken in" if self.peer_in(change.after) else " is now left out"
            steps.append(Step(label, size, series, change.readings(name), parts))
        steps.sort(key=lambda step: -abs(step.size))
        shown = self._visible(steps)[:most]
        rest = Step("Other inputs", sum(step.size for step in steps[len(shown) :]))
        refit = Step("Model refit (not news)", change.refit, refit=True)
        return self._visible([*shown, rest, refit])

    def _print_steps(self, series: SeriesView, parts: Sequence[Part], change: Change) -> list[Step]:
        """Return an indicator's new prints as one step, and its revisions as another."""
        prints, steps = [], []
        for each in self.prints:
            in_span = change.before.as_of < each.acted_at <= change.after.as_of
            if in_span and (each.series, each.unit) == (series.id, series.status.unit):
                prints.append(each)
        for part in parts:
            if part.cause == "new_data":
                steps.append(Step(series.title, part.change, series, prints=prints))
            else:
                revisions = prints[-1].revisions if prints else ()
                label = f"{series.title} revised"
                steps.append(Step(label, part.change, series, revisions=revisions))
        return steps

    def judgement_of(self, forecast: ForecastRecord) -> Judgement | None:
        """Return the desk's judgement that stands on one of its forecasts."""
        for judgement in self.judgements:
            if (judgement.model, judgement.target) == (self.info.name, forecast.target):
                return judgement
        return None

    def is_visible(self, change: float) -> bool:
        """Return whether a part is large enough not to round to zero."""
        finer = 1 if self.info.quantity == "probability" else 10
        return abs(change) >= self.smallest_move / finer

    def _visible(self, steps: Sequence[Step]) -> list[Step]:
        return [step for step in steps if self.is_visible(step.size)]
