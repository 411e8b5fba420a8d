"""Growth models on the eve of each release, scored on the periods that they all forecast."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pandas as pd

from models.accuracy import accuracy
from models.evaluation_tables import Study
from models.first_releases import FirstRelease, first_prints, first_releases
from models.growth.base import TargetModel
from models.growth.gdp.nowcast import GdpNowcast
from models.growth.gdp.pooled import PooledGdp
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation.backtest import Backtest
from monitor.evaluation.figures import against_outcomes
from monitor.evaluation.notes import ERROR_NOTE, failure_notes, samples, timing_note
from monitor.evaluation.publication_days import PublicationDays
from monitor.evaluation.result import Drawing, Result
from monitor.forecasting.weekly_history import History

MEAN, LAST = "mean of ten years", "last period"


@dataclass(frozen=True)
class Comparison:
    """Models of one series in one unit, and the releases that they are scored on."""

    heading: str
    names: list[str]
    first: TargetModel
    releases: dict[str, FirstRelease]
    notes: tuple[str, ...]


def evaluate(backtest: Backtest) -> Result:
    comparisons = list(_comparisons(backtest))
    eves: dict[str, list[datetime]] = {}
    sample_notes: list[str] = []
    for comparison in comparisons:
        for name in comparison.names:
            eves[name] = list(map(_eve, comparison.releases.values()))
        sample_notes += comparison.notes
    histories = backtest.run(eves)
    tables: dict[str, pd.DataFrame] = {}
    drawings: dict[str, Drawing] = {}
    for comparison in comparisons:
        actual, first = first_prints(comparison.releases), comparison.first
        own = {name: histories[name] for name in comparison.names}
        for steps, calls in _by_steps_ahead(own, comparison.releases).items():
            for words, sample in samples(calls).items():
                title = f"{comparison.heading}: {steps} ahead{words}"
                table = accuracy(sample, actual, band=first.band, seed=backtest.seed, steps=steps)
                tables[title] = table.drop(columns="first row's RMSE")
                if steps == 1:
                    drawings[title] = partial(against_outcomes, sample, actual, first.unit)
    notes = (
        "Each forecast is made on the day before a release. `1 ahead` is the period then due.",
        *dict.fromkeys(sample_notes),
        timing_note(histories),
        ERROR_NOTE,
        *failure_notes(histories),
    )
    return Result("growth", Study("Growth models in time order", tables, notes), drawings)


def _comparisons(backtest: Backtest) -> Iterator[Comparison]:
    models = backtest.models_of(TargetModel)  # type: ignore[type-abstract]
    challengers = [name for name in models if not isinstance(models[name], GdpNowcast | PooledGdp)]
    groups: dict[str, list[str]] = defaultdict(list)
    for name in backtest.chosen(list(models), challengers or list(models), "growth"):
        groups[f"{models[name].series}, {models[name].unit}"].append(name)
    for heading, names in groups.items():
        first = models[names[0]]
        data = backtest.data_as_of(first.series).known()
        first.target.log_growth(data)  # Refuses a series that does not suit the target.
        publications = PublicationDays.of(backtest, first.series)
        notes = (
            publications.outcome_note(first.series),
            f"{heading}: every row's F1 uses the `band` of `{names[0]}`, {first.band:g}.",
        )
        yield Comparison(heading, names, first, _releases(publications, first), notes)


def _releases(publications: PublicationDays, model: TargetModel) -> dict[str, FirstRelease]:
    every = first_releases(publications, model.series, model.outcomes)
    releases = {period: r for period, r in every.items() if r.day <= publications.end}
    if releases:
        return releases
    raise UsageError(f"{model.series} has no release between --from and --to. Widen them.")


def _eve(release: FirstRelease) -> datetime:
    return end_of(release.eve.date())


def _by_steps_ahead(
    histories: Mapping[str, History], releases: Mapping[str, FirstRelease]
) -> dict[int, pd.DataFrame]:
    """Return the naive forecasts and then each model's, for the periods that they all forecast."""
    naive_on = {_eve(release): release.earlier[-1] for release in releases.values()}
    made: dict[int, dict[str, dict[str, float]]] = defaultdict(dict)
    for name, history in histories.items():
        for forecast in history.forecasts:
            if forecast.target in releases:
                naive = naive_on[forecast.as_of]
                calls = made[(pd.Period(forecast.target) - pd.Period(naive.last_period)).n]
                said = {MEAN: naive.mean, LAST: naive.last, name: forecast.value}
                for forecaster, value in said.items():
                    calls.setdefault(forecaster, {})[forecast.target] = value
    tables = {}
    for steps in sorted(made):
        shared = pd.DataFrame(made[steps]).dropna()
        if len(shared):
            tables[steps] = shared
    return tables
