"""`nowcast evaluate`: how well the models would have done."""

import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from click import Choice, IntRange, argument, group, option

from monitor import environment, lazy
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


class Request(NamedTuple):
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
    _run(Request(**request), "recession", latest_week)


@evaluations.command()
@_span_options
@option("--peers", type=PATH, metavar="FILE", help="A CSV table of others' calls, by quarter.")
@_run_options
def gdp(peers: Path | None, **request: Any) -> None:
    """Score the GDP nowcast each week, on the stored vintages."""
    _run(Request(**request), "gdp", peers)


@evaluations.command()
@_span_options
@_run_options
def growth(**request: Any) -> None:
    """Score the other growth models on the eve of each release."""
    _run(Request(**request), "growth")


@evaluations.command()
@_span_options
@option("--peers", type=PATH, metavar="FILE", help="A CSV table of the Cleveland Fed's calls.")
@_run_options
def inflation(peers: Path | None, **request: Any) -> None:
    """Score the inflation nowcasts 1, 10, 20 and 40 days before each release."""
    _run(Request(**request), "inflation", peers)


@evaluations.command()
@day_option("--from", "start", help="The first day of publication to score.")
@day_option("--to", "end", help="The last such day.")
@_run_options
def prints(**request: Any) -> None:
    """Score our expectations of prints, the consensus and your judgements."""
    _run(Request(**request), "prints")


@evaluations.command()
@argument("name", type=Choice(["recession", "us", "uk", "uzbekistan"]))
@_run_options
def paper(name: str, **request: Any) -> None:
    """Rerun a paper's experiment."""
    _run(Request(**request), "paper", name, lambda step: output.warn(f"Done: {step}"))


def _run(request: Request, name: str, *arguments: Any) -> None:
    check_span(request.start, request.end)
    if request.figures:
        request.figures.mkdir(parents=True, exist_ok=True)
    now = utc_now()
    with lazy.terminal.progress() as show:
        result = lazy.evaluation.run(
            name,
            arguments,
            environment.config(request.config, request.home),
            request.home,
            now,
            seed=request.seed,
            jobs=request.jobs,
            models=request.models,
            start=request.start and request.start.date(),
            end=request.end and request.end.date(),
            progress=lambda share: show({_stage(share): share}),
        )
    try:
        if request.json:
            output.as_json(result.as_data())
        else:
            _show(result.as_data())
    finally:  # A reader such as `head` may have closed the output.
        result.save(request.home, now)
    output.warn(f"Stored in the scores view, as evaluation '{result.name}'.")
    if request.figures:
        output.warn(f"Figures written to {request.figures}: {len(result.draw(request.figures))}.")


def _stage(share: float) -> str:
    """Return the progress title. Without a terminal there is no bar, and each title is a line."""
    return "Evaluating" if sys.stderr.isatty() else f"Evaluating, {int(share * 5) / 5:.0%} done"


def _show(result: dict[str, Any]) -> None:
    output.say(f"{result['title']}\n")
    for heading, rows in result["tables"].items():
        if rows:
            output.say(heading)
            _show_table(rows)
        else:
            output.say(f"{heading}: none.\n")
    for note in result["notes"]:
        output.say(note)


def _show_table(rows: list[dict[str, Any]]) -> None:
    numeric = []
    for position, name in enumerate(rows[0]):
        if any(type(row[name]) in (int, float) for row in rows):
            numeric.append(position)
    cells = [list(map(_rounded, row.values())) for row in rows]
    output.table(list(map(str, rows[0])), cells, right=numeric)


def _rounded(cell: Any) -> Any:
    if not isinstance(cell, float):
        return cell
    return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3f}"
