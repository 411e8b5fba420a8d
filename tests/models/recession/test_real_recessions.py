"""The paper's checkable facts, and figures from an independent script on the same files."""

import numpy as np
import pandas as pd
import pytest

from models.base import Snapshot
from models.papers import recession
from models.papers.single_vintage import SingleVintage, through
from models.periods import by_period
from models.recession.months import monthly_means
from models.recession.probit import Probit, fit_curve
from models.recession.sahm import gaps
from models.recession.scoring import BASELINE, Record
from monitor.evaluation import recession_figures
from monitor.evaluation.result import Result
from sources.registry import SOURCES
from sources.web import Web

PANDEMIC = (("2020-03", "2020-12"),)


@pytest.fixture(scope="module")
def known(real_data):
    web = Web(str(real_data / "mirror"))
    kinds = dict.fromkeys(["DGS10", "DTB3", "NFCI", "USRECM", "USREC", "UNRATE"], "fred")
    kinds |= {"ADS": "ads", "SVENY10": "gsw"}
    series = {id: SOURCES[kind]().poll(id, web, {}).download.values for id, kind in kinds.items()}
    series["spread"] = (series["DGS10"] - series["DTB3"]).dropna()
    return Snapshot(pd.Timestamp("2026-06-30"), series)


@pytest.fixture(scope="module")
def study(known):
    return recession.experiment(SingleVintage(known), alphas=(10.0,))


def test_the_papers_shares_and_its_crossing_point(study):
    here = study.tables["The sample"]["here"].tolist()
    assert here[:3] == pytest.approx([13.83, 25.18, 27.13], abs=0.005)
    assert here[3:] == pytest.approx([42, 26, 50], abs=0.5)


def test_ads_helps_and_then_neither_nfci_nor_the_network_does(study):
    table = study.tables["Accuracy over the test cycles"].set_index("model")
    probits = [recession.name_of("probit", width) for width in (1, 2, 3)]
    assert table.loc[probits, "accuracy"].tolist() == pytest.approx(
        [0.810, 0.876, 0.871], abs=0.005
    )
    assert [c[5:] for c in table.columns[-4:]] == ["1982-12", "1991-04", "2001-12", "2009-07"]
    assert study.tables["Cochran's Q"]["p"][0] < 0.01
    pairs = study.tables["Pairwise McNemar tests"].set_index(["first", "second"])
    assert pairs.loc[(probits[0], probits[1]), "p, Holm"] < 0.01
    assert pairs.loc[(probits[1], probits[2]), "p, Holm"] > 0.1
    for probit in probits:
        pair = pairs.loc[(probit, probit.replace("probit", "network"))]
        assert pair["first alone"] >= pair["second alone"] or pair["p, Holm"] > 0.01


def test_the_papers_figures_are_drawn(study, tmp_path):
    assert (study.exhibits.weekly["spread"] > 0).all()
    paths = Result("paper", study, recession_figures.of_paper(study.exhibits)).draw(tmp_path)
    assert [path.stat().st_size > 20_000 for path in paths] == [True] * 4


def test_the_expanding_window(known):
    model = Probit(inputs=recession.INPUTS, leave_out=PANDEMIC)
    features, (trained, sample, labels) = model.features(known), model.training_set(known)
    months = pd.period_range("1985-01", "2025-03", freq="M")

    def said(month, width):
        settled = trained <= month.ordinal - 24
        curve = fit_curve(sample[settled], labels[settled], np.arange(3) < width)
        return curve(features.loc[[month]].to_numpy())[0]

    flags = monthly_means(known.series["USRECM"]).combine_first(
        monthly_means(known.series["USREC"])
    )
    table = pd.DataFrame({width: [said(m, width) for m in months] for width in (1, 2, 3)}, months)
    record = Record(table, flags, 12)
    scores = record.scores(0).merge(record.by_span()).set_index("model")
    columns = ["AUROC", "Brier", "AUROC outside recessions", "Brier outside recessions"]
    assert scores.loc[[1, 2, 3], columns].to_numpy().ravel() == pytest.approx(
        [0.689, 0.183, 0.881, 0.149, 0.884, 0.137, 0.898, 0.134, 0.890, 0.115, 0.899, 0.098],
        abs=0.005,
    )
    assert scores.loc[BASELINE, "Brier"] == pytest.approx(0.183, abs=0.005)
    assert (table.loc["2021-01":] > 0.5).sum().tolist() == [31, 30, 26]


def test_trained_on_2020_the_model_would_miss_a_slump(known):
    march = through(known, pd.Period("2026-03"))
    slump = march.with_series({"ADS": march.series["ADS"] * 0 - 3})
    wary, blind = (
        model.forecast(model.fit(SingleVintage(march)), slump)[0].value
        for model in (Probit(inputs=recession.INPUTS, leave_out=out) for out in (PANDEMIC, ()))
    )
    assert wary > 0.95
    assert blind < 0.35


def test_the_sahm_gap_follows_the_real_time_one_as_far_as_revisions_allow(known, real_data):
    published = pd.read_csv(real_data / "peers/SAHMREALTIME.csv", index_col=0, parse_dates=True)
    theirs = published.iloc[:, 0].to_period("M")
    ours = gaps(by_period(known.series["UNRATE"], "M")).loc[theirs.index]
    assert (ours - theirs).abs().mean() < 0.08
    assert ((ours >= 0.5) == (theirs >= 0.5)).mean() > 0.97
