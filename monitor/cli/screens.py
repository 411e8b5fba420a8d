"""Readings, inputs and passes, laid out for a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from alerts import explain, outlook, words
from alerts.situation import Situation
from monitor.cli import output
from storage.records import SeriesStatus

if TYPE_CHECKING:
    from storage.polls import Visit


def reading(situation: Situation) -> None:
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
    shown = [
        s
        for s in situation.series.values()
        if s.position is not None and (s.source or s.last_period)
    ]
    rows = [
        [
            s.series,
            s.title if s.title != s.series else "",
            s.last_period and words.period(s.last_period, s.frequency, situation.now.date()),
            None if s.last_value is None else words.reading(s.last_value, s.display),
            _state(situation, s),
        ]
        for s in shown
    ]
    output.table(["Input", "", "Through", "Value", "State"], rows, right=[3])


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


_OUTCOMES = {
    "release": "new",
    "unchanged": "unchanged",
    "set_aside": "set aside",
    "failed": "failed",
}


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


def _state(situation: Situation, status: SeriesStatus) -> str:
    freshness = (
        "no data"
        if status.last_period is None
        else "STALE"
        if status.stale(situation.now)
        else "fresh"
    )
    silenced = "silenced" if status.series in situation.silenced else None
    return "; ".join(filter(None, [freshness, silenced, status.fault]))
