"""What the page's script draws. Values are in percent, and times in local epoch seconds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from functools import cache

from alerts import charts, formatting
from alerts.charts import Layer
from alerts.model_view import ModelView
from alerts.outlook import Outlook
from storage import chart_data
from storage.chart_data import Point
from storage.records import Role
from storage.rows import Connection

OWN_COLOUR = charts.COLOURS[1]


@dataclass(frozen=True)
class Line:
    label: str
    colour: str
    times: Sequence[int]
    values: Sequence[float]
    texts: Sequence[str]
    spans: Sequence[tuple[int, int]]
    """The start and stop of each run of points that has no gap in it."""


@dataclass(frozen=True)
class Plot:
    quantity: str
    lines: Sequence[Line]
    """Everything below has one value for each point of the first line."""
    replayed: Sequence[int]
    recessions: Sequence[tuple[int, int]] = ()
    base: Sequence[float] = ()
    layers: Sequence[Layer] = ()
    ranges: Sequence[tuple[float, float] | None] = ()


class Plots:
    """Reads each model's history once, for the page's three charts."""

    def __init__(
        self, db: Connection, outlook: Outlook, recessions: Sequence[tuple[date, date]]
    ) -> None:
        self._outlook = outlook
        self._time = cache(lambda moment: _seconds(formatting.local(moment, outlook.zone)))
        self._recessions = []
        for first, last in recessions:
            start, end = datetime.combine(first, time.min), datetime.combine(last, time.max)
            self._recessions.append((_seconds(start), _seconds(end)))
        self._points: dict[str, list[Point]] = {}
        for name in chart_data.models_with_history(db).intersection(outlook.models):
            # A failing model has no current forecast, but its past is still worth drawing.
            info, latest = outlook.models[name], outlook.model(name).last_said[:1]
            if latest and (info.quantity == "probability" or info.role in ("gdp", "member")):
                explained = info.role in ("recession", "gdp")
                target, until = latest[0].target, latest[0].as_of
                self._points[name] = chart_data.points(db, name, target, until, explained)

    def odds(self) -> Plot | None:
        for model, points in self._drawable("recession"):
            layers, base = [], []
            for layer in charts.layers(model, points):
                layers.append(replace(layer, values=_percents(layer.values)))
            if layers:
                base = _percents([point.base or 0.0 for point in points])
            line = self._line(model, model.label, charts.INK)
            return Plot("probability", [line], _replayed(points), self._recessions, base, layers)
        return None

    def growth(self) -> Plot | None:
        for model, points in self._drawable("gdp"):
            lines, own = [self._line(model, model.label, charts.INK)], model.own_model
            if own and model.pooled_peer and len(self._points.get(own.info.name, ())) > 1:
                label = f"Headline, with {model.pooled_peer.title} when recent"
                lines = [replace(lines[0], label=label), self._line(own, "Own model", OWN_COLOUR)]
            return Plot("growth", lines, _replayed(points), ranges=list(map(_range, points)))
        return None

    def models(self) -> Plot | None:
        drawn = []
        for model, points in self._drawable("recession", "beside", "member", "watched", "other"):
            if model.info.quantity == "probability":
                drawn.append((model, points))
        if len(drawn) < 2:
            return None
        lines = []
        for (model, _), colour in zip(drawn, (charts.INK, *charts.COLOURS), strict=False):
            lines.append(self._line(model, formatting.sentence(model.info.title), colour))
        return Plot("probability", lines, _replayed(drawn[0][1]), self._recessions)

    def _drawable(self, *roles: Role) -> list[tuple[ModelView, list[Point]]]:
        """Return the models in these roles that have two points or more, with their points."""
        drawable = []
        for model in self._outlook.in_role(*roles):
            points = self._points.get(model.info.name, [])
            if len(points) > 1:
                drawable.append((model, points))
        return drawable

    def _line(self, model: ModelView, label: str, colour: str) -> Line:
        points = self._points[model.info.name]
        values = [point.value for point in points]
        texts = list(map(model.show, values))
        if model.info.quantity == "probability":
            values = _percents(values)
        times = [self._time(point.as_of) for point in points]
        return Line(label, colour, times, values, texts, chart_data.unbroken_spans(points))


def _range(point: Point) -> tuple[float, float] | None:
    if point.low80 is None or point.high80 is None:
        return None
    return point.low80, point.high80


def _seconds(wall_clock: datetime) -> int:
    """Return a local time in epoch seconds, as if UTC, so all readers see the desk's dates."""
    return int(wall_clock.replace(tzinfo=UTC).timestamp())


def _percents(shares: Sequence[float]) -> list[float]:
    """Return shares in percent, to one decimal. Rounding to a whole number is the quicker."""
    return [round(1000 * share) / 10 for share in shares]


def _replayed(points: Sequence[Point]) -> list[int]:
    return [int(point.replayed) for point in points]
