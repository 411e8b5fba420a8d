"""The headline readings: where each stands, what it is made of, and what moved it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate

from alerts import charts, explain, formatting, outlook_text
from alerts.explain import Change
from alerts.outlook import Outlook
from storage.records import ForecastRecord, ModelInfo, Role, SeriesStatus

# A track spans at least this much, so that a trifle does not fill it.
SHORTEST_TRACK = {"probability": 0.05, "growth": 0.3}


@dataclass(frozen=True)
class Bar:
    label: str
    detail: str
    text: str
    colour: str
    start: float
    end: float
    """`start` and `end` are in the forecast's unit until `_scaled` puts them in percent."""


@dataclass(frozen=True)
class Card:
    """All that the page shows of one headline."""

    info: ModelInfo
    current: ForecastRecord | None
    context: str
    stale: Sequence[SeriesStatus]
    outdated: bool
    """Whether the model has yet to run on the latest data, or is waiting for a refit."""
    move: Change | None
    movement: str
    steps: Sequence[Bar]
    parts: Sequence[Bar]


@dataclass(frozen=True)
class Quarter:
    """A growth forecast, with its range and zero placed in percent of a track that all share."""

    forecast: ForecastRecord
    low: float
    middle: float
    high: float
    zero: float


def headline(
    outlook: Outlook, role: Role, since: datetime, outdated: Collection[str]
) -> Card | None:
    """The card of the model in a role, with its move since a moment."""
    name = next(iter(outlook.in_role(role)), None)
    if name is None:
        return None
    current, move = outlook.current(name), explain.change(outlook, name, since)
    if move and move.before is move.after:
        move = explain.change(outlook, name)
    return Card(
        outlook.models[name],
        current,
        outlook_text.context(outlook, name),
        outlook.stale(name),
        name in outdated,
        move,
        formatting.sentence(explain.movement(outlook, move)) if move else "",
        _steps(outlook, move) if move and not formatting.is_yes_or_no(move.after) else [],
        _parts(outlook, current) if current else [],
    )


def quarters(outlook: Outlook) -> list[Quarter]:
    targets = [f for name in outlook.in_role("gdp") for f in outlook.targets(name)]
    marks = [
        (f.measures.get("low80", f.value), f.value, f.measures.get("high80", f.value), 0.0)
        for f in targets
    ]
    every = [mark for four in marks for mark in four]
    return [
        Quarter(forecast, *(_share(mark, every) for mark in four))
        for forecast, four in zip(targets, marks, strict=True)
    ]


def _steps(outlook: Outlook, move: Change) -> list[Bar]:
    quantity = outlook.models[move.after.model].quantity
    steps = explain.steps(outlook, move)
    starts = accumulate((step.size for step in steps), initial=0.0)
    return _scaled(
        [
            Bar(
                step.label,
                f"{step.readings} {step.causes}".strip().replace("->", "→"),
                formatting.points(step.size, quantity),
                charts.step_colour(step, quantity),
                start,
                start + step.size,
            )
            for step, start in zip(steps, starts, strict=False)
        ],
        quantity,
    )


def _parts(outlook: Outlook, forecast: ForecastRecord) -> list[Bar]:
    quantity = outlook.models[forecast.model].quantity
    readings = {r.input: outlook.show(r.series, r.value) for r in forecast.readings}
    return _scaled(
        [
            Bar(
                formatting.sentence(outlook.input_title(forecast, name)),
                readings.get(name, ""),
                formatting.points(size, quantity),
                charts.step_colour(explain.Step(name, size), quantity),
                0.0,
                size,
            )
            for name, size in forecast.contributions.items()
        ],
        quantity,
    )


def _scaled(bars: Sequence[Bar], quantity: str) -> list[Bar]:
    ends = [0.0, *(bar.end for bar in bars)]
    middle, half = (min(ends) + max(ends)) / 2, SHORTEST_TRACK[quantity] / 2
    ends += [middle - half, middle + half]
    return [replace(b, start=_share(b.start, ends), end=_share(b.end, ends)) for b in bars]


def _share(value: float, among: Sequence[float]) -> float:
    return round(100 * (value - min(among)) / (max(among) - min(among) or 1), 2)
