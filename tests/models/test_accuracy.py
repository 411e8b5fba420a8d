from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from models.accuracy import bootstrap_rmse, diebold_mariano
from models.base import Snapshot
from models.first_releases import FirstRelease, Naive, first_releases
from models.growth.gdp.scorecard import Call, by_days_to_release, coverage, over_the_quarter
from models.growth.gdp.simple import SimpleGdp

T = pd.Timestamp


@dataclass
class Vintages:
    growth: dict

    def vintage_days(self, series):
        return [T(day) for day in self.growth]

    def as_of(self, day):
        rates = np.array([0, *self.growth[f"{day:%Y-%m-%d}"]])
        index = pd.date_range("2018-01", periods=len(rates), freq="QS")
        return Snapshot(day, {"GDP": pd.Series(((1 + rates / 100) ** 0.25).cumprod(), index)})


def test_first_releases_ignore_revisions_reprints_and_quarters_seen_late():
    past = Vintages(
        {
            "2018-11-01": [1, 3],
            "2019-01-30": [1, 3, 1.5],
            "2019-02-10": [1, 3],
            "2019-02-28": [1, 3, 1.1],
            "2019-08-01": [1, 3, 1.1, 5, 4],
        }
    )
    releases = first_releases(past, "GDP", SimpleGdp(series="GDP").outcomes)
    assert {q: r.growth for q, r in releases.items()} == pytest.approx({"2018Q4": 1.5, "2019Q2": 4})
    assert releases["2018Q4"].day == T("2019-01-30")
    assert releases["2019Q2"].naive(T("2019-01-01")).mean == pytest.approx(2)
    assert releases["2019Q2"].naive(T("2019-03-01")).last == pytest.approx(1.1)


def call(day, target, value):
    ranges = {"low50": value - 0.5, "high50": value + 0.5, "low80": value - 2, "high80": value + 2}
    return Call(T(day), target, value, ranges)


def test_scores_the_call_that_stood_at_each_horizon():
    naive = (Naive(T("2019-01-01"), "2018Q3", mean=2.0, last=0.0),)
    releases = {
        "2019Q3": FirstRelease(T("2019-10-30"), 3.0, naive),
        "2020Q2": FirstRelease(T("2020-07-30"), -30.0, naive),
    }
    forecasts = [
        call("2019-10-30", "2019Q3", 3.0),
        call("2019-10-25", "2019Q3", 2.0),
        call("2019-09-27", "2019Q3", 0.0),
        call("2020-07-24", "2020Q2", -23.0),
        call("2020-07-24", "2020Q3", 9.0),
    ]
    peer = [Call(T("2019-10-24"), "2019Q3", 3.5), Call(T("2019-10-29"), "2019Q3", 3.0)]
    calls, calm = {"ours": forecasts, "peer": peer}, {"2019Q3": releases["2019Q3"]}
    table, whole = (by_days_to_release(calls, r, band=0.5, seed=0) for r in (calm, releases))
    ours = table[table["forecaster"] == "ours"]
    assert ours[["days to release", "RMSE"]].to_numpy().tolist() == [[1, 1], [22, 3]]
    assert table["MAE"][:4].tolist() == [1, 1, 3, 0.5]
    assert table["category F1"][:4].tolist() == [1, 1, 0, 1]
    assert coverage(forecasts, calm).iloc[0].tolist() == ["all", 2, 0, 0.5]
    together = over_the_quarter(calls, calm, band=0.5, seed=0)
    assert together.loc[0, ["forecasts", "RMSE"]].tolist() == [2, pytest.approx(5**0.5)]
    assert whole.loc[0, ["forecaster", "RMSE", "MAE"]].tolist() == ["ours", 5, 4]
    assert whole.loc[3, ["forecaster", "periods", "first row's RMSE"]].tolist() == ["peer", 1, 1]


def test_nothing_to_score_gives_no_scorecard():
    calls = [call("2019-10-25", "2019Q3", 2.0)]
    assert by_days_to_release({"ours": calls}, {}, band=0.5, seed=0).empty
    assert over_the_quarter({"ours": calls}, {}, band=0.5, seed=0).empty
    assert coverage(calls, {}).empty


def test_diebold_mariano_one_step_ahead_is_the_paired_t_test():
    ours, theirs = np.random.default_rng(0).normal(0, [[1], [2]], (2, 19))
    expected = stats.ttest_rel(ours**2, theirs**2).pvalue
    assert diebold_mariano(ours, theirs) == pytest.approx(expected)
    assert diebold_mariano(ours, ours) is None


def test_diebold_mariano_is_withheld_from_too_few_overlapping_errors():
    ours, theirs = np.random.default_rng(0).normal(0, [[1], [2]], (2, 14))
    assert [diebold_mariano(ours, theirs, steps) is None for steps in (2, 3)] == [False, True]


def test_the_bootstrap_interval_matches_theory_for_normal_errors():
    errors = np.random.default_rng(0).normal(size=400)
    low, high = bootstrap_rmse(errors / np.sqrt(np.mean(errors**2)), seed=0)
    assert (low, high) == pytest.approx((1 - 1.645 / 800**0.5, 1 + 1.645 / 800**0.5), abs=0.015)
