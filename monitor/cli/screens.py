"""Readings, inputs and passes, laid out for a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from alerts import explain, outlook, words
from alerts.situation import Situation
from monitor.cli import output
from storage.records import SeriesStatus

if TYPE_CHECKING:
    from monitor.questions.health import Health
    from storage.polls import Visit


MOST_INPUTS = 60
_OUTCOMES = {
    "release": "new",
    "unchanged": "unchanged",
    "set_aside": "set aside",
    "failed": "failed",
}


def status(situation: Situation, health: "Health", tripped: Sequence[str]) -> None:
    reading(situation)
    inputs(situation)
    facts = [
        f"Tripped rules: {', '.join(tripped) or 'none'}.",
        situation.silenced and f"Silenced: {', '.join(situation.silenced)}.",
        health.pending_alerts and f"Alerts not yet delivered: {health.pending_alerts}.",
        f"The daemon is {health.daemon}.",
    ]
    output.say(" ".join(str(fact) for fact in facts if fact))


def reading(situation: Situation) -> None:
    if not situation.models:
        output.say("No model has run. The config has none, or `nowcast run` has yet to start.\n")
    headlines(situation)
    if others := [
        _model_row(situation, name) for name in situation.models if name not in situation.headlines
    ]:
        output.table(["Model", "Target", "Says", ""], others, right=[2])


def headlines(situation: Situation) -> None:
    for name in situation.headlines:
        output.say(outlook.state(situation, name) + outlook.staleness(situation, name))
        output.say(outlook.context(situation, name))
        current = situation.current(name)
        if (
            current
            and current.readings
            and current.contributions.keys() == {r.input for r in current.readings}
        ):
            _inputs_and_shap(situation, name)
        elif current:
            output.say(explain.level_line(situation, current))
        output.say(f"{outlook.freshness(situation, name)}\n" if current else "")


def inputs(situation: Situation) -> None:
    today, every = situation.now.date(), situation.series.values()
    rows = [
        [
            s.series,
            s.title if s.title != s.series else "",
            words.period(s.last_period, s.frequency, today),
            words.reading(s.last_value or 0, s.display),
            _state(situation, s),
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
        output.say(words.listing([f"{s.series}: {s.fault}" for s in faulty], 5, "\n") + "\n")


def pass_summary(situation: Situation, visits: "Sequence[Visit]") -> None:
    outcomes = [visit.outcome for visit in visits]
    counts = [f"{outcomes.count(o)} {name}" for o, name in _OUTCOMES.items() if o in outcomes]
    output.say(f"Sources: {', '.join(counts) or 'none'}.")
    if faults := [[visit.series, visit.detail] for visit in visits if visit.detail]:
        output.table(["Failed", "Why"], faults)
    if stale := [s.series for s in situation.series.values() if s.stale(situation.now)]:
        output.say(f"Stale inputs: {', '.join(stale)}.")
    for name in situation.headlines:
        output.say(outlook.state(situation, name) + outlook.staleness(situation, name))
    for name, error in situation.errors.items():
        output.say(f"Model {name} has no answer: {error}")


def _inputs_and_shap(situation: Situation, model: str) -> None:
    current, quantity = situation.current(model), situation.models[model].quantity
    assert current
    rows = [["Base", "", words.points(current.base or 0, quantity).lstrip("+")]] + [
        [
            situation.title(r.series),
            situation.show(r.series, r.value),
            words.points(current.contributions[r.input], quantity),
        ]
        for r in current.readings
    ]
    output.say(
        "\n".join(
            f"  {row}"
            for row in words.columns([["", "Reading", "SHAP"], *rows], [1, 2]).splitlines()
        )
    )


def _model_row(situation: Situation, name: str) -> list[str]:
    info, current = situation.models[name], situation.current(name)
    if current is None:
        return [info.title, "", "", situation.errors.get(name, "not run yet")]
    own_words = (
        current.notes[0]
        if current.notes and not current.contributions and info.quantity == "probability"
        else None
    )
    remarks = [
        info.unit,
        own_words,
        current.category,
        outlook.staleness(situation, name).strip(" []"),
    ]
    return [
        info.title,
        current.target,
        words.level(current.value, info.quantity),
        ", ".join(filter(None, remarks)),
    ]


def _state(situation: Situation, series: SeriesStatus) -> str:
    freshness = (
        "STALE" if series.stale(situation.now) else "fresh" if series.fresh_until else "imported"
    )
    return freshness + ", silenced" * (series.series in situation.silenced)
