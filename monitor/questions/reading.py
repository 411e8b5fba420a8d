"""What the models say, in the one shape that `status`, `forecast` and `whatif` share."""

from typing import Any

from alerts.situation import Situation
from storage.records import ForecastRecord, Role


def as_data(situation: Situation) -> dict[str, Any]:
    return {
        "as_of": situation.now,
        **_headline(situation, "recession"),
        **_headline(situation, "gdp"),
        "models": {name: _model(situation, name) for name in situation.models},
        "model_errors": dict(situation.errors),
    }


def _headline(situation: Situation, role: Role) -> dict[str, Any]:
    name = next(iter(situation.in_role(role)), None)
    if name is None:
        return {role: None, f"{role}_reason": f"the config names no `headline.{role}` model"}
    if (found := _model(situation, name)) is None:
        return {role: None, f"{role}_reason": situation.errors.get(name, "it has not run yet")}
    return {role: found}


def _model(situation: Situation, name: str) -> dict[str, Any] | None:
    targets = situation.targets(name)
    if not targets:
        return None
    info, stale = situation.models[name], [status.series for status in situation.stale(name)]
    nearest, *later = (_forecast(forecast, info.quantity) for forecast in targets)
    return {
        **nearest,
        "model": name,
        "unit": info.unit,
        "made_at": targets[0].as_of,
        "stale": bool(stale) or situation.outdated(name),
        "stale_inputs": stale,
        **({"later": later} if later else {}),
    }


def _forecast(forecast: ForecastRecord, quantity: str) -> dict[str, Any]:
    own = (
        {"probability": forecast.value, "horizon": forecast.target}
        if quantity == "probability"
        else {"quarter": forecast.target, "growth": forecast.value, "category": forecast.category}
    )
    return {
        **own,
        "base": forecast.base,
        "contributions": forecast.contributions,
        **forecast.measures,
        "inputs": {r.input: {"value": r.value, "through": r.through} for r in forecast.readings},
        "absent": forecast.absent,
        "notes": forecast.notes,
        "pseudo_real_time": forecast.pseudo_real_time,
    }
