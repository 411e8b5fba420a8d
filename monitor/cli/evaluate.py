"""`nowcast evaluate`: how well the models would have done."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import Choice, IntRange, argument, group, option

from monitor import environment
from monitor.cli import output
from monitor.cli.options import (
    PATH,
    Command,
    check_span,
    config_option,
    day_option,
    home_option,
    json_option,
)
from monitor.clock import utc_now

if TYPE_CHECKING:
    from models.study import Study
    from monitor.evaluation.backtest import Backtest
    from monitor.evaluation.result import Result


@dataclass(frozen=True)
class Request:
    json: bool
    figures: Path | None
    seed: int | None
    jobs: int | None
    home: Path
    config: Path | None
    models: tuple[str, ...] = ()
    start: datetime | None = None
    end: datetime | None = None


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add_all(command: Command) -> Command:
        for add in reversed(options):
            command = add(command)
        return command

    return add_all


_span_options = _together(
    option("--model", "models", multiple=True, help="Score this model. Repeat for more."),
    day_option("--from", "start", help="The first day to forecast on."),
    day_option("--to", "end", help="The last day to forecast on."),
)
_run_options = _together(
    json_option,
    option("--figures", type=PATH, metavar="FOLDER", help="Write PNG figures here."),
    option("--seed", type=IntRange(0, 2**32 - 1), help="Default: 0, and each model's own seed."),
    option("--jobs", type=IntRange(1), help="Processes, up to one a core. Default: that many."),
    home_option,
    config_option,
)


@group("evaluate")
def evaluations() -> None:
    """Score models beside naive baselines, or rerun a paper."""


@evaluations.command()
@_span_options
@option("--latest-week", is_flag=True, help="Read each input's latest week, as the daemon does.")
@_run_options
def recession(latest_week: bool, **request: Any) -> None:
    """Score the recession models each month from 1985.

    It gives AUROC, Brier scores, months of warning and false alarms.
    """
    from monitor.evaluation.recession import evaluate

    _run(Request(**request), lambda backtest: evaluate(backtest, latest_week))


@evaluations.command()
@_span_options
@option("--peers", type=PATH, metavar="FILE", help="A CSV table of others' calls, by quarter.")
@_run_options
def gdp(peers: Path | None, **request: Any) -> None:
    """Score the GDP nowcast each week, on the stored vintages."""
    from monitor.evaluation.gdp import evaluate
    from monitor.evaluation.peers import read

    table = read(peers) if peers else None
    _run(Request(**request), lambda backtest: evaluate(backtest, table))


@evaluations.command()
@_span_options
@_run_options
def growth(**request: Any) -> None:
    """Score the other growth models on the eve of each release."""
    from monitor.evaluation.growth import evaluate

    _run(Request(**request), evaluate)


@evaluations.command()
@argument("name", type=Choice(["recession", "us", "uk", "uzbekistan"]))
@_run_options
def paper(name: str, **request: Any) -> None:
    """Rerun a paper's experiment."""
    from monitor.evaluation.papers import evaluate

    _run(Request(**request), lambda b: evaluate(b, name, lambda step: output.warn(f"Done: {step}")))


def _run(request: Request, evaluate: Callable[["Backtest"], "Result"]) -> None:
    check_span(request.start, request.end)
    if request.figures:
        request.figures.mkdir(parents=True, exist_ok=True)
    now = utc_now()
    result = _evaluated(request, now, evaluate)
    if request.json:
        output.as_json(result.as_data())
    else:
        _show(result.study)
    result.save(request.home, now)
    output.warn(f"Stored in the scores view, as evaluation '{result.name}'.")
    if request.figures:
        output.warn(f"Figures written to {request.figures}: {len(result.draw(request.figures))}.")


def _evaluated(
    request: Request, now: datetime, evaluate: Callable[["Backtest"], "Result"]
) -> "Result":
    from joblib import cpu_count

    from monitor.evaluation.backtest import Backtest
    from storage import history
    from storage.archive import Archive

    config = environment.config(request.config, request.home)
    with history.read(request.home) as db, output.progress() as show:
        backtest = Backtest(
            config,
            request.home,
            Archive(db, settings=config.series_settings),
            now,
            request.models,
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
    from monitor.evaluation.result import with_nulls

    output.say(f"{study.title}\n")
    for heading, table in study.tables.items():
        if table.empty:
            output.say(f"{heading}: none.\n")
            continue
        numeric = [n for n, kind in enumerate(table.dtypes) if kind.kind in "iuf"]
        rows = [[_rounded(cell) for cell in row] for row in with_nulls(table).to_numpy()]
        output.say(heading)
        output.table([str(name) for name in table.columns], rows, right=numeric)
    for note in study.notes:
        output.say(note)


def _rounded(cell: Any) -> Any:
    if not isinstance(cell, float):
        return cell
    return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3f}"
