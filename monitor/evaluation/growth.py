"""Growth models on the eve of each release, scored on the periods that they all forecast."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pandas as pd

from models.base import Known, categorise
from models.gdp.nowcast import GdpNowcast
from models.gdp.releases import NAIVE_QUARTERS
from models.gdp.simple import SimpleGdp
from models.growth.target import GrowthModel
from models.papers.protocol import class_scores
from models.papers.study import Study
from monitor.backfill import History
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation.backtest import Backtest, failure_notes, timing_note
from monitor.evaluation.calendar import Calendar
from monitor.evaluation.errors import ERROR_NOTE, accuracy, against_outcomes, samples
from monitor.evaluation.result import Drawing, Result
from storage.records import ForecastRecord

Forecasting = GrowthModel | GdpNowcast | SimpleGdp
MEAN, LAST = "mean of ten years", "last period"


@dataclass(frozen=True)
class Release:
    period: pd.Period
    growth: float
    eve: datetime
    latest: pd.Period
    """The newest period published before it."""
    naive: Mapping[str, float]
    """From the vintage before."""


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
    histories = backtest.run(
        {name: [r.eve for r in releases[h]] for h, names in groups.items() for name in names}
    )
    tables: dict[str, pd.DataFrame] = {}
    drawings: dict[str, Drawing] = {}
    for heading, names in groups.items():
        answered = {name: histories[name] for name in names if histories[name].forecasts}
        own_tables, own_drawings = _score(heading, answered, releases[heading], models)
        tables, drawings = tables | own_tables, drawings | own_drawings
    notes = [
        "Each forecast is made on the day before a release. `1 ahead` is the period then due.",
        *dict.fromkeys(notes),
        timing_note(histories),
        ERROR_NOTE,
        *failure_notes(histories),
    ]
    return Result("growth", Study("Growth models in time order", tables, tuple(notes)), drawings)


def _published(model: Forecasting, known: Known) -> pd.Series:
    """Growth by period, in the model's unit. Empty while the series is too short to have any."""
    if len(known.series.get(model.series, ())) < 2:
        return pd.Series()
    return pd.Series(model.outcomes(known)).rename(pd.Period)


def _releases(calendar: Calendar, model: Forecasting) -> list[Release]:
    releases, before = [], pd.Series()
    for day in (day for day in calendar.days if day <= calendar.end):
        growth = _published(model, calendar.as_of(day))
        if len(before) and len(growth) and growth.index[-1] > before.index[-1]:
            periods = NAIVE_QUARTERS if before.index[-1].freqstr[0] == "Q" else NAIVE_QUARTERS // 4
            naive = {MEAN: before.iloc[-periods:].mean(), LAST: before.iloc[-1]}
            eve = end_of((day - pd.Timedelta(days=1)).date())
            releases.append(
                Release(growth.index[-1], growth.iloc[-1], eve, before.index[-1], naive)
            )
        before = growth
    if not releases:
        raise UsageError(f"{model.series} has no release between --from and --to. Widen them.")
    return releases


def _score(
    heading: str,
    histories: Mapping[str, History],
    releases: Sequence[Release],
    models: Mapping[str, Forecasting],
) -> tuple[dict[str, pd.DataFrame], dict[str, Drawing]]:
    actual = pd.Series({str(release.period): release.growth for release in releases})
    by_eve = {release.eve: release for release in releases}
    made: dict[int, dict[str, dict[str, ForecastRecord]]] = defaultdict(lambda: defaultdict(dict))
    for name, history in histories.items():
        for f in history.forecasts:
            if f.target in actual:
                made[(pd.Period(f.target) - by_eve[f.as_of].latest).n][name][f.target] = f
    tables: dict[str, pd.DataFrame] = {}
    drawings: dict[str, Drawing] = {}
    for steps, by_model in sorted(made.items()):
        records = pd.DataFrame(by_model).dropna()
        if records.empty:
            continue
        model = models[records.columns[0]]
        naive = pd.DataFrame([by_eve[f.as_of].naive for f in records.iloc[:, 0]], records.index)
        calls = naive.join(records.map(lambda f: f.value))
        said = naive.map(categorise, band=model.band).join(records.map(lambda f: f.category))
        for words, sample in samples(calls).items():
            table, title = accuracy(sample, actual, steps), f"{heading}: {steps} ahead{words}"
            table["category F1"] = [
                _f1(said.loc[sample.index, name], actual, models.get(name, model).band)
                for name in table["forecaster"]
            ]
            tables[title] = table.drop(columns="first row's RMSE")
            if steps == 1:
                drawings[title] = partial(against_outcomes, sample, actual, model.unit)
    return tables, drawings


def _f1(said: pd.Series, actual: pd.Series, band: float) -> float:
    truth = [categorise(growth, band) for growth in actual.loc[said.index]]
    return class_scores(truth, said.tolist())["F1"]
