"""Each headline's record, by the same scorecards that `nowcast evaluate` prints."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import product

import numpy as np
import pandas as pd

from models.base import ModelError
from models.first_releases import FirstRelease, first_releases
from models.growth.gdp.scorecard import NAIVE_MEAN, QUARTER_DAYS, Call, over_the_quarter
from models.recession.months import monthly_means, within
from models.recession.scoring import BASELINE, Record
from monitor.clock import end_of
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.fits import code_version, digest, kinds_in
from monitor.forecasting.forecaster import Forecaster
from monitor.forecasting.weekly_history import walk
from storage import forecasts
from storage.model_track_records import HeadlineRecord
from storage.records import ForecastRecord
from storage.rows import Connection
from storage.scores import NAIVE_BASELINES

FEWEST_MONTHS = 60
FEWEST_QUARTERS = 8
MOST_QUARTERS = 20
"""Each quarter costs a fit."""
FEWEST_PRINTS, MOST_PRINTS = 12, 36
"""How many months of a monthly headline are scored."""
YEAR_MEAN = "12-month mean"
PANDEMIC_YEAR = "2020"
CARRIED_ON_BY = {"USRECM": "USREC"}
"""The two differ only in a peak month, and USREC is often the longer."""


def recession_fingerprint(data: DataAsOf, name: str, histories: Sequence[str]) -> str:
    """Return a digest of all that the recession records depend on, given the histories' digests."""
    config = data.config
    shown = {each: config.models[each].settings for each in _shown_with(config, name)}
    labels = replace(data, ids=[config.recession_models[name].recessions]).fingerprint()
    return digest(shown, histories, labels, f"{data.moment:%Y-%m}")


def growth_fingerprint(data: DataAsOf, name: str) -> str:
    """Return a digest that changes with a new period, or with vintages from before the last."""
    config, entry = data.config, data.config.models[name]
    target = config.growth_models[name].series
    published = replace(data, ids=[target]).known().series.get(target)
    if published is None:
        return digest(entry.settings)
    began = published.index[-1].to_pydatetime()
    vintages = 0
    for id in config.stored_behind(entry.model.reads):
        vintages += sum(each.vintage <= began for each in data.archive.entries.get(id, ()))
    return digest(entry.settings, code_version(*kinds_in(entry.model)), began, vintages)


def recession_flags(data: DataAsOf) -> pd.Series:
    """Return 1 for each recession month and 0 for the others, from the one series in `data`."""
    (id,) = data.ids
    longer = CARRIED_ON_BY.get(id, id)
    known = replace(data, ids=[id, longer]).known()
    known.require(id)
    flags = monthly_means(known.series[id])
    if longer != id and longer in known.series:
        after_peak = monthly_means(known.series[longer])
        flags = flags.combine_first(after_peak.rolling(2).max().shift(-1).dropna())
    return flags


def recession_records(headline: Forecaster, db: Connection, now: datetime) -> list[HeadlineRecord]:
    """Score the last stored reading of each month whose outcome is known. Nothing is fitted."""
    data = headline.data_as_of(now)
    names = _shown_with(data.config, headline.name)
    stored = forecasts.history(db, names)
    readings = {name: _month_ends(stored.get(name, ())) for name in names}
    for pool in names:
        for month, forecast in readings[pool].items():
            said = data.config.models[pool].model.member_values(forecast.measures)
            for member, value in said.items():  # A member need have no history of its own.
                readings[member].setdefault(month, replace(forecast, value=value))
    return [_recession_record(data, name, readings[name]) for name in names]


def _shown_with(config: Config, headline: str) -> list[str]:
    """Return the recession headline, the models beside it and the members of any of them."""
    names = [headline, *config.general.headline.beside]
    for name in tuple(names):
        names += config.models[name].model.made_of
    return list(dict.fromkeys(names))


def _month_ends(history: Sequence[ForecastRecord]) -> dict[pd.Period, ForecastRecord]:
    return {pd.Period(forecast.as_of, "M"): forecast for forecast in history}


def _recession_record(
    data: DataAsOf, name: str, readings: Mapping[pd.Period, ForecastRecord]
) -> HeadlineRecord:
    unscored = HeadlineRecord(name, "Brier", None, BASELINE, None, 0, 0, FEWEST_MONTHS)
    model = data.config.recession_models[name]
    try:
        flags = recession_flags(replace(data, ids=[model.recessions]))
    except ModelError:
        return unscored
    months = sorted(readings.keys() & set(within(flags, model.horizon_months).index))
    counted = replace(_spanning(unscored, months), calls=len(months))
    if len(months) < FEWEST_MONTHS:
        return counted
    said = pd.DataFrame({name: [readings[month].value for month in months]}, pd.PeriodIndex(months))
    record = Record(said, flags, model.horizon_months)
    brier, high = record.brier(), record.high_readings().loc[name]
    return replace(
        counted,
        score=float(brier[name]),
        baseline_score=float(brier[BASELINE]),
        revised_data=any(readings[month].pseudo_real_time for month in months),
        high_calls=int(high["months"]),
        high_calls_true=int(high["came true"]),
    )


def gdp_records(
    headline: Forecaster, now: datetime, progress: Callable[[float], None]
) -> list[HeadlineRecord]:
    """Score the headline and its members over the latest quarters whose first print is held."""
    data = headline.data_as_of(now)
    model = data.config.growth_models[headline.name]
    held = first_releases(replace(data, ids=[model.series]), model.series, model.outcomes)
    periods = [period for period in held if not period.startswith(PANDEMIC_YEAR)][-MOST_QUARTERS:]
    releases = {period: held[period] for period in periods}
    unscored = HeadlineRecord(
        "", "RMSE", None, NAIVE_BASELINES["RMSE"], None, 0, 0, FEWEST_QUARTERS
    )
    names = [headline.name, *model.made_of]
    if len(releases) < FEWEST_QUARTERS:
        return [replace(_spanning(unscored, periods), model=name) for name in names]
    made = walk(headline, _scored_days(releases), progress, explain=False).forecasts
    calls = defaultdict(list)
    for forecast in made:
        day = pd.Timestamp(forecast.as_of.date())
        said = {headline.name: forecast.value, **model.member_values(forecast.measures)}
        for name, value in said.items():
            calls[name].append(Call(day, forecast.target, value))
    answered = sorted(releases.keys() & {forecast.target for forecast in made})
    counted = _spanning(unscored, answered)
    if len(answered) < FEWEST_QUARTERS:
        return [replace(counted, model=name) for name in names]
    table = over_the_quarter(calls, releases, band=model.band, seed=0).set_index("forecaster")
    scored = replace(
        counted,
        baseline_score=float(table.loc[NAIVE_MEAN, "RMSE"]),
        calls=int(table.loc[headline.name, "forecasts"]),
        revised_data=any(forecast.pseudo_real_time for forecast in made),
        left_out=PANDEMIC_YEAR if answered[0] < PANDEMIC_YEAR < answered[-1] else None,
    )
    return [replace(scored, model=name, score=float(table.loc[name, "RMSE"])) for name in names]


def monthly_record(
    headline: Forecaster, now: datetime, progress: Callable[[float], None]
) -> HeadlineRecord:
    """Score a monthly headline on the eve of each of the latest first prints that are held."""
    model = headline.data_as_of(now).config.growth_models[headline.name]
    target = replace(headline.data_as_of(now), ids=[model.series])
    held = first_releases(target, model.series, model.outcomes)
    eves = {month: end_of(held[month].eve.date()) for month in list(held)[-MOST_PRINTS:]}
    errors, revised_data = {}, False
    for call in walk(headline, list(eves.values()), progress, explain=False).forecasts:
        if eves.get(call.target) == call.as_of:
            release = held[call.target]
            year_mean = pd.Series(model.outcomes(target.as_of(release.eve))).tail(12).mean()
            errors[call.target] = call.value - release.growth, year_mean - release.growth
            revised_data |= call.pseudo_real_time
    unscored = HeadlineRecord(headline.name, "RMSE", None, YEAR_MEAN, None, 0, 0, FEWEST_PRINTS)
    counted = replace(_spanning(unscored, list(errors)), calls=len(errors))
    if len(errors) < FEWEST_PRINTS:
        return counted
    ours, naive = np.sqrt(np.square(list(errors.values())).mean(axis=0)).tolist()
    return replace(counted, score=ours, baseline_score=naive, revised_data=revised_data)


def _scored_days(releases: Mapping[str, FirstRelease]) -> list[datetime]:
    moments = set()
    for release, days in product(releases.values(), QUARTER_DAYS):
        moments.add(end_of((release.day - pd.Timedelta(days=days)).date()))
    return sorted(moments)


def _spanning(record: HeadlineRecord, periods: Sequence[str | pd.Period]) -> HeadlineRecord:
    if not periods:
        return record
    first, last = str(periods[0]), str(periods[-1])
    return replace(record, periods=len(periods), first_period=first, last_period=last)
