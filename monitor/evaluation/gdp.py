"""The GDP nowcast on past days, scored against first releases and beside its peers."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from models.accuracy import accuracy
from models.base import Model, OfGrowth
from models.evaluation_tables import Study
from models.first_releases import FirstRelease, first_releases
from models.growth.base import TargetModel
from models.growth.gdp.pooled import PooledGdp
from models.growth.gdp.scorecard import (
    QUARTER_DAYS,
    QUARTER_LABEL,
    Call,
    before_release,
    by_days_to_release,
    coverage,
    over_the_quarter,
)
from models.growth.gdp.simple import GdpModel
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation import peers
from monitor.evaluation.backtest import Backtest
from monitor.evaluation.figures import against_outcomes, rmse_by_days
from monitor.evaluation.notes import (
    ERROR_NOTE,
    PANDEMIC_YEAR,
    absence_notes,
    failure_notes,
    samples,
    timing_note,
)
from monitor.evaluation.publication_days import PublicationDays
from monitor.evaluation.result import Drawing, Result
from monitor.forecasting.weekly_history import History, fridays

BY_DAYS = "By days to release"


def evaluate(backtest: Backtest, peer_file: Path | None = None) -> Result:
    peer_table = peers.read_gdp(peer_file) if peer_file else None
    names, model = _chosen(backtest)
    publications = PublicationDays.of(backtest, model.series)
    releases = first_releases(publications, model.series, model.outcomes)
    moments = _moments(backtest, names, publications, releases)
    histories = backtest.run(dict.fromkeys(names, moments))
    calls = {name: _calls(history) for name, history in histories.items()}
    peer_ids = backtest.config.general.headline.gdp_peers
    if isinstance(model, PooledGdp):
        own = [Call(call.day, call.target, call.measures["own"]) for call in calls[names[0]]]
        calls.setdefault(model.own, own)
        peer_ids = (*peer_ids, model.peer)
    stored_peers = peers.stored_calls(backtest.data_as_of(*peer_ids))
    if not before_release(calls[names[0]], releases):
        reasons = failure_notes(histories) or ["Widen --from and --to."]
        raise UsageError(" ".join([f"`{names[0]}` forecast no quarter since published.", *reasons]))
    tables = _scorecards(calls | stored_peers, releases, model.band, backtest.seed)
    drawings: dict[str, Drawing] = {}
    for heading in tables:
        if heading.startswith(BY_DAYS):
            drawings[heading] = partial(rmse_by_days, tables[heading])
    notes = [
        f"{len(moments)} days, {moments[0]:%Y-%m-%d} to {moments[-1]:%Y-%m-%d}. Growth is "
        f"annualised percent. {publications.outcome_note(model.series)}",
        "Each row scores the last forecast made at least that many days before the release.",
        timing_note(histories),
        *absence_notes(id for forecast in histories[names[0]].forecasts for id in forecast.absent),
        *_pooling_notes(names[0], model),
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


def _chosen(backtest: Backtest) -> tuple[list[str], GdpModel | PooledGdp]:
    """Return the models to score, and the first of them, which the others are compared with."""
    config = backtest.config
    suitable = [name for name, entry in config.models.items() if _is_of_gdp(entry.model)]
    headline = config.general.headline.gdp
    names = backtest.chosen(suitable, [headline] if headline else suitable[:1], "quarterly GDP")
    model = config.models[names[0]].model
    if not isinstance(model, GdpModel | PooledGdp):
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
    backtest: Backtest,
    names: Sequence[str],
    publications: PublicationDays,
    releases: Mapping[str, FirstRelease],
) -> list[datetime]:
    """Return each Friday with new data, and the scored days before each release."""
    reads = [id for name in names for id in backtest.config.models[name].model.reads]
    data_as_of = backtest.data_as_of(*dict.fromkeys(reads))
    moments, last = set(), None
    for moment in fridays(publications.start.date(), end_of(publications.end.date())):
        fingerprint = data_as_of.until(moment).fingerprint()
        if fingerprint != last:
            moments.add(moment)
        last = fingerprint
    for release, days in product(releases.values(), QUARTER_DAYS):
        day = release.day - pd.Timedelta(days=days)
        if publications.start <= day <= publications.end:
            moments.add(end_of(day.date()))
    if not moments:
        raise UsageError("there is no Friday between --from and --to. Widen them.")
    return sorted(moments)


def _pooling_notes(name: str, model: Model) -> list[str]:
    if not isinstance(model, PooledGdp):
        return []
    return [
        f"`{name}` takes in {model.peer}, and `{model.own}` is our model alone. Where the store "
        f"dates a release later than {model.peer} saw it, `{name}` counts half of that news twice."
    ]


def _calls(history: History) -> list[Call]:
    return [
        Call(pd.Timestamp(f.as_of.date()), f.target, f.value, f.measures) for f in history.forecasts
    ]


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
    tables, covered = {}, {}
    for words, sample in spans.items():
        heading = f"At {QUARTER_LABEL} days together, {words}"
        tables[heading] = over_the_quarter(calls, sample, band=band, seed=seed)
        tables[f"{BY_DAYS}, {words}"] = by_days_to_release(calls, sample, band=band, seed=seed)
        held = coverage(ours, sample)
        if len(held):
            covered[words] = held
    if covered:
        tables["Range coverage"] = pd.concat(covered, names=["sample"]).reset_index("sample")
    return {heading: table for heading, table in tables.items() if len(table)}
