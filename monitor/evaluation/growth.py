"""Growth models on the eve of each release, scored on the periods that they all forecast."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from functools import partial

import pandas as pd

from models.accuracy import accuracy
from models.gdp.nowcast import GdpNowcast
from models.gdp.simple import SimpleGdp
from models.growth.target import GrowthModel
from models.papers.study import Study
from models.releases import FirstRelease, first_releases
from monitor.backfill import History
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation.backtest import Backtest, failure_notes, timing_note
from monitor.evaluation.calendar import Calendar
from monitor.evaluation.comparison import ERROR_NOTE, against_outcomes, samples
from monitor.evaluation.result import Drawing, Result

Forecasting = GrowthModel | GdpNowcast | SimpleGdp
MEAN, LAST = "mean of ten years", "last period"


def evaluate(backtest: Backtest) -> Result:
    entries = backtest.config.models.items()
    models = {name: e.model for name, e in entries if isinstance(e.model, Forecasting)}
    challengers = [name for name, model in models.items() if not isinstance(model, GdpNowcast)]
    groups: dict[str, list[str]] = defaultdict(list)
    for name in backtest.chosen(list(models), challengers or list(models), "growth"):
        groups[f"{models[name].series}, {models[name].unit}"].append(name)
    releases, notes = {}, []
    for heading, (first, *_) in groups.items():
        calendar = Calendar.of(backtest, models[first].series)
        releases[heading] = _releases(calendar, models[first])
        notes.append(calendar.outcome_note(models[first].series))
        notes.append(
            f"{heading}: every row's F1 uses the `band` of `{first}`, {models[first].band:g}."
        )
    histories = backtest.run(
        {
            name: [_eve(r) for r in releases[h].values()]
            for h, names in groups.items()
            for name in names
        }
    )
    tables: dict[str, pd.DataFrame] = {}
    drawings: dict[str, Drawing] = {}
    for heading, names in groups.items():
        answered = {name: histories[name] for name in names if histories[name].forecasts}
        own_tables, own_drawings = _score(
            heading, answered, releases[heading], models[names[0]], backtest.seed
        )
        tables, drawings = tables | own_tables, drawings | own_drawings
    notes = [
        "Each forecast is made on the day before a release. `1 ahead` is the period then due.",
        *dict.fromkeys(notes),
        timing_note(histories),
        ERROR_NOTE,
        *failure_notes(histories),
    ]
    return Result("growth", Study("Growth models in time order", tables, tuple(notes)), drawings)


def _releases(calendar: Calendar, model: Forecasting) -> dict[str, FirstRelease]:
    every = first_releases(calendar, model.series, model.outcomes)
    if releases := {period: r for period, r in every.items() if r.day <= calendar.end}:
        return releases
    raise UsageError(f"{model.series} has no release between --from and --to. Widen them.")


def _eve(release: FirstRelease) -> datetime:
    return end_of((release.day - pd.Timedelta(days=1)).date())


def _score(
    heading: str,
    histories: Mapping[str, History],
    releases: Mapping[str, FirstRelease],
    first: Forecasting,
    seed: int,
) -> tuple[dict[str, pd.DataFrame], dict[str, Drawing]]:
    actual = pd.Series({period: release.growth for period, release in releases.items()})
    tables: dict[str, pd.DataFrame] = {}
    drawings: dict[str, Drawing] = {}
    for steps, calls in _by_steps_ahead(histories, releases).items():
        for words, sample in samples(calls).items():
            title = f"{heading}: {steps} ahead{words}"
            table = accuracy(sample, actual, band=first.band, seed=seed, steps=steps)
            tables[title] = table.drop(columns="first row's RMSE")
            if steps == 1:
                drawings[title] = partial(against_outcomes, sample, actual, first.unit)
    return tables, drawings


def _by_steps_ahead(
    histories: Mapping[str, History], releases: Mapping[str, FirstRelease]
) -> dict[int, pd.DataFrame]:
    """The naive forecasts and then each model's, for the periods that they all forecast."""
    naive_on = {_eve(release): release.earlier[-1] for release in releases.values()}
    made: dict[int, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for name, history in histories.items():
        for f in (f for f in history.forecasts if f.target in releases):
            naive = naive_on[f.as_of]
            calls = made[(pd.Period(f.target) - pd.Period(naive.last_period)).n]
            for forecaster, value in {MEAN: naive.mean, LAST: naive.last, name: f.value}.items():
                calls[forecaster][f.target] = value
    shared = {steps: pd.DataFrame(made[steps]).dropna() for steps in sorted(made)}
    return {steps: calls for steps, calls in shared.items() if len(calls)}
