"""What if an input were different: every model that reads it, and where each rule would trip."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path

import pandas as pd

from alerts.outlook import Outlook
from alerts.rules.base import Rule, State
from alerts.rules.health import HealthRule
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.forecaster import Answer
from monitor.service.forecast import ModelRunner, open_models
from monitor.service.whatif_inputs import InputChange, read_change
from storage import forecasts

# In standard deviations of the input, either side of the scenario.
SEARCH_STEPS = (0.5, 2, 6)
BISECTIONS = 10
RECENT_VALUES = 2600
"""The standard deviation is of this many: ten years of a daily series."""

TripTest = Callable[[tuple[float, ...]], bool]
"""Whether a rule trips, given a value for each changed input."""


@dataclass(frozen=True)
class Trip:
    rule: str
    tripped: bool
    """Whether it trips in the scenario, without waiting for persistence."""
    at: Mapping[str, float | None]
    """For each input, the nearest value at which that changes, the others staying as set."""
    trips_above: Mapping[str, bool]
    """Which side of that value trips the rule."""


@dataclass(frozen=True)
class WhatIf:
    changes: Sequence[InputChange]
    baseline: Outlook
    outcome: Outlook
    trips: Sequence[Trip]
    warnings: Sequence[str]


def run(home: Path, config: Config, now: datetime, changes: Sequence[str]) -> WhatIf:
    """Return the outlook with and without some changes, each written as `ads=-3` is."""
    with open_models(home, config) as runner:
        tried = Scenario(runner, now, changes)
        return WhatIf(tried.changes, tried.baseline, tried.outcome, tried.trips(), tried.warnings())


class Scenario:
    """Runs the models and rules on changed inputs, at the chosen values and at others nearby."""

    def __init__(self, runner: ModelRunner, now: datetime, changes: Sequence[str]) -> None:
        self._runner, self._config, self._now = runner, runner.config, now
        self.changes = [read_change(text, self._data_as_of({})) for text in changes]
        if len({change.input.series for change in self.changes}) < len(self.changes):
            raise UsageError("one input is given twice; keep one")
        names = list(self._config.main_models)
        for name, entry in self._config.models.items():
            if name not in names and self._reads(entry.model.reads) and runner.is_quick(name, now):
                names.append(name)
        self._answer = cache(self._run_model)
        self._forecasters, self._today = {}, {}
        for name in names:
            self._forecasters[name] = runner.forecaster(name)
            self._today[name] = runner.answer(name, now)
        self.baseline = runner.outlook(now, list(self._today.values()))
        self._chosen = tuple(change.value for change in self.changes)
        self._answers = [self._answer(name, self._chosen) for name in names]
        self.outcome = runner.outlook(now, self._answers)

    def warnings(self) -> list[str]:
        """Return where the scenario goes beyond an input's history or a model's training."""
        warnings = [change.warning for change in self.changes if change.warning]
        for answer in self._answers:
            warnings += answer.extrapolations
        return list(dict.fromkeys(warnings))

    def trips(self) -> list[Trip]:
        """Return each rule that the scenario bears on: whether it trips, and its tipping points."""
        found = []
        for name, rule in self._config.rules.items():
            reads = list(rule.series_ids)
            for model in rule.models:
                reads += self._config.models[model].model.reads
            if not isinstance(rule, HealthRule) and self._reads(reads):
                found.append(self._trip(name, rule, reads))
        return found

    def _trip(self, name: str, rule: Rule, reads: Sequence[str]) -> Trip:
        trips = self._trip_test(rule)
        tripped, edges, trips_above = trips(self._chosen), {}, {}
        for position, change in enumerate(self.changes):
            if not self._reads(reads, [change]):
                continue
            spread = float(change.history.tail(RECENT_VALUES).std())
            edge = _boundary(partial(self._trips_at, trips, position), change.value, spread)
            edges[change.name] = edge
            if edge is not None:
                trips_above[change.name] = (change.value > edge) == tripped
        return Trip(name, tripped, edges, trips_above)

    def _trips_at(self, trips: TripTest, position: int, value: float) -> bool:
        """Return whether a rule trips with one input at another value, and the rest as set."""
        values = list(self._chosen)
        values[position] = value
        return trips(tuple(values))

    def _trip_test(self, rule: Rule) -> TripTest:
        rule = rule.model_copy(update={"persist": 1})
        start = self._now - pd.Timedelta(days=rule.window_days)
        said = forecasts.recent(self._runner.db, start)
        settled = rule.step(State(), self.baseline)[0]
        state = State(labels=settled.labels, marker="today")

        def trips(values: tuple[float, ...]) -> bool:
            paths = {}
            for model in rule.models:
                today = self._today[model].forecasts
                if today:
                    changed = self._answer(model, values).forecasts
                    paths[model] = [*said.get(model, ()), *today, *changed]
            recent = partial(
                self._data_as_of(self._overrides(values)).recent, days=rule.window_days
            )
            outlook = self.baseline.at(self._now, paths, recent)
            return rule.step(state, outlook)[1] is not None

        return trips

    def _run_model(self, model: str, values: tuple[float, ...]) -> Answer:
        if not self._reads(self._config.models[model].model.reads):
            return self._today[model]
        return self._forecasters[model].answer(
            self._now, self._today[model].fit, overrides=self._overrides(values)
        )

    def _overrides(self, values: tuple[float, ...]) -> dict[str, pd.Series]:
        overrides = {}
        for change, value in zip(self.changes, values, strict=True):
            overrides[change.input.series] = replace(change, value=value).values
        return overrides

    def _data_as_of(self, overrides: Mapping[str, pd.Series]) -> DataAsOf:
        return DataAsOf(self._config, self._runner.archive, (), self._now, overrides)

    def _reads(self, ids: Sequence[str], changes: Sequence[InputChange] = ()) -> bool:
        """Return whether any of these series is changed, or is derived from one that is."""
        changed = {change.input.series for change in changes or self.changes}
        for id in ids:
            formula = self._config.formula(id)
            if id in changed or (formula and self._reads(formula.names, changes)):
                return True
        return False


def _boundary(test: Callable[[float], bool], start: float, scale: float) -> float | None:
    """Return the nearest value either side of `start` at which `test` gives the other answer."""
    here = test(start)
    for step in SEARCH_STEPS:
        edges = []
        for far in (start - step * scale, start + step * scale):
            if test(far) != here:
                near = start
                for _ in range(BISECTIONS):
                    middle = (near + far) / 2
                    if test(middle) == here:
                        near = middle
                    else:
                        far = middle
                edges.append((near + far) / 2)
        if edges:
            return min(edges, key=lambda edge: abs(edge - start))
    return None
