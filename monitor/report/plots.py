"""What the page's script draws. Values are in percent, and times in local epoch seconds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from functools import cache

from alerts import charts, formatting
from alerts.charts import Layer
from alerts.outlook import Outlook
from storage import chart_data
from storage.chart_data import Point
from storage.records import ForecastRecord
from storage.rows import Connection


@dataclass(frozen=True)
class Line:
    label: str
    colour: str
    times: Sequence[int]
    values: Sequence[float]
    texts: Sequence[str]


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
    def __init__(
        self, db: Connection, outlook: Outlook, recessions: Sequence[tuple[date, date]]
    ) -> None:
        self._outlook = outlook
        self._time = cache(lambda moment: _seconds(formatting.local(moment, outlook.zone)))
        self._recessions = [
            (
                _seconds(datetime.combine(first, time.min)),
                _seconds(datetime.combine(last, time.max)),
            )
            for first, last in recessions
        ]
        # A failing model has no current forecast, but its past is still worth drawing.
        self._last: dict[str, ForecastRecord] = {
            f.model: f
            for name, info in outlook.models.items()
            if info.quantity == "probability" or info.role == "gdp"
            for f in outlook.forecasts.get(name, ())
            if f.position == 0
        }
        self._points = {
            name: chart_data.points(db, name, last.target, last.as_of, name in outlook.headlines)
            for name, last in self._last.items()
        }

    def odds(self) -> Plot | None:
        for name in self._drawable(self._outlook.in_role("recession")):
            points = self._points[name]
            layers = charts.layers(self._outlook, self._last[name], points)
            return Plot(
                "probability",
                [self._line(name, "Recession odds", charts.INK)],
                _replayed(points),
                self._recessions,
                _percents([point.base or 0.0 for point in points]) if layers else [],
                [replace(layer, values=_percents(layer.values)) for layer in layers],
            )
        return None

    def growth(self) -> Plot | None:
        for name in self._drawable(self._outlook.in_role("gdp")):
            points = self._points[name]
            ranges = [
                None if p.low80 is None or p.high80 is None else (p.low80, p.high80) for p in points
            ]
            label = f"{self._last[name].target} {self._outlook.models[name].title}"
            line = self._line(name, label, charts.INK)
            return Plot("growth", [line], _replayed(points), ranges=ranges)
        return None

    def models(self) -> Plot | None:
        models = self._outlook.models
        ranked = self._outlook.in_role("recession", "beside", "watched", "other")
        names = self._drawable([name for name in ranked if models[name].quantity == "probability"])
        if len(names) < 2:
            return None
        lines = [
            self._line(name, formatting.sentence(models[name].title), colour)
            for name, colour in zip(names, (charts.INK, *charts.COLOURS), strict=False)
        ]
        return Plot("probability", lines, _replayed(self._points[names[0]]), self._recessions)

    def _drawable(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if len(self._points.get(name, ())) > 1]

    def _line(self, model: str, label: str, colour: str) -> Line:
        points, quantity = self._points[model], self._outlook.models[model].quantity
        values = [point.value for point in points]
        texts = [formatting.level(value, quantity) for value in values]
        if formatting.is_yes_or_no(self._last[model]):
            texts = [formatting.yes_or_no(value) for value in values]
        return Line(
            label,
            colour,
            [self._time(point.as_of) for point in points],
            _percents(values) if quantity == "probability" else values,
            texts,
        )


def _seconds(wall_clock: datetime) -> int:
    """A local time in epoch seconds, as if UTC, so that every reader sees the desk's dates."""
    return int(wall_clock.replace(tzinfo=UTC).timestamp())


def _percents(shares: Sequence[float]) -> list[float]:
    return [round(100 * share, 1) for share in shares]


def _replayed(points: Sequence[Point]) -> list[int]:
    return [int(point.replayed) for point in points]
