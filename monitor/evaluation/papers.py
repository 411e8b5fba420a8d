"""A paper's experiment, on the series that the store holds."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

import pandas as pd
from matplotlib.figure import Figure

from models.papers.recession import RecessionStudy
from monitor import environment
from monitor.errors import UsageError
from monitor.evaluation import recession_figures
from monitor.evaluation.backtest import Backtest
from monitor.evaluation.result import Drawing, Result, by_subject

MOST_PANELS = 8
MOST_BARS = 40


def evaluate(backtest: Backtest, paper: str, progress: Callable[[str], None]) -> Result:
    """`paper` names a module of `models.papers`, and the example config that polls its series."""
    module = import_module(f"models.papers.{paper}")
    past = backtest.knowledge(*module.SERIES)
    held = past.known().series
    if missing := [id for id in module.SERIES if id not in held]:
        example = environment.packaged("examples") / f"{paper}.toml"
        raise UsageError(
            f"this paper needs {', '.join(missing)}, which the store lacks. "
            f"Poll them with: nowcast run --once --config {example}"
        )
    study = module.experiment(past, seed=backtest.seed, jobs=backtest.jobs, progress=progress)
    drawings: dict[str, Drawing] = {
        heading: partial(_bars, figures)
        for heading, table in study.tables.items()
        if (figures := _figures(table)).shape[1] and 1 < len(figures) <= MOST_BARS
    }
    if isinstance(study, RecessionStudy):
        drawings = recession_figures.of_paper(study.exhibits) | drawings
    return Result(f"paper {paper}", study, drawings)


def _figures(table: pd.DataFrame) -> pd.DataFrame:
    numbers = by_subject(table).select_dtypes("float").dropna(axis="columns", how="all")
    return numbers.iloc[:, :MOST_PANELS]


def _bars(figures: pd.DataFrame, figure: Figure) -> None:
    """A panel for each column, since their units differ."""
    figure.set_size_inches(4 + 1.8 * figures.shape[1], 1.5 + 0.28 * len(figures))
    panels = figure.subplots(1, figures.shape[1], sharey=True, squeeze=False)[0]
    for axes, (name, values) in zip(panels, figures.items(), strict=True):
        bars = axes.barh(range(len(values)), values)
        axes.bar_label(
            bars,
            [f"{v:,.0f}" if abs(v) >= 1000 else f"{v:.3g}" for v in values],
            padding=2,
            fontsize=7,
        )
        axes.margins(x=0.3)
        axes.set_title(name, fontsize=9, wrap=True)
    panels[0].set_yticks(range(len(figures)), figures.index)
    panels[0].invert_yaxis()
