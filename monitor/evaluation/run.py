"""Running one evaluation, chosen by name, on the published history."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from joblib import cpu_count

from monitor.config.schema import Config
from monitor.evaluation import gdp, growth, inflation, papers, prints, recession
from monitor.evaluation.backtest import Backtest
from monitor.evaluation.result import Result
from storage import history
from storage.archive import Archive

EVALUATIONS: dict[str, Callable[..., Result]] = {
    "recession": recession.evaluate,
    "gdp": gdp.evaluate,
    "growth": growth.evaluate,
    "inflation": inflation.evaluate,
    "prints": prints.evaluate,
    "paper": papers.evaluate,
}


def run(
    name: str,
    arguments: tuple[Any, ...],
    config: Config,
    home: Path,
    now: datetime,
    *,
    seed: int | None,
    jobs: int | None,
    **settings: Any,
) -> Result:
    """Run an evaluation with its own `arguments`. The settings are those of `Backtest`."""
    with history.read(home) as db:
        archive = Archive(db, settings=config.series_settings)
        jobs = min(jobs or cpu_count(), cpu_count())
        backtest = Backtest(config, home, archive, now, jobs=jobs, **settings)
        if seed is not None:
            backtest = backtest.seeded(seed)
        return EVALUATIONS[name](backtest, *arguments)
