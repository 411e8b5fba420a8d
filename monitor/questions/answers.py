"""Answers worked out on demand from the published history. Nothing is stored or sent."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from alerts.outlook import Outlook
from monitor import environment
from monitor.clock import utc_now
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.fits import FitCache
from monitor.forecasting.forecaster import REFIT_PENDING, Answer, Forecaster
from storage import forecasts, history
from storage.archive import Archive
from storage.forecasts import FitRecord
from storage.periods import status_of
from storage.records import ForecastRecord
from storage.rows import Connection


class ModelRunner:
    """Runs the configured models on the published history, at any moment."""

    def __init__(self, config: Config, home: Path, db: Connection) -> None:
        self.config, self.home, self.db = config, home, db
        self.archive = Archive(db, settings=config.series_settings)
        self._fits = FitCache(home, writable=False)
        self._latest = forecasts.latest(db)

    def is_quick(self, model: str, moment: datetime) -> bool:
        """Whether a model can answer without a slow fit."""
        forecaster = self.forecaster(model)
        return not forecaster.model.slow or self._fits.has(self.fit(model, moment))

    def fit(self, model: str, moment: datetime) -> FitRecord:
        """The fit that is due or, while that refit is pending, the one that `status` rests on."""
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
        """A model's forecasts at a moment, each explained as a change from `previous`."""
        forecaster, fit = self.forecaster(model), self.fit(model, moment)
        answer = forecaster.answer(moment, fit, previous)
        if fit.key == forecaster.due_fit(moment).key:
            return answer
        return answer.with_note(REFIT_PENDING)

    def forecaster(self, model: str) -> Forecaster:
        return Forecaster(self.config, model, self.archive, self._fits)

    def as_of(self, moment: datetime, models: Iterable[str]) -> Outlook:
        return self.outlook(moment, [self.answer(name, moment) for name in models])

    def outlook(self, moment: datetime, answers: Sequence[Answer]) -> Outlook:
        """The outlook made of some answers, with each series as it stood at that moment."""
        data_as_of = DataAsOf(self.config, self.archive, list(self.config.series), moment)
        snapshot = data_as_of.known()
        known = snapshot.series
        # Cut from a later vintage, a peer would show its final call on a day before it made it.
        hidden = snapshot.pseudo.intersection(self.config.general.headline.gdp_peers)
        series = {id: status_of(s, known.get(id)) for id, s in self.config.series_settings.items()}
        return Outlook(
            moment,
            {answer.run.model: self.config.model_infos[answer.run.model] for answer in answers},
            {answer.run.model: answer.forecasts for answer in answers},
            series,
            lambda id: [] if id in hidden else data_as_of.recent(id, 0),
            {answer.run.model: answer.run.error for answer in answers if answer.run.error},
            zone=self.config.general.timezone,
        )


@contextmanager
def asking(home: Path, config: Path | None) -> Iterator[ModelRunner]:
    """Open a home's published history, with the config that applies to it."""
    settings = environment.config(config, home)
    with history.read(home) as db:
        yield ModelRunner(settings, home, db)
