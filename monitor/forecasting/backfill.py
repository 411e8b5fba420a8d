"""A model's weekly history, each week from a fit that knew only its past."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from itertools import groupby

import pandas as pd

from models.base import ModelError, Snapshot
from monitor.clock import end_of
from monitor.forecasting.forecaster import Forecaster
from storage.records import FitRecord, ForecastRecord


@dataclass
class History:
    forecasts: list[ForecastRecord] = field(default_factory=list)
    fits: list[FitRecord] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def fridays(start: date, end: datetime) -> list[datetime]:
    days = pd.date_range(start, end.date(), freq="W-FRI").date
    return [moment for day in days if (moment := end_of(day)) <= end]


def walk(
    forecaster: Forecaster,
    moments: list[datetime],
    progress: Callable[[float], None] = lambda share: None,
    explain: bool = True,
) -> History:
    """Forecast at each moment. With `explain`, each is split as a change from the one before."""
    history, model = History(), forecaster.model
    previous: list[ForecastRecord] = []
    last_known: Snapshot | None = None
    for done, group in _by_fit(forecaster, moments):
        fit, knowns = (
            forecaster.due_fit(group[0]),
            [forecaster.data_as_of(m).known() for m in group],
        )
        try:
            fitted = forecaster.fitted(fit)
            each = model.forecast_each(fitted, knowns)
            chain = [last_known or knowns[0], *knowns]
            news = forecaster.news(fitted, chain) if explain else [{}] * len(group)
            for moment, known, forecasts, parts in zip(group, knowns, each, news, strict=True):
                previous = forecaster.records(
                    forecasts, moment, known, fit, previous if explain else [], parts
                )
                history.forecasts += [replace(forecast, replayed=True) for forecast in previous]
                last_known = known
        except ModelError as error:
            history.failures.append(f"{group[0]:%Y-%m}: {error}")
            continue
        history.fits.append(fit)
        progress(done / len(moments))
    return history


def fill(
    forecaster: Forecaster, start: date, live_from: datetime, progress: Callable[[float], None]
) -> History:
    """Every Friday on which there was something new, up to the first live forecast.

    The last step is to that forecast's own moment, so that changes add up across the join.
    """
    newest = forecaster.data_as_of(live_from).known().series
    moments = fridays(start, live_from)
    while moments and _has_everything(forecaster.data_as_of(moments[-1]).known(), newest):
        moments.pop()
    history = walk(forecaster, [*moments, live_from], progress)
    just_before = live_from - timedelta(seconds=1)
    history.forecasts = [replace(f, as_of=min(f.as_of, just_before)) for f in history.forecasts]
    return history


def _has_everything(known: Snapshot, newest: Mapping[str, pd.Series]) -> bool:
    return all(
        id in known.series and known.series[id].equals(values) for id, values in newest.items()
    )


def _by_fit(
    forecaster: Forecaster, moments: list[datetime]
) -> Iterator[tuple[int, list[datetime]]]:
    done = 0
    for _, run in groupby(moments, lambda m: forecaster.model.fit_day(pd.Timestamp(m.date()))):
        group = list(run)
        done += len(group)
        yield done, group
