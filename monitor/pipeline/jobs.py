"""Slow work for the worker process. A job reads the published history and returns its result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from alerts import track_record
from models.base import ModelError
from monitor.config.schema import Config
from monitor.forecasting import scoring
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.fits import FitCache, code_version, digest, kinds_in
from monitor.forecasting.forecaster import Answer, Forecaster
from monitor.forecasting.weekly_history import History, fill
from monitor.pipeline import rule_replay
from storage import forecasts, history, model_track_records, progress
from storage.archive import Archive, Cache
from storage.forecasts import FitRecord
from storage.model_track_records import HeadlineRecord
from storage.progress import Run
from storage.records import ForecastRecord
from storage.rows import Connection

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Job(ABC):
    config: Config
    home: Path
    subject: str
    """The model that it is about, or `rules`."""
    fingerprint: str
    """A digest of all that its result depends on."""

    @property
    @abstractmethod
    def title(self) -> str:
        """The job's name in progress bars and the log. No two with one title run at once."""

    @abstractmethod
    def work(self, db: Connection, report: Progress) -> Any: ...

    @abstractmethod
    def save(self, db: Connection, result: Any) -> None:
        """Store the result. This runs back in the daemon, inside a transaction."""

    def save_failure(self, db: Connection, reason: str) -> None:
        """Store a crash or a time-out."""
        progress.record_runs(db, [Run(self.title, self.fingerprint, reason)])

    def error(self, runs: Mapping[str, Run]) -> str | None:
        """Why this job failed, if it has been tried and did."""
        run = runs.get(self.title)
        return run.error if run and run.fingerprint == self.fingerprint else None

    def run(self, report: Progress = lambda share: None) -> Any:
        with history.read(self.home) as db:
            return self.work(db, report)

    def forecaster(
        self, db: Connection, through: int | None = None, keep_fits: bool = True
    ) -> Forecaster:
        archive = Archive(db, through, settings=self.config.series_settings)
        return Forecaster(
            self.config, self.subject, archive, FitCache(self.home, writable=keep_fits)
        )


@dataclass(frozen=True)
class Finished:
    job: Job
    result: Any = None
    error: str | None = None


@dataclass(frozen=True)
class Refit(Job):
    """Makes a model's next fit, and puts it in the cache."""

    fit: FitRecord
    through: int

    @property
    def title(self) -> str:
        return f"Refitting {self.subject}"

    def work(self, db: Connection, report: Progress) -> None:
        with suppress(ModelError):
            self.forecaster(db, self.through).fitted(self.fit)
        if not FitCache(self.home, writable=False).has(self.fit):
            raise OSError(f"cannot write to {self.home / 'fits'}")

    def save(self, db: Connection, result: None) -> None:
        """Store nothing: the next update finds the fit in the cache."""

    def failure(self, runs: Mapping[str, Run]) -> str:
        """A note for the forecasts made meanwhile, if this refit has been tried and failed."""
        error = self.error(runs)
        return f"This uses an old fit, as the refit failed: {error}" if error else ""


@dataclass(frozen=True)
class RunChallenger(Job):
    """Runs a model that no headline or rule waits for."""

    moment: datetime
    through: int
    previous: Sequence[ForecastRecord]

    @property
    def title(self) -> str:
        return f"Running {self.subject}"

    def work(self, db: Connection, report: Progress) -> Answer:
        return self.forecaster(db, self.through).answer(self.moment, previous=self.previous)

    def save(self, db: Connection, result: Answer) -> None:
        save_answers(db, [result])

    def save_failure(self, db: Connection, reason: str) -> None:
        progress.record_runs(db, [Run(self.subject, "", reason)])


class _EveryFit(FitCache):
    """Holds every fit in memory, where the daemon's cache holds only each model's last."""

    def __init__(self, home: Path) -> None:
        super().__init__(home, writable=False)
        self._made: dict[str, Any] = {}

    def get(self, fit: FitRecord, make: Callable[[], Any]) -> Any:
        if fit.key not in self._made:
            self._made[fit.key] = super().get(fit, make)
        return self._made[fit.key]


@dataclass(frozen=True)
class FillHistory(Job):
    """Works out a model's weekly history, up to its first live forecast."""

    live_from: datetime
    members: Sequence["FillHistory"] = ()
    """The histories of a pool's members, which are filled from the same fits."""

    @property
    def title(self) -> str:
        return f"Filling the history of {self.subject}"

    def work(self, db: Connection, report: Progress) -> list[History]:
        archive = Archive(db, settings=self.config.series_settings)
        fits = _EveryFit(self.home) if self.members else FitCache(self.home, writable=False)
        histories = []
        for job in (self, *self.members):
            start = self.config.models[job.subject].history_from or job.live_from.date()
            forecaster = Forecaster(self.config, job.subject, archive, fits)
            histories.append(fill(forecaster, start, job.live_from, report))
        return histories

    def save(self, db: Connection, result: list[History]) -> None:
        for job, filled in zip((self, *self.members), result, strict=True):
            forecasts.replace_replayed(db, job.subject, filled.forecasts, filled.fits)
            progress.record_history(db, job.subject, job.fingerprint, filled.failures)


@dataclass(frozen=True)
class RuleRecords(Job):
    """Replays the rules over the stored forecasts, to give each its record."""

    moment: datetime

    @property
    def title(self) -> str:
        return "Replaying the rules"

    def work(self, db: Connection, report: Progress) -> dict[str, str]:
        return rule_replay.run(self.config, db, self.moment).records()

    def save(self, db: Connection, result: dict[str, str]) -> None:
        records = {name: result.get(name) for name in self.config.rules}
        progress.save_rule_records(db, self.fingerprint, records)


@dataclass(frozen=True)
class ScoreHeadline(Job):
    """Works out the record of a headline model, and of the models that are shown with it."""

    moment: datetime

    @property
    def title(self) -> str:
        return f"Scoring {self.subject}"

    def work(self, db: Connection, report: Progress) -> list[HeadlineRecord]:
        forecaster = self.forecaster(db, keep_fits=False)
        if self.config.model_infos[self.subject].frequency == "monthly":
            return [scoring.monthly_record(forecaster, self.moment, report)]
        if forecaster.model.quantity == "growth":
            return scoring.gdp_records(forecaster, self.moment, report)
        return scoring.recession_records(forecaster, db, self.moment)

    def save(self, db: Connection, result: list[HeadlineRecord]) -> None:
        model_track_records.save(db, result, self.fingerprint)


def every_history(
    config: Config, home: Path, db: Connection, archive: Archive
) -> list[FillHistory]:
    """Return the job for each model that has a weekly history and a live forecast to join it to."""
    jobs = []
    for name, entry in config.models.items():
        live = forecasts.first_live(db, name) if entry.history_from else None
        if live:
            known = DataAsOf(config, archive, entry.model.reads, live.as_of).fingerprint()
            code = code_version(*kinds_in(entry.model))
            fingerprint = digest(entry.settings, entry.history_from, known, code)
            jobs.append(FillHistory(config, home, name, fingerprint, live.as_of))
    return jobs


def sharing_fits(jobs: Sequence[FillHistory]) -> list[FillHistory]:
    """Return the jobs, with those of a pool's members inside the pool's."""
    by_name = {job.subject: job for job in jobs}
    for job in jobs:
        made_of = job.config.models[job.subject].model.made_of
        members = [by_name.pop(name) for name in made_of if name in by_name]
        if members:
            by_name[job.subject] = replace(job, members=members)
    return list(by_name.values())


def plan_histories_and_scores(
    config: Config, home: Path, db: Connection, now: datetime, cache: Cache
) -> list[Job]:
    """The jobs for missing or outdated histories and records. Most records wait for histories."""
    archive, done = Archive(db, cache=cache), progress.history_fingerprints(db)
    if not archive.through:
        return []
    data, headline = DataAsOf(config, archive, (), now), config.general.headline
    fills = every_history(config, home, db, archive)
    histories = [job.fingerprint for job in fills]
    outdated = [job for job in fills if done.get(job.subject) != job.fingerprint]
    runs = progress.runs(db) if outdated else {}
    if not any(job.error(runs) for job in outdated):  # A pool that fails must not stop its members.
        outdated = sharing_fits(outdated)
    planned: list[Job] = [*outdated]
    due = {}
    if headline.gdp:
        due[headline.gdp] = scoring.growth_fingerprint(data, headline.gdp)
    for name, info in config.model_infos.items():
        if info.headline_group and info.frequency != "annual":
            due[name] = scoring.growth_fingerprint(data, name)
    if headline.recession and not planned:
        due[headline.recession] = scoring.recession_fingerprint(data, headline.recession, histories)
    judging = Path(track_record.__file__).read_bytes()
    fingerprint = digest(histories, dict(config.rules), judging, f"{now:%Y-%m}")
    if config.rules and not planned and progress.rule_records_fingerprint(db) != fingerprint:
        planned.append(RuleRecords(config, home, "rules", fingerprint, now))
    scored = model_track_records.fingerprints(db)
    for name, fingerprint in due.items():
        if scored.get(name) != fingerprint:
            planned.append(ScoreHeadline(config, home, name, fingerprint, now))
    return planned


def save_answers(db: Connection, answers: Sequence[Answer]) -> list[ForecastRecord]:
    progress.record_runs(db, [answer.run for answer in answers])
    made = [forecast for answer in answers for forecast in answer.forecasts]
    return forecasts.add(db, made, [answer.fit for answer in answers if answer.forecasts])
