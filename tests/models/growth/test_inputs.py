import numpy as np
import pandas as pd
import pytest

from models.base import ModelError
from models.growth.inputs import Predictor


def dated(values, start, freq):
    return pd.Series(values, pd.date_range(start, periods=len(values), freq=freq), float)


def test_a_blank_month_neither_shifts_nor_blanks_its_quarter():
    rate = dated(range(12), "2025-01-01", "MS").drop(pd.Timestamp("2025-10-01"))
    column = Predictor(series="U", transform="difference").column(rate, "Q")
    assert column["2025Q2":].tolist() == [3, 3, 3]


def test_a_long_gap_is_not_invented():
    years = dated(range(1, 11), "2000-01-01", "YS").iloc[[0, 1, 8, 9]]
    assert Predictor(series="X", transform="level").column(years, "Y").count() == 4


def test_a_part_quarter_is_completed_only_for_forecasting():
    levels = dated(100 * 1.01 ** np.arange(13), "2024-01-01", "MS")
    assert np.isnan(Predictor(series="X").column(levels, "Q")["2025Q1"])
    extended = Predictor(series="X").column(levels, "Q", extend=True)
    assert extended["2025Q1"] == pytest.approx(300 * np.log(1.01))


def test_daily_values_are_averaged_and_annual_ones_wait_for_their_year_to_end():
    level = Predictor(series="X", transform="level")
    assert level.column(dated([2] * 91, "2024-01-01", "D"), "Q").tolist() == [2]
    held = level.column(dated([1, 2], "2022-01-01", "YS"), "Q")
    assert (held["2023Q3"], held["2023Q4"]) == (1, 2)


def test_growth_of_a_negative_series_names_the_fix():
    with pytest.raises(ModelError, match=r"BALANCE.*difference"):
        Predictor(series="BALANCE").column(dated([1, -1], "2024-01-01", "MS"), "Q")
