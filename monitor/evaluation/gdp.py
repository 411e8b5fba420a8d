"""The GDP nowcast on every Friday with new data, scored against first releases."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

import pandas as pd

from models.accuracy import accuracy
from models.base import Model, OfGrowth
from models.first_releases import FirstRelease, first_releases
from models.growth.base import TargetModel
from models.growth.gdp.scorecard import Call, before_release, by_days_to_release, coverage
from models.growth.gdp.simple import GdpModel
from models.study import Study
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation import peers
from monitor.evaluation.backtest import Backtest, failure_notes, timing_note
from monitor.evaluation.growth_figures import against_outcomes, rmse_by_days
from monitor.evaluation.publication_days import PublicationDays
from monitor.evaluation.result import Drawing, Result
from monitor.evaluation.samples import ERROR_NOTE, PANDEMIC_YEAR, samples
from monitor.forecasting.backfill import History, fridays


def evaluate(backtest: Backtest, peer_file: Path | None = None) -> Result:
    peer_table = peers.read(peer_file) if peer_file else None
    names, model = _chosen(backtest)
    publications = PublicationDays.of(backtest, model.series)
    moments = _moments(backtest, names, publications)
    histories = backtest.run(dict.fromkeys(names, moments))
    releases = first_releases(publications, model.series, model.outcomes)
    calls = {name: _calls(history) for name, history in histories.items()}
    if not before_release(calls[names[0]], releases):
        reasons = failure_notes(histories) or ["Widen --from and --to."]
        raise UsageError(" ".join([f"`{names[0]}` forecast no quarter since published.", *reasons]))
    tables = _scorecards(calls, releases, model.band, backtest.seed)
    drawings: dict[str, Drawing] = {
        heading: partial(rmse_by_days, table)
        for heading, table in tables.items()
        if "RMSE" in table
    }
    notes = [
        f"{len(moments)} Fridays, {moments[0]:%Y-%m-%d} to {moments[-1]:%Y-%m-%d}. Growth is "
        f"annualised percent. {publications.outcome_note(model.series)}",
        "Each row scores the last forecast made at least that many days before the release.",
        timing_note(histories),
        *_input_notes(histories[names[0]]),
        ERROR_NOTE,
        *failure_notes(histories),
    ]
    if peer_table is not None:
        actual = peers.outcomes(peer_table, releases)
        for occasion, compared in peers.comparisons(peer_table, calls, releases).items():
            for words, sample in samples(compared).items():
                heading = occasion + words
                tables[heading] = accuracy(sample, actual, band=model.band, seed=backtest.seed)
                drawings[heading] = partial(against_outcomes, sample, actual, model.unit)
        notes.append(peers.NOTE)
    return Result("gdp", Study(f"{model.series}: the backtest", tables, tuple(notes)), drawings)


def _chosen(backtest: Backtest) -> tuple[list[str], GdpModel]:
    """Return the models to score, and the first of them, which the others are compared with."""
    config = backtest.config
    suitable = [name for name, entry in config.models.items() if _is_of_gdp(entry.model)]
    headline = config.general.headline.gdp
    names = backtest.chosen(suitable, [headline] if headline else suitable[:1], "quarterly GDP")
    model = config.models[names[0]].model
    if not isinstance(model, GdpModel):
        raise UsageError(f"`{names[0]}` is not a nowcast. Score it with `nowcast evaluate growth`.")
    for name in names:
        other = config.models[name].model
        if not isinstance(other, OfGrowth) or other.series != model.series:
            raise UsageError(f"--model: `{name}` does not forecast {model.series}")
    return names, model


def _is_of_gdp(model: Model) -> bool:
    """Return whether a model forecasts annualised growth by quarter."""
    if isinstance(model, TargetModel):
        return model.target.frequency == "quarterly" and model.target.annualised
    return model.unit == "annualised"


def _moments(
    backtest: Backtest, names: Sequence[str], publications: PublicationDays
) -> list[datetime]:
    """Return each Friday on which the store knew more than the week before."""
    reads = [id for name in names for id in backtest.config.models[name].model.reads]
    data_as_of = backtest.data_as_of(*dict.fromkeys(reads))
    moments, last = [], None
    for moment in fridays(publications.start.date(), end_of(publications.end.date())):
        if (fingerprint := data_as_of.until(moment).fingerprint()) != last:
            moments.append(moment)
        last = fingerprint
    if not moments:
        raise UsageError("there is no Friday between --from and --to. Widen them.")
    return moments


def _calls(history: History) -> list[Call]:
    return [
        Call(pd.Timestamp(f.as_of.date()), f.target, f.value, f.measures) for f in history.forecasts
    ]


def _input_notes(history: History) -> list[str]:
    ever = dict.fromkeys(id for forecast in history.forecasts for id in forecast.absent)
    return [f"Absent on some or all dates: {', '.join(ever)}."] if ever else []


def _scorecards(
    calls: Mapping[str, Sequence[Call]],
    releases: Mapping[str, FirstRelease],
    band: float,
    seed: int,
) -> dict[str, pd.DataFrame]:
    ours = next(iter(calls.values()))
    calm = {q: release for q, release in releases.items() if not q.startswith(PANDEMIC_YEAR)}
    spans: dict[str, Mapping[str, FirstRelease]] = {f"without {PANDEMIC_YEAR}": calm}
    if len(before_release(ours, releases)) > len(before_release(ours, calm)):
        spans[f"with {PANDEMIC_YEAR}"] = releases
    tables = {
        f"By days to release, {words}": by_days_to_release(calls, sample, band=band, seed=seed)
        for words, sample in spans.items()
    }
    covered = {words: coverage(ours, sample) for words, sample in spans.items()}
    if covered := {words: table for words, table in covered.items() if len(table)}:
        tables["Range coverage"] = pd.concat(covered, names=["sample"]).reset_index("sample")
    return {heading: table for heading, table in tables.items() if len(table)}
