"""The models and rules, tried on other data than the store holds. Nothing is stored."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from alerts.outlook import Outlook
from alerts.rules.base import Rule, State
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.forecaster import Answer, Forecaster
from storage.forecasts import FitRecord

BISECTIONS = 10


@dataclass(frozen=True)
class Baseline:
    """What a trial starts from: the data, what the models say on it, and their fits."""

    data: DataAsOf
    outlook: Outlook
    """It holds as many days of forecasts as the rules look back over."""
    fits: Mapping[str, tuple[Forecaster, FitRecord]]
    """The models that can be run again."""

    def rules_on(self, changed: Collection[str]) -> dict[str, Rule]:
        """Return the rules on the economy that these series bear on."""
        config, found = self.data.config, {}
        for name, rule in config.rules.items():
            reads = list(rule.series_ids)
            for model in rule.models:
                reads += config.models[model].model.reads
            can_run = self.fits.keys() >= set(rule.models)
            if not rule.about_monitor and can_run and config.reads_any(reads, changed):
                found[name] = rule
        return found


@dataclass(frozen=True)
class Trial:
    """A baseline with some series replaced. Each model is run at most once."""

    baseline: Baseline
    overrides: Mapping[str, pd.Series]
    _answers: dict[str, Answer] = field(default_factory=dict, init=False)

    def answer(self, model: str) -> Answer:
        if model not in self._answers:
            forecaster, fit = self.baseline.fits[model]
            moment = self.baseline.data.moment
            self._answers[model] = forecaster.answer(moment, fit, overrides=self.overrides)
        return self._answers[model]

    def trips(self, rule: Rule) -> bool:
        """Return whether a rule that is not yet tripped would be, without waiting to persist."""
        rule, today = rule.model_copy(update={"persist": 1}), self.baseline.outlook
        settled, _ = rule.step(State(), today)
        paths = {}
        for model in rule.models:
            tried_forecasts = self.answer(model).forecasts
            paths[model] = [*today.forecasts[model], *tried_forecasts] if tried_forecasts else []
        data = replace(self.baseline.data, overrides=self.overrides)
        tried = today.at(today.now, paths, partial(data.recent, days=rule.window_days))
        _, event = rule.step(State(labels=settled.labels, marker="today"), tried)
        return event is not None


def turning_point(
    test: Callable[[float], bool], near: float, far: float, within: float = 0.0
) -> float | None:
    """Return the value between two at which a test changes its answer, or None if it does not."""
    here = test(near)
    if test(far) == here:
        return None
    for _ in range(BISECTIONS):
        if abs(far - near) <= within:
            break
        middle = (near + far) / 2
        if test(middle) == here:
            near = middle
        else:
            far = middle
    return (near + far) / 2
