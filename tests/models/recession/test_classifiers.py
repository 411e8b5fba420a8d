import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import shap
import statsmodels.api as sm
from pydantic import ValidationError
from scipy.special import ndtr

from models import shapley
from models.base import Arrays, ModelError, Snapshot
from models.papers.single_vintage import SingleVintage, through
from models.recession.average import ProbitAverage
from models.recession.model import Input
from models.recession.network import Network
from models.recession.pool import RecessionPool
from models.recession.probit import Probit, normal_cdf
from models.recession.sahm import Sahm


def changed(known, id, months, value):
    values = known.series[id].copy()
    values.loc[months] = value
    return known.with_series({id: values})


def said(model, known):
    return model.forecast(model.fit(SingleVintage(known)), known)[0]


@pytest.mark.parametrize(
    ("horizon", "first", "last"),
    [(0, "2001-03", "2001-05"), (3, "2000-12", "2001-04"), (12, "2000-03", "2001-04")],
)
def test_a_label_looks_at_the_months_after_and_is_unknown_until_they_pass(
    probit, horizon, first, last
):
    flags = pd.Series(0.0, pd.date_range("1999-01", "2003-12", freq="MS"))
    flags["2001-03":"2001-05"] = 1
    model = probit.model_copy(update={"horizon_months": horizon})
    labels = model.labels(Snapshot(flags.index[-1], {"USRECM": flags}))
    assert list(labels.index[labels == 1]) == list(pd.period_range(first, last, freq="M"))
    assert labels.index[-1] == pd.Period("2003-12") - horizon


def test_a_missing_month_leaves_the_labels_that_need_it_unknown(probit, economy):
    holed = economy.with_series({"USRECM": economy.series["USRECM"].drop(pd.Timestamp("2000-06"))})
    lost = probit.labels(economy).index.difference(probit.labels(holed).index)
    assert list(lost) == list(pd.period_range("1999-06", "2000-05", freq="M"))


def test_a_fit_ignores_turning_points_that_the_nber_had_not_had_time_to_date(probit, economy):
    then = through(economy, pd.Period("2010-12"))
    assert probit.training_set(then).months[-1] == pd.Period("2009-01").ordinal
    unsettled = changed(then, "USRECM", slice("2010-02", None), 1.0)
    settled = changed(then, "USRECM", slice("2010-01", None), 1.0)
    assert said(probit, unsettled).value == said(probit, then).value != said(probit, settled).value


def test_the_training_set_is_the_months_with_every_input_and_a_label(probit, economy):
    holed = economy.with_series(
        {
            "USRECM": economy.series["USRECM"].drop(pd.Timestamp("2000-06")),
            "ADS": economy.series["ADS"].loc["1980":].drop(pd.Timestamp("1990-01")),
        }
    )
    table = probit.features(holed).assign(label=probit.labels(holed)).loc[:"2023-01"].dropna()
    months, sample, labels = probit.training_set(holed)
    assert months.tolist() == table.index.asi8.tolist()
    assert np.column_stack([sample, labels]).tolist() == table.to_numpy().tolist()
    with pytest.raises(ModelError, match="only 0 months"):
        probit.model_copy(update={"train_from": "2030-01"}).fit(SingleVintage(economy))


def test_an_input_that_is_fitted_against_its_sign_is_given_no_weight():
    random = np.random.default_rng(0)
    sample = random.normal(size=(400, 2))
    labels = (sample @ [1.0, -1.0] + random.normal(size=400) > 0).astype(float)
    inputs = {"a": {"series": "A"}, "b": {"series": "B"}}
    free = Probit(inputs=inputs, signs={"a": "+", "b": "-"}).estimate(sample, labels)
    bound = Probit(inputs=inputs, signs={"b": "+"}).estimate(sample, labels)
    alone = Probit(inputs={"a": inputs["a"]}).estimate(sample[:, :1], labels)
    assert free.slopes[1] < -0.5
    assert list(bound.slopes) == pytest.approx([alone.slopes[0], 0])
    with pytest.raises(ValidationError, match="`c`, which is not one of its inputs"):
        Probit(inputs=inputs, signs={"c": "+"})


def test_inputs_that_separate_the_labels_perfectly_are_refused(probit, economy):
    oracle = economy.with_series({"ADS": probit.labels(economy).to_timestamp() - 0.5})
    with pytest.raises(ModelError, match="separate the labels perfectly"):
        probit.fit(SingleVintage(oracle))


def test_inputs_that_separate_all_but_a_few_tied_months_are_refused(probit, economy):
    oracle = probit.labels(economy).to_timestamp() - 0.5
    oracle.iloc[::10] = 0.0
    with pytest.raises(ModelError, match="did not converge"):
        probit.fit(SingleVintage(economy.with_series({"ADS": oracle})))


def test_leaving_out_a_freak_year_keeps_the_model_listening_to_ads(probit, economy):
    freak = changed(economy, "ADS", slice("2017-03", "2017-05"), -25.0)
    slump = changed(changed(freak, "spread", "2024-12-01", 1.5), "ADS", "2024-12-01", -3.0)
    wary = probit.model_copy(update={"leave_out": (("2017-03", "2017-12"),)})
    assert said(wary, slump).value > 0.8
    assert said(probit, slump).value < 0.4


@pytest.mark.parametrize("network", [False, True])
def test_shap_values_are_a_plain_kernel_explainers_and_add_up(probit, economy, network):
    inputs = {**probit.inputs, "noise": Input(series="noise")}
    model = Network(inputs=inputs) if network else probit.model_copy(update={"inputs": inputs})
    fit = model.fit(SingleVintage(economy))
    forecast = model.forecast(fit, economy)[0]
    row = np.array([reading.value for reading in forecast.readings.values()])
    plain = shap.KernelExplainer(fit.predict, fit.sample).shap_values(row, silent=True)
    assert list(forecast.contributions.values()) == pytest.approx(plain, abs=1e-9)
    assert forecast.base + plain.sum() == pytest.approx(forecast.value, abs=1e-9)


def test_news_adds_up_and_tells_a_revision_from_new_data(probit, economy):
    before = through(economy, pd.Period("2024-11"))
    after = changed(economy, "ADS", "2024-11-01", -2.0)
    fit = probit.fit(SingleVintage(before))
    news = probit.news(fit, before, after)["12m"]
    change = probit.forecast(fit, after)[0].value - probit.forecast(fit, before)[0].value
    assert sum(n.change for n in news) == pytest.approx(change, abs=1e-9)
    assert [n.input for n in news if n.cause == "revision"] == ["ads"]
    assert [n.input for n in news if n.cause == "new_data"] == ["spread", "ads"]


def test_a_revision_and_a_larger_move_back_sum_to_the_sign_of_the_readings(probit, economy):
    before = through(economy, pd.Period("2024-11"))
    before = changed(changed(before, "ADS", "2024-11-01", 0.0), "spread", "2024-11-01", 0.0)
    after = changed(changed(economy, "ADS", "2024-11-01", -1.0), "ADS", "2024-12-01", 0.05)
    after = changed(changed(after, "spread", "2024-11-01", 0.0), "spread", "2024-12-01", 9.0)
    news = probit.news(probit.fit(SingleVintage(before)), before, after)["12m"]
    ads = {n.cause: n.change for n in news if n.input == "ads"}
    assert ads["revision"] > 0 > ads["new_data"] and sum(ads.values()) < 0


def test_the_probability_stands_when_shap_fails(probit, economy, monkeypatch):
    sound = said(probit, economy)
    monkeypatch.setattr("models.recession.model.shap_values", lambda *given: 1 / 0)
    bare = said(probit, economy)
    assert (bare.value, bare.readings, bare.contributions) == (sound.value, sound.readings, {})
    assert "SHAP failed" in bare.notes[0]


@pytest.mark.parametrize("width", [1, 2, shapley.FEW_INPUTS, shapley.FEW_INPUTS + 1])
def test_shap_values_are_the_librarys_at_any_width(width):
    random = np.random.default_rng(width)
    slopes, (row, *background) = random.normal(size=width), random.normal(size=(5, width))

    def predict(rows):
        return np.tanh(rows @ slopes)

    _, (ours,) = shapley.shap_values(predict, background, [row])
    np.random.seed(0)
    plain = shap.KernelExplainer(predict, np.array(background))
    assert ours == pytest.approx(plain.shap_values(row, l1_reg=False, silent=True), abs=1e-9)


def test_stored_fits_predict_as_the_libraries_do_even_far_from_the_sample(probit, economy):
    _, sample, labels = probit.training_set(economy)
    rows = np.concatenate([sample, 10 * sample, 1e4 * sample])
    theirs = sm.Probit(labels, sm.add_constant(sample)).fit(disp=False)
    expected = theirs.predict(sm.add_constant(rows))
    assert probit.estimate(sample, labels)(rows) == pytest.approx(expected, abs=1e-12)
    for layers in [(9, 5), (4,)]:
        network = Network(inputs=probit.inputs, layers=layers)
        expected = network.untrained().fit(sample, labels).predict_proba(rows)[:, 1]
        assert network.estimate(sample, labels)(rows) == pytest.approx(expected, abs=1e-12)


def test_the_normal_distribution_is_scipys_in_the_middle_and_in_the_tails():
    scores = np.concatenate([np.linspace(-45, 12, 100_003), [-np.inf, np.inf]])
    assert np.abs(normal_cdf(scores) - ndtr(scores)).max() < 1e-12
    assert np.allclose(normal_cdf(scores), ndtr(scores), rtol=1e-5, atol=1e-300)
    assert normal_cdf(scores).min() == 0 and normal_cdf(scores).max() == 1


ANSWER = """
import pickle, sys
stored, before, after = pickle.load(sys.stdin.buffer)
answers = [(model.forecast(fit, after), model.news(fit, before, after)) for model, fit in stored]
loaded = {"scipy", "sklearn", "statsmodels", "shap"} & set(sys.modules)
pickle.dump((answers, loaded), sys.stdout.buffer)
"""


def test_stored_fits_answer_and_explain_without_the_libraries_that_made_them(probit, economy):
    before = through(economy, pd.Period("2024-11"))
    members = {
        "probit": probit,
        "network": Network(inputs=probit.inputs, refit="monthly"),
        "average": ProbitAverage(inputs=probit.inputs, members=[["spread"], ["ads"]]),
    }
    pool = RecessionPool(weights=dict.fromkeys(members, 1), members=members)
    stored, expected = [], []
    for model in (*members.values(), pool, Sahm(series="noise")):
        fit = model.fit(SingleVintage(before))
        stored.append((model, fit))
        expected.append((model.forecast(fit, economy), model.news(fit, before, economy)))
    given = pickle.dumps((stored, before, economy))
    output = subprocess.check_output([sys.executable, "-c", ANSWER], input=given)
    assert pickle.loads(output) == (expected, set())


def test_the_month_so_far_starts_at_the_first_of_the_month():
    values = Arrays.of(pd.Series([9.0, 1.0, 2.0, 6.0], pd.date_range("2024-01-31", periods=4)))
    assert Input(series="x", month_so_far=True).read(values) == 3
    assert Input(series="x", month_so_far=True).read(values.first(3)) == 1.5


def test_an_average_favours_the_member_with_the_smaller_past_errors(probit, economy):
    inputs = {**probit.inputs, "noise": {"series": "noise"}}
    average = ProbitAverage(inputs=inputs, members=[["spread", "ads"], ["noise"]])
    good, bad = average.fit(SingleVintage(economy)).predict.weights
    alone = said(probit.model_copy(update={"inputs": {"noise": Input(series="noise")}}), economy)
    assert good > 1.5 * bad
    assert said(average, economy).value == pytest.approx(
        good * said(probit, economy).value + (1 - good) * alone.value
    )


def test_an_average_names_a_member_input_that_it_lacks(probit):
    with pytest.raises(ValidationError, match="nfci must be in both"):
        ProbitAverage(inputs=probit.inputs, members=[["spread", "ads"], ["nfci"]])
