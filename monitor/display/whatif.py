"""The output of `whatif`."""

from alerts import formatting, print_text
from alerts.model_view import ModelView
from alerts.outlook import Outlook
from alerts.series_view import SeriesView
from monitor.display import Data, Table, Text
from monitor.display import outlook as outlook_display
from monitor.service.whatif import Change, Trip, WhatIf
from monitor.service.whatif_inputs import PrintChange


def as_data(result: WhatIf) -> Data:
    return outlook_display.as_data(result.outcome) | {
        "scenario": {each.name: _change_data(each) for each in result.changes},
        "baseline": outlook_display.as_data(result.baseline),
        "rules": result.trips,
        "warnings": result.warnings,
    }


def as_text(result: WhatIf) -> Text:
    today, then = result.baseline, result.outcome
    text: Text = []
    changes, models, rules = {change.name: change for change in result.changes}, [], []
    text += [_understood(today.inputs[change.series], change) for change in result.changes]
    for name in then.models:
        model = then.model(name)
        if model.own_model is None or model.peer_taken_in:  # Else it repeats our own model.
            models.append([model.title, *_both(today.model(name), model)])
    for trip in result.trips:
        edges = ", ".join(_edge(trip, changes[name], today) for name in trip.at)
        rules.append([trip.rule, "trips" if trip.tripped else "quiet", edges])
    text += ["", Table(["Model", "Baseline", "Scenario"], models, right=[1, 2])]
    text += outlook_display.headlines(then, readings=False)
    text.append(Table(["Rule", "In this scenario", "Trips with"], rules))
    return text + [f"Warning: {warning}." for warning in result.warnings]


def _change_data(change: Change) -> Data:
    data: Data = {"was": change.was, "value": change.value}
    if isinstance(change, PrintChange):
        typed = change.typed
        data |= {"series": typed.series, "period": typed.period, "unit": typed.unit.name}
        data["expected"] = None if typed.is_published else change.was
    return data


def _understood(series: SeriesView, change: Change) -> str:
    """Return a change as it was read: `March retail sales -1.0% m/m; we expect +0.3%.`"""
    if not isinstance(change, PrintChange):
        return f"If {series.title} were {series.show(change.value)}, not {series.show(change.was)}:"
    typed, unit = change.typed, change.typed.unit
    text = formatting.sentence(print_text.named(series, typed.period))
    text += f"{' revised to' if typed.is_published else ''} {unit.show(typed.value)}"
    if change.was is None:
        return f"{text}."
    return f"{text}; {'it is now' if typed.is_published else 'we expect'} {unit.brief(change.was)}."


def _edge(trip: Trip, change: Change, outlook: Outlook) -> str:
    """Return the value of an input at which a rule trips, in words."""
    series, name, edge = outlook.inputs[change.series], change.name, trip.at[change.name]
    show = series.show
    if isinstance(change, PrintChange):
        name, show = print_text.named(series, change.typed.period), change.typed.unit.brief
    if edge is None:
        return f"{'any' if trip.tripped else 'no'} nearby {name}"
    return f"{name} {'above' if trip.trips_above[change.name] else 'below'} {show(edge)}"


def _both(before: ModelView, after: ModelView) -> list[str]:
    """Return what a model says without and with the scenario, naming the periods if they differ."""
    cells, targets = [], {each.current.target for each in (before, after) if each.current}
    for model in (before, after):
        if model.current is None:
            cells.append("no answer")
        elif len(targets) > 1:
            cells.append(f"{model.period(model.current.target)} {model.show(model.current.value)}")
        else:
            cells.append(model.show(model.current.value))
    return cells
