"""A group of headlines, such as four price indices, in one line or one table."""

from alerts import formatting, outlook_text
from alerts.model_view import ModelView
from alerts.outlook import HeadlineGroup
from storage.records import ForecastRecord

MOST_ABSENT = 4


def line(group: HeadlineGroup) -> str:
    """Return the group's nearest forecasts in a sentence, with what any that just moved was."""
    calls, period = [], None
    for model in group.answering:
        nearest = model.targets[0]
        name = model.title if nearest.target == period else model.label
        calls.append(f"{name} {model.show(nearest.value)}{outlook_text.was(model)}")
        period = nearest.target
    if not calls:
        return f"{group.title} unavailable."
    return outlook_text.marked(f"{heading(group)}: {'; '.join(calls)}", *group.answering) + "."


def has_news(group: HeadlineGroup) -> bool:
    """Return whether one of its models has just moved visibly, or gone on to a new period."""
    for model in group.answering:
        if model.has_just_run and (model.change() is None or outlook_text.was(model)):
            return True
    return False


def heading(group: HeadlineGroup) -> str:
    """Return `Inflation, month on month`. A group's models all have one unit."""
    return f"{group.title}, {group.models[0].info.unit}"


def table(group: HeadlineGroup, every_period: bool = False) -> str:
    """Return a row for each model's nearest forecast, or for each of its forecasts."""
    rows = []
    for model in group.answering:
        for forecast in model.targets if every_period else model.targets[:1]:
            rows.append(_row(model, forecast))
    if not rows:
        return ""
    headers = ["", "", "Change", "80% range", "On the year", "Quarter, annualised", ""]
    return formatting.columns(formatting.headed(headers, rows), right=[2, 4, 5])


def remarks(group: HeadlineGroup) -> str:
    """Return which models have no answer, what the others lack or rest on, and any judgement."""
    sentences, absent = [], {}
    for model in group.models:
        if model.current is None:
            sentences.append(f"{outlook_text.heading(model)}: {model.why_no_answer}.")
            continue
        for id in model.current.absent:
            absent[id] = model.inputs[id].title
        sentences += [f"{note.rstrip('.')}." for note in model.notes]
        for forecast in model.targets:
            if model.judgement_of(forecast):
                title = formatting.sentence(model.title)
                sentences.append(f"{title}: {outlook_text.judged(model, forecast)}")
    if absent:
        sentences.append(f"Made without {formatting.listing(list(absent.values()), MOST_ABSENT)}.")
    return " ".join(dict.fromkeys(sentences))


def record(group: HeadlineGroup) -> str:
    """Return each scored model's error beside the naive baseline's, in one sentence."""
    scores, opening = [], ""
    for model in group.answering:
        scored = model.record
        if scored and scored.score is not None and scored.baseline_score is not None:
            scores.append(f"{model.title} {scored.score:.2f} ({scored.baseline_score:.2f})")
            opening = f"Record, as {scored.measure} (and the {scored.baseline}'s)"
    if not scores:
        return ""
    if any(model.record and model.record.revised_data for model in group.answering):
        opening += ", with revised data"
    return f"{opening}: {'; '.join(scores)}."


def _row(model: ModelView, forecast: ForecastRecord) -> list[str]:
    likely, digits = forecast.range_80, model.info.digits
    row = [formatting.sentence(model.title), model.period(forecast.target)]
    row += [model.show(forecast.value), formatting.span(*likely, digits) if likely else ""]
    for measure in outlook_text.LONGER_RATES:
        rate = forecast.measures.get(measure)
        row.append("" if rate is None else formatting.level(rate, "growth"))
    return [*row, outlook_text.staleness(model)]
