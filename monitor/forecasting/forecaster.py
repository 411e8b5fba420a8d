"""One configured model, run on what the store knew at some moment."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import pandas as pd

from models.base import Forecast, ModelError, News, Snapshot
from monitor.clock import end_of
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.fits import FitCache, code_version, digest
from storage.archive import Archive
from storage.progress import Run
from storage.records import FitRecord, ForecastRecord, Part, ReadingRecord

log = logging.getLogger(__name__)

ROUNDING = 1e-9


@dataclass(frozen=True)
class Answer:
    run: Run
    fit: FitRecord
    forecasts: Sequence[ForecastRecord] = ()


class Forecaster:
    def __init__(self, config: Config, name: str, archive: Archive, fits: FitCache) -> None:
        self.name = name
        self.through = archive.through
        self.model = config.models[name].model
        self._config, self._archive, self._fits = config, archive, fits

    def data_as_of(self, moment: datetime, through: int | None = None) -> DataAsOf:
        archive = self._archive if through is None else self._archive.at(through)
        return DataAsOf(self._config, archive, self.model.reads, moment)

    def due_fit(self, moment: datetime) -> FitRecord:
        """The fit that the model's schedule calls for at a moment."""
        day = self.model.fit_day(pd.Timestamp(moment.date())).date()
        settings = self._config.models[self.name].settings
        key = digest(
            self.name, settings, day, self.data_as_of(end_of(day)).fingerprint(), code_version()
        )
        return FitRecord(key, self.name, day, settings)

    def fitted(self, fit: FitRecord) -> Any:
        return self._fits.get(
            fit, lambda: self.model.fit(self.data_as_of(end_of(fit.trained_through)))
        )

    def fingerprint(self, fit: FitRecord, moment: datetime) -> str:
        """If this has not changed, neither has the answer. A new quarter is a new target."""
        return digest(
            fit.key, self.data_as_of(moment).fingerprint(), moment.year, (moment.month - 1) // 3
        )

    def answer(
        self,
        moment: datetime,
        fit: FitRecord | None = None,
        previous: Sequence[ForecastRecord] = (),
        overrides: Mapping[str, pd.Series] | None = None,
    ) -> Answer:
        """Forecasts, each explained as a change from `previous`; or the reason for none."""
        fit = fit or self.due_fit(moment)
        run = Run(self.name, self.fingerprint(fit, moment))
        try:
            fitted = self.fitted(fit)
            known = replace(self.data_as_of(moment), overrides=overrides or {}).known()
            forecasts = self.model.forecast(fitted, known)
            news = self.news(fitted, [self._known_to(previous[0]), known])[0] if previous else {}
            return Answer(run, fit, self.records(forecasts, moment, known, fit, previous, news))
        except ModelError as error:
            return Answer(replace(run, error=str(error)), fit)
        except Exception as error:
            log.exception("model crashed", extra={"model": self.name})
            reason = f"it crashed: {type(error).__name__}: {error}"
            return Answer(Run(self.name, crashed(run.fingerprint, moment), reason), fit)

    def records(
        self,
        forecasts: Sequence[Forecast],
        moment: datetime,
        known: Snapshot,
        fit: FitRecord,
        previous: Sequence[ForecastRecord],
        news: Mapping[str, Sequence[News]],
    ) -> list[ForecastRecord]:
        if not forecasts or not all(math.isfinite(f.value) for f in forecasts):
            raise ModelError("it gave no finite number")
        before = {forecast.target: forecast.value for forecast in previous}
        return [
            ForecastRecord(
                **{**vars(forecast), "readings": _readings(forecast)},
                model=self.name,
                as_of=moment,
                position=position,
                parts=_parts(forecast, before.get(forecast.target), news.get(forecast.target)),
                fit=fit.key,
                through_release=self.through,
                pseudo_real_time=bool(known.pseudo),
            )
            for position, forecast in enumerate(forecasts)
        ]

    def news(self, fitted: Any, knowns: Sequence[Snapshot]) -> list[dict[str, list[News]]]:
        """From each day to the next. A failure here leaves the changes unsplit, and no worse."""
        try:
            return self.model.news_each(fitted, knowns)
        except Exception as error:
            log.warning("change not split", extra={"model": self.name, "reason": error})
            return [{} for _ in knowns[1:]]

    def _known_to(self, forecast: ForecastRecord) -> Snapshot:
        return self.data_as_of(forecast.as_of, forecast.through_release).known()


def crashed(fingerprint: str, moment: datetime) -> str:
    """A crash may pass, so its fingerprint holds for ten minutes at most."""
    return f"{fingerprint} crashed {moment:%Y-%m-%d %H} {moment.minute // 10}"


def _readings(forecast: Forecast) -> list[ReadingRecord]:
    return [
        ReadingRecord(name, reading.series or name, reading.value, reading.through)
        for name, reading in forecast.readings.items()
    ]


def _parts(forecast: Forecast, was: float | None, news: Sequence[News] | None) -> list[Part]:
    """The news is measured under today's fit, so whatever is left is the change of fit."""
    if was is None:
        return []
    change = forecast.value - was
    if news is None or not all(math.isfinite(n.change) for n in news):
        return [Part("inputs (could not be split)", "new_data", change)] if change else []
    parts = [Part(n.input, n.cause, n.change, n.expected, n.actual) for n in news if n.change]
    refit = change - sum(part.change for part in parts)
    return [*parts, Part("model", "refit", refit)] if abs(refit) > ROUNDING else parts
