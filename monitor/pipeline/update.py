"""From stored releases to forecasts, rule transitions and pending messages, in one commit.

What to do is worked out from the store alone, so a restart carries on where a crash left off.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from alerts.rules.base import Event
from monitor.clock import Clock
from monitor.config.schema import Config
from monitor.forecasting.fits import FitCache
from monitor.forecasting.forecaster import Answer, Forecaster, crashed
from monitor.pipeline.alerting import raise_alerts
from monitor.pipeline.jobs import Challenge, Job, Refit, save_answers
from storage import catalog, forecasts, progress
from storage.archive import Archive, Cache
from storage.progress import Run
from storage.records import FitRecord, ForecastRecord
from storage.rows import Connection
from storage.store import Store

log = logging.getLogger(__name__)


@dataclass
class Update:
    answers: list[Answer] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    changed: bool = False
    healthy: bool = False
    """Every headline model has an answer, and some source works."""


class Updater:
    def __init__(self, config: Config, store: Store, clock: Clock, cache: Cache) -> None:
        self._config, self._store, self._clock, self._cache = config, store, clock, cache
        self._fits = FitCache(store.home, writable=True)
        with store.transaction() as db:
            catalog.configure_desk(db, config.desk)
            catalog.configure(db, list(config.series_settings.values()))
            catalog.configure_models(db, list(config.model_infos.values()))

    def update(self, notices: Sequence[Event] = ()) -> Update:
        now, update = self._clock(), Update()
        with self._store.transaction() as db:
            archive = Archive(db, cache=self._cache)
            if not archive.through:
                return update
            runs, latest = progress.runs(db), forecasts.latest(db)
            for name in self._config.models:
                forecaster = Forecaster(self._config, name, archive, self._fits)
                self._run(db, forecaster, now, runs, latest.get(name, []), update)
            save_answers(db, update.answers)
            outlook, raised = raise_alerts(self._config, db, archive, now, notices)
        for run in (answer.run for answer in update.answers if answer.run.error):
            log.warning("model has no answer", extra={"model": run.model, "reason": run.error})
        faults = [status.fault for status in outlook.series.values() if status.source]
        update.changed = raised or bool(update.answers)
        update.healthy = all(map(outlook.current, outlook.headlines)) and not (
            faults and all(faults)
        )
        return update

    def warm_up(self) -> None:
        """Load the libraries, fits and series that the next release will need."""
        with self._store.session() as db:
            archive, now = Archive(db, cache=self._cache), self._clock()
            for name in self._config.main_models:
                forecaster = Forecaster(self._config, name, archive, self._fits)
                if self._fits.has(fit := forecaster.due_fit(now)):
                    forecaster.answer(now, fit)

    def _run(
        self,
        db: Connection,
        forecaster: Forecaster,
        now: datetime,
        runs: Mapping[str, Run],
        previous: Sequence[ForecastRecord],
        update: Update,
    ) -> None:
        """Bring one model up to date, here or through the worker."""
        name, fit, remark = forecaster.name, forecaster.due_fit(now), ""
        mark = forecaster.fingerprint(fit, now)
        if _is_current(runs.get(name), mark, now):
            return
        role, job = self._config.role(name), (self._config, self._store.home, name)
        if role == "other":
            update.jobs.append(Challenge(*job, mark, now, forecaster.through, previous))
            return
        if forecaster.model.slow and not self._fits.has(fit):
            stand_in = self._stand_in(db, fit, previous)
            # With no fit at all, only what the first summary needs is worth waiting for.
            if stand_in or role == "watched":
                update.jobs.insert(0, refit := Refit(*job, fit.key, fit, forecaster.through))
                if stand_in is None:
                    return
                fit, remark = stand_in, refit.failure(runs)
                if _is_current(runs.get(name), forecaster.fingerprint(fit, now), now, remark):
                    return
        update.answers.append(_remarked(forecaster.answer(now, fit, previous), remark))

    def _stand_in(
        self, db: Connection, due: FitRecord, previous: Sequence[ForecastRecord]
    ) -> FitRecord | None:
        """The last fit, to serve while the worker makes the one that is due."""
        last = forecasts.fit(db, previous[0].fit) if previous else None
        return last if last and last.settings == due.settings and self._fits.has(last) else None


def _is_current(last: Run | None, mark: str, now: datetime, remark: str = "") -> bool:
    return last is not None and last.fingerprint in (mark + remark, crashed(mark, now) + remark)


def _remarked(answer: Answer, remark: str) -> Answer:
    """The remark joins the fingerprint, so a forecast is made again when there is a new one."""
    if not remark:
        return answer
    noted = [replace(f, notes=[remark, *f.notes]) for f in answer.forecasts]
    run = replace(answer.run, fingerprint=answer.run.fingerprint + remark)
    return Answer(run, answer.fit, noted)
