import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from models.growth.equations import Shrinkage, regress
from models.growth.gdp import factor_member as factor
from models.growth.gdp import weights
from models.growth.gdp.past_errors import PastErrors
from models.growth.gdp.quarter_grid import HISTORY_QUARTERS, QuarterGrid
from models.growth.timeseries import log_change

NO_DECAY = Shrinkage(prior_rows=0, half_life=1e12, intercept_half_life=1e12)


def test_without_shrinkage_the_regression_is_least_squares():
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(80, 2))
    y = 1 + x @ [2, -1] + rng.uniform(size=80)
    line = regress(y, x, np.zeros(2), NO_DECAY)
    expected = np.linalg.lstsq(np.column_stack([np.ones(80), x]), y)[0]
    assert [line.intercept, *line.slopes] == pytest.approx(expected)


def test_one_wild_row_does_not_set_the_slope():
    x = np.append(np.linspace(-1, 1, 60), -30)
    y = np.append(2 * x[:-1], 0)
    assert regress(y, x[:, None], np.zeros(1), NO_DECAY).slopes[0] == pytest.approx(2, abs=0.1)


def test_a_deflator_that_never_varied_keeps_its_accounting_slope():
    rng = np.random.default_rng(0)
    inflation = rng.normal(0.5, 0.01, (80, 1))
    line = regress(rng.normal(size=80), inflation, np.array([-1.0]), NO_DECAY)
    assert line.slopes[0] == pytest.approx(-1, abs=0.02)


@pytest.mark.parametrize("day", ["2012-03-05", "2025-10-22"])
def test_the_stored_factor_model_forecasts_as_statsmodels_does(model, economy, monkeypatch, day):
    from statsmodels.tsa.statespace.dynamic_factor_mq import DynamicFactorMQ

    results, fit_em = [], DynamicFactorMQ.fit_em

    def keep(self, **options):
        results.append(fit_em(self, **options))
        return results[-1]

    monkeypatch.setattr(DynamicFactorMQ, "fit_em", keep)
    known = economy.as_of(day)
    grid = QuarterGrid.of(known, "GDP")
    changes = {id: m.published for id, m in model.months(grid, known).items() if id in model.factor}
    gdp = log_change(grid.quarterly(known.arrays("GDP")))
    factors = factor.estimate(changes, gdp)
    table = np.column_stack([*changes.values(), np.kron(gdp, [np.nan, np.nan, 1])])
    table = table[3 * (HISTORY_QUARTERS - factor.FILTER_QUARTERS) :]
    table = (factors.usual.clip(table) - factors.usual.centre) / factors.usual.spread
    frame = pd.DataFrame(table, pd.period_range("2000-01", periods=len(table), freq="M"))
    applied = results[0].apply(frame.rename(columns=str), k_endog_monthly=len(changes))
    factor_states = applied.smoothed_state[:5]
    theirs = (applied.model.ssm["design"][-1, :5] @ factor_states)[2::3]
    expected = factors.usual.centre[-1] + factors.usual.spread[-1] * theirs
    ours = factors.common_growth(changes, gdp)[-len(expected) :]
    assert ours == pytest.approx(expected, abs=1e-9)


def test_weights_go_to_whichever_member_was_better_at_that_stage():
    rng = np.random.default_rng(0)
    stages = np.repeat([-3.0, 2.0], 200)
    errors = rng.normal(size=(400, 4))
    errors[:, 0] *= np.where(stages > 0, 0.3, 2)
    values = {"bridge": 2.0, "simple": 2.0}
    early, late = (weights.combine(PastErrors(stages, errors), values, at) for at in (-3, 2))
    assert early.weights["bridge"] == pytest.approx(0.2, abs=0.07)
    assert late.weights["bridge"] == pytest.approx(0.92, abs=0.05)
    assert sum(late.weights.values()) == pytest.approx(1)


def test_ranges_cover_errors_of_the_stated_size():
    errors = stats.t(weights.TAIL_DEGREES, scale=1.5).rvs(100_000, random_state=0)
    m = weights.ranges(1.0, np.abs(errors).mean())
    outcomes = 1.0 + errors
    assert np.quantile(outcomes, [0.1, 0.25, 0.75, 0.9]) == pytest.approx(
        [m["low80"], m["low50"], m["high50"], m["high80"]], abs=0.04
    )
    assert m["fall_probability"] == pytest.approx(np.mean(outcomes < 0), abs=0.01)


@pytest.mark.parametrize("value", [-1e9, -30.0, -2.0, 0.0, 0.3, 4.0, 1e9])
def test_ranges_are_those_of_scipys_t_distribution(value):
    m, outcome = weights.ranges(value, 0.949), stats.t(weights.TAIL_DEGREES, value)
    assert m["fall_probability"] == pytest.approx(outcome.cdf(0), abs=1e-14)
    assert 0 <= m["fall_probability"] <= 1
    ends = [m["low80"], m["low50"], m["high50"], m["high80"]]
    assert ends == pytest.approx(outcome.ppf([0.1, 0.25, 0.75, 0.9]), rel=1e-12)


def test_weights_are_those_of_scipys_non_negative_least_squares():
    rng, floored = np.random.default_rng(0), 0
    for members in [1, 2, 3, 4] * 25:
        errors = rng.normal(size=(30, members)) + rng.normal(size=(30, 1)) * rng.gamma(
            2, 2, members
        )
        moments = errors.T @ errors
        root = np.linalg.cholesky(moments + weights.OWN_ERROR_PENALTY * np.diag(moments.diagonal()))
        theirs, _ = optimize.nnls(root.T, np.linalg.solve(root, np.ones(members)))
        floored += not theirs.all()
        theirs = np.maximum(theirs / theirs.sum(), weights.LEAST_WEIGHT)
        assert weights._least_error_weights(moments) == pytest.approx(theirs / theirs.sum())
    assert floored > 20
