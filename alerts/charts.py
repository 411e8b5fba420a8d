"""What the chart in an alert's thread shows. The report page draws the same layers and steps."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from alerts import explain, formatting, outlook_text
from alerts.explain import Change, Step
from alerts.outlook import Outlook
from alerts.track_record import Recessions
from storage import catalog, chart_data, forecasts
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


@dataclass(frozen=True)
class Chart:
    title: str
    stale: bool
    quantity: str
    points: Sequence[Point]
    layers: Sequence[Layer]
    recessions: Sequence[tuple[date, date]]
    move: Change | None
    steps: Sequence[Step]


def load(db: Connection, alert: Alert, recessions_series: str | None) -> Chart | None:
    """The history and the move of the alert's subject, as they stood when it was raised."""
    found, models = forecasts.by_id(db, alert.forecasts[:1]), catalog.models(db)
    if not found or found[0].model not in models or _about_a_series(alert):
        return None
    forecast, quantity = found[0], models[found[0].model].quantity
    if formatting.is_yes_or_no(forecast):
        return None
    outlook = Outlook(
        alert.created_at,
        models,
        {forecast.model: [forecast]},
        catalog.statuses(db, alert.created_at),
    )
    points = chart_data.points(db, forecast.model, forecast.target, forecast.as_of)
    points = [point for point in points if point.as_of >= forecast.as_of - SHOWN]
    move = _move(db, alert, forecast)
    moves = explain.steps(outlook, move) if move else []
    if len(points) < 2 and not moves:
        return None
    odds = quantity == "probability"
    return Chart(
        outlook_text.state(outlook, forecast.model),
        bool(outlook.stale(forecast.model)),
        quantity,
        points,
        layers(outlook, forecast, points) if odds else [],
        recessions(db, recessions_series) if odds else [],
        move,
        moves,
    )


def recessions(db: Connection, series: str | None) -> Sequence[tuple[date, date]]:
    flags = chart_data.values(db, series) if series else []
    return Recessions.from_flags(flags, horizon_months=0).spans if flags else []


def layers(outlook: Outlook, forecast: ForecastRecord, points: Sequence[Point]) -> list[Layer]:
    """A colour for each input. When the colours run out, the smallest inputs share the last."""
    names = list(dict.fromkeys(name for p in reversed(points) for name in p.contributions))
    values = {name: [p.contributions.get(name, 0.0) for p in points] for name in names}
    rest = []
    if len(names) > len(COLOURS):
        names.sort(key=lambda name: -sum(map(abs, values[name])))
        names, rest = names[: len(COLOURS) - 1], names[len(COLOURS) - 1 :]
    found = [
        Layer(outlook.input_title(forecast, name), colour, values[name])
        for name, colour in zip(names, COLOURS, strict=False)
    ]
    others = [sum(each) for each in zip(*(values[name] for name in rest), strict=True)]
    return [*found, Layer("Other inputs", COLOURS[-1], others)] if rest else found


def step_colour(step: Step, quantity: str) -> str:
    """The colour of a step. Red is bad news: higher odds, or lower growth."""
    if step.refit:
        return NOT_NEWS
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
    earlier = chart_data.points(db, after.model, after.target, alert.since)
    start = earlier[-1].as_of if earlier else alert.since
    path = forecasts.steps(db, after.model, after.target, start - timedelta.resolution, after.as_of)
    path = [f for f in path if not f.replayed and f.id <= after.id]
    if len(path) < 2:
        return None
    return explain.change_over(path)
