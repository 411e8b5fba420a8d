"""From stored releases to forecasts, rule transitions and pending messages, in one commit.

What to do is worked out from the store alone, so a restart carries on where a crash left off.
No fit runs while the store's lock is held.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime

from alerts.rules.base import Event
from monitor.clock import Clock
from monitor.config.schema import Config
from monitor.forecasting.fits import FitCache
from monitor.forecasting.forecaster import REFIT_PENDING, Answer, Forecaster, crashed
from monitor.pipeline.alerting import Destination, raise_alerts
from monitor.pipeline.jobs import Job, Refit, RunChallenger, save_answers
from storage import catalog, forecasts, outbox, progress
from storage.alert_records import Alert
from storage.archive import Archive, Cache
from storage.forecasts import AWAITING_REFIT, FitRecord
from storage.progress import Run
from storage.records import ForecastRecord
from storage.rows import Connection
from storage.store import Store

log = logging.getLogger(__name__)


@dataclass
class Update:
    answers: list[Answer] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    """Work for the worker process, the most urgent first."""
    changed: bool = False
    healthy: bool = False
    """Every lone headline and some of each group have an answer, and some source works."""
    waiting: Sequence[Alert] = ()
    """The alerts to deliver, old and new."""


@dataclass(frozen=True)
class _DueForecast:
    forecaster: Forecaster
    fit: FitRecord
    previous: Sequence[ForecastRecord]
    note: str = ""


@dataclass
class _Plan:
    """What one update has to do."""

    now: datetime
    archive: Archive
    runs: Mapping[str, Run]
    latest: Mapping[str, Sequence[ForecastRecord]]
    due: list[_DueForecast] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    waiting: list[Run] = field(default_factory=list)
    """The models that now start to wait for the worker, having no fit to answer with."""

    def is_current(self, model: str, fingerprint: str, note: str = "") -> bool:
        current = fingerprint + note, crashed(fingerprint, self.now) + note
        return model in self.runs and self.runs[model].fingerprint in current


class Updater:
    def __init__(
        self, config: Config, store: Store, clock: Clock, cache: Cache, destination: Destination
    ) -> None:
        self._destination = destination
        self._config, self._store, self._clock, self._cache = config, store, clock, cache
        self.fits = FitCache(store.home, writable=True)
        self._left_to_worker: set[str] = set()
        with store.transaction() as db:
            catalog.configure_desk(db, config.desk)
            catalog.configure(db, list(config.series_settings.values()))
            catalog.configure_formulas(db, {id: config.stored_behind([id]) for id in config.series})
            catalog.configure_models(db, list(config.model_infos.values()))

    def update(self, take_in: Callable[[], None], notices: Sequence[Event]) -> Update:
        """Call `take_in` to store what is new, run the models that read it, and then the rules.

        This opens the store once. If a fit is missing, it is made from a copy of the store,
        and the update starts again, since the store may have changed meanwhile.
        """
        failed_fits: dict[str, Exception] = {}
        taken_in = False
        while True:
            with ExitStack() as cleanup:
                with self._store.session() as db:
                    if not taken_in:
                        take_in()
                        taken_in = True
                    archive = Archive(db, cache=self._cache)
                    plan = self._plan(db, archive)
                    missing = self._missing_fits(plan, failed_fits)
                    if not missing:
                        return self._carry_out(plan, failed_fits, notices)
                    copy = cleanup.enter_context(self._store.read_copy())
                failed_fits |= self._make_fits(copy, missing)

    def warm_up(self) -> None:
        """Load the libraries, fits and series that the next release will need. It fits nothing."""
        with self._store.read_copy() as db:
            archive, now = Archive(db, cache=self._cache), self._clock()
            latest = forecasts.latest(db)
            for name in self._config.main_models:
                forecaster = Forecaster(self._config, name, archive, self.fits)
                fit = forecaster.due_fit(now)
                if forecaster.has_fit(fit):
                    forecaster.answer(now, fit)
                elif name in latest:
                    said = latest[name][0]
                    forecaster.can_stand_in(forecasts.fit_of(db, said), said, now)

    def _plan(self, db: Connection, archive: Archive) -> _Plan:
        plan = _Plan(self._clock(), archive, progress.runs(db), forecasts.latest(db))
        if not archive.through:  # With no data there is nothing to run, but faults are still told.
            return plan
        for name in self._config.models:
            forecaster = Forecaster(self._config, name, archive, self.fits)
            fingerprint = forecaster.fingerprint(plan.now)
            if plan.is_current(name, fingerprint):
                continue
            previous = plan.latest.get(name, [])
            if self._config.role(name) == "other":
                job = self._config, self._store.home, name, fingerprint
                plan.jobs.append(RunChallenger(*job, plan.now, archive.through, previous))
                continue
            fit = forecaster.due_fit(plan.now)
            if forecaster.has_fit(fit) or not self._plan_refit(db, plan, forecaster, fit):
                self._left_to_worker.discard(name)
                plan.due.append(_DueForecast(forecaster, fit, previous))
        return plan

    def _plan_refit(
        self, db: Connection, plan: _Plan, forecaster: Forecaster, fit: FitRecord
    ) -> bool:
        """Hand a missing fit to the worker. Returns False if it is to be made here instead."""
        name, previous = forecaster.name, plan.latest.get(forecaster.name, [])
        refit = Refit(self._config, self._store.home, name, fit.key, fit, forecaster.through)
        failure = refit.failure(plan.runs)
        last = forecasts.fit_of(db, previous[0]) if previous else None
        # A quick model is fitted here on schedule. Its fit goes missing in between on an upgrade.
        between_refits = last is not None and last.trained_through == fit.trained_through
        may_wait = forecaster.model.slow or (between_refits and not failure)
        if last and may_wait and forecaster.can_stand_in(last, previous[0], plan.now):
            note = failure or REFIT_PENDING
            if not plan.is_current(name, forecaster.fingerprint(plan.now), note):
                plan.due.append(_DueForecast(forecaster, last, previous, note))
        elif self._waits_for_worker(plan, forecaster, last, failure):
            self._left_to_worker.add(name)
            run = plan.runs.get(name)
            if last and run and run.fingerprint != AWAITING_REFIT:
                plan.waiting.append(Run(name, AWAITING_REFIT, run.error))
        else:
            return False
        plan.jobs.insert(0, refit)
        return True

    def _waits_for_worker(
        self, plan: _Plan, forecaster: Forecaster, last: FitRecord | None, failure: str
    ) -> bool:
        """Whether a model with no usable fit waits for the worker, so as to hold up no alert."""
        name = forecaster.name
        if not forecaster.model.slow:
            return False
        if self._config.role(name) == "watched":
            return True
        if last is None or not forecaster.has_settings_of(last) or failure:
            return False
        # After `run --once --no-wait`, no worker will ever bring the fit.
        waited = name in plan.runs and plan.runs[name].fingerprint == AWAITING_REFIT
        return not waited or name in self._left_to_worker

    def _missing_fits(self, plan: _Plan, failed: Mapping[str, Exception]) -> list[FitRecord]:
        untried = [due for due in plan.due if due.fit.key not in failed]
        return [due.fit for due in untried if not due.forecaster.has_fit(due.fit)]

    def _make_fits(self, db: Connection, fits: Sequence[FitRecord]) -> dict[str, Exception]:
        """Put fits in the cache, and return the errors of those that failed, by key."""
        archive, failed = Archive(db, cache=self._cache), {}
        for fit in fits:
            try:
                Forecaster(self._config, fit.model, archive, self.fits).fitted(fit)
            except Exception as error:
                failed[fit.key] = error
        return failed

    def _carry_out(
        self, plan: _Plan, failed_fits: Mapping[str, Exception], notices: Sequence[Event]
    ) -> Update:
        answers = []
        for due in plan.due:
            if due.fit.key in failed_fits:
                answer = due.forecaster.failure(plan.now, due.fit, failed_fits[due.fit.key])
            else:
                answer = due.forecaster.answer(plan.now, due.fit, due.previous)
            answers.append(answer.with_note(due.note))
            if answer.run.error:
                details = {"model": answer.run.model, "reason": answer.run.error}
                log.warning("model has no answer", extra=details)
        with self._store.transaction() as db:
            progress.record_runs(db, plan.waiting)
            save_answers(db, answers)
            outlook, raised = raise_alerts(
                self._config, db, plan.archive, plan.now, notices, self._destination
            )
        faults = [status.fault for status in outlook.series.values() if status.source]
        every_source_fails = bool(faults) and all(faults)
        answered = all(model.current for model in outlook.lone_headlines)
        answered &= all(group.answering for group in outlook.groups)
        healthy = answered and not every_source_fails
        changed = raised or bool(answers or plan.waiting)
        return Update(answers, plan.jobs, changed, healthy, outbox.pending(db))
