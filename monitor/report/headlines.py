"""The page's headline cards: where each stands, what it is made of, and what moved it."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from alerts import charts, explanation_text, formatting, outlook_text
from alerts.forecast_change import Change
from alerts.model_view import ModelView, Step
from alerts.outlook import Outlook
from storage.records import ForecastRecord, Role

# A track spans at least this much, so that a trifle does not fill it.
SHORTEST_TRACK = {"probability": 0.05, "growth": 0.3}


class Bar(NamedTuple):
    label: str
    detail: str
    text: str
    colour: str
    start: float
    end: float
    """`start` and `end` are in the forecast's unit until `_scaled` puts them in percent."""


class Card(NamedTuple):
    """All that the page shows of one headline."""

    model: ModelView
    context: str
    move: Change | None
    movement: str
    steps: Sequence[Bar]
    parts: Sequence[Bar]


class Quarter(NamedTuple):
    """A growth forecast, with its range and zero placed in percent of a track that all share."""

    forecast: ForecastRecord
    low: float
    middle: float
    high: float
    zero: float


def in_role(outlook: Outlook, role: Role, since: datetime) -> Card | None:
    model = outlook.headline(role)
    return card(outlook, model, since) if model else None


def grouped(outlook: Outlook, since: datetime) -> dict[str, Card]:
    """Return the card of each headline that is in a group, by its model's name."""
    return {model.info.name: card(outlook, model, since) for model in outlook.in_role("grouped")}


def card(outlook: Outlook, model: ModelView, since: datetime) -> Card:
    """Return a headline's card, with its move since a moment."""
    move, movement, steps = model.change(since), "", []
    if move and move.before is move.after:
        move = model.change()
    if move:
        movement = formatting.sentence(explanation_text.movement(model, move))
    if move and not model.is_verdict:
        steps = _steps(model, move)
    return Card(model, outlook_text.context(outlook, model), move, movement, steps, _parts(model))


def quarters(outlook: Outlook) -> list[Quarter]:
    marks, scale = [], [0.0]
    for model in outlook.in_role("gdp"):
        for forecast in model.targets:
            low, high = forecast.range_80 or (forecast.value, forecast.value)
            marks.append((forecast, (low, forecast.value, high, 0.0)))
            scale += [low, forecast.value, high]
    return [Quarter(forecast, *(_share(mark, scale) for mark in four)) for forecast, four in marks]


def _steps(model: ModelView, move: Change) -> list[Bar]:
    bars, start = [], 0.0
    for step in model.steps(move):
        detail = f"{explanation_text.readings(step, '→')} {explanation_text.causes(model, step)}"
        bars.append(_bar(model, step, detail.strip(), start))
        start += step.size
    return _scaled(bars, model.info.quantity)


def _parts(model: ModelView) -> list[Bar]:
    bars = []
    for part in model.contributions:
        reading = ""
        # A price index's reading is its last published month, which is not the one forecast.
        if part.reading is not None and model.info.role != "grouped":
            reading = part.input.show(part.reading)
        bars.append(_bar(model, Step(formatting.sentence(part.input.title), part.size), reading))
    return _scaled(bars, model.info.quantity)


def _bar(model: ModelView, step: Step, detail: str, start: float = 0.0) -> Bar:
    step = step._replace(neutral=model.info.role == "grouped")
    colour = charts.step_colour(step, model.info.quantity)
    return Bar(step.label, detail, model.show_points(step.size), colour, start, start + step.size)


def _scaled(bars: Sequence[Bar], quantity: str) -> list[Bar]:
    ends = [0.0, *(bar.end for bar in bars)]
    middle, half = (min(ends) + max(ends)) / 2, SHORTEST_TRACK[quantity] / 2
    ends += [middle - half, middle + half]
    return [b._replace(start=_share(b.start, ends), end=_share(b.end, ends)) for b in bars]


def _share(value: float, among: Sequence[float]) -> float:
    return round(100 * (value - min(among)) / (max(among) - min(among) or 1), 2)
