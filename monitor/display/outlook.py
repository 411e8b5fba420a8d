"""What the models say, as `status`, `forecast` and `whatif` all show it."""

from textwrap import indent

from alerts import explanation_text, formatting, group_text, outlook_text
from alerts.model_view import Lens, ModelView
from alerts.outlook import HeadlineGroup, Outlook
from monitor.display import Data, Table, Text
from storage.records import ForecastRecord, Role

HEADLINE_ROLES: tuple[Role, ...] = ("recession", "gdp")
FIXED_GROUP = "inflation"
"""The group whose key the JSON always has, whether or not the config names it."""
PERIOD_KEYS = {"monthly": "month", "quarterly": "quarter", "annual": "year"}


def as_data(outlook: Outlook) -> Data:
    data: Data = {"as_of": outlook.now}
    for role in HEADLINE_ROLES:
        model = outlook.headline(role)
        data[role] = model and _model_data(model)
        if model is None:
            data[f"{role}_reason"] = f"the config names no `headline.{role}` model"
        elif model.current is None:
            data[f"{role}_reason"] = model.why_no_answer
    for group in outlook.groups:
        data[group.name] = _group_data(group)
    note_fixed_group(data)
    data["models"] = {name: _model_data(outlook.model(name)) for name in outlook.models}
    return data | {"model_errors": dict(outlook.errors)}


def note_fixed_group(data: Data) -> None:
    """Add the fixed group's key as null, with the reason, if the config has no such group."""
    if FIXED_GROUP not in data:
        data[FIXED_GROUP] = None
        data[f"{FIXED_GROUP}_reason"] = f"the config names no `headline.groups.{FIXED_GROUP}`"


def _group_data(group: HeadlineGroup) -> Data:
    data: Data = {}
    for model in group.models:
        data[model.info.name] = _model_data(model)
        if model.current is None:
            data[f"{model.info.name}_reason"] = model.why_no_answer
    return data


def as_text(outlook: Outlook, challengers: bool = True, readings: bool = True) -> Text:
    """Return the headlines, and a table of the models that are not shown with them."""
    if not outlook.models:
        return ["No model has run. The config has none, or `nowcast run` has yet to start.\n"]
    shown, rows = set(), []
    for model in outlook.headlines:
        shown.add(model.info.name)
        if model.current:
            shown.update(model.info.members)
    for name, info in outlook.models.items():
        if name not in shown and (challengers or info.role != "other"):
            rows.append(model_row(outlook.model(name)))
    return [*headlines(outlook, readings), Table(["Model", "Target", "Says", ""], rows, right=[2])]


def headlines(outlook: Outlook, readings: bool = True) -> Text:
    """Return each headline with its table. `readings` adds those of all a pool's inputs.

    With it, a group also shows its later periods, and each model's parts and record.
    """
    text: Text = []
    for model in outlook.lone_headlines:
        lines = [state_line(model), outlook_text.context(outlook, model)]
        if model.current:
            table = explanation_text.gdp_table(model) or explanation_text.lens_table(model)
            lines.append(indent(explanation_text.aligned(table), "  "))
            if model.lenses and not readings:
                lines.append(explanation_text.level_line(model))
            elif not model.components:
                lines.append(_level(model, model.current))
            lines += [outlook_text.record(model), outlook_text.freshness(outlook, model)]
        text += [*filter(None, lines), ""]
    for group in outlook.groups:
        text += [*filter(None, _group_lines(outlook, group, in_full=readings)), ""]
    return text


def _group_lines(outlook: Outlook, group: HeadlineGroup, in_full: bool) -> list[str]:
    table = indent(group_text.table(group, every_period=in_full), "  ")
    lines = [group_text.heading(group), table, group_text.remarks(group)]
    if not group.answering:
        return lines
    if in_full:
        for model in group.answering:
            lines.append(f"{model.label}. {explanation_text.level_line(model)}")
        lines += outlook_text.records(group.answering)
    else:
        lines.append(group_text.record(group))
    return [*lines, outlook_text.freshness(outlook, *group.answering)]


def state_line(model: ModelView) -> str:
    return outlook_text.marked(outlook_text.state(model), model)


def model_row(model: ModelView) -> list[str]:
    info, current = model.info, model.current
    if current is None:
        return [info.title, "", "", model.error or "not run yet"]
    remarks = [info.unit, current.category, outlook_text.own_call(model)]
    if info.quantity == "probability" and not current.contributions:
        remarks += current.notes[:1]  # With no SHAP values, its first note is its explanation.
    remarks.append(outlook_text.staleness(model))
    return [
        model.title,
        current.target,
        model.show(current.value),
        "; ".join(filter(None, remarks)),
    ]


def _level(model: ModelView, current: ForecastRecord) -> str:
    """Return a table of readings and SHAP values if each input has both, and otherwise a line."""
    names = {reading.input for reading in current.readings}
    if not names or names != current.contributions.keys():
        return explanation_text.level_line(model)
    rows = [["", "Reading", "SHAP"], ["Base", "", model.show_points(current.base or 0).lstrip("+")]]
    for reading in current.readings:
        series, size = model.inputs[reading.series], current.contributions[reading.input]
        rows.append([series.title, series.show(reading.value), model.show_points(size)])
    return indent(formatting.columns(rows, right=[1, 2]), "  ")


def _model_data(model: ModelView) -> Data | None:
    if model.current is None:
        return None
    data: Data = _forecast_data(model, model.current) | {
        "model": model.info.name,
        "unit": model.info.unit,
        "made_at": model.current.as_of,
        "stale": bool(model.stale_inputs) or model.outdated,
        "stale_inputs": [series.id for series in model.stale_inputs],
    }
    if model.record:
        data["record"] = model.record
    if model.lenses:
        data["lenses"] = {lens.model.info.name: _lens_data(lens) for lens in model.lenses}
    for peer, call in model.peers:
        gap = call - model.current.own_call
        data.setdefault("peers", {})[peer.id] = {"growth": call, "gap": gap}
    if len(model.targets) > 1:
        data["later"] = [_forecast_data(model, forecast) for forecast in model.targets[1:]]
    return data


def _lens_data(lens: Lens) -> Data:
    data = _model_data(lens.model) or {"record": lens.model.record}
    return data | {"probability": lens.probability, "weight": lens.weight}


def _gdp_data(model: ModelView, forecast: ForecastRecord) -> Data:
    components, peer = {}, model.peer_in(forecast)
    for part in model.components_of(forecast):
        components[part.name] = {"growth": part.growth, "contribution": part.contribution}
    own = forecast.own_call
    return {"own": own, "takes_in": peer and peer.id, "components": components}


def _forecast_data(model: ModelView, forecast: ForecastRecord) -> Data:
    data: Data = {"probability": forecast.value, "horizon": forecast.target}
    if model.info.role == "grouped":
        period = PERIOD_KEYS[model.info.frequency or "quarterly"]
        data = {period: forecast.target, "change": forecast.value}
    elif model.info.quantity == "growth":
        data = {"quarter": forecast.target, "growth": forecast.value, "category": forecast.category}
        data |= _gdp_data(model, forecast)
    judgement = model.judgement_of(forecast)
    if judgement:
        data["judgement"] = {
            "points": judgement.points,
            "judged": forecast.value + judgement.points,
            "reason": judgement.reason,
            "made_at": judgement.made_at,
            "expires_at": judgement.expires_at,
        }
    return data | {
        "base": forecast.base,
        "contributions": forecast.contributions,
        **forecast.measures,
        "inputs": {r.input: {"value": r.value, "through": r.through} for r in forecast.readings},
        "absent": forecast.absent,
        "notes": forecast.notes,
        "pseudo_real_time": forecast.pseudo_real_time,
    }
