"""What the models say, in the one shape that `status`, `forecast` and `whatif` share."""

from typing import Any

from alerts.outlook import Outlook
from storage.records import ForecastRecord, Role


def as_data(outlook: Outlook) -> dict[str, Any]:
    return {
        "as_of": outlook.now,
        **_headline(outlook, "recession"),
        **_headline(outlook, "gdp"),
        "models": {name: _model(outlook, name) for name in outlook.models},
        "model_errors": dict(outlook.errors),
    }


def _headline(outlook: Outlook, role: Role) -> dict[str, Any]:
    name = next(iter(outlook.in_role(role)), None)
    if name is None:
        return {role: None, f"{role}_reason": f"the config names no `headline.{role}` model"}
    found = _model(outlook, name)
    if found is None:
        return {role: None, f"{role}_reason": outlook.errors.get(name, "it has not run yet")}
    return {role: found}


def _model(outlook: Outlook, name: str) -> dict[str, Any] | None:
    targets = outlook.targets(name)
    if not targets:
        return None
    info, stale = outlook.models[name], [status.series for status in outlook.stale(name)]
    nearest, *later = (_forecast(forecast, info.quantity) for forecast in targets)
    return {
        **nearest,
        "model": name,
        "unit": info.unit,
        "made_at": targets[0].as_of,
        "stale": bool(stale) or outlook.outdated(name),
        "stale_inputs": stale,
        **({"later": later} if later else {}),
    }


def _forecast(forecast: ForecastRecord, quantity: str) -> dict[str, Any]:
    own: dict[str, Any] = {"probability": forecast.value, "horizon": forecast.target}
    if quantity == "growth":
        own = {"quarter": forecast.target, "growth": forecast.value, "category": forecast.category}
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
