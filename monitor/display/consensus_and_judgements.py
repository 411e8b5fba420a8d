"""The output of `consensus` and `judge`."""

from typing import TYPE_CHECKING

from alerts import formatting, outlook_text, print_text
from alerts.outlook import Outlook
from monitor.display import Table, Text

if TYPE_CHECKING:
    from monitor.service.consensus import Standing


def consensus(standing: "Standing") -> Text:
    if not standing.prints:
        return ["No consensus is recorded for a coming print."]
    rows = []
    for each in standing.prints:
        series = standing.outlook.inputs[each.series]
        ours = series.unit.brief(each.expectation.expected) if each.expectation else ""
        name = formatting.sentence(print_text.named(series, each.period))
        rows.append([name, series.unit.show(each.consensus or 0), ours])
    return [Table(["Print", "Your consensus", "We expect"], rows, right=[1, 2])]


def judgements(outlook: Outlook) -> Text:
    text: Text = []
    for model in outlook.headlines:
        for forecast in model.targets:
            if model.judgement_of(forecast):
                title = model.title if forecast == model.current else model.own_title
                said = f"{model.period(forecast.target)} {title} {model.show(forecast.value)}."
                text.append(f"{said} {outlook_text.judged(model, forecast)}")
    return text or ["No judgement stands."]
