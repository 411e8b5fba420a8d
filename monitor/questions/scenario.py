"""What if an input were different: every model that reads it, and where each rule would trip."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

import pandas as pd

from alerts.rules.base import Rule, State
from alerts.rules.health import HealthRule
from monitor.errors import UsageError
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.forecaster import Answer
from monitor.questions.answers import Questions
from monitor.questions.changes import Setting, read_change
from storage import forecasts

# In standard deviations of the input, either side of the scenario.
SEARCH_STEPS = (0.5, 2, 6)
BISECTIONS = 10


@dataclass(frozen=True)
class Trip:
    rule: str
    tripped: bool
    """In the scenario, without waiting for persistence."""
    at: Mapping[str, float | None]
    """For each input, the nearest value at which that changes, the others staying as set."""
    trips_above: Mapping[str, bool]
    """Which side of that value trips the rule."""


class Scenario:
    def __init__(self, questions: Questions, now: datetime, changes: Sequence[str]) -> None:
        self._questions, self._config, self._now = questions, questions.config, now
        self.settings = [read_change(text, self._data_as_of({})) for text in changes]
        if len({setting.input.series for setting in self.settings}) < len(self.settings):
            raise UsageError("one input is given twice; keep one")
        touched = [
            name
            for name, entry in self._config.models.items()
            if self._reads(entry.model.reads) and questions.at_hand(name, now)
        ]
        names = list(dict.fromkeys([*self._config.main_models, *touched]))
        self._forecasters = {name: questions.forecaster(name) for name in names}
        self._answer = cache(self._work_out)
        self._today = {name: f.answer(now) for name, f in self._forecasters.items()}
        self.baseline = questions.outlook(now, list(self._today.values()))
        chosen = tuple(setting.value for setting in self.settings)
        self.outcome = questions.outlook(now, [self._answer(name, chosen) for name in names])

    def warnings(self) -> list[str]:
        notes = (
            note
            for name in self.outcome.models
            for f in self.outcome.targets(name)
            for note in f.notes
        )
        ranges = [note for note in notes if "training range" in note]
        return list(dict.fromkeys([*filter(None, (s.warning for s in self.settings)), *ranges]))

    def trips(self) -> list[Trip]:
        chosen, found = tuple(setting.value for setting in self.settings), []
        for name, rule in self._config.rules.items():
            reads = [
                *rule.series_ids,
                *(id for m in rule.models for id in self._config.models[m].model.reads),
            ]
            if isinstance(rule, HealthRule) or not self._reads(reads):
                continue
            trips = self._trip_test(rule)
            at = {
                setting.name: _boundary(
                    lambda x, n=n, trips=trips: trips((*chosen[:n], x, *chosen[n + 1 :])),  # type: ignore[misc]
                    setting.value,
                    float(setting.history.tail(2600).std()),
                )
                for n, setting in enumerate(self.settings)
                if self._reads(reads, [setting])
            }
            tripped, values = trips(chosen), {s.name: s.value for s in self.settings}
            sides = {k: (values[k] > edge) == tripped for k, edge in at.items() if edge is not None}
            found.append(Trip(name, tripped, at, sides))
        return found

    def _trip_test(self, rule: Rule) -> Callable[[tuple[float, ...]], bool]:
        rule = rule.model_copy(update={"persist": 1})
        start = self._now - pd.Timedelta(days=rule.window_days)
        said = forecasts.recent(self._questions.db, start)
        settled = rule.step(State(), self.baseline)[0]
        state = State(labels=settled.labels, marker="today")

        def trips(values: tuple[float, ...]) -> bool:
            paths = {
                m: [*said.get(m, ()), *self._today[m].forecasts, *self._answer(m, values).forecasts]
                for m in rule.models
            }
            data_as_of = self._data_as_of(self._overrides(values))
            outlook = replace(
                self.baseline,
                forecasts=paths,
                values=lambda id: data_as_of.recent(id, rule.window_days),
            )
            return rule.step(state, outlook)[1] is not None

        return trips

    def _work_out(self, model: str, values: tuple[float, ...]) -> Answer:
        if not self._reads(self._config.models[model].model.reads):
            return self._today[model]
        return self._forecasters[model].answer(
            self._now, self._today[model].fit, overrides=self._overrides(values)
        )

    def _overrides(self, values: tuple[float, ...]) -> dict[str, pd.Series]:
        return {
            s.input.series: replace(s, value=value).values
            for s, value in zip(self.settings, values, strict=True)
        }

    def _data_as_of(self, overrides: Mapping[str, pd.Series]) -> DataAsOf:
        return DataAsOf(self._config, self._questions.archive, (), self._now, overrides)

    def _reads(self, ids: Sequence[str], settings: Sequence[Setting] = ()) -> bool:
        changed = {setting.input.series for setting in settings or self.settings}
        return any(
            id in changed
            or ((formula := self._config.formula(id)) and self._reads(formula.names, settings))
            for id in ids
        )


def _boundary(test: Callable[[float], bool], start: float, scale: float) -> float | None:
    """The nearest value either side of `start` at which `test` gives the other answer."""
    here = test(start)
    for step in SEARCH_STEPS:
        edges = []
        for far in (start - step * scale, start + step * scale):
            if test(far) != here:
                near = start
                for _ in range(BISECTIONS):
                    middle = (near + far) / 2
                    near, far = (middle, far) if test(middle) == here else (near, middle)
                edges.append((near + far) / 2)
        if edges:
            return min(edges, key=lambda edge: abs(edge - start))
    return None
