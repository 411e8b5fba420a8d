"""Adding the desk's judgement to a nowcast, and listing those that stand."""

from datetime import datetime, timedelta
from math import isfinite
from pathlib import Path

from alerts.outlook import Outlook, load_outlook
from monitor.config.keys import one_of
from monitor.errors import UsageError
from monitor.report import page
from storage import history, judgements
from storage.print_records import Judgement
from storage.store import Store

MOST_POINTS = 50
LONGEST_REASON = 200
LONGEST = timedelta(days=366)


def standing(home: Path, now: datetime) -> Outlook:
    """Return the stored outlook, which holds the judgements that stand."""
    with history.read(home) as db:
        return load_outlook(db, now).detached()


def add(
    home: Path,
    now: datetime,
    nowcast: str,
    target: str | None,
    points: float,
    reason: str,
    until: datetime | timedelta,
) -> Judgement:
    """Store a judgement in place of any on the same target. One of no points lifts that."""
    expires = now + until if isinstance(until, timedelta) else until
    reason = " ".join(reason.split())
    if not isfinite(points) or abs(points) > MOST_POINTS:
        raise UsageError(f"a judgement is in points of growth, up to {MOST_POINTS} either way")
    if not 0 < len(reason) <= LONGEST_REASON:
        raise UsageError(f"say why with --reason, in up to {LONGEST_REASON} characters")
    if points and not now < expires <= now + LONGEST:
        raise UsageError("a judgement must expire in the future, and within a year")
    outlook = standing(home, now)
    model = outlook.model(_model_named(outlook, nowcast))
    forecasts = {forecast.target: forecast for forecast in model.targets}
    if not forecasts:
        raise UsageError(f"the {model.info.title} has no forecast to add to; see `nowcast status`")
    forecast = forecasts[one_of((target or next(iter(forecasts))).upper(), forecasts, "--period")]
    if not points and model.judgement_of(forecast) is None:
        raise UsageError(f"no judgement stands on {forecast.target}, so there is none to lift")
    judgement = Judgement(
        model.info.name, forecast.target, points, reason, now, expires, forecast.value
    )
    store = Store(home)
    with store.transaction() as db:
        judgements.add(db, judgement)
    page.publish(store, now)
    return judgement


def _model_named(outlook: Outlook, name: str) -> str:
    """Return the growth headline with this name. `gdp` is the GDP headline, whatever its name."""
    names = {}
    for model in outlook.headlines:
        if model.info.quantity == "growth":
            names[model.info.name] = model.info.name
        if model.info.role == "gdp":
            names["gdp"] = model.info.name
    if not names:
        raise UsageError("there is no nowcast to judge yet: run `nowcast run --once` first")
    return names.get(name.lower()) or names[one_of(name, names, "nowcast to judge")]
