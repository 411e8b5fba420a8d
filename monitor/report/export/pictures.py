"""The export's charts. Each has its finding for a title, the as-of date and a source line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from operator import attrgetter
from textwrap import wrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from alerts import (
    chart_png,
    charts,
    explanation_text,
    formatting,
    group_text,
    outlook_text,
)
from alerts.chart_png import Total, clipped
from alerts.charts import BAD, BAND, GRID, INK, MUTED, Chart
from alerts.model_view import ModelView, Step
from alerts.outlook import HeadlineGroup
from monitor.report.export.contents import MOVE_OVER, Contents
from monitor.report.plots import OWN_COLOUR
from storage.chart_data import Point, unbroken_spans
from storage.records import ForecastRecord

WIDTH, MARGIN = 12, 0.03
"""The width is in inches, and the margin a share of it."""
ROW_HEIGHT = 0.45
MOST_ROWS, LONGEST_LABEL, MOVES_NAMED = 10, 44, 3


@dataclass(frozen=True)
class Frame:
    """The words around a chart."""

    contents: Contents
    models: Sequence[ModelView]
    finding: str
    subtitle: str

    def axes(self, left: float, width: float, height: float, above: float, below: float) -> Axes:
        """Return the axes of a new figure. Across is in shares of it, and down is in inches."""
        lines = self._heading_lines()
        footer = wrap(clipped(self._footer(), 300), 135)
        top, bottom = 0.25 + sum(size for _, size, _ in lines) / 48, 0.2 + 0.22 * len(footer)
        total = top + above + height + below + bottom
        figure = Figure(figsize=(WIDTH, total), dpi=150, facecolor="white")
        y = total - 0.15
        for text, size, style in lines:
            y -= size / 48
            figure.text(MARGIN, y / total, text, size=size, parse_math=False, **style)
        figure.text(MARGIN, 0.15 / total, "\n".join(footer), size=11, c=MUTED, parse_math=False)
        return figure.add_axes((left, (bottom + below) / total, width, height / total))

    def _heading_lines(self) -> list[tuple[str, int, dict[str, Any]]]:
        lines: list[tuple[str, int, dict[str, Any]]] = []
        for text in wrap(clipped(self.finding, 180), 60):
            lines.append((text, 20, {"weight": "bold", "c": INK}))
        for text in wrap(clipped(f"{self.contents.economy}. {self.subtitle}", 210), 108):
            lines.append((text, 14, {"c": MUTED}))
        warning = outlook_text.staleness(*self.models)
        if warning:
            lines.append((f"Not current: {warning}.", 14, {"c": BAD}))
        if self.contents.simulated:
            lines.append(("Simulated economy: no number here is real.", 14, {"c": BAD}))
        return lines

    def _footer(self) -> str:
        day = self.contents.day
        text = f"As of {day.day} {day:%B %Y}. {self.contents.source_line(self.models)}"
        if any(model.current and model.current.pseudo_real_time for model in self.models):
            text += f" {outlook_text.PSEUDO_REAL_TIME}"
        return text


def every(contents: Contents) -> dict[str, bytes]:
    """Return each PNG that there is something to draw in, by the stem of its file's name."""
    drawn: dict[str, Axes | None] = {}
    odds, gdp = contents.outlook.headline("recession"), contents.outlook.headline("gdp")
    if odds and odds.current:
        drawn["odds-history"] = _odds_history(contents, odds, odds.current)
        drawn["odds-shap"] = _odds_level(contents, odds, odds.current)
        drawn["odds-move"] = _move(contents, odds)
    if gdp and gdp.current:
        drawn["gdp-path"] = _gdp_path(contents, gdp)
        drawn["gdp-components"] = _components(contents, gdp, gdp.current)
        drawn["gdp-move"] = _move(contents, gdp)
    for group in contents.outlook.groups:
        stem = "-".join(re.findall(r"\w+", group.name.lower()))[:LONGEST_LABEL]
        drawn[f"{stem}-nowcasts"] = _group(contents, group)
    pictures = {}
    for name, axes in drawn.items():
        if axes and isinstance(axes.figure, Figure):
            pictures[name] = chart_png.as_png(axes.figure)
    return pictures


def _odds_history(contents: Contents, model: ModelView, current: ForecastRecord) -> Axes | None:
    points = [p for p in contents.odds_history if p.as_of >= current.as_of - charts.SHOWN]
    if len(points) < 2:
        return None
    finding = f"Recession odds are {model.show(current.value)}"
    if current.base is not None:
        side = "above" if current.value > current.base else "below"
        if model.rounds_alike(current.value, current.base):
            side = "level with"
        finding += f", {side} the long-run rate of {model.show(current.base)}"
    layers, subtitle = charts.layers(model, points), f"Any recession month {model.info.unit}."
    if layers:
        subtitle += " Colours are SHAP values around the long-run rate."
    legend_height = 0.3 + 0.3 * ceil((len(layers) + 1) / 3)
    frame = Frame(contents, [model], finding, subtitle)
    axes = frame.axes(0.11, 0.85, 3.8, legend_height, 0.9)
    chart = Chart("", False, "probability", points, None, (), "", layers, contents.recessions)
    chart_png.history(axes, chart, legend_columns=3)
    return axes


def _odds_level(contents: Contents, model: ModelView, current: ForecastRecord) -> Axes | None:
    steps = _largest_first([Step(part.input.title, part.size) for part in model.contributions])
    if not steps or current.base is None:
        return None
    finding = f"Recession odds of {model.show(current.value)}: {_extremes(model, steps)}"
    frame = Frame(contents, [model], finding, "Each input's SHAP value, in points.")
    first, last = Total("Long-run rate", current.base), Total(model.label, current.value)
    return _waterfall(frame, first, steps, last)


def _components(contents: Contents, model: ModelView, current: ForecastRecord) -> Axes | None:
    steps = [Step(formatting.sentence(part.name), part.contribution) for part in model.components]
    if not steps:
        return None
    own = current.own_call
    finding = (
        f"Our own model has {current.target} GDP at {model.show(own)}: {_extremes(model, steps)}"
    )
    subtitle = f"Contributions to growth, in points, {model.info.unit}."
    if model.peer_taken_in:
        subtitle += (
            f" The headline, with {model.peer_taken_in.title}, is {model.show(current.value)}."
        )
    frame = Frame(contents, [model], finding, subtitle)
    return _waterfall(frame, Total("", 0), steps, Total("GDP, own model", own))


def _move(contents: Contents, model: ModelView) -> Axes | None:
    move = model.change(model.inputs.now - MOVE_OVER)
    steps = model.steps(move) if move and not model.is_verdict else []
    if move is None or not steps:
        return None
    finding = f"{outlook_text.state(model)}, {explanation_text.movement(model, move)}"
    frame = Frame(contents, [model], finding, "What moved it, in points.")
    first = Total(f"Was, {_day_of(model, move.before)}", move.before.value)
    last = Total(f"Latest, {_day_of(model, move.after)}", move.after.value)
    return _waterfall(frame, first, steps, last)


def _gdp_path(contents: Contents, model: ModelView) -> Axes | None:
    path = contents.gdp_path
    first, last = path[0], path[-1]
    if first.as_of.date() == last.as_of.date():
        return None
    way = "up from" if last.value > first.value else "down from"
    if model.rounds_alike(first.value, last.value):
        way = "level with"
    finding = (
        f"{outlook_text.state(model)}, {way} {model.show(first.value)} on {_day_of(model, first)}"
    )
    subtitle = f"Percent, {model.info.unit}. The largest moves are marked with their main cause."
    axes = Frame(contents, [model], finding, subtitle).axes(0.11, 0.85, 4, 0.6, 0.9)
    points = []
    for each in path:
        low, high = each.range_80 or (None, None)
        points.append(Point(each.as_of, each.value, each.replayed, low80=low, high80=high))
    chart_png.history(axes, Chart("", False, "growth", points, None, ()))
    if any(forecast.takes_in_peer for forecast in path):
        _draw_own_model(axes, path, points)
    _name_largest_moves(axes, contents, model)
    return axes


def _draw_own_model(axes: Axes, path: Sequence[ForecastRecord], points: Sequence[Point]) -> None:
    last_step = (path[-1].as_of - path[0].as_of) / 20
    for start, stop in unbroken_spans(points):
        times: list[Any] = [forecast.as_of for forecast in path[start:stop]]
        own = [forecast.own_call for forecast in path[start:stop]]
        axes.step(
            [*times, times[-1] + last_step], [*own, own[-1]], where="post", c=OWN_COLOUR, zorder=1.5
        )
    for x, label, colour in ((0.1, "━ Headline", INK), (0.26, "━ Own model", OWN_COLOUR)):
        axes.text(x, 1.055, label, transform=axes.transAxes, size=14, c=colour)


def _name_largest_moves(axes: Axes, contents: Contents, model: ModelView) -> None:
    """Label the largest moves along the top, each on a line of its own so that none overlap."""
    path = contents.gdp_path
    moves = [(after.value - before.value, after) for before, after in pairwise(path)]
    moves.sort(key=lambda move: -abs(move[0]))
    named = sorted(moves[:MOVES_NAMED], key=lambda move: move[1].as_of)
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.1 * len(named) * (high - low))
    middle = path[0].as_of + (path[-1].as_of - path[0].as_of) / 2
    for line, (size, forecast) in enumerate(named):
        cause = clipped(contents.largest_mover(model, forecast), 32)
        if cause and model.is_visible(size):
            when: Any = forecast.as_of
            y, side = high + 0.1 * (line + 0.5) * (high - low), "right" if when > middle else "left"
            axes.plot([when, when], [forecast.value, y], ":", c=MUTED, lw=1)
            label, backing = (
                f"{model.show_points(size)} {cause}",
                {"fc": "white", "lw": 0, "pad": 2},
            )
            axes.text(when, y, label, ha=side, size=13, c=INK, bbox=backing, parse_math=False)


def _group(contents: Contents, group: HeadlineGroup) -> Axes | None:
    """Draw each model's nearest forecast within its 80% range. The first gives the finding."""
    models = group.answering
    if not models:
        return None
    finding = outlook_text.heading(models[0])
    if _on_the_year(models[0]):
        finding += f", which would be {_on_the_year(models[0])}"
    subtitle = f"{group_text.heading(group)}, with 80% ranges."
    frame = Frame(contents, models, formatting.sentence(finding), subtitle)
    axes = frame.axes(0.47, 0.38, 0.75 * len(models), 0.2, 0.5)
    for row, model in enumerate(models):
        nearest = model.targets[0]
        low, high = nearest.range_80 or (nearest.value, nearest.value)
        axes.barh(row, high - low, 0.3, low, color=BAND)
        axes.plot([nearest.value], [row], "o", c=INK, ms=12)
        label = clipped(formatting.sentence(model.label), LONGEST_LABEL)
        chart_png.label_row(axes, row - 0.1, label, model.show(nearest.value), "normal")
        place = axes.get_yaxis_transform()
        axes.text(-1.16, row + 0.35, _on_the_year(model), transform=place, size=13, c=MUTED)
    axes.axvline(0, c=MUTED, lw=1)
    axes.use_sticky_edges = False
    axes.set(ylim=(len(models) - 0.5, -0.5), yticks=[], axisbelow=True)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.xaxis.set_major_formatter("{x:g}%")
    axes.grid(axis="x", c=GRID)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=14, labelcolor=MUTED)
    return axes


def _on_the_year(model: ModelView) -> str:
    yearly = model.targets[0].measures.get("yearly")
    return "" if yearly is None else f"{formatting.level(yearly, 'growth')} on the year"


def _waterfall(frame: Frame, first: Total, steps: Sequence[Step], last: Total) -> Axes:
    rows = len(steps) + 1 + bool(first.label)
    axes = frame.axes(0.47, 0.38, ROW_HEIGHT * rows, 0.2, 0.2)
    chart_png.waterfall(axes, frame.models[0].info.quantity, first, steps, last, LONGEST_LABEL)
    return axes


def _largest_first(steps: Sequence[Step]) -> list[Step]:
    """Return steps by size, with those that a chart has no room for as one."""
    ranked = sorted(steps, key=lambda step: -abs(step.size))
    if len(ranked) > MOST_ROWS:
        rest = sum(step.size for step in ranked[MOST_ROWS - 1 :])
        ranked[MOST_ROWS - 1 :] = [Step("Other inputs", rest)]
    return ranked


def _extremes(model: ModelView, steps: Sequence[Step]) -> str:
    """Return `raised most by exports, lowered most by inventories`."""
    up, down = max(steps, key=attrgetter("size")), min(steps, key=attrgetter("size"))
    found = []
    if up.size > 0 and model.is_visible(up.size):
        found.append(f"raised most by {formatting.mid_sentence(up.label)}")
    if down.size < 0 and model.is_visible(down.size):
        found.append(f"lowered most by {formatting.mid_sentence(down.label)}")
    return ", ".join(found) or "no part moves it"


def _day_of(model: ModelView, forecast: ForecastRecord) -> str:
    return formatting.day(model.day_of(forecast), model.inputs.now.date())
