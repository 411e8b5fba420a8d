"""Why the headline models moved between two moments."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from alerts import formatting
from alerts.explain import Change, change_table, merged
from alerts.outlook import Outlook
from alerts.outlook_text import PSEUDO_REAL_TIME
from models.base import ModelError
from monitor import liveness
from monitor.config.schema import Config
from monitor.forecasting.forecaster import ROUNDING, Answer, Forecaster
from monitor.questions.answers import Questions
from storage import forecasts, history
from storage.records import ForecastRecord, ModelInfo
from storage.rows import Connection


@dataclass(frozen=True)
class Explained:
    change: Change
    steps: int
    """How many stored forecasts it is summed over; 0 if it was worked out in one step."""

    def as_data(self) -> dict[str, Any]:
        before, after = self.change.before, self.change.after
        return {
            "target": after.target,
            "from": before.value,
            "to": after.value,
            "change": self.change.size,
            "parts": sorted(self.change.parts, key=lambda part: -abs(part.change)),
            "stored_steps": self.steps,
            "pseudo_real_time": before.pseudo_real_time or after.pseudo_real_time,
        }

    def as_text(self, outlook: Outlook, infos: Mapping[str, ModelInfo]) -> str:
        info = infos[self.change.after.model]
        move, outlook = self.change, replace(outlook, models={info.name: info})
        name = "Recession odds" if info.role == "recession" else f"{move.after.target} {info.title}"
        ends = [
            f"{formatting.level(f.value, info.quantity)} on {f.as_of:%Y-%m-%d}"
            for f in (move.before, move.after)
        ]
        lines = [
            f"{name}: {' -> '.join(ends)}, {formatting.points(move.size, info.quantity)} points"
        ]
        lines += [
            f"  {row}" for row in change_table(outlook, move, most=len(move.parts)).splitlines()
        ]
        if self.steps:
            lines.append(f"Summed over {formatting.count(self.steps, 'stored update')}.")
        if move.before.pseudo_real_time or move.after.pseudo_real_time:
            lines.append(PSEUDO_REAL_TIME)
        return "\n".join([*lines, ""])


def explain_headlines(
    questions: Questions, start: datetime, end: datetime
) -> dict[str, Explained | str]:
    """By role: the change, or why it cannot be given."""
    headline, found = questions.config.general.headline, dict[str, Explained | str]()
    models = {"recession": headline.recession, "gdp": headline.gdp}
    begun = {
        model: _on_another_core(questions, model, start)
        for model in models.values()
        if model and _needs_two_slow_fits(questions, model, start, end)
    }
    for role, model in models.items():
        try:
            if model is None:
                raise ModelError(f"the config names no `headline.{role}` model")
            ends = _both_ends(questions.forecaster(model), start, end, begun.get(model))
            found[role] = _explain(questions.db, *ends)
        except ModelError as error:
            found[role] = str(error)
    return found


def _needs_two_slow_fits(questions: Questions, model: str, start: datetime, end: datetime) -> bool:
    forecaster = questions.forecaster(model)
    one_fit = forecaster.due_fit(start) == forecaster.due_fit(end)
    return not (one_fit or questions.at_hand(model, start) or questions.at_hand(model, end))


def _on_another_core(questions: Questions, model: str, moment: datetime) -> "Future[Answer]":
    pool = ProcessPoolExecutor(1, get_context("spawn"), liveness.die_with_parent)
    answer = pool.submit(_answer, questions.config, questions.home, model, moment)
    pool.shutdown(wait=False)  # Its process ends as soon as it is done.
    return answer


def _answer(config: Config, home: Path, model: str, moment: datetime) -> Answer:
    with history.read(home) as db:
        return Questions(config, home, db).forecaster(model).answer(moment)


def _both_ends(
    forecaster: Forecaster, start: datetime, end: datetime, begun: "Future[Answer] | None"
) -> tuple[ForecastRecord, ForecastRecord]:
    """The forecasts of the target that is nearest at `end`."""
    if begun:
        with suppress(Exception):  # Meanwhile, the later fit. `answer` reports any failure.
            forecaster.fitted(forecaster.due_fit(end))
    early = begun.result() if begun else forecaster.answer(start)
    late = forecaster.answer(end, previous=early.forecasts)
    for answer, moment in ((early, start), (late, end)):
        if answer.run.error:
            raise ModelError(f"on {moment:%Y-%m-%d}, {answer.run.error}")
    after = late.forecasts[0]
    before = next((f for f in early.forecasts if f.target == after.target), None)
    if before is None:
        raise ModelError(
            f"{after.target} was not yet being forecast on {start:%Y-%m-%d}; choose closer dates"
        )
    return before, after


def _explain(db: Connection, before: ForecastRecord, after: ForecastRecord) -> Explained:
    """Where the history holds both ends, the sum of the stored steps, as in alerts and in SQL."""
    steps = forecasts.steps(db, after.model, after.target, before.as_of, after.as_of)
    if _leads_from_to(steps, before, after):
        parts = merged([part for forecast in steps for part in forecast.parts])
        return Explained(Change(before, after, parts), len(steps))
    return Explained(Change(before, after, after.parts), 0)


def _leads_from_to(
    steps: Sequence[ForecastRecord], before: ForecastRecord, after: ForecastRecord
) -> bool:
    moved = sum(part.change for forecast in steps for part in forecast.parts)
    gaps = [steps[-1].value - after.value, before.value + moved - after.value] if steps else [1.0]
    return all(abs(gap) < 100 * ROUNDING for gap in gaps)
