"""The GDP nowcast on every Friday with new data, scored against first releases."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from models.base import Forecast
from models.gdp.nowcast import GdpNowcast
from models.gdp.releases import FirstRelease, first_releases
from models.gdp.scoring import NOWCAST, PANDEMIC_YEAR, Call, Scorecard, score
from models.gdp.simple import SimpleGdp
from models.papers.study import Study
from monitor.backfill import History, fridays
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation import peers
from monitor.evaluation.backtest import Backtest, failure_notes, timing_note
from monitor.evaluation.calendar import Calendar
from monitor.evaluation.errors import ERROR_NOTE, accuracy, against_outcomes, samples
from monitor.evaluation.result import Drawing, Result


def evaluate(backtest: Backtest, peer_table: pd.DataFrame | None = None) -> Result:
    config = backtest.config
    suitable = [name for name, entry in config.models.items() if entry.model.unit == "annualised"]
    headline = config.general.headline.gdp
    names = backtest.chosen(suitable, [headline] if headline else suitable[:1], "quarterly GDP")
    model = config.models[names[0]].model
    if not isinstance(model, GdpNowcast | SimpleGdp):
        raise UsageError(f"`{names[0]}` is not a nowcast. Score it with `nowcast evaluate growth`.")
    for name in names:
        if getattr(config.models[name].model, "series", None) != model.series:
            raise UsageError(f"--model: `{name}` does not forecast {model.series}")
    calendar = Calendar.of(backtest, model.series)
    moments = _moments(backtest, names, calendar)
    histories = backtest.run(dict.fromkeys(names, moments))
    releases = first_releases(calendar, model.series)
    first, *others = names
    dated = [
        (pd.Timestamp(f.as_of.date()), Forecast(f.target, f.value, measures=f.measures))
        for f in histories[first].forecasts
    ]
    cards = score(dated, releases, {name: _calls(histories[name]) for name in others}, model.band)
    if not cards:
        reasons = failure_notes(histories) or ["Widen --from and --to."]
        raise UsageError(" ".join([f"`{first}` forecast no quarter since published.", *reasons]))
    if not any(f.target.startswith(PANDEMIC_YEAR) and f.target in releases for _, f in dated):
        cards = cards[:1]
    tables, drawings = _scorecards(cards, first)
    notes = [
        f"{len(moments)} Fridays, {moments[0]:%Y-%m-%d} to {moments[-1]:%Y-%m-%d}. Growth is "
        f"annualised percent. {calendar.outcome_note(model.series)}",
        "Each row scores the last forecast made at least that many days before the release.",
        timing_note(histories),
        *_input_notes(histories[first], model.index),
        ERROR_NOTE,
        *failure_notes(histories),
    ]
    if peer_table is not None:
        calls = {name: _calls(history) for name, history in histories.items()}
        _add_peers(peer_table, calls, releases, tables, drawings)
        notes.append(peers.NOTE)
    return Result("gdp", Study(f"{model.series}: the backtest", tables, tuple(notes)), drawings)


def _moments(backtest: Backtest, names: Sequence[str], calendar: Calendar) -> list[datetime]:
    """A Friday on which the store knew no more than the week before is left out."""
    reads = [id for name in names for id in backtest.config.models[name].model.reads]
    knowledge = backtest.knowledge(*dict.fromkeys(reads))
    moments, last = [], None
    for moment in fridays(calendar.start.date(), end_of(calendar.end.date())):
        if (fingerprint := knowledge.until(moment).fingerprint()) != last:
            moments.append(moment)
        last = fingerprint
    if not moments:
        raise UsageError("there is no Friday between --from and --to. Widen them.")
    return moments


def _calls(history: History) -> list[Call]:
    return [Call(pd.Timestamp(f.as_of.date()), f.target, f.value) for f in history.forecasts]


def _input_notes(history: History, index: str | None) -> list[str]:
    ever = dict.fromkeys(id for forecast in history.forecasts for id in forecast.absent)
    notes = [f"Absent on some or all dates: {', '.join(ever)}."] if ever else []
    if index and any(f.pseudo_real_time and index not in f.absent for f in history.forecasts):
        notes.append(f"Where {index} is a later vintage, it may already reflect the outcome.")
    return notes


def _scorecards(
    cards: Sequence[Scorecard], name: str
) -> tuple[dict[str, pd.DataFrame], dict[str, Drawing]]:
    tables: dict[str, pd.DataFrame] = {}
    drawings: dict[str, Drawing] = {}
    coverage = []
    for card in cards:
        sample = "with 2020" if card.with_2020 else "without 2020"
        rows = [
            {
                "days to release": horizon.days_to_release,
                "forecaster": name if row.forecaster == NOWCAST else row.forecaster,
                "periods": row.quarters,
                "RMSE": row.rmse,
                "RMSE low": row.rmse_interval[0],
                "RMSE high": row.rmse_interval[1],
                "MAE": row.mae,
                "category F1": row.category_f1,
                "p": row.p_value,
            }
            for horizon in card.horizons
            for row in horizon.accuracy
        ]
        if rows:
            heading = f"By days to release, {sample}"
            tables[heading] = pd.DataFrame(rows)
            drawings[heading] = partial(_by_days, tables[heading])
        spans = [
            ("all", card.coverage),
            *((str(h.days_to_release), h.coverage) for h in card.horizons),
        ]
        coverage += [(sample, d, c.forecasts, c.within50, c.within80) for d, c in spans if c]
    if coverage:
        columns = ["sample", "days to release", "forecasts", "in 50% range", "in 80% range"]
        tables["Range coverage"] = pd.DataFrame(coverage, columns=columns)
    return tables, drawings


def _add_peers(
    table: pd.DataFrame,
    calls: Mapping[str, Sequence[Call]],
    releases: Mapping[str, FirstRelease],
    tables: dict[str, pd.DataFrame],
    drawings: dict[str, Drawing],
) -> None:
    actual = peers.outcomes(table, releases)
    for occasion, compared in peers.comparisons(table, calls, releases).items():
        for words, sample in samples(compared).items():
            tables[occasion + words] = accuracy(sample, actual)
            drawings[occasion + words] = partial(against_outcomes, sample, actual, "annualised")


def _by_days(table: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    for n, (name, rows) in enumerate(table.groupby("forecaster", sort=False)):
        axes.plot(rows["days to release"], rows["RMSE"], marker="o", label=name)
        if n == 0:
            axes.fill_between(
                rows["days to release"], rows["RMSE low"], rows["RMSE high"], alpha=0.15
            )
    axes.invert_xaxis()
    axes.set(xlabel="Days to the release", ylabel="RMSE, annualised points", ylim=(0, None))
    figure.legend(loc="outside right center")
