"""What if an input were different: every model that reads it, and where each rule would trip."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from alerts.outlook import Outlook
from alerts.rules.base import Rule
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.forecasting.scenarios import Trial, turning_point
from monitor.releases.expectations import Expectations
from monitor.releases.scenario_prints import with_prints
from monitor.releases.typed_prints import TypedPrint
from monitor.service.forecast import ModelRunner, open_models
from monitor.service.whatif_inputs import InputChange, PrintChange, read_change

SEARCH_STEPS = (0.5, 2, 6)
"""How far to look for a rule's trip point on each side of the scenario, in usual moves."""

Change = InputChange | PrintChange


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
    changes: Sequence[Change]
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

    def __init__(self, runner: ModelRunner, now: datetime, texts: Sequence[str]) -> None:
        self._config = config = runner.config
        read = [read_change(text, runner.data(now)) for text in texts]
        _refuse_repeats(config, read)
        changed = {id for change in read for id in config.printed_from(change.series)}
        names = list(config.main_models)
        # Challengers of growth load slow libraries, so a scenario of prints alone leaves them out.
        prints_alone = all(isinstance(change, TypedPrint) for change in read)
        for name, entry in config.models.items():
            if name in names or (prints_alone and entry.model.quantity == "growth"):
                continue
            if config.reads_any(entry.model.reads, changed) and runner.is_quick(name, now):
                names.append(name)
        today = {name: runner.answer(name, now) for name in names}
        self._baseline = runner.baseline(now, list(today.values()))
        self.baseline = self._baseline.outlook
        self._expectations = Expectations.in_outlook(self._baseline.data, self.baseline)
        self.changes = [self._explained(change) for change in read]
        self._trial = cache(self._trial_at)
        self._chosen = tuple(change.value for change in self.changes)
        trial = self._trial(self._chosen)
        self._answers = []
        for name, answer in today.items():
            is_touched = config.reads_any(config.models[name].model.reads, changed)
            self._answers.append(trial.answer(name) if is_touched else answer)
        self.outcome = runner.outlook(now, self._answers)

    def warnings(self) -> list[str]:
        """Return where the scenario goes beyond an input's history or a model's training."""
        warnings = [change.warning for change in self.changes if change.warning]
        for answer in self._answers:
            warnings += answer.extrapolations
        return list(dict.fromkeys(warnings))

    def trips(self) -> list[Trip]:
        """Return each rule that the scenario bears on: whether it trips, and its tipping points."""
        rules = self._baseline.rules_on(self._trial(self._chosen).overrides)
        return [self._trip(name, rule) for name, rule in rules.items()]

    def _explained(self, change: InputChange | TypedPrint) -> Change:
        if isinstance(change, TypedPrint):
            return PrintChange.of(change, self._expectations)
        return change

    def _trip(self, name: str, rule: Rule) -> Trip:
        tripped, edges, trips_above = self._trial(self._chosen).trips(rule), {}, {}
        for position, change in enumerate(self.changes):
            if name not in self._baseline.rules_on(self._config.printed_from(change.series)):
                continue
            edge = edges[change.name] = _edge(partial(self._trips_at, rule, position), change)
            if edge is not None:
                trips_above[change.name] = (change.value > edge) == tripped
        return Trip(name, tripped, edges, trips_above)

    def _trips_at(self, rule: Rule, position: int, value: float) -> bool:
        """Return whether a rule trips with one input at another value, and the rest as set."""
        values = list(self._chosen)
        values[position] = value
        return self._trial(tuple(values)).trips(rule)

    def _trial_at(self, values: tuple[float, ...]) -> Trial:
        """Return the trial in which each change has the value in its position."""
        moved, prints = {}, []
        for change, value in zip(self.changes, values, strict=True):
            if isinstance(change, PrintChange):
                prints.append(replace(change.typed, value=value))
            else:
                moved[change.series] = change.moved_to(value)
        tried = with_prints(self._expectations.given(moved), prints)
        return Trial(self._baseline, tried.data.overrides)


def _refuse_repeats(config: Config, changes: Sequence[InputChange | TypedPrint]) -> None:
    seen = set()
    for change in changes:
        period = change.period if isinstance(change, TypedPrint) else None
        for id in config.printed_from(change.series):
            if (id, period) in seen:
                raise UsageError(f"{id} is given twice; keep one")
            seen.add((id, period))


def _edge(test: Callable[[float], bool], change: Change) -> float | None:
    """Return the value at which `test` gives the other answer: toward today's, or else nearest."""
    within = change.typed.unit.precision if isinstance(change, PrintChange) else 0.0
    if change.was is not None:  # A rule may trip in a band, and today's side of it matters most.
        on_the_way = turning_point(test, change.value, change.was, within)
        if on_the_way is not None:
            return on_the_way
    for step in SEARCH_STEPS:
        edges = []
        for sign in (-1, 1):
            far = change.value + sign * step * change.usual_move
            with suppress(UsageError):  # No level prints so low.
                edges.append(turning_point(test, change.value, far, within))
        found = [edge for edge in edges if edge is not None]
        if found:
            return min(found, key=lambda edge: abs(edge - change.value))
    return None
