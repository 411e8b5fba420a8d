"""Forecasts worked out on demand from the published history. Nothing is stored or sent."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path

from alerts.outlook import Outlook
from monitor.clock import utc_now
from monitor.config.keys import one_of
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.fits import FitCache
from monitor.forecasting.forecaster import REFIT_PENDING, Answer, Forecaster
from monitor.forecasting.scenarios import Baseline
from monitor.forecasting.unstored_outlook import unstored_outlook
from storage import forecasts, history, judgements
from storage.archive import Archive
from storage.forecasts import FitRecord
from storage.records import ForecastRecord
from storage.rows import Connection


class ModelRunner:
    """Runs the configured models on the published history, at any moment."""

    def __init__(self, config: Config, home: Path, db: Connection) -> None:
        self.config, self.home, self.db = config, home, db
        self.archive = Archive(db, settings=config.series_settings)
        self._fits = FitCache(home, writable=False)
        self._latest = forecasts.latest(db)
        self.forecaster = cache(partial(Forecaster, config, archive=self.archive, fits=self._fits))
        """From a model's name to its forecaster."""

    def is_quick(self, model: str, moment: datetime) -> bool:
        """Return whether a model can answer without a slow fit."""
        return not self.forecaster(model).model.slow or self._fits.has(self.fit(model, moment))

    def fit(self, model: str, moment: datetime) -> FitRecord:
        """Return the fit that is due or, while that is pending, the one that `status` rests on."""
        forecaster = self.forecaster(model)
        due = forecaster.due_fit(moment)
        if model not in self._latest:
            return due
        said = self._latest[model][0]
        is_today = moment.date() == said.as_of.date() or moment.date() >= utc_now().date()
        if said.fit == due.key or moment < said.as_of or not is_today:
            return due
        last = forecasts.fit_of(self.db, said)
        return last if forecaster.can_stand_in(last, said, moment) else due

    def answer(
        self, model: str, moment: datetime, previous: Sequence[ForecastRecord] = ()
    ) -> Answer:
        """Return a model's forecasts at a moment, each explained as a change from `previous`."""
        forecaster, fit = self.forecaster(model), self.fit(model, moment)
        answer = forecaster.answer(moment, fit, previous)
        if fit.key == forecaster.due_fit(moment).key:
            return answer
        return answer.with_note(REFIT_PENDING)

    def as_of(self, moment: datetime, models: Iterable[str]) -> Outlook:
        return self.outlook(moment, [self.answer(name, moment) for name in models])

    def outlook(self, moment: datetime, answers: Sequence[Answer]) -> Outlook:
        outlook = unstored_outlook(self.config, moment, self.archive, answers).detached()
        return replace(outlook, judgements=judgements.standing(self.db, moment))

    def data(self, moment: datetime) -> DataAsOf:
        return DataAsOf(self.config, self.archive, (), moment)

    def baseline(self, moment: datetime, answers: Sequence[Answer]) -> Baseline:
        """Return some answers as a trial's baseline, each after the forecasts stored before it."""
        said = forecasts.recent(self.db, moment - timedelta(days=self.config.rule_days))
        paths, fits = {}, {}
        for answer in answers:
            name = answer.run.model
            earlier = [each for each in said.get(name, ()) if each.as_of <= moment]
            paths[name] = [*earlier, *answer.forecasts]
            fits[name] = self.forecaster(name), answer.fit
        outlook = replace(self.outlook(moment, answers), forecasts=paths)
        return Baseline(self.data(moment), outlook, fits)


@contextmanager
def open_models(home: Path, config: Config) -> Iterator[ModelRunner]:
    """Open a home's published history, to run the models on."""
    with history.read(home) as db:
        yield ModelRunner(config, home, db)


def as_of(home: Path, config: Config, moment: datetime, also: Sequence[str] = ()) -> Outlook:
    """Return what the main models, and any that are also named, say on what was known then."""
    with open_models(home, config) as runner:
        more = [one_of(name, config.models, "--model") for name in also]
        return runner.as_of(moment, dict.fromkeys([*config.main_models, *more]))
