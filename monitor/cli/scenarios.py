"""A what-if, printed."""

from alerts import words
from alerts.situation import Situation
from monitor import reading
from monitor.cli import output, screens
from monitor.scenario import Scenario


def as_json(scenario: Scenario) -> None:
    output.as_json(
        {
            **reading.as_data(scenario.outcome),
            "scenario": {s.name: {"was": s.was, "value": s.value} for s in scenario.settings},
            "baseline": reading.as_data(scenario.baseline),
            "rules": scenario.trips(),
            "warnings": scenario.warnings(),
        }
    )


def as_text(scenario: Scenario) -> None:
    today, then = scenario.baseline, scenario.outcome
    series = {setting.name: setting.input.series for setting in scenario.settings}
    for s in scenario.settings:
        id = s.input.series
        output.say(
            f"If {today.title(id)} were {today.show(id, s.value)}, not {today.show(id, s.was)}:"
        )
    output.say()
    rows = [
        [info.title, _says(today, name), _says(then, name)] for name, info in then.models.items()
    ]
    output.table(["Model", "Today", "Scenario"], rows, right=[1, 2])
    screens.headlines(then)
    trips = [
        [
            trip.rule,
            "trips" if trip.tripped else "quiet",
            ", ".join(
                f"{name}: none near"
                if edge is None
                else f"{name} = {today.show(series[name], edge)}"
                for name, edge in trip.at.items()
            ),
        ]
        for trip in scenario.trips()
    ]
    if trips:
        output.table(["Rule", "In this scenario", "Tipping point"], trips)
    for warning in scenario.warnings():
        output.say(f"Warning: {warning}.")


def _says(situation: Situation, model: str) -> str:
    current = situation.current(model)
    return words.level(current.value, situation.models[model].quantity) if current else "no answer"
