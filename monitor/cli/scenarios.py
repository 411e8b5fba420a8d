"""A what-if, printed."""

from alerts import formatting
from alerts.outlook import Outlook
from monitor.cli import output, screens
from monitor.questions import reading
from monitor.questions.scenario import Scenario, Trip


def as_json(scenario: Scenario) -> None:
    output.as_json(
        {
            **reading.as_data(scenario.outcome),
            "scenario": {s.name: {"was": s.was, "value": s.value} for s in scenario.changes},
            "baseline": reading.as_data(scenario.baseline),
            "rules": scenario.trips(),
            "warnings": scenario.warnings(),
        }
    )


def as_text(scenario: Scenario) -> None:
    today, then = scenario.baseline, scenario.outcome
    series = {change.name: change.input.series for change in scenario.changes}
    for s in scenario.changes:
        id = s.input.series
        output.say(
            f"If {today.title(id)} were {today.show(id, s.value)}, not {today.show(id, s.was)}:"
        )
    output.say()
    rows = [
        [info.title, _says(today, name), _says(then, name)] for name, info in then.models.items()
    ]
    if rows:
        output.table(["Model", "Today", "Scenario"], rows, right=[1, 2])
    screens.headlines(then)
    trips = [
        [
            trip.rule,
            "trips" if trip.tripped else "quiet",
            ", ".join(_edge(trip, name, today, series[name]) for name in trip.at),
        ]
        for trip in scenario.trips()
    ]
    if trips:
        output.table(["Rule", "In this scenario", "Trips with"], trips)
    for warning in scenario.warnings():
        output.say(f"Warning: {warning}.")


def _edge(trip: Trip, name: str, outlook: Outlook, series: str) -> str:
    edge = trip.at[name]
    if edge is None:
        return f"{'any' if trip.tripped else 'no'} nearby {name}"
    return f"{name} {'above' if trip.trips_above[name] else 'below'} {outlook.show(series, edge)}"


def _says(outlook: Outlook, model: str) -> str:
    current = outlook.current(model)
    if current is None:
        return "no answer"
    return formatting.forecast_level(current, outlook.models[model].quantity)
