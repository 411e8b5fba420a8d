"""Notices that need no rule: a GDP print, and a release that is incomplete or postponed."""

from dataclasses import replace
from datetime import datetime
from functools import partial

import pandas as pd

from alerts import gdp_release_notices, release_text
from alerts.outlook import Outlook
from alerts.rules.base import Event
from models.base import ModelError, OfGrowth, categorise
from models.growth.gdp.nowcast import GdpNowcast
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from monitor.pipeline.release_notes import notes
from storage import calendar, forecasts, whole_releases
from storage.archive import Archive
from storage.progress import LastUpdate
from storage.records import ForecastRecord
from storage.rows import Connection


def all_notices(
    config: Config, db: Connection, archive: Archive, outlook: Outlook, last: LastUpdate
) -> list[Event]:
    """Return the notices that are due. Call it in the transaction that stores their message."""
    return [
        *_about_gdp(config, db, archive, outlook, last),
        *notes(config, db, outlook),
        *_postponements(db, outlook),
    ]


def _postponements(db: Connection, outlook: Outlook) -> list[Event]:
    notices = []
    for postponement in calendar.take_untold_postponements(db):
        for entry in calendar.entries(db):
            still_awaited = (entry.release, entry.period) == (
                postponement.release,
                postponement.period,
            )
            if still_awaited:
                text = release_text.postponed(outlook, postponement, entry)
                notices.append(Event("fired", text, notice="postponed"))
    return notices


def _about_gdp(
    config: Config, db: Connection, archive: Archive, outlook: Outlook, last: LastUpdate
) -> list[Event]:
    name = config.general.headline.gdp
    if name is None or not isinstance(model := config.models[name].model, OfGrowth):
        return []
    target = [model.series]
    stored = config.stored_behind(target)
    notices = []
    for whole in outlook.whole_releases:
        if set(stored) & set(whole.missing):
            text = release_text.incomplete(outlook, whole)
            notices.append(Event("fired", text, notice="incomplete", release=whole))
    if any(u.series in stored and u.kind != "retraction" for u in outlook.updates):
        then = DataAsOf(config, archive.at(last.through_release), target, last.made_at)
        before = _outcomes(model, then)
        now = DataAsOf(config, archive, target, outlook.now)
        after = _with_components(_outcomes(model, now), model, now)
        last_call = partial(_last_call, config, db, name, stored)
        notices += gdp_release_notices.first_print(
            outlook.model(name), model.series, before, after, last_call
        )
        notices += gdp_release_notices.revision(before, after)
    return notices


def _outcomes(model: OfGrowth, data_as_of: DataAsOf) -> dict[str, gdp_release_notices.Outcome]:
    try:
        published = model.outcomes(data_as_of.known())
    except ModelError:
        return {}
    return {
        at: gdp_release_notices.Outcome(v, categorise(v, model.band)) for at, v in published.items()
    }


def _with_components(
    outcomes: dict[str, gdp_release_notices.Outcome], model: OfGrowth, data_as_of: DataAsOf
) -> dict[str, gdp_release_notices.Outcome]:
    """Return the outcomes with the newest one's published components, if the model has any."""
    own = next(iter(model.made_of.values()), model)
    if not outcomes or not isinstance(own, GdpNowcast):
        return outcomes
    newest, published = max(outcomes), {}
    quarter = pd.Period(newest)
    for name, component in own.components.items():
        levels = dict(data_as_of.recent(component.series, 0))
        was, now = (
            levels.get((quarter - 1).start_time.date()),
            levels.get(quarter.start_time.date()),
        )
        if was is None or now is None:
            continue
        if component.role == "inventories":
            published[name] = now - was
        elif was > 0:
            published[name] = 100 * ((now / was) ** 4 - 1)
    return outcomes | {newest: replace(outcomes[newest], components=published)}


def _last_call(
    config: Config, db: Connection, model: str, target_series: list[str], target: str
) -> ForecastRecord | None:
    """Return the forecast of a period that stood before any part of its release was seen."""
    first_part = _first_part(config, db, model, target_series, pd.Period(target))
    calls = forecasts.steps(db, model, target, datetime.min, datetime.max)
    blind = [call for call in calls if call.through_release < first_part and not call.replayed]
    return blind[-1] if blind else None


def _first_part(
    config: Config, db: Connection, model: str, target_series: list[str], period: pd.Period
) -> int:
    """Return the number of the first series update that was part of a period's release.

    A config need not declare the release. So any input of the target's frequency counts as a part
    too, unless it had the period before that was over, as a survey or a peer's nowcast does.
    """
    frequency = config.series_settings[target_series[0]].frequency
    inputs = config.model_infos[model].reads
    numbers = []
    for id in {*target_series, *inputs}:
        if config.series_settings[id].frequency != frequency:
            continue
        update = whole_releases.first_with_period(db, id, period.start_time.date())
        if update is None:
            continue
        if id in target_series or update.seen_at > period.end_time:
            numbers.append(whole_releases.first_update_beside(db, update.id))
    return min(numbers, default=0)
