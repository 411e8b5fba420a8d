import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from models.papers import recession, recession_validation
from models.recession.months import monthly_means
from models.recession.scoring import BASELINE, Record, block_draws

MONTHS = pd.period_range("1990-01", "2003-12", freq="M")


@pytest.fixture
def flags():
    flags = pd.Series(0.0, pd.period_range("1980-01", "2005-12", freq="M"))
    flags["1995-01":"1995-06"] = flags["2001-01":"2001-06"] = 1
    return flags


def test_scores_agree_with_scikit_learn_and_repeat_from_a_seed(flags):
    said = pd.DataFrame({"a": np.random.default_rng(0).random(len(MONTHS)).round(1)}, MONTHS)
    record = Record(said, flags, 12)
    row = record.scores(seed=1).iloc[0]
    assert row["AUROC"] == pytest.approx(roc_auc_score(record.labels, said["a"]))
    assert row["Brier"] == pytest.approx(brier_score_loss(record.labels, said["a"]))
    assert row["Brier low"] < row["Brier"] < row["Brier high"]
    assert record.scores(seed=1).equals(record.scores(seed=1))
    assert not record.scores(seed=1).equals(record.scores(seed=2))


def test_warnings_and_false_alarms_are_counted_by_date(flags):
    said = pd.DataFrame({"a": 0.1}, MONTHS)
    said.loc["1993-11":"1994-03"] = 0.8
    record = Record(said, flags, 12)
    assert record.lead_times().iloc[0].tolist() == ["a", 12, "missed"]
    assert record.false_alarms().to_numpy().tolist() == [["a", "1993-11", "1993-12", 2, 0.8]]
    assert record.calibration().iloc[-1].tolist() == ["a", "75% to 100%", 5, 0.8, 0.6]


def test_the_long_run_rate_learns_of_a_recession_only_once_its_labels_settle(flags):
    rate = Record(pd.DataFrame({"a": 0.1}, MONTHS), flags, 12).with_baseline[BASELINE]
    assert rate[rate > 0].index[0] == pd.Period("1994-01") + 24


def test_resamples_keep_months_in_blocks():
    draws = block_draws(100, seed=0)
    assert draws.shape[1] == 100
    assert (np.diff(draws[:, :24]) % 100 == 1).all()


def test_the_papers_test_cycles_start_after_its_third_recession(economy):
    flags = monthly_means(economy.series["USRECM"])
    folds = recession_validation.cycles(flags, flags.loc[:"2010-12"].index)
    assert [str(fold[0]) for fold in folds] == ["1994-01", "2001-01", "2008-01"]
    assert sum(map(len, folds)) == 17 * 12


def test_a_cycle_is_called_without_its_own_labels(probit, economy):
    sample, labels = probit.features(economy), probit.labels(economy)
    fold = pd.period_range("2001-01", "2007-12", freq="M")
    calls = [
        recession_validation.cross_validate({"a": probit}, sample, given, [fold], (), 1, str)
        for given in (labels, labels.where(labels.index < fold[0], 1 - labels))
    ]
    assert calls[0].paper.equals(calls[1].paper)
    assert calls[0].paper["a"].nunique() == 2


def test_mcnemar_has_the_continuity_correction_and_holms():
    labels = pd.Series(1.0, range(40))
    called = pd.DataFrame({"a": True, "b": labels.index >= 10, "c": True}, labels.index)
    table = recession_validation.mcnemar_pairs(recession_validation.Alarms(called, called), labels)
    # (10 - 1)^2 / 10 = 8.1, on one degree of freedom.
    assert table["p"].tolist() == pytest.approx([0.004427, 1, 0.004427], abs=1e-6)
    assert table["p, Holm"][0] == pytest.approx(3 * table["p"][0])


def test_the_papers_labels_know_of_no_later_recession(flags):
    later = flags.set_axis(flags.index + 19 * 12)
    assert recession.labels_then(later).loc["2019-01":].sum() == 0
    assert recession.labels_then(later).sum() == 17
