"""What the chart in an alert's thread shows. The report page draws the same layers and steps."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from alerts import formatting, outlook_text
from alerts.forecast_change import Change, change_over
from alerts.model_view import ModelView, Step
from alerts.outlook import load_outlook
from alerts.track_record import Recessions
from storage import chart_data, forecasts
from storage.alert_records import Alert
from storage.chart_data import Point
from storage.records import ForecastRecord
from storage.rows import Connection

COLOURS = ("#5b8db8", "#e0a24a", "#62a899", "#b580ad", "#cf7f6b", "#a5a9ae")
INK, MUTED, GRID, SHADE = "#1c2733", "#66707b", "#e6e6e3", "#dcdcd9"
BAD, GOOD, NOT_NEWS, BAND = "#b8503c", "#37798c", "#a5a9ae", "#d5e2ed"
# Long enough to hold a recession or two, short enough to read at the size of a thumbnail.
SHOWN = timedelta(days=20 * 365)


@dataclass(frozen=True)
class Layer:
    """One input's contribution at each point of a history."""

    label: str
    colour: str
    values: Sequence[float]


class Chart(NamedTuple):
    title: str
    stale: bool
    quantity: str
    points: Sequence[Point]
    move: Change | None
    steps: Sequence[Step]
    subtitle: str = ""
    layers: Sequence[Layer] = ()
    recessions: Sequence[tuple[date, date]] = ()
    digits: int = 1
    """The decimals to which a growth rate is shown."""


def load(db: Connection, alert: Alert, recessions_series: str | None) -> Chart | None:
    """Return the history and the move of an alert's subject, as they stood when it was raised."""
    found = forecasts.by_id(db, alert.forecasts[:1])
    if not found or _about_a_series(alert):
        return None
    forecast, then = found[0], alert.created_at
    outlook = load_outlook(db, then).at(then, {forecast.model: found})
    if not outlook.models or outlook.model(forecast.model).is_verdict:
        return None
    model = outlook.model(forecast.model)
    points = chart_data.points(db, forecast.model, forecast.target, forecast.as_of)
    points = [point for point in points if point.as_of >= forecast.as_of - SHOWN]
    move = _move(db, alert, forecast)
    steps = model.steps(move) if move else []
    steps = [step._replace(neutral=model.info.role == "grouped") for step in steps]
    if len(points) < 2 and not steps:
        return None
    title, quantity = outlook_text.heading(model), model.info.quantity
    chart = Chart(title, bool(model.stale_inputs), quantity, points, move, steps)
    if quantity == "growth":
        subtitle = formatting.sentence(outlook_text.own_call(model))
        return chart._replace(subtitle=subtitle, digits=model.info.digits)
    spans = recessions(db, recessions_series)
    return chart._replace(layers=layers(model, points), recessions=spans)


def recessions(db: Connection, series: str | None) -> Sequence[tuple[date, date]]:
    flags = chart_data.values(db, series) if series else []
    return Recessions.from_flags(flags, horizon_months=0).spans if flags else []


def layers(model: ModelView, points: Sequence[Point]) -> list[Layer]:
    """Return a layer for each input. When the colours run out, the smallest share the last."""
    values: dict[str, list[float]] = {}
    for position in reversed(range(len(points))):
        for name, size in points[position].contributions.items():
            if name not in values:
                values[name] = [0.0] * len(points)
            values[name][position] = size
    names, rest = list(values), []
    if len(names) > len(COLOURS):
        by_size = sorted(names, key=lambda name: -sum(map(abs, values[name])))
        rest = by_size[len(COLOURS) - 1 :]
        # The model's own order keeps an input's colour the same over any span.
        names = [name for name in names if name not in rest]
    found = []
    for name, colour in zip(names, COLOURS, strict=False):
        found.append(Layer(model.input(name).title, colour, values[name]))
    if rest:
        others = list(map(sum, zip(*map(values.__getitem__, rest), strict=True)))
        found.append(Layer("Other inputs", COLOURS[-1], others))
    return found


def step_colour(step: Step, quantity: str) -> str:
    """Return the colour of a step. Red is bad news: higher odds, or lower growth."""
    if step.refit:
        return NOT_NEWS
    if step.neutral:
        return COLOURS[0]
    return BAD if (step.size > 0) == (quantity == "probability") else GOOD


def _about_a_series(alert: Alert) -> bool:
    """Whether a rule on a series raised it. It then quotes forecasts only for context."""
    if alert.kind not in ("alert", "update", "clear") or not alert.events:
        return False
    settings = json.loads(alert.events[0].settings)
    return bool(settings) and "model" not in settings


def _move(db: Connection, alert: Alert, after: ForecastRecord) -> Change | None:
    if alert.since is None:
        return None
    earlier = chart_data.points(db, after.model, after.target, alert.since, explained=False)
    start = earlier[-1].as_of if earlier else alert.since
    path = forecasts.steps(db, after.model, after.target, start - timedelta.resolution, after.as_of)
    path = [f for f in path if not f.replayed and f.id <= after.id]
    if len(path) < 2:
        return None
    return change_over(path)
