"""What the models say, and how fresh their inputs are, in the words that every display uses."""

from collections.abc import Sequence

from alerts import formatting
from alerts.forecast_change import Change
from alerts.model_view import ModelView
from alerts.outlook import Outlook
from storage.model_track_records import HeadlineRecord
from storage.records import ForecastRecord, ReadingRecord

MOST_LATER_TARGETS = MOST_NOTES = 3
MOST_DATED = 6
LONGER_RATES = {"yearly": "on the year", "quarter_annualised": "annualised in its quarter"}
"""The measures that set a month's change in a longer span, and the words that follow each."""
PSEUDO_REAL_TIME = "Pseudo-real-time: revised data, on its usual release dates."


def state(model: ModelView) -> str:
    """Return a model's number under its name, with our own model's beside one that is pooled."""
    own = own_call(model)
    return f"{heading(model)} ({own})" if own else heading(model)


def own_call(model: ModelView) -> str:
    """Return `own model +2.1%` if the current forecast takes in a peer's, and otherwise nothing."""
    if model.current and model.peer_taken_in:
        return f"own model {model.show(model.current.own_call)}"
    return ""


def call(model: ModelView, forecast: ForecastRecord) -> str:
    """Return any one of a model's forecasts: `+2.4%`, or `+2.4% with GDPNow (own model +2.1%)`."""
    text, peer = model.show(forecast.value), model.peer_in(forecast)
    if peer:
        text += f" with {peer.title} (own model {model.show(forecast.own_call)})"
    return text


def heading(model: ModelView) -> str:
    """Return `Recession odds 36%`, or `2027Q1 GDP nowcast +1.1% annualised`."""
    if model.current is None:
        return f"{formatting.sentence(model.label)} unavailable"
    value = model.show(model.current.value)
    if model.is_verdict:
        return f"{formatting.sentence(model.info.title)}: {value}"
    if model.info.quantity == "growth":
        return f"{model.label} {value} {model.info.unit}"
    if model.info.role == "recession":
        return f"{model.label} {value}"
    return f"Recession odds ({model.label}) {value}"


def staleness(*models: ModelView) -> str:
    """Return why these models' numbers may not be current, or nothing if they are."""
    if any(model.outdated for model in models):
        return "not yet updated with the latest data"
    return "stale inputs" if any(model.stale_inputs for model in models) else ""


def marked(text: str, *models: ModelView) -> str:
    """Return some text, with a mark after it if the models' numbers may not be current."""
    warning = staleness(*models)
    return f"{text} [{warning}]" if warning else text


def context(outlook: Outlook, model: ModelView) -> str:
    """Return what a reader needs beside the number: what it means, and how sure it is."""
    if model.current is None:
        return f"{formatting.sentence(model.why_no_answer)}."
    if model.info.quantity == "growth":
        sentences = [_growth_facts(model, model.current), *_later_and_absent(model, model.current)]
    else:
        sentences = [_odds_facts(outlook, model, model.current)]
    for note in model.notes[:MOST_NOTES]:
        sentences.append(f"{note.rstrip('.')}.")
    return " ".join(sentences)


def paragraph(outlook: Outlook, model: ModelView, change: Change | None = None) -> str:
    return f"{_state_and_change(model, change)}. {context(outlook, model)}"


def aside(outlook: Outlook, model: ModelView) -> str:
    """Return one line on a headline model, for a message about something else."""
    if model.current is None:
        return paragraph(outlook, model)
    text = f"{_state_and_change(model, model.new_change())}."
    if model.info.quantity == "growth":
        text += f" {_growth_facts(model, model.current)}"
        if model.current.absent:
            text += f" Made without {formatting.count(len(model.current.absent), 'input')}."
    return text


def freshness(outlook: Outlook, *models: ModelView) -> str:
    """Return how recent the models' inputs are or, with no model, which series are overdue."""
    through, read, pseudo_real_time = {}, set[str](), False
    for model in models:
        read.update(model.info.reads)
        if model.current is None:
            continue
        pseudo_real_time |= model.current.pseudo_real_time
        for reading in _readings_to_date(model, model.current):
            if reading.series in outlook.inputs and reading.series not in model.info.takes_in:
                series = outlook.inputs[reading.series]
                through[series.id] = f"{series.name} {series.show_period(reading.through)}"
    late = [series.name for series in outlook.inputs.stale(read if models else None)]
    text = f"Stale: {formatting.listing(late, 6)}." if late else "Nothing overdue."
    if through:
        text = f"Data through: {formatting.listing(list(through.values()), MOST_DATED)}. {text}"
    if pseudo_real_time:
        text += f" {PSEUDO_REAL_TIME}"
    return text


def _readings_to_date(model: ModelView, current: ForecastRecord) -> Sequence[ReadingRecord]:
    """Return the readings whose dates are shown.

    For one of a group, the first stands for all that come out as often as the target does.
    """
    if model.info.role != "grouped":
        return current.readings
    dated = list(current.readings[:1])
    for reading in current.readings[1:]:
        if model.inputs[reading.series].status.frequency != model.info.frequency:
            dated.append(reading)
    return dated


def record(model: ModelView, subject: str = "Record") -> str:
    """Return a model's record beside the naive baseline, or nothing if it has not been scored."""
    scored = model.record
    if scored is None:
        return ""
    if scored.score is None or scored.baseline_score is None:
        is_monthly = scored.measure == "Brier" or model.info.frequency == "monthly"
        periods = "months" if is_monthly else "quarters"
        held = f"{scored.periods} of the {scored.periods_needed} {periods} needed"
        return f"{subject}: none yet, as only {held} can be scored."
    text = formatting.against_baseline(
        scored.measure, scored.score, scored.baseline, scored.baseline_score
    )
    own = model.own_model and model.own_model.record
    if own and own.score is not None and model.pooled_peer:
        text = f"with {model.pooled_peer.title}, {text}; own model {own.score:.2f}"
    if scored.high_calls:
        text += f"; {scored.high_calls_true} of {scored.high_calls} months above 75% came true"
    return f"{subject} ({sample(scored)}): {text}."


def sample(scored: HeadlineRecord) -> str:
    """Return what was scored: `2017Q1 to 2022Q3 without 2020, with revised data`."""
    text = f"{scored.first_period} to {scored.last_period}"
    if scored.left_out:
        text += f" without {scored.left_out}"
    return f"{text}, with revised data" if scored.revised_data else text


def records(models: Sequence[ModelView]) -> list[str]:
    """Return the record of each of a message's models that has a score."""
    sentences = []
    for model in models:
        if model.record and model.record.score is not None:
            name = model.own_title
            if model.info.role == "recession":
                name = "recession odds"
            sentences.append(record(model, f"Record of the {name}"))
    return sentences


def _state_and_change(model: ModelView, change: Change | None) -> str:
    text = state(model)
    if change and not model.rounds_alike(change.before.value, change.after.value):
        text += f", was {model.show(change.before.value)}"
    return marked(text, model)


def was(model: ModelView) -> str:
    """Return ` (was +0.21%)` if a model has just moved visibly, and otherwise nothing."""
    change = model.new_change()
    if change is None or model.rounds_alike(change.before.value, change.after.value):
        return ""
    return f" (was {model.show(change.before.value)})"


def judged(model: ModelView, forecast: ForecastRecord) -> str:
    """Return the desk's judged figure, to follow the model's own, or nothing if none stands."""
    judgement = model.judgement_of(forecast)
    if judgement is None:
        return ""
    points, figure = model.show_points(judgement.points), forecast.value + judgement.points
    until = formatting.day(judgement.expires_at.date(), model.inputs.now.date())
    return (
        f"With your judgement of {points} ({judgement.reason}; until {until}), "
        f"{model.period(forecast.target)} would be {model.show(figure)}."
    )


def _odds_facts(outlook: Outlook, model: ModelView, current: ForecastRecord) -> str:
    facts = [formatting.sentence(model.info.title)]
    for other in outlook.in_role("recession", "beside"):
        if other is not model:
            facts.append(f"{other.info.title} {says(other)}")
    if current.base is not None:
        facts.append(f"long-run rate {formatting.percent(current.base)}")
    return f"Any NBER recession month {model.info.unit}. {'; '.join(facts)}."


def says(model: ModelView) -> str:
    """Return a model's current number, or why there is none."""
    if model.current:
        return model.show(model.current.value)
    return "failed" if model.error else "not ready"


def _growth_facts(model: ModelView, current: ForecastRecord) -> str:
    facts, likely = [], current.range_80
    if current.category and model.info.role != "grouped":
        facts.append(current.category)
    if likely:
        facts.append(f"80% range {formatting.span(*likely, model.info.digits)}")
    for measure, words in LONGER_RATES.items():
        if measure in current.measures:
            facts.append(f"{formatting.level(current.measures[measure], 'growth')} {words}")
    if "fall_probability" in current.measures:
        facts.append(f"{formatting.percent(current.measures['fall_probability'])} chance of a fall")
    for peer, value in model.peers:
        facts.append(f"{peer.title} {model.show(value)}")
    if model.pooled_peer and not model.peer_taken_in:
        facts.append(f"own model alone, for want of a recent {model.pooled_peer.title}")
    sentences = [f"{formatting.sentence('; '.join(facts))}."] if facts else []
    sentences += [judged(model, forecast) for forecast in model.targets]
    return " ".join(filter(None, sentences))


def _later_and_absent(model: ModelView, current: ForecastRecord) -> list[str]:
    sentences, later = [], []
    for forecast in model.targets[1 : MOST_LATER_TARGETS + 1]:
        later.append(f"{model.period(forecast.target)} {call(model, forecast)}")
    if later:
        sentences.append(f"Then {', '.join(later)}.")
    if current.absent:
        titles = [model.inputs[id].title for id in current.absent]
        sentences.append(f"Made without {formatting.listing(titles, 4)}.")
    return sentences
