"""Prints in words: what came out, what we expect, and what a surprise would do."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from alerts import formatting
from alerts.coming_releases import ComingPrint, Effect
from alerts.model_view import ModelView
from alerts.outlook import Outlook
from alerts.series_view import SeriesView
from storage.print_records import Print, Revision


def named(series: SeriesView, period: date) -> str:
    """Return `March retail sales`."""
    name = formatting.period_name(period, series.status.frequency, series.today)
    return f"{name} {formatting.mid_sentence(series.title)}"


def came_out(series: SeriesView, printed: Print) -> str:
    """Return `+1.6% m/m (we expected +0.3%; your consensus +0.9%)`."""
    unit, beside = series.unit, []
    if printed.expected is not None:
        beside.append(f"we expected {unit.brief(printed.expected)}")
    if printed.consensus is not None:
        beside.append(f"your consensus {unit.brief(printed.consensus)}")
    return unit.show(printed.value) + (f" ({'; '.join(beside)})" if beside else "")


def in_a_row(series: SeriesView, prints: Sequence[Print]) -> str:
    """Return `Mar +1.6% m/m, expected +0.3%` for a table, or the last few prints if several."""
    unit, newest = series.unit, prints[-1]
    cells = [f"{series.brief_period(p.period)} {unit.brief(p.value)}" for p in prints[-3:-1]]
    cells.append(f"{series.brief_period(newest.period)} {unit.show(newest.value)}")
    if len(prints) == 1 and newest.expected is not None:
        cells.append(f"expected {unit.brief(newest.expected)}")
    return ", ".join(cells)


def revised(series: SeriesView, revisions: Sequence[Revision]) -> str:
    """Return `Feb +0.1%, was +0.4%`, for each revised period."""
    unit, cells = series.unit, []
    for each in revisions:
        was, now = unit.brief(each.was), unit.brief(each.now)
        cells.append(f"{series.brief_period(each.period)} {now}, was {was}")
    return "; ".join(cells)


def expected(series: SeriesView, coming: ComingPrint) -> str:
    """Return `+0.3% m/m (80% range -0.4% to +1.0%); your consensus +0.5%`."""
    unit, expectation = series.unit, coming.expectation
    text = unit.show(expectation.expected) if expectation else "no figure"
    if expectation and expectation.low80 is not None and expectation.high80 is not None:
        text += f" (80% range {unit.brief(expectation.low80)} to {unit.brief(expectation.high80)})"
    if coming.consensus is not None:
        text += f"; your consensus {unit.brief(coming.consensus)}"
    return text


def consequences(outlook: Outlook, coming: ComingPrint) -> str:
    """Return what a step of surprise does to each headline, and the prints that trip a rule."""
    unit, moves, sentences = outlook.inputs[coming.series].unit, [], []
    for effect in coming.effects:
        if outlook.model(effect.model).is_visible(effect.change):
            moves.append(_move(outlook.model(effect.model), effect))
    if moves:
        listed = " and ".join(filter(None, [", ".join(moves[:-1]), moves[-1]]))
        sentences.append(f"Each {unit.step(coming.step)} above that {listed}.")
    by_rule = defaultdict(list)
    for trip in coming.trips:
        by_rule[trip.title].append(f"{trip.side} {unit.brief(trip.value)}")
    for title, sides in by_rule.items():
        sentences.append(f'Your rule "{title}" would trip {" or ".join(sides)}.')
    return " ".join(sentences)


def _move(model: ModelView, effect: Effect) -> str:
    """Return `adds 0.40 to 2019Q1 GDP`, or `takes 1.2 points off the recession odds`."""
    size = model.show_points(abs(effect.change)).lstrip("+")
    name = f"the {model.period(effect.target)} {model.info.title}"
    if model.info.role == "gdp":
        name = f"{effect.target} GDP"
    elif model.info.quantity == "probability":
        size, name = f"{size} points", f"the {formatting.mid_sentence(model.label)}"
    return f"adds {size} to {name}" if effect.change > 0 else f"takes {size} off {name}"
