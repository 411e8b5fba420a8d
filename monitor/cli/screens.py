"""Readings, inputs and passes, laid out for a terminal."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from alerts import explain, formatting, outlook_text
from alerts.outlook import Outlook
from monitor.cli import output
from storage.records import SeriesStatus
from storage.scores import ModelRecord

if TYPE_CHECKING:
    from monitor.questions.health import Health
    from storage.polls import PollRecord


MOST_INPUTS = 60
_OUTCOMES = {
    "release": "new",
    "unchanged": "unchanged",
    "set_aside": "set aside",
    "failed": "failed",
}


def status(
    outlook: Outlook,
    health: "Health",
    tripped: Sequence[str],
    refitting: Sequence[str],
    records: Mapping[str, ModelRecord] | None = None,
) -> None:
    """Print the status. The challengers are shown only with their `records`."""
    challengers = outlook.in_role("other")
    reading(outlook, leave_out=challengers)
    if challengers and records is not None:
        _challengers(outlook, challengers, records)
    elif challengers:
        counted = formatting.count(len(challengers), "challenger")
        failing = len(outlook.errors.keys() & challengers)
        if failing:
            counted += f" ({failing} with no answer)"
        output.say(f"Not shown: {counted}. See `nowcast status --all`.\n")
    inputs(outlook)
    facts = [f"Tripped rules: {', '.join(tripped) or 'none'}."]
    if refitting:
        facts.append(f"Waiting for a refit, and not current until then: {', '.join(refitting)}.")
    if outlook.silenced:
        facts.append(f"Silenced: {', '.join(outlook.silenced)}.")
    if health.pending_alerts:
        facts.append(f"Alerts not yet delivered: {health.pending_alerts}.")
    output.say(" ".join([*facts, f"The daemon is {health.daemon}."]))


def reading(outlook: Outlook, leave_out: Sequence[str] = ()) -> None:
    """Print the headlines, and a table of the other models."""
    if not outlook.models:
        output.say("No model has run. The config has none, or `nowcast run` has yet to start.\n")
    headlines(outlook)
    others = [name for name in outlook.models if name not in (*outlook.headlines, *leave_out)]
    if others:
        rows = [_model_row(outlook, name) for name in others]
        output.table(["Model", "Target", "Says", ""], rows, right=[2])


def _challengers(
    outlook: Outlook, names: Sequence[str], records: Mapping[str, ModelRecord]
) -> None:
    rows = [
        [*_model_row(outlook, name), formatting.model_record(records.get(name))] for name in names
    ]
    output.table(["Challenger", "Target", "Says", "", "Record"], rows, right=[2])
    if any(name not in records for name in names):
        output.say("`nowcast evaluate recession` and `nowcast evaluate growth` score them.\n")


def headlines(outlook: Outlook) -> None:
    for name in outlook.headlines:
        output.say(outlook_text.state(outlook, name) + outlook_text.staleness(outlook, name))
        output.say(outlook_text.context(outlook, name))
        current = outlook.current(name)
        if (
            current
            and current.readings
            and current.contributions.keys() == {r.input for r in current.readings}
        ):
            _inputs_and_shap(outlook, name)
        elif current:
            output.say(explain.level_line(outlook, current))
        output.say(f"{outlook_text.freshness(outlook, name)}\n" if current else "")


def inputs(outlook: Outlook) -> None:
    today, every = outlook.now.date(), outlook.series.values()
    rows = [
        [
            s.series,
            s.title if s.title != s.series else "",
            formatting.period(s.last_period, s.frequency, today),
            formatting.reading(s.last_value or 0, s.display),
            _state(outlook, s),
        ]
        for s in every
        if s.last_period
    ]
    output.table(["Input", "", "Through", "Value", "State"], rows[:MOST_INPUTS], right=[3])
    if len(rows) > MOST_INPUTS:
        output.say(f'And {len(rows) - MOST_INPUTS:,} more: nowcast sql "FROM series"')
    absent = [s.series for s in every if s.source and not s.last_period]
    if absent:
        output.say(f"No data: {', '.join(absent)}.")
    faulty = sorted((s for s in every if s.fault), key=lambda s: s.last_period is None)
    if faulty:
        output.say(formatting.listing([f"{s.series}: {s.fault}" for s in faulty], 5, "\n") + "\n")


def pass_summary(outlook: Outlook, poll_records: "Sequence[PollRecord]") -> None:
    outcomes = [poll_record.outcome for poll_record in poll_records]
    counts = [f"{outcomes.count(o)} {name}" for o, name in _OUTCOMES.items() if o in outcomes]
    output.say(f"Sources: {', '.join(counts) or 'none'}.")
    faults = [[poll.series, poll.detail] for poll in poll_records if poll.detail]
    if faults:
        output.table(["Failed", "Why"], faults)
    stale = [s.series for s in outlook.series.values() if s.stale(outlook.now)]
    if stale:
        output.say(f"Stale inputs: {', '.join(stale)}.")
    for name in outlook.headlines:
        output.say(outlook_text.state(outlook, name) + outlook_text.staleness(outlook, name))
    for name, error in outlook.errors.items():
        output.say(f"Model {name} has no answer: {error}")


def _inputs_and_shap(outlook: Outlook, model: str) -> None:
    current, quantity = outlook.current(model), outlook.models[model].quantity
    assert current
    rows = [["Base", "", formatting.points(current.base or 0, quantity).lstrip("+")]] + [
        [
            outlook.title(r.series),
            outlook.show(r.series, r.value),
            formatting.points(current.contributions[r.input], quantity),
        ]
        for r in current.readings
    ]
    output.say(
        "\n".join(
            f"  {row}"
            for row in formatting.columns([["", "Reading", "SHAP"], *rows], [1, 2]).splitlines()
        )
    )


def _model_row(outlook: Outlook, name: str) -> list[str]:
    info, current = outlook.models[name], outlook.current(name)
    if current is None:
        return [info.title, "", "", outlook.errors.get(name, "not run yet")]
    remarks = [info.unit, current.category]
    if info.quantity == "probability" and not current.contributions:
        remarks += current.notes[:1]  # With no SHAP values, its first note is its explanation.
    remarks.append(outlook_text.staleness(outlook, name).strip(" []"))
    says = formatting.forecast_level(current, info.quantity)
    return [info.title, current.target, says, "; ".join(filter(None, remarks))]


def _state(outlook: Outlook, series: SeriesStatus) -> str:
    states = ["fresh" if series.fresh_until else "imported"]
    if series.stale(outlook.now):
        states = ["STALE"]
    states += formatting.input_remarks(series, outlook.now.date())
    if series.series in outlook.silenced:
        states.append("silenced")
    return ", ".join(states)
