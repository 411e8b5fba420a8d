"""Configured models run over past dates, in parallel, as the daemon would have run them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from models.base import ModelError
from monitor.config.keys import one_of
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.evaluation.notes import failure_notes
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.fits import FitCache
from monitor.forecasting.forecaster import Forecaster
from monitor.forecasting.weekly_history import History, walk
from monitor.pipeline.jobs import Progress
from storage import history
from storage.archive import Archive

M = TypeVar("M")
BATCHES_FOR_EACH_MODEL = 12
"""Enough batches to keep the workers busy, and few enough that vintages are seldom read again."""


@dataclass(frozen=True)
class Backtest:
    """What every evaluation is given: the stored data, and the user's options."""

    config: Config
    home: Path
    archive: Archive
    now: datetime
    models: Sequence[str] = ()
    """The models asked for. Each evaluation has its own default."""
    start: date | None = None
    end: date | None = None
    seed: int = 0
    jobs: int = 1
    progress: Progress = lambda share: None

    def data_as_of(self, *ids: str) -> DataAsOf:
        return DataAsOf(self.config, self.archive, ids, self.now)

    def models_of(self, kind: type[M]) -> dict[str, M]:
        every = self.config.models.items()
        return {name: entry.model for name, entry in every if isinstance(entry.model, kind)}

    def chosen(self, suitable: Sequence[str], default: Sequence[str], what: str) -> list[str]:
        """Return the models asked for, or else the default ones. Each must be suitable."""
        for name in self.models:
            if one_of(name, self.config.models, "--model") not in suitable:
                raise UsageError(f"--model: `{name}` is not a {what} model")
        names = list(dict.fromkeys(self.models or default))
        if not names:
            raise UsageError(f"the config has no {what} model to score. Add one under [models].")
        return names

    def with_settings(self, name: str, **settings: Any) -> "Backtest":
        entry = self.config.models[name]
        changed = replace(entry, model=entry.model.model_copy(update=settings))
        models = {**self.config.models, name: changed}
        return replace(self, config=replace(self.config, models=models))

    def seeded(self, seed: int) -> "Backtest":
        """Return a copy with this seed in place of every model's own."""
        backtest = replace(self, seed=seed)
        for name, entry in self.config.models.items():
            if hasattr(entry.model, "seed"):
                backtest = backtest.with_settings(name, seed=seed)
        return backtest

    def run(self, moments: Mapping[str, Sequence[datetime]]) -> dict[str, History]:
        """Run each model at its moments. It is an error if none of them ever answers."""
        tasks, histories = [], {}
        for name, own in moments.items():
            histories[name] = History()
            tasks += [(name, batch) for batch in self._batches(name, own)]
        parts = Parallel(self.jobs, return_as="generator")(
            delayed(_walk)(self.config, self.home, self.archive.through, *task) for task in tasks
        )
        self.progress(0.0)
        for done, ((name, _), part) in enumerate(zip(tasks, parts, strict=True), start=1):
            histories[name].forecasts += part.forecasts
            histories[name].failures += part.failures
            self.progress(done / len(tasks))
        if not any(history.forecasts for history in histories.values()):
            raise ModelError(" ".join(["nothing to score.", *failure_notes(histories)]))
        return histories

    def _batches(self, name: str, moments: Sequence[datetime]) -> list[list[datetime]]:
        """Split the moments into batches of whole fit periods, so that no fit is made twice."""
        fit_day = self.config.models[name].model.fit_day
        by_fit: dict[pd.Timestamp, list[datetime]] = {}
        for moment in moments:
            by_fit.setdefault(fit_day(pd.Timestamp(moment.date())), []).append(moment)
        periods, batches = list(by_fit.values()), []
        for share in np.array_split(np.arange(len(periods)), BATCHES_FOR_EACH_MODEL):
            if len(share):
                batches.append(list(chain(*periods[share[0] : share[-1] + 1])))
        return batches


def _walk(config: Config, home: Path, through: int, name: str, moments: list[datetime]) -> History:
    with history.read(home) as db:
        archive = Archive(db, through, settings=config.series_settings)
        forecaster = Forecaster(config, name, archive, FitCache(home, writable=False))
        return walk(forecaster, moments, explain=False)
