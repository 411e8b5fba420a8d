"""Our expectations of prints on the eve of each one, and the desk's own record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from statistics import fmean

import pandas as pd

from models.evaluation_tables import Study
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation.backtest import Backtest
from monitor.evaluation.notes import samples
from monitor.evaluation.result import Result
from monitor.releases.expectations import FORECAST_AS_INPUTS, Expectations
from monitor.releases.levels import next_period, recent_levels
from storage import history, judgements, prints
from storage.market_units import MarketUnit

NAIVE_PRINTS = 12
CLEARLY_BETTER = 0.95
"""An error must be under this share of the better naive forecast's to count as better."""
LAST, MEAN = "last print", f"mean of {NAIVE_PRINTS}"


@dataclass(frozen=True)
class ScoredPrint:
    """One first print, with the errors of what was expected on its eve."""

    series: str
    period: date
    error: float
    last_error: float
    mean_error: float
    in_range: bool
    pseudo_real_time: bool


def evaluate(backtest: Backtest) -> Result:
    config = backtest.config
    quoted = [
        id for id in config.quoted if config.series_settings[id].frequency in FORECAST_AS_INPUTS
    ]
    scored: list[ScoredPrint] = []
    for done, series in enumerate(quoted):
        backtest.progress(done / len(quoted))
        scored += _first_prints(backtest, series)
    backtest.progress(1.0)
    tables, notes = dict[str, pd.DataFrame](), []
    if scored:
        every = pd.DataFrame(map(vars, scored))
        for words, sample in samples(every.set_index("period")).items():
            tables[f"On the eve{words}"] = _scorecard(backtest, sample)
        notes = _notes(every, next(iter(tables.values())))
    tables |= _desk_record(backtest)
    if not tables:
        raise UsageError(
            "there is no print to score. That takes vintages of a weekly or monthly series with "
            "a `unit`: import some, or widen --from and --to."
        )
    return Result("prints", Study("Expected prints: the backtest", tables, tuple(notes)))


def _first_prints(backtest: Backtest, series: str) -> Iterator[ScoredPrint]:
    """Score each period that a true vintage added, against what the day before had expected."""
    data, unit = backtest.data_as_of(), backtest.config.unit_of(series)
    for day in data.vintage_days(series)[1:]:
        if not (backtest.start or date.min) <= day.date() <= (backtest.end or date.max):
            continue
        eve = data.until(end_of((day - pd.Timedelta(days=1)).date()))
        before, after = eve.values(series), data.until(end_of(day.date())).values(series)
        if before is None or after is None:
            continue
        period = next_period(before, backtest.config.series_settings[series].frequency)
        first, past = unit.print_of(recent_levels(after), period), _last_prints(unit, before)
        expected = Expectations(eve, {}).of(series) if first is not None and past else None
        if first is None or expected is None or expected.low80 is None or expected.high80 is None:
            continue
        reads = backtest.config.models[expected.model].model.reads if expected.model else [series]
        yield ScoredPrint(
            series,
            period,
            expected.expected - first,
            past[-1] - first,
            fmean(past) - first,
            expected.low80 <= first <= expected.high80,
            bool(replace(eve, ids=reads).known().pseudo & set(backtest.config.release_of)),
        )


def _last_prints(unit: MarketUnit, values: pd.Series) -> list[float]:
    levels = recent_levels(values)
    found = [unit.print_of(levels, period) for period in list(levels)[-NAIVE_PRINTS:]]
    return [value for value in found if value is not None]


def _scorecard(backtest: Backtest, scored: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for series, own in scored.groupby("series", sort=False):
        ours, last, mean = own[["error", "last_error", "mean_error"]].abs().mean()
        settings = backtest.config.series_settings[series]
        rows.append(
            {
                "series": settings.title,
                "unit": settings.unit,
                "prints": len(own),
                "MAE": ours,
                LAST: last,
                MEAN: mean,
                "beats both": "yes" if ours < CLEARLY_BETTER * min(last, mean) else "no",
                "in 80% range": own["in_range"].mean(),
            }
        )
    return pd.DataFrame(rows)


def _notes(scored: pd.DataFrame, scorecard: pd.DataFrame) -> list[str]:
    first, last = scored["period"].min(), scored["period"].max()
    notes = [
        f"{len(scored):,} first prints, for {first:%b %Y} to {last:%b %Y}. MAE is our mean "
        f"absolute error, in the series' unit. `{LAST}` and `{MEAN}` are the same for two naive "
        f"forecasts, and to beat them takes an error {1 - CLEARLY_BETTER:.0%} smaller.",
        f"The 80% ranges held {scored['in_range'].mean():.0%} of all the prints.",
    ]
    no_better = scorecard.loc[scorecard["beats both"] == "no", "series"]
    if len(no_better):
        notes.append(f"No better than a naive forecast: {', '.join(no_better)}.")
    if scored["pseudo_real_time"].any():
        notes.append(
            f"Pseudo-real-time: {scored['pseudo_real_time'].sum():,} of the expectations were made "
            "when some other indicator had no vintage that old, and read its revised data."
        )
    return notes


def _desk_record(backtest: Backtest) -> dict[str, pd.DataFrame]:
    """Return the errors of the consensus and of judgements, beside ours on the same occasions."""
    with history.read(backtest.home) as db:
        printed, judged = prints.since(db, datetime.min), judgements.errors(db)
    both = []
    for each in printed:
        if each.consensus is not None and each.expected is not None:
            name = f"{each.series} ({each.unit})"
            both.append((name, each.expected - each.value, each.consensus - each.value))
    tables = {}
    if both:
        tables["The consensus"] = _mean_errors(both, ["series", "our MAE", "consensus MAE"])
    if judged:
        tables["Judgements"] = _mean_errors(judged, ["model", "model's MAE", "judged MAE"])
    return tables


def _mean_errors(errors: list[tuple[str, float, float]], columns: list[str]) -> pd.DataFrame:
    by_name = pd.DataFrame(errors, columns=columns).set_index(columns[0]).abs().groupby(level=0)
    return by_name.mean().assign(count=by_name.size()).reset_index()
