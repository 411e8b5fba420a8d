"""Why the headline models moved between two moments."""

from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from alerts import formatting
from alerts.explain import Change, change_table
from alerts.outlook import Outlook
from alerts.outlook_text import PSEUDO_REAL_TIME
from models.base import ModelError
from monitor import liveness
from monitor.config.schema import Config
from monitor.forecasting.forecaster import Answer
from monitor.questions.answers import ModelRunner
from storage import history
from storage.records import ModelInfo


def as_data(move: Change) -> dict[str, Any]:
    """A change as `explain --json` gives it."""
    before, after = move.before, move.after
    return {
        "target": after.target,
        "from": before.value,
        "to": after.value,
        "change": move.size,
        "parts": sorted(move.parts, key=lambda part: -abs(part.change)),
        "stored_steps": 0,  # Scripts may read this key. No stored forecast is summed.
        "pseudo_real_time": before.pseudo_real_time or after.pseudo_real_time,
    }


def as_text(move: Change, outlook: Outlook, info: ModelInfo) -> str:
    """A change as `explain` prints it."""
    name = "Recession odds" if info.role == "recession" else f"{move.after.target} {info.title}"
    ends = [
        f"{formatting.forecast_level(end, info.quantity)} on {end.as_of:%Y-%m-%d}"
        for end in (move.before, move.after)
    ]
    lines = [f"{name}: {' -> '.join(ends)}"]
    if not formatting.is_yes_or_no(move.after):
        lines[0] += f", {formatting.points(move.size, info.quantity)} points"
    table = change_table(replace(outlook, models={info.name: info}), move, most=len(move.parts))
    lines += [f"  {row}" for row in table.splitlines()]
    if move.before.pseudo_real_time or move.after.pseudo_real_time:
        lines.append(PSEUDO_REAL_TIME)
    return "\n".join([*lines, ""])


def explain_headlines(
    runner: ModelRunner, start: datetime, end: datetime
) -> dict[str, Change | str]:
    """Each headline's change, or the reason why it cannot be given, by role."""
    headline, found = runner.config.general.headline, dict[str, Change | str]()
    models = {"recession": headline.recession, "gdp": headline.gdp}
    begun = {}
    for model in models.values():
        if model and _needs_two_slow_fits(runner, model, start, end):
            begun[model] = _on_another_core(runner, model, start)
    for role, model in models.items():
        try:
            if model is None:
                raise ModelError(f"the config names no `headline.{role}` model")
            found[role] = _change(runner, model, start, end, begun.get(model))
        except ModelError as error:
            found[role] = str(error)
    return found


def _needs_two_slow_fits(runner: ModelRunner, model: str, start: datetime, end: datetime) -> bool:
    if runner.is_quick(model, start) or runner.is_quick(model, end):
        return False
    return runner.fit(model, start) != runner.fit(model, end)


def _on_another_core(runner: ModelRunner, model: str, moment: datetime) -> "Future[Answer]":
    pool = ProcessPoolExecutor(1, get_context("spawn"), liveness.die_with_parent)
    answer = pool.submit(_answer, runner.config, runner.home, model, moment)
    pool.shutdown(wait=False)  # Its process ends as soon as it is done.
    return answer


def _answer(config: Config, home: Path, model: str, moment: datetime) -> Answer:
    with history.read(home) as db:
        return ModelRunner(config, home, db).answer(model, moment)


def _change(
    runner: ModelRunner, model: str, start: datetime, end: datetime, begun: "Future[Answer] | None"
) -> Change:
    """The change in the target that is nearest at `end`, from one moment straight to the other.

    Stored forecasts play no part: their sum would depend on the path between the two.
    """
    if begun:
        with suppress(Exception):  # Meanwhile, make the later fit. `answer` reports any failure.
            runner.forecaster(model).fitted(runner.fit(model, end))
    early = begun.result() if begun else runner.answer(model, start)
    late = runner.answer(model, end, early.forecasts)
    for answer, moment in ((early, start), (late, end)):
        if answer.run.error:
            raise ModelError(f"on {moment:%Y-%m-%d}, {answer.run.error}")
    after = late.forecasts[0]
    for before in early.forecasts:
        if before.target == after.target:
            return Change(before, after, after.parts)
    raise ModelError(
        f"{after.target} was not yet being forecast on {start:%Y-%m-%d}; choose closer dates"
    )
