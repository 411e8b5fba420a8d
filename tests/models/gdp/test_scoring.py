from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from models.base import Forecast, Known
from models.gdp.releases import FirstRelease, Naive, first_releases
from models.gdp.scoring import Call, bootstrap_rmse, diebold_mariano, score

T = pd.Timestamp


@dataclass
class Vintages:
    growth: dict

    def vintage_days(self, series):
        return [T(day) for day in self.growth]

    def as_of(self, day):
        rates = np.array([0, *self.growth[f"{day:%Y-%m-%d}"]])
        index = pd.date_range("2018-01", periods=len(rates), freq="QS")
        return Known(day, {"GDP": pd.Series(((1 + rates / 100) ** 0.25).cumprod(), index)})


def test_first_releases_ignore_revisions_and_quarters_seen_late():
    past = Vintages(
        {
            "2018-11-01": [1, 3],
            "2019-01-30": [1, 3, 1.5],
            "2019-02-28": [1, 3, 1.1],
            "2019-08-01": [1, 3, 1.1, 5, 4],
        }
    )
    releases = first_releases(past, "GDP")
    assert {q: r.growth for q, r in releases.items()} == pytest.approx({"2018Q4": 1.5, "2019Q2": 4})
    assert releases["2018Q4"].day == T("2019-01-30")
    assert releases["2019Q2"].naive(T("2019-01-01")).mean == pytest.approx(2)
    assert releases["2019Q2"].naive(T("2019-03-01")).last == pytest.approx(1.1)


def call(day, target, value):
    ranges = {"low50": value - 0.5, "high50": value + 0.5, "low80": value - 2, "high80": value + 2}
    return T(day), Forecast(target, value, measures=ranges)


def test_scores_the_call_that_stood_at_each_horizon():
    naive = (Naive(T("2019-01-01"), mean=2.0, last=0.0),)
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
    calm, whole = score(forecasts, releases, {"peer": peer})
    assert [(h.days_to_release, h.accuracy[0].rmse) for h in calm.horizons] == [(1, 1), (30, 3)]
    assert [a.mae for a in calm.horizons[0].accuracy] == [1, 1, 3, 0.5]
    assert [a.category_f1 for a in calm.horizons[0].accuracy] == [1, 1, 0, 1]
    assert (calm.coverage.forecasts, calm.coverage.within50, calm.coverage.within80) == (2, 0, 0.5)
    ours, *_, theirs = whole.horizons[0].accuracy
    assert (whole.with_2020, ours.rmse, ours.mae) == (True, 5, 4)
    assert (theirs.quarters, theirs.nowcast_rmse) == (1, 1)


def test_nothing_to_score_gives_no_scorecard():
    assert score([call("2019-10-25", "2019Q3", 2.0)], {}) == []


def test_diebold_mariano_one_step_ahead_is_the_paired_t_test():
    ours, theirs = np.random.default_rng(0).normal(0, [[1], [2]], (2, 19))
    expected = stats.ttest_rel(ours**2, theirs**2).pvalue
    assert diebold_mariano(ours, theirs) == pytest.approx(expected)
    assert diebold_mariano(ours, ours) is None


def test_the_bootstrap_interval_matches_theory_for_normal_errors():
    errors = np.random.default_rng(0).normal(size=400)
    low, high = bootstrap_rmse(errors / np.sqrt(np.mean(errors**2)))
    assert (low, high) == pytest.approx((1 - 1.645 / 800**0.5, 1 + 1.645 / 800**0.5), abs=0.015)
