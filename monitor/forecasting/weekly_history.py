"""A model's weekly history, each week from a fit that knew only its past."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from itertools import groupby

import pandas as pd

from models.base import ModelError, News, Snapshot
from monitor.clock import end_of
from monitor.forecasting.forecast_record import Provenance, to_records
from monitor.forecasting.forecaster import Forecaster
from storage.forecasts import FitRecord
from storage.records import ForecastRecord

FRIDAY = pd.offsets.Week(weekday=4)


@dataclass
class History:
    forecasts: list[ForecastRecord] = field(default_factory=list)
    fits: list[FitRecord] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def fridays(start: date, end: datetime) -> list[datetime]:
    """The end of each Friday in a span."""
    moments = map(end_of, pd.date_range(FRIDAY.rollforward(start), end.date(), freq="7D").date)
    return [moment for moment in moments if moment <= end]


def walk(
    forecaster: Forecaster,
    moments: list[datetime],
    progress: Callable[[float], None] = lambda share: None,
    explain: bool = True,
) -> History:
    """Forecast at each moment. With `explain`, each is split as a change from the one before."""
    history, done = History(), 0
    previous: list[ForecastRecord] = []
    last_known: Snapshot | None = None
    for group in _sharing_a_fit(forecaster, moments):
        done += len(group)
        fit = forecaster.due_fit(group[0])
        snapshots = [forecaster.snapshot(forecaster.data_as_of(moment)) for moment in group]
        try:
            fitted = forecaster.fitted(fit)
            runs = forecaster.model.forecast_each(fitted, snapshots)
            splits: list[dict[str, list[News]]] = [{}] * len(group)
            if explain:
                splits = forecaster.news(fitted, [last_known or snapshots[0], *snapshots])
            for moment, known, forecasts, news in zip(group, snapshots, runs, splits, strict=True):
                pseudo = bool(known.pseudo)
                provenance = Provenance(moment, fit, forecaster.through, pseudo, replayed=True)
                records = to_records(forecasts, provenance, previous, news)
                history.forecasts += records
                if explain:
                    previous, last_known = records, known
        except ModelError as error:
            history.failures.append(f"{group[0]:%Y-%m}: {error}")
            continue
        history.fits.append(fit)
        progress(done / len(moments))
    return history


def fill(
    forecaster: Forecaster, start: date, live_from: datetime, progress: Callable[[float], None]
) -> History:
    """The forecasts of every Friday with something new, up to the first live forecast.

    The last step is to that forecast's own moment, so that changes add up across the join.
    """
    newest = forecaster.data_as_of(live_from).known().series
    moments = fridays(start, live_from)
    while moments and _has_everything(forecaster.data_as_of(moments[-1]).known(), newest):
        moments.pop()
    history = walk(forecaster, [*moments, live_from], progress)
    just_before = live_from - timedelta(seconds=1)
    for number, forecast in enumerate(history.forecasts):
        if forecast.as_of > just_before:
            history.forecasts[number] = replace(forecast, as_of=just_before)
    return history


def _has_everything(known: Snapshot, newest: Mapping[str, pd.Series]) -> bool:
    return all(
        id in known.series and known.series[id].equals(values) for id, values in newest.items()
    )


def _sharing_a_fit(forecaster: Forecaster, moments: list[datetime]) -> list[list[datetime]]:
    """The moments, in runs that one fit serves."""

    def fit_of(moment: datetime) -> tuple[date, dict[str, datetime]]:
        day = forecaster.fit_day(moment)
        return day, forecaster.corrections(day, moment)

    return [list(run) for _, run in groupby(moments, fit_of)]
