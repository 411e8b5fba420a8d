"""`nowcast evaluate`: how well the models would have done."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from monitor import environment
from monitor.cli import output
from monitor.cli.options import ConfigFile, Home, Json, day_option
from monitor.clock import utc_now
from monitor.errors import UsageError

if TYPE_CHECKING:
    from models.papers.study import Study
    from monitor.evaluation.backtest import Backtest
    from monitor.evaluation.result import Result

commands = Typer()
evaluations = Typer(
    help="Score models on the past beside naive baselines, or rerun a paper.", no_args_is_help=True
)
commands.add_typer(evaluations, name="evaluate")

Models = Annotated[list[str] | None, Option("--model", help="Score this model. Repeat for more.")]
Start = Annotated[datetime | None, day_option("--from", "The first day to forecast on.")]
End = Annotated[datetime | None, day_option("--to", "The last day to forecast on.")]
Figures = Annotated[Path | None, Option(metavar="FOLDER", help="Write PNG figures here.")]
Seed = Annotated[
    int | None, Option(min=0, max=2**32 - 1, help="Default: 0, and each model's own seed.")
]
Jobs = Annotated[int | None, Option(min=1, help="Processes, up to one a core. Default: that many.")]


class Paper(StrEnum):
    recession = "recession"
    us = "us"
    uk = "uk"
    uzbekistan = "uzbekistan"


@dataclass(frozen=True)
class Request:
    json: bool
    figures: Path | None
    seed: int | None
    jobs: int | None
    home: Path | None
    config: Path | None
    models: list[str] | None = None
    start: datetime | None = None
    end: datetime | None = None


@evaluations.command()
def recession(
    model: Models = None,
    start: Start = None,
    end: End = None,
    latest_week: Annotated[
        bool,
        Option("--latest-week", help="Read each input's latest week, as the daemon does."),
    ] = False,
    json: Json = False,
    figures: Figures = None,
    seed: Seed = None,
    jobs: Jobs = None,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Score the recession models each month from 1985: AUROC, Brier, warning and false alarms."""
    from monitor.evaluation.recession import evaluate

    request = Request(json, figures, seed, jobs, home, config, model, start, end)
    _run(request, lambda backtest: evaluate(backtest, latest_week))


@evaluations.command()
def gdp(
    model: Models = None,
    start: Start = None,
    end: End = None,
    peers: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV table of others' calls, by quarter.")
    ] = None,
    json: Json = False,
    figures: Figures = None,
    seed: Seed = None,
    jobs: Jobs = None,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Score the GDP nowcast each week, on the vintages that the store holds."""
    from monitor.evaluation.gdp import evaluate
    from monitor.evaluation.peers import read

    table = read(peers) if peers else None
    request = Request(json, figures, seed, jobs, home, config, model, start, end)
    _run(request, lambda backtest: evaluate(backtest, table))


@evaluations.command()
def growth(
    model: Models = None,
    start: Start = None,
    end: End = None,
    json: Json = False,
    figures: Figures = None,
    seed: Seed = None,
    jobs: Jobs = None,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Score the other growth models on the eve of each release."""
    from monitor.evaluation.growth import evaluate

    _run(Request(json, figures, seed, jobs, home, config, model, start, end), evaluate)


@evaluations.command()
def paper(
    name: Annotated[Paper, Argument(help="Which paper.")],
    json: Json = False,
    figures: Figures = None,
    seed: Seed = None,
    jobs: Jobs = None,
    home: Home = None,
    config: ConfigFile = None,
) -> None:
    """Rerun a paper's experiment."""
    from monitor.evaluation.papers import evaluate

    request = Request(json, figures, seed, jobs, home, config)
    _run(request, lambda b: evaluate(b, name.value, lambda step: output.warn(f"Done: {step}")))


def _run(request: Request, evaluate: Callable[["Backtest"], "Result"]) -> None:
    if request.start and request.end and request.start > request.end:
        raise UsageError("--from is after --to; swap them")
    if request.figures:
        request.figures.mkdir(parents=True, exist_ok=True)
    folder, now = environment.home(request.home), utc_now()
    result = _evaluated(request, folder, now, evaluate)
    if request.json:
        output.as_json(result.as_data())
    else:
        _show(result.study)
    result.save(folder, now)
    output.warn(f"Stored in the scores view, as evaluation '{result.name}'.")
    if request.figures:
        output.warn(f"Figures written to {request.figures}: {len(result.draw(request.figures))}.")


def _evaluated(
    request: Request, folder: Path, now: datetime, evaluate: Callable[["Backtest"], "Result"]
) -> "Result":
    from joblib import cpu_count

    from monitor.evaluation.backtest import Backtest
    from storage import history
    from storage.archive import Archive

    config = environment.config(request.config, folder)
    with history.read(folder) as db, output.progress() as show:
        backtest = Backtest(
            config,
            folder,
            Archive(db, settings=config.series_settings),
            now,
            request.models or (),
            request.start.date() if request.start else None,
            request.end.date() if request.end else None,
            jobs=min(request.jobs or cpu_count(), cpu_count()),
            progress=lambda share: show({_stage(share): share}),
        )
        return evaluate(backtest if request.seed is None else backtest.seeded(request.seed))


def _stage(share: float) -> str:
    """Without a terminal there is no bar, and each new title is a line."""
    return "Evaluating" if sys.stderr.isatty() else f"Evaluating, {int(share * 5) / 5:.0%} done"


def _show(study: "Study") -> None:
    output.say(f"{study.title}\n")
    for heading, table in study.tables.items():
        if table.empty:
            output.say(f"{heading}: none.\n")
            continue
        numeric = [n for n, kind in enumerate(table.dtypes) if kind.kind in "iuf"]
        cells = table.astype(object).where(table.notna(), None).to_numpy()
        rows = [[_in_figures(cell) for cell in row] for row in cells]
        output.say(heading)
        output.table([str(name) for name in table.columns], rows, right=numeric)
    for note in study.notes:
        output.say(note)


def _in_figures(cell: Any) -> Any:
    if not isinstance(cell, float):
        return cell
    return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3f}"
