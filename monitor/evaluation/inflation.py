"""The inflation nowcasts on past days, scored against first releases and beside a peer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from models.accuracy import accuracy
from models.first_releases import FirstRelease, first_prints, first_releases
from models.growth.gdp.scorecard import Call, as_they_stood
from models.inflation.nowcast import InflationNowcast
from models.study import Study
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation.backtest import Backtest, failure_notes, timing_note
from monitor.evaluation.growth_figures import against_outcomes
from monitor.evaluation.publication_days import PublicationDays
from monitor.evaluation.result import Drawing, Result
from monitor.evaluation.samples import ERROR_NOTE
from monitor.forecasting.weekly_history import History

DAYS_TO_RELEASE = (1, 10, 20, 40)
LONGEST_WAIT = pd.Timedelta(days=120)
"""A month first seen later than this after its start came in a download of revised history."""
LARGEST_PEER_BYTES = 10_000_000
PEER_COLUMNS = ["target_month", "date", "measure", "nowcast_mom_pct"]
LAST_CALL_COLUMNS = {"last_call_date": "date", "last_call_mom_pct": "nowcast_mom_pct"}
PEER, NAIVE_MEAN = "Cleveland Fed", "12-month mean"
COVERAGE = "Range coverage"


@dataclass(frozen=True)
class Scored:
    """One model, and the first releases that it is scored on."""

    name: str
    model: InflationNowcast
    publications: PublicationDays
    releases: Mapping[str, FirstRelease]

    @classmethod
    def of(cls, backtest: Backtest, name: str, model: InflationNowcast) -> "Scored":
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
        days = set()
        for release, to_release in product(self.releases.values(), DAYS_TO_RELEASE):
            days.add(release.day - pd.Timedelta(days=to_release))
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
    peer_calls = read_peer(peer_file) if peer_file else {}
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


def read_peer(path: Path) -> dict[str, list[Call]]:
    """Return the peer's calls of each series, from a table with a row for each call."""
    if path.stat().st_size > LARGEST_PEER_BYTES:
        raise UsageError(f"{path}: a table of a peer's calls may be 10 MB at most")
    try:
        table = pd.read_csv(path, dtype=str).rename(columns=LAST_CALL_COLUMNS)
        for column in PEER_COLUMNS:
            if list(table).count(column) != 1:
                raise ValueError(f"it needs one `{column}` column")
        table = table[PEER_COLUMNS].dropna()
        months = pd.to_datetime(table["target_month"], format="%Y-%m").dt.strftime("%Y-%m")
        days = pd.to_datetime(table["date"], format="%Y-%m-%d")
        values = table["nowcast_mom_pct"].astype(float)
        if not np.isfinite(values).all():
            raise ValueError("a number is infinite")
    except ValueError as error:
        raise UsageError(
            f"{path}: {str(error).splitlines()[0].split('. ')[0].rstrip('.')}. --peers takes a "
            "UTF-8 CSV file with the columns `target_month` (2027-01), `date` (2027-02-10), "
            "`measure` (CPIAUCSL) and `nowcast_mom_pct`."
        ) from None
    calls: dict[str, list[Call]] = {}
    for series, day, month, value in zip(table["measure"], days, months, values, strict=True):
        calls.setdefault(series, []).append(Call(day, month, value))
    return calls


def _chosen(backtest: Backtest) -> list[Scored]:
    suitable = {}
    for name, entry in backtest.config.models.items():
        if isinstance(entry.model, InflationNowcast):
            suitable[name] = entry.model
    names = backtest.chosen(list(suitable), list(suitable), "price index")
    return [Scored.of(backtest, name, suitable[name]) for name in names]


def _scores(calls: pd.DataFrame, actual: pd.Series, to_release: int, seed: int) -> pd.DataFrame:
    table = accuracy(calls, actual, band=0, seed=seed, steps=1 + to_release // 30)
    table.insert(0, "days to release", to_release)
    return table.drop(columns="category F1").rename(columns={"periods": "months"})


def _notes(chosen: Sequence[Scored], histories: Mapping[str, History]) -> tuple[str, ...]:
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
    if absent:
        notes.append(f"Absent on some or all dates: {', '.join(sorted(absent))}.")
    return tuple(dict.fromkeys([*notes, ERROR_NOTE, *failure_notes(histories)]))
