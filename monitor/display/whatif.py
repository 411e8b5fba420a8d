"""The output of `whatif`."""

from alerts.input_view import InputView
from alerts.model_view import ModelView
from monitor.display import Data, Table, Text
from monitor.display import outlook as outlook_display
from monitor.service.whatif import Trip, WhatIf


def as_data(result: WhatIf) -> Data:
    return outlook_display.as_data(result.outcome) | {
        "scenario": {each.name: {"was": each.was, "value": each.value} for each in result.changes},
        "baseline": outlook_display.as_data(result.baseline),
        "rules": result.trips,
        "warnings": result.warnings,
    }


def as_text(result: WhatIf) -> Text:
    today, then = result.baseline, result.outcome
    text: Text = []
    inputs, models, rules = {}, [], []
    for change in result.changes:
        series = inputs[change.name] = today.inputs[change.input.series]
        value, was = series.show(change.value), series.show(change.was)
        text.append(f"If {series.title} were {value}, not {was}:")
    for name in then.models:
        model = then.model(name)
        if model.own_model is None or model.peer_taken_in:  # Else it repeats our own model.
            models.append([model.title, _says(today.model(name)), _says(then.model(name))])
    for trip in result.trips:
        edges = ", ".join(_edge(trip, name, inputs[name]) for name in trip.at)
        rules.append([trip.rule, "trips" if trip.tripped else "quiet", edges])
    text += ["", Table(["Model", "Today", "Scenario"], models, right=[1, 2])]
    text += outlook_display.headlines(then, readings=False)
    text.append(Table(["Rule", "In this scenario", "Trips with"], rules))
    return text + [f"Warning: {warning}." for warning in result.warnings]


def _edge(trip: Trip, name: str, series: InputView) -> str:
    """Return the value of an input at which a rule trips, in words."""
    edge = trip.at[name]
    if edge is None:
        return f"{'any' if trip.tripped else 'no'} nearby {name}"
    return f"{name} {'above' if trip.trips_above[name] else 'below'} {series.show(edge)}"


def _says(model: ModelView) -> str:
    return model.show(model.current.value) if model.current else "no answer"
