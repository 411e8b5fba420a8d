"""An alert's chart as a PNG, and the panels that an export's charts share with it.

This loads matplotlib, so import it only when there is a chart to draw.
"""

import io
from collections.abc import Sequence
from itertools import accumulate
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from alerts import formatting
from alerts.charts import BAD, BAND, GRID, INK, MUTED, SHADE, Chart, step_colour
from alerts.model_view import Step
from storage.chart_data import Point, unbroken_spans

LINE_STYLES: dict[str, dict[str, Any]] = {
    "probability": {"lw": 1.6},
    "growth": {"lw": 3, "drawstyle": "steps-post"},
}


class Total(NamedTuple):
    """The row at either end of a waterfall."""

    label: str
    value: float


def render(chart: Chart) -> bytes:
    """Return a PNG, nearly square and in large type, as a phone shows it a few centimetres wide."""
    over_time = of_move = 0.0  # The heights of the two panels, in inches.
    if len(chart.points) > 1:
        over_time = 3.8 + 0.29 * ceil(len(_keys(chart)) / 2)
    if chart.steps:
        of_move = 0.75 + 0.44 * (len(chart.steps) + 2)
    height = 0.8 + 0.35 * bool(chart.subtitle) + over_time + of_move
    figure = Figure(figsize=(8, height), dpi=130, facecolor="white")
    title, colour = chart.title, INK
    if chart.stale:
        title, colour = f"Stale: {title}", BAD
    title = clipped(title, 56)
    size = min(20, 20 * 42 / len(title))
    figure.text(
        0.03, 1 - 0.55 / height, title, size=size, weight="bold", c=colour, parse_math=False
    )
    figure.text(0.03, 1 - 0.9 / height, chart.subtitle, size=16, c=MUTED, parse_math=False)
    if over_time:
        history(figure.add_axes((0.11, (of_move + 0.7) / height, 0.85, 3 / height)), chart)
    if chart.move and of_move:
        axes = figure.add_axes((0.47, 0.15 / height, 0.38, (of_move - 0.75) / height))
        was, now = Total("Was", chart.move.before.value), Total("Now", chart.move.after.value)
        waterfall(axes, chart.quantity, was, chart.steps, now, digits=chart.digits)
        label_row(axes, -1.1, "This move, in points", "", "normal", MUTED)
    return as_png(figure)


def as_png(figure: Figure) -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def history(axes: Axes, chart: Chart, legend_columns: int = 2) -> None:
    """Draw a chart's points over time, with their layers or range, and no line through a gap."""
    odds, points = chart.quantity == "probability", chart.points
    # A nowcast's last step needs some width, or its range would not show.
    last_step = (points[-1].as_of - points[0].as_of) / 20
    for start, stop in unbroken_spans(points):
        span = list(points[start:stop])
        if not odds:
            span.append(span[-1]._replace(as_of=span[-1].as_of + last_step))
        _unbroken(axes, chart, span, start)
    newest: Any = span[-1].as_of
    axes.plot([newest], [span[-1].value], "o", c=INK, mec="white", mew=2, ms=13, clip_on=False)
    axes.set(xlim=(points[0].as_of, newest))
    for first, last in chart.recessions:
        axes.axvspan(first, last, fc=SHADE, lw=0, zorder=0)  # type: ignore[arg-type]
    if not odds:
        axes.axhline(0, c=MUTED, lw=1)
    _scales(axes, odds)
    _legend(axes, chart, legend_columns)


def _unbroken(axes: Axes, chart: Chart, span: Sequence[Point], start: int) -> None:
    """Draw some points that have no gap, which begin at `start` among the chart's."""
    x = np.array([point.as_of for point in span], dtype="datetime64[s]")
    y, low, high, base = np.array(
        [(p.value, p.low80, p.high80, p.base or 0) for p in span], dtype=float
    ).T
    above, below = base, base
    for layer in chart.layers:
        values = layer.values[start : start + len(span)]
        up, down = above + np.maximum(values, 0), below + np.minimum(values, 0)
        axes.fill_between(x, above, up, fc=layer.colour, alpha=0.7, lw=0)
        axes.fill_between(x, below, down, fc=layer.colour, alpha=0.7, lw=0)
        above, below = up, down
    if np.isfinite(low).any():
        axes.fill_between(x, low, high, step="post", fc=BAND, lw=0)
    axes.plot(x, y, c=INK, marker="o" if len(span) == 1 else "", **LINE_STYLES[chart.quantity])
    if chart.layers:
        axes.plot(x, base, "--", c=MUTED, lw=1)


def _scales(axes: Axes, odds: bool) -> None:
    locator = dates.AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    formatter = dates.ConciseDateFormatter(locator, show_offset=False)  # type: ignore[no-untyped-call]
    formatter.formats[2] = formatter.zero_formats[2] = "%d %b"
    axes.xaxis.set(major_locator=locator, major_formatter=formatter)
    axes.yaxis.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(_odds_tick if odds else "{x:g}%")
    axes.spines[:].set_visible(False)
    axes.grid(axis="y", c=GRID)
    axes.set_axisbelow(True)
    axes.tick_params(length=0, pad=6, labelsize=14, labelcolor=MUTED)


def _odds_tick(value: float, position: float) -> str:
    """Return an axis label. Stacked SHAP values can pass 0 and 100%, where odds have no meaning."""
    return f"{value * 100:g}%" if -1e-9 < value < 1 + 1e-9 else ""


def _keys(chart: Chart) -> list[tuple[str, str]]:
    """Return the legend's labels and colours."""
    keys = [(clipped(layer.label, 28), layer.colour) for layer in chart.layers]
    if any(point.low80 is not None for point in chart.points):
        keys.append(("80% range", BAND))
    if any(last >= chart.points[0].as_of.date() for _, last in chart.recessions):
        keys.append(("Recession", SHADE))
    return keys


def _legend(axes: Axes, chart: Chart, columns: int) -> None:
    replayed = [point.as_of for point in chart.points if point.replayed]
    if replayed:
        note = f"Up to {replayed[-1]:%b %Y}: replayed, not said at the time"
        axes.text(1, -0.19, note, transform=axes.transAxes, ha="right", size=11, c=MUTED)
    patches, labels = [], []
    for label, colour in _keys(chart):
        patches.append(Patch(fc=colour, alpha=0.8))
        labels.append(label)
    if patches:
        legend = axes.legend(
            patches,
            labels,
            loc="lower left",
            bbox_to_anchor=(-0.11, 1),
            ncols=columns,
            frameon=False,
            fontsize=14,
            handlelength=1,
            labelspacing=0.3,
        )
        for text in legend.get_texts():
            text.set(parse_math=False, color=INK)


def waterfall(
    axes: Axes,
    quantity: str,
    first: Total,
    steps: Sequence[Step],
    last: Total,
    longest_label: int = 28,
    digits: int = 1,
) -> None:
    """Draw the steps from one total to another. A first total with no label is not shown."""
    ends = list(accumulate((step.size for step in steps), initial=first.value))
    for row, x, (label, value) in ((0, ends[0], first), (len(ends), ends[-1], last)):
        if label:
            axes.plot([x], [row], "o", c=INK, ms=12)
            level = formatting.level(value, quantity, digits)
            label_row(axes, row, clipped(label, longest_label), level, "bold")
    for row, step in enumerate(steps, start=1):
        colour = step_colour(step, quantity)
        axes.barh(row, step.size, 0.62, ends[row - 1], color=colour, zorder=3)
        points = formatting.points(step.size, quantity, digits)
        label_row(axes, row, clipped(step.label, longest_label), points, "normal")
    axes.vlines(ends, range(len(ends)), range(1, len(ends) + 1), color=MUTED, lw=1, zorder=1)
    axes.use_sticky_edges = False
    axes.margins(x=0.06)
    axes.set_ylim(len(ends) + 0.5, -0.5 if first.label else 0.5)
    axes.set_axis_off()


def label_row(axes: Axes, y: float, label: str, value: str, weight: str, colour: str = INK) -> None:
    """Write a row's label at the figure's left margin, and its value at the right."""
    for x, text, side in ((-1.16, label, "left"), (1.32, value, "right")):
        axes.text(
            x,
            y,
            text,
            transform=axes.get_yaxis_transform(),
            ha=side,
            va="center",
            size=16,
            weight=weight,
            c=colour,
            parse_math=False,
        )


def clipped(text: str, most: int) -> str:
    """Return text on one line, cut to a length."""
    text = " ".join(formatting.printable(text).split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
