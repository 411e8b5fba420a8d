"""Readings, inputs and passes, laid out for a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from alerts import explain, formatting, outlook_text
from alerts.outlook import Outlook
from monitor.cli import output
from storage.records import SeriesStatus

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


def status(outlook: Outlook, health: "Health", tripped: Sequence[str]) -> None:
    reading(outlook)
    inputs(outlook)
    facts = [
        f"Tripped rules: {', '.join(tripped) or 'none'}.",
        outlook.silenced and f"Silenced: {', '.join(outlook.silenced)}.",
        health.pending_alerts and f"Alerts not yet delivered: {health.pending_alerts}.",
        f"The daemon is {health.daemon}.",
    ]
    output.say(" ".join(str(fact) for fact in facts if fact))


def reading(outlook: Outlook) -> None:
    if not outlook.models:
        output.say("No model has run. The config has none, or `nowcast run` has yet to start.\n")
    headlines(outlook)
    if others := [
        _model_row(outlook, name) for name in outlook.models if name not in outlook.headlines
    ]:
        output.table(["Model", "Target", "Says", ""], others, right=[2])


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
    if absent := [s.series for s in every if s.source and not s.last_period]:
        output.say(f"No data: {', '.join(absent)}.")
    faulty = sorted((s for s in every if s.fault), key=lambda s: s.last_period is None)
    if faulty:
        output.say(formatting.listing([f"{s.series}: {s.fault}" for s in faulty], 5, "\n") + "\n")


def pass_summary(outlook: Outlook, poll_records: "Sequence[PollRecord]") -> None:
    outcomes = [poll_record.outcome for poll_record in poll_records]
    counts = [f"{outcomes.count(o)} {name}" for o, name in _OUTCOMES.items() if o in outcomes]
    output.say(f"Sources: {', '.join(counts) or 'none'}.")
    if faults := [
        [poll_record.series, poll_record.detail]
        for poll_record in poll_records
        if poll_record.detail
    ]:
        output.table(["Failed", "Why"], faults)
    if stale := [s.series for s in outlook.series.values() if s.stale(outlook.now)]:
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
    own_words = (
        current.notes[0]
        if current.notes and not current.contributions and info.quantity == "probability"
        else None
    )
    remarks = [
        info.unit,
        own_words,
        current.category,
        outlook_text.staleness(outlook, name).strip(" []"),
    ]
    return [
        info.title,
        current.target,
        formatting.level(current.value, info.quantity),
        ", ".join(filter(None, remarks)),
    ]


def _state(outlook: Outlook, series: SeriesStatus) -> str:
    freshness = (
        "STALE" if series.stale(outlook.now) else "fresh" if series.fresh_until else "imported"
    )
    return freshness + ", silenced" * (series.series in outlook.silenced)
