"""What the nowcast expects of its inputs."""

from datetime import date

import pandas as pd
import pytest

from models.growth.own_past import expect_from_own_past

MARCH = date(2022, 3, 1)


def with_value(known, id, period, level):
    added = pd.Series([level], pd.DatetimeIndex([period]))
    return known.with_series({id: pd.concat([known.series[id], added])})


def test_the_expected_print_leaves_the_bridge_where_it_was(model, fit, economy):
    known = economy.as_of("2022-03-10")
    expected = model.expect(known)["spend"]
    assert str(expected.period) == "2022-02-01"

    def bridge(level):
        after = with_value(known, "spend", expected.period, level)
        return model.forecast(fit, after)[0].measures["bridge"]

    before = model.forecast(fit, known)[0].measures["bridge"]
    assert bridge(expected.level) == pytest.approx(before, abs=0.01)
    assert bridge(expected.low80) < before - 0.2 < before + 0.2 < bridge(expected.high80)


def test_the_range_is_wider_until_a_helper_has_published_the_month(model, economy):
    early, late = (
        model.expect(economy.as_of(day))["spend"] for day in ("2022-03-05", "2022-03-20")
    )
    assert early.period == late.period
    assert early.high80 - early.low80 > 1.3 * (late.high80 - late.low80)


def test_about_four_prints_in_five_fall_in_the_range(model, economy):
    held = []
    for day in pd.date_range("2020-01-01", periods=40, freq="MS") + pd.Timedelta(days=19):
        for id, expected in model.expect(economy.as_of(day)).items():
            actual = economy.series[id][pd.Timestamp(expected.period)]
            held.append(expected.low80 <= actual <= expected.high80)
    assert 0.72 < sum(held) / len(held) < 0.88


def test_a_series_that_no_model_reads_is_expected_from_its_own_past(economy):
    prices = economy.series["prices"].loc[:"2022-02"]
    expected = expect_from_own_past(prices, MARCH)
    assert expected.level / prices.iloc[-1] == pytest.approx(1.002, abs=0.001)
    assert expect_from_own_past(prices.tail(20), MARCH) is None
    balance = expect_from_own_past(economy.series["survey"], MARCH)
    assert balance.high80 - balance.level == pytest.approx(balance.level - balance.low80)
