import numpy as np
import pandas as pd
import pytest

from models.accuracy import class_scores, rmse
from models.base import ModelError, Snapshot
from models.growth.monthly_nowcast import MonthlyNowcast
from models.growth.regression import Regression
from models.papers import uk as uk_paper
from models.papers import us as us_paper
from models.papers import uzbekistan as uzbekistan_paper
from models.papers.experiments import rolling
from models.papers.single_vintage import SingleVintage, awaiting
from models.papers.uk import downturns
from models.periods import by_period
from tests.models.papers.made_up import UnitedKingdom


def test_a_downturn_runs_from_the_peak_to_its_recovery():
    levels = pd.Series(
        [99, 100, 98, 95, 97, 101, 100, 102], pd.period_range("2000Q1", periods=8, freq="Q")
    )
    assert downturns(levels).to_numpy().tolist() == [["2000Q2", "2000Q4", pytest.approx(-5), 2, 2]]


def test_always_growth_scores_the_papers_arima_row():
    scores = class_scores(["growth"] * 24 + ["fall"] * 3, ["growth"] * 27)
    assert list(scores.values()) == pytest.approx([0.7901, 0.8889, 0.8366], abs=1e-4)


def test_a_rolling_forecast_cannot_see_its_own_or_later_outcomes():
    dates = pd.date_range("2000-01-01", periods=40, freq="QS")
    g, x = (pd.Series(v, dates) for v in np.random.default_rng(0).uniform(1, 2, (2, 40)))
    known = Snapshot(dates[-1], {"G": g, "X": x})
    changed = known.with_series({"G": g.where(dates < "2008", 9), "X": x.where(dates <= "2008", 9)})
    model, periods = (
        Regression(series="G", inputs=["X"]),
        pd.period_range("2008Q1", "2008Q2", freq="Q"),
    )
    first, second = rolling(model, known, periods), rolling(model, changed, periods)
    assert (first == second).tolist() == [True, False]


@pytest.mark.parametrize("paper", [uk_paper, us_paper, uzbekistan_paper])
def test_an_experiment_names_the_series_it_lacks(paper):
    empty = SingleVintage(Snapshot(pd.Timestamp("2026-01-01"), {}))
    with pytest.raises(ModelError, match=paper.SERIES[-1]):
        paper.experiment(empty, seed=0, jobs=1, progress=print)


@pytest.fixture
def made_up_uk():
    return UnitedKingdom()


@pytest.fixture
def small_uk_grids(monkeypatch):
    monkeypatch.setattr(uk_paper, "NAMES", {"ABMI": "GDP"})
    monkeypatch.setattr(uk_paper, "ORDERS", [(0, 1, 0), (1, 1, 0)])
    monkeypatch.setattr(uk_paper, "SAX_SIZES", uk_paper.SAX_SIZES[:3])


def test_the_uk_study_finds_a_made_up_slump_by_every_method(made_up_uk, small_uk_grids):
    done = []
    tables = uk_paper.experiment(made_up_uk, seed=0, jobs=1, progress=done.append).tables
    assert done == [
        "monthly nowcast",
        "dynamic factor",
        "ARIMA GDP",
        "SAX-VSM GDP",
        "ARIMA GDP, a year ahead",
    ]
    gdp = by_period(made_up_uk.series["ABMI"], "Q")
    arima = tables["ARIMA"].set_index("score")
    assert arima.loc["RMSE", "naive"] == pytest.approx(rmse(gdp.diff().tail(13)))
    assert arima.loc["recall", "naive"] == pytest.approx((gdp.diff().tail(13) > 0).mean())
    assert arima.loc["RMSE", "its protocol"] < arima.loc["RMSE", "naive"]
    sax = tables["SAX-VSM"].query("score == 'F1'")
    assert sax["p"].tolist() == [1, 2, 3, 4]
    assert (sax["its protocol"] >= sax["time order"]).all()
    assert list(tables["ARIMA's growth for the next four quarters, %"])[1::3] == [
        "2008Q1",
        "2008Q4",
    ]
    nowcasts = tables["Growth or fall from monthly GDP"]
    assert nowcasts["quarters"].tolist() == ["1998Q1 to 2007Q4", "2001Q1 to 2007Q4"]
    assert (nowcasts["F1"] > nowcasts["F1, always growth"]).all()
    assert tables["Downturns"]["peak"].tolist() == ["2004Q4"]


def test_the_uk_study_names_a_series_too_short_for_any_arima(
    made_up_uk, small_uk_grids, monkeypatch
):
    monkeypatch.setattr(uk_paper, "NOWCASTS", {})
    made_up_uk.series["ABMI"] = made_up_uk.series["ABMI"].loc["2006":]
    with pytest.raises(ModelError, match="no ARIMA order fits ABMI"):
        uk_paper.experiment(made_up_uk, seed=0, jobs=1, progress=print)


def test_a_method_that_fails_is_named_and_the_others_are_scored(
    made_up_uk, small_uk_grids, monkeypatch
):
    made_up_uk.series["ECY2"] *= -1
    monkeypatch.setattr(uk_paper, "_sax", lambda id, known: 1 / 0)
    study = uk_paper.experiment(made_up_uk, seed=0, jobs=1, progress=print)
    assert study.notes[0].startswith("`monthly nowcast` failed and is left out: the indicator ECY2")
    assert "`SAX-VSM GDP` failed and is left out: it crashed: ZeroDivision" in study.notes[2]
    assert study.tables["SAX-VSM"].empty
    assert len(study.tables["ARIMA"]) == len(uk_paper.ARIMA_SCORES)


def test_uk_downturns_have_the_published_depths(uk):
    depths = downturns(by_period(uk.gdp, "Q"))["depth %"].round(1).tolist()
    assert depths[-5:] == [-5.4, -5.3, -2.0, -5.9, -21.4]


def test_two_months_of_uk_gdp_call_growth_or_fall(uk):
    [monthly] = uk_paper.nowcast("monthly nowcast", uk.latest)
    assert monthly["quarters"] == "1998Q1 to 2023Q4"
    assert monthly["F1"] > 0.9 > monthly["F1, always growth"]


def test_february_2024_moves_the_uk_nowcast(uk):
    model = MonthlyNowcast(series="ABMI", indicator="ECY2", annualised=False)
    before, after = (
        awaiting(uk.latest, "ABMI", pd.Period("2024Q1"), pd.Period(month))
        for month in ("2024-01", "2024-02")
    )
    fit = model.fit(SingleVintage(before))
    [news] = model.news(fit, before, after)["2024Q1"]
    assert (news.input, news.cause) == ("ECY2", "new_data")
    assert abs(news.change) > 0.001


def test_the_uzbekistan_study_scores_every_method(uzbekistan):
    done = []
    study = uzbekistan_paper.experiment(uzbekistan, seed=0, jobs=1, progress=done.append)
    table = study.tables["Errors, 2016-2019"]
    assert list(table["model"].unique()) == done == list(uzbekistan_paper.REPORTED)
    assert table[["its protocol", "time order", "naive"]].notna().all(axis=None)
