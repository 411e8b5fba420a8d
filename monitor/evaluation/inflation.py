"""The inflation nowcasts on past days, scored against first releases and beside a peer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

import pandas as pd

from models.accuracy import accuracy
from models.evaluation_tables import Study
from models.first_releases import FirstRelease, first_prints, first_releases
from models.growth.gdp.scorecard import as_they_stood
from models.inflation.nowcast import InflationNowcast
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation import peers
from monitor.evaluation.backtest import Backtest
from monitor.evaluation.figures import against_outcomes
from monitor.evaluation.notes import ERROR_NOTE, absence_notes, failure_notes, timing_note
from monitor.evaluation.publication_days import PublicationDays
from monitor.evaluation.result import Drawing, Result
from monitor.forecasting.weekly_history import History

DAYS_TO_RELEASE = (1, 10, 20, 40)
LONGEST_WAIT = pd.Timedelta(days=120)
"""A month first seen later than this after its start came in a download of revised history."""
PEER, NAIVE_MEAN = "Cleveland Fed", "12-month mean"
COVERAGE = "Range coverage"


@dataclass(frozen=True)
class ScoredModel:
    """One model, and the first releases that it is scored on."""

    name: str
    model: InflationNowcast
    publications: PublicationDays
    releases: Mapping[str, FirstRelease]

    @classmethod
    def of(cls, backtest: Backtest, name: str, model: InflationNowcast) -> "ScoredModel":
        """Take the months that begin in the backtest's span and are published by its end."""
        publications, releases = PublicationDays.of(backtest, model.series), {}
        for month, release in first_releases(publications, model.series, model.outcomes).items():
            start = pd.Timestamp(month)
            in_span = publications.start <= start and release.eve <= publications.end
            if in_span and release.day - start <= LONGEST_WAIT:
                releases[month] = release
        if not releases:
            raise UsageError(
                f"no month of {model.series} begins and is published between --from and --to. "
                "Widen them."
            )
        return cls(name, model, publications, releases)

    def days(self, to_release: int) -> dict[str, pd.Timestamp]:
        """Return, for each month, the day so many days before its release."""
        wait = pd.Timedelta(days=to_release)
        return {month: release.day - wait for month, release in self.releases.items()}

    def moments(self) -> list[datetime]:
        days: set[pd.Timestamp] = set()
        for to_release in DAYS_TO_RELEASE:
            days.update(self.days(to_release).values())
        return [end_of(day.date()) for day in sorted(days)]

    def calls(self, history: History, to_release: int) -> pd.DataFrame:
        """Return each month's call on that day, with its range and the 12-month mean."""
        days, rows = self.days(to_release), {}
        for made in history.forecasts:
            if days.get(made.target) == pd.Timestamp(made.as_of.date()):
                # The model explains its forecast from the index's 12-month mean.
                low, high = made.measures["low80"], made.measures["high80"]
                rows[made.target] = made.value, made.base, low, high
        columns = [self.name, NAIVE_MEAN, "low80", "high80"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def evaluate(backtest: Backtest, peer_file: Path | None = None) -> Result:
    peer_calls = peers.read_inflation(peer_file) if peer_file else {}
    chosen = _chosen(backtest)
    if peer_file and not any(each.model.series in peer_calls for each in chosen):
        series = ", ".join(each.model.series for each in chosen)
        raise UsageError(f"--peers: {peer_file} has no row whose `measure` is one of {series}")
    histories = backtest.run({each.name: each.moments() for each in chosen})
    tables, covered = {}, []
    drawings: dict[str, Drawing] = {}
    for each in chosen:
        actual, scores = first_prints(each.releases), []
        for to_release in DAYS_TO_RELEASE:
            calls = each.calls(histories[each.name], to_release)
            if calls.empty:
                continue
            held = actual[calls.index].between(calls.pop("low80"), calls.pop("high80"))
            covered.append((each.name, to_release, len(held), held.mean()))
            if each.model.series in peer_calls:
                theirs = {PEER: peer_calls[each.model.series]}
                calls = calls.join(as_they_stood(theirs, each.days(to_release)))
            scores.append(_scores(calls, actual, to_release, backtest.seed))
            if to_release == 1:
                drawing = partial(against_outcomes, calls, actual, each.model.unit)
                drawings[f"{each.name} on the eve of release"] = drawing
        if scores:
            months = list(each.releases)
            heading = f"{each.name} ({each.model.series}), {months[0]} to {months[-1]}"
            tables[heading] = pd.concat(scores, ignore_index=True)
    columns = ["model", "days to release", "forecasts", "in 80% range"]
    tables[COVERAGE] = pd.DataFrame(covered, columns=columns)
    study = Study("Inflation: the backtest", tables, _notes(chosen, histories))
    return Result("inflation", study, drawings)


def _chosen(backtest: Backtest) -> list[ScoredModel]:
    suitable = backtest.models_of(InflationNowcast)
    names = backtest.chosen(list(suitable), list(suitable), "price index")
    return [ScoredModel.of(backtest, name, suitable[name]) for name in names]


def _scores(calls: pd.DataFrame, actual: pd.Series, to_release: int, seed: int) -> pd.DataFrame:
    table = accuracy(calls, actual, band=0, seed=seed, steps=1 + to_release // 30)
    table.insert(0, "days to release", to_release)
    return table.drop(columns="category F1").rename(columns={"periods": "months"})


def _notes(chosen: Sequence[ScoredModel], histories: Mapping[str, History]) -> tuple[str, ...]:
    notes = ["Errors are in points of the change on the month."]
    revised: set[str] = set()
    absent: set[str] = set()
    for each in chosen:
        notes.append(each.publications.outcome_note(each.model.series))
        data = each.publications.data_as_of
        revised |= replace(data, ids=each.model.reads).until(each.moments()[0]).known().pseudo
        for forecast in histories[each.name].forecasts:
            absent.update(forecast.absent)
    notes.append(timing_note(histories))
    if revised:
        notes.append(
            f"Read from a later vintage on some or all days: {', '.join(sorted(revised))}. Those "
            "that are seasonally adjusted carry later seasonal factors, which is hindsight."
        )
    notes += [*absence_notes(sorted(absent)), ERROR_NOTE, *failure_notes(histories)]
    return tuple(dict.fromkeys(notes))
