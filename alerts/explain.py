"""Why a forecast is where it is, and why it moved, in words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from alerts import formatting
from alerts.outlook import Outlook
from storage.records import ForecastRecord, Part

CAUSES = {"new_data": "new data", "revision": "revisions", "refit": "refit"}
MOST_ROWS = 6
SMALLEST_SHOWN = {"probability": 0.0005, "growth": 0.05}
"""A smaller move rounds to 0.0 points."""
INTERACTION = "Inputs acting together"


@dataclass(frozen=True)
class Change:
    """A move from one forecast to a later one, with parts that add up to it."""

    before: ForecastRecord
    after: ForecastRecord
    parts: Sequence[Part]

    @property
    def size(self) -> float:
        return self.after.value - self.before.value

    @property
    def refit(self) -> float:
        return sum(part.change for part in self.parts if part.cause == "refit")

    @property
    def only_refit(self) -> bool:
        return {part.cause for part in self.parts} == {"refit"}


@dataclass(frozen=True)
class Step:
    """One row of the table or waterfall that explains a move."""

    label: str
    size: float
    readings: str = ""
    causes: str = ""
    refit: bool = False


def change(outlook: Outlook, model: str, since: datetime | None = None) -> Change | None:
    """The change from the forecast in force at `since`, or else from the last but one."""
    path = outlook.path(model)
    if len(path) < 2:
        return None
    start = len(path) - 2
    if since is not None:
        start = max((n for n, f in enumerate(path) if f.as_of <= since), default=0)
    return change_over(path[start:])


def change_over(path: Sequence[ForecastRecord]) -> Change:
    """The change from the first of some consecutive forecasts to the last, from their parts.

    A rise in an input can count for more than a larger fall, if the other inputs stood elsewhere
    at the time. Where its sum would then contradict its readings, it is given its net move at its
    average effect, and the rest is put down to the inputs acting together.
    """
    parts = merged([part for forecast in path[1:] for part in forecast.parts])
    if not path[-1].contributions or path[-1].category:
        return Change(path[0], path[-1], parts)  # Its readings are not all that moves it.
    interaction = 0.0
    for reading in path[-1].readings:
        own = [part for part in parts if part.input == reading.input and part.cause != "refit"]
        total, net = sum(part.change for part in own), _net_effect(path, reading.input)
        if net is not None and total and total * net <= 0:
            cause = max(own, key=lambda part: abs(part.change)).cause
            parts = [part for part in parts if part not in own] + [Part(reading.input, cause, net)]
            interaction += total - net
    if interaction:
        parts.append(Part(INTERACTION, "new_data", interaction))
    return Change(path[0], path[-1], parts)


def _net_effect(path: Sequence[ForecastRecord], name: str) -> float | None:
    """An input's move from first to last, times its average effect for each unit moved."""
    values = [r.value for forecast in path for r in forecast.readings if r.input == name]
    if len(values) < len(path):
        return None
    effect = distance = 0.0
    for forecast, (was, now) in zip(path[1:], pairwise(values), strict=True):
        part = sum(p.change for p in forecast.parts if p.input == name and p.cause != "refit")
        effect += part if now > was else -part
        distance += abs(now - was)
    return (values[-1] - values[0]) * effect / distance if distance else None


def merged(parts: Sequence[Part]) -> list[Part]:
    """One part for each input and cause. What was expected is kept only for a single surprise."""
    groups = defaultdict(list)
    for part in parts:
        groups[part.input, part.cause].append(part)
    return [
        group[0] if len(group) == 1 else Part(name, cause, sum(part.change for part in group))
        for (name, cause), group in groups.items()
    ]


def movement(outlook: Outlook, move: Change) -> str:
    """`up 9 points since Tuesday`. A refit is named, so that it never passes for news."""
    quantity = outlook.models[move.after.model].quantity
    when = formatting.since(move.before.as_of, outlook.now, outlook.zone)
    if formatting.is_yes_or_no(move.after) and move.size:
        return f"changed from {formatting.yes_or_no(move.before.value)} since {when}"
    if abs(move.size) < SMALLEST_SHOWN[quantity]:
        return f"unchanged since {when}"
    direction = "up" if move.size > 0 else "down"
    text = f"{direction} {formatting.distance(move.size, quantity)} since {when}"
    if move.only_refit:
        return f"{text} on a refit, not on news"
    if abs(move.refit) > abs(move.size) / 4:
        return f"{text} ({formatting.points(move.refit, quantity)} from a refit)"
    return text


def steps(outlook: Outlook, move: Change, most: int = MOST_ROWS) -> list[Step]:
    """A move by input, largest first, with a refit kept apart. They add up, to rounding."""
    quantity = outlook.models[move.after.model].quantity
    by_input = defaultdict(list)
    for part in move.parts:
        if part.cause != "refit":
            by_input[part.input].append(part)
    each = [
        Step(
            outlook.input_title(move.after, name),
            sum(part.change for part in parts),
            _what_changed(outlook, move, name, parts),
            _causes(parts, quantity),
        )
        for name, parts in by_input.items()
    ]
    each.sort(key=lambda step: -abs(step.size))
    shown = [step for step in each if _shows(step.size, quantity)][:most]
    rest = Step("Other inputs", sum(step.size for step in each[len(shown) :]))
    refit = Step("Model refit (not news)", move.refit, refit=True)
    return [step for step in (*shown, rest, refit) if _shows(step.size, quantity)]


def change_table(outlook: Outlook, move: Change, most: int = MOST_ROWS) -> str:
    quantity = outlook.models[move.after.model].quantity
    rows = [
        [step.label, step.readings, formatting.points(step.size, quantity), step.causes]
        for step in steps(outlook, move, most)
    ]
    if formatting.is_yes_or_no(move.after):
        rows = [row[:2] for row in rows]  # A verdict has no points to share out.
    return formatting.columns(rows, right=[2])


def level_line(outlook: Outlook, forecast: ForecastRecord) -> str:
    """SHAP values or components; for a model with neither, the values that drove it."""
    quantity = outlook.models[forecast.model].quantity
    if not forecast.contributions:
        readings = [
            f"{outlook.title(r.series)} {outlook.show(r.series, r.value)}"
            for r in forecast.readings
        ]
        return f"Rests on: {formatting.listing(readings, MOST_ROWS)}" if readings else ""
    scale, digits = (100, 0) if quantity == "probability" else (1, 1)
    ranked = sorted(forecast.contributions.items(), key=lambda item: -abs(item[1]))
    if len(ranked) > MOST_ROWS + 2:
        ranked[MOST_ROWS + 1 :] = [("the rest", sum(value for _, value in ranked[MOST_ROWS + 1 :]))]
    terms = [
        f"{formatting.signed(value * scale, digits)} {_short(outlook, forecast, name)}"
        for name, value in ranked
        if quantity == "probability" or round(value, digits)
    ]
    if not terms:
        return "No input moves it from its usual rate."
    if forecast.base:
        terms.insert(0, f"{forecast.base * scale:.{digits}f} base")
    return f"{'Level (SHAP)' if quantity == 'probability' else 'Made up of'}: {', '.join(terms)}"


def _shows(change: float, quantity: str) -> bool:
    """Whether a part is large enough not to round to zero."""
    return abs(change) >= (0.0005 if quantity == "probability" else 0.005)


def _short(outlook: Outlook, forecast: ForecastRecord, name: str) -> str:
    series = next((r.series for r in forecast.readings if r.input == name), name)
    return series if series in outlook.series else name.replace("_", " ")


def _what_changed(outlook: Outlook, move: Change, name: str, parts: Sequence[Part]) -> str:
    for part in parts:
        if part.expected is not None and part.actual is not None:
            return (
                f"{formatting.reading(part.actual)}, expected {formatting.reading(part.expected)}"
            )
    ends = [r for f in (move.before, move.after) for r in f.readings if r.input == name]
    return " -> ".join(outlook.show(r.series, r.value) for r in ends) if len(ends) == 2 else ""


def _causes(parts: Sequence[Part], quantity: str) -> str:
    visible = [part for part in parts if _shows(part.change, quantity)]
    visible.sort(key=lambda part: part.cause)
    if len(visible) > 1:
        shares = [f"{CAUSES[p.cause]} {formatting.points(p.change, quantity)}" for p in visible]
        return f"({', '.join(shares)})"
    return "(revisions)" if visible and visible[0].cause == "revision" else ""
