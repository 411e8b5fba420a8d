"""Answers worked out on demand from the published history. Nothing is stored or sent."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from alerts import words
from alerts.explain import Change, change_table, merged
from alerts.outlook import PSEUDO_REAL_TIME
from alerts.situation import Situation
from models.base import ModelError
from monitor import environment
from monitor.config.schema import Config
from monitor.forecasting.fits import FitCache
from monitor.forecasting.forecaster import ROUNDING, Answer, Forecaster
from monitor.forecasting.knowledge import Knowledge
from storage import forecasts, history
from storage.archive import Archive
from storage.calendar import status_of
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

    def as_text(self, situation: Situation, info: ModelInfo) -> str:
        move, situation = self.change, replace(situation, models={info.name: info})
        name = "Recession odds" if info.role == "recession" else f"{move.after.target} {info.title}"
        ends = [
            f"{words.level(f.value, info.quantity)} on {f.as_of:%Y-%m-%d}"
            for f in (move.before, move.after)
        ]
        lines = [f"{name}: {' -> '.join(ends)}, {words.points(move.size, info.quantity)} points"]
        lines += [
            f"  {row}" for row in change_table(situation, move, most=len(move.parts)).splitlines()
        ]
        if self.steps:
            lines.append(f"Summed over {words.count(self.steps, 'stored update')}.")
        if move.before.pseudo_real_time or move.after.pseudo_real_time:
            lines.append(PSEUDO_REAL_TIME)
        return "\n".join([*lines, ""])


class Questions:
    def __init__(self, config: Config, home: Path, db: Connection) -> None:
        self.config, self.db = config, db
        self.archive = Archive(db, settings=config.series_settings)
        self._fits = FitCache(home, writable=False)

    def at_hand(self, model: str, moment: datetime) -> bool:
        """Whether it can answer without a slow fit."""
        forecaster = self.forecaster(model)
        return not forecaster.model.slow or self._fits.has(forecaster.due_fit(moment))

    def forecaster(self, model: str) -> Forecaster:
        return Forecaster(self.config, model, self.archive, self._fits)

    def as_of(self, moment: datetime, models: Iterable[str]) -> Situation:
        return self.situation(moment, [self.forecaster(name).answer(moment) for name in models])

    def situation(self, moment: datetime, answers: Sequence[Answer]) -> Situation:
        knowledge = Knowledge(self.config, self.archive, list(self.config.series), moment)
        state = knowledge.known()
        # Cut from a later vintage, a peer would show its final call on a day before it made it.
        known, hidden = (
            state.series,
            state.pseudo.intersection(self.config.general.headline.gdp_peers),
        )
        series = {id: status_of(s, known.get(id)) for id, s in self.config.series_settings.items()}
        return Situation(
            moment,
            {answer.run.model: self.config.model_infos[answer.run.model] for answer in answers},
            {answer.run.model: answer.forecasts for answer in answers},
            series,
            lambda id: [] if id in hidden else knowledge.recent(id, 0),
            {answer.run.model: answer.run.error for answer in answers if answer.run.error},
            zone=self.config.general.timezone,
        )

    def explain(self, model: str, start: datetime, end: datetime) -> Explained:
        """The change in the forecast of the target that is nearest at `end`.

        Where the history holds both ends, it is the sum of the stored steps between them, as in
        the alerts and in SQL.
        """
        forecaster = self.forecaster(model)
        early = forecaster.answer(start)
        late = forecaster.answer(end, previous=early.forecasts)
        for answer, moment in ((early, start), (late, end)):
            if answer.run.error:
                raise ModelError(f"on {moment:%Y-%m-%d}, {answer.run.error}")
        after = late.forecasts[0]
        before = next((f for f in early.forecasts if f.target == after.target), None)
        if before is None:
            raise ModelError(
                f"{after.target} was not yet being forecast on {start:%Y-%m-%d}; "
                "choose closer dates"
            )
        steps = forecasts.steps(self.db, model, after.target, start, end)
        if _leads_from_to(steps, before, after):
            return Explained(
                Change(before, after, merged([p for f in steps for p in f.parts])), len(steps)
            )
        return Explained(Change(before, after, after.parts), 0)


@contextmanager
def asking(home: Path, config: Path | None) -> Iterator[Questions]:
    settings = environment.config(config, home)
    with history.read(home) as db:
        yield Questions(settings, home, db)


def _leads_from_to(
    steps: Sequence[ForecastRecord], before: ForecastRecord, after: ForecastRecord
) -> bool:
    moved = sum(part.change for forecast in steps for part in forecast.parts)
    gaps = [steps[-1].value - after.value, before.value + moved - after.value] if steps else [1.0]
    return all(abs(gap) < 100 * ROUNDING for gap in gaps)
