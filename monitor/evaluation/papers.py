"""Reruns a paper's experiment on the series that the store holds."""

from models.papers import recession, uk, us, uzbekistan
from models.papers.experiments import OnFinished
from monitor import environment
from monitor.errors import UsageError
from monitor.evaluation import figures, recession_figures
from monitor.evaluation.backtest import Backtest
from monitor.evaluation.result import Result

PAPERS = {
    "recession": (recession, "recession.toml"),
    "us": (us, "us_paper.toml"),
    "uk": (uk, "uk.toml"),
    "uzbekistan": (uzbekistan, "uzbekistan.toml"),
}
"""Each paper's module, and the example config that polls its series."""


def evaluate(backtest: Backtest, name: str, progress: OnFinished) -> Result:
    paper, example = PAPERS[name]
    past = backtest.data_as_of(*paper.SERIES)
    held = past.known().series
    missing = [id for id in paper.SERIES if id not in held]
    if missing:
        config = environment.packaged("examples") / example
        raise UsageError(
            f"this paper needs {', '.join(missing)}, which the store lacks. "
            f"Poll them with: nowcast run --once --config {config}"
        )
    study = paper.experiment(past, seed=backtest.seed, jobs=backtest.jobs, progress=progress)
    drawings = figures.of_tables(study.tables)
    if isinstance(study, recession.RecessionStudy):
        drawings = recession_figures.of_paper(study.exhibits) | drawings
    return Result(f"paper {name}", study, drawings)
