import numpy as np
import pandas as pd
import pytest

from sources.value_checks import find_slips
from tests.sources import slip_survey as survey
from tests.sources.layouts import series

RANDOM = np.random.default_rng(3)
LEVEL = list(150_000 * np.exp(RANDOM.normal(0.001, 0.002, 200).cumsum()))
RATE = [*np.linspace(0, 3.6, 150), *(3.6 + RANDOM.normal(0, 0.02, 50)), 3.63]
BILLS = [*np.linspace(5, 0.01, 30), *[0.01, 0.02] * 40, 0.01]
INDEX = [*np.sin(np.linspace(0, 30, 300)), -0.9]
NEAR_ZERO = [*np.sin(np.linspace(0, 30, 300)), -0.7, -0.4, -0.15]
CLAIMS = [*(220 + RANDOM.normal(0, 7, 200)), 220]
OIL = [*(55 + RANDOM.normal(0, 1, 200)), 41, 31, 27, 20, 18]
LAST = LEVEL[-1]


def marks(history, new):
    whole = series([*history, *new])
    return [slip.mark for slip in find_slips(whole.iloc[: len(history)], whole)]


SLIPS = {
    "a rate times ten": (RATE, [36.3], ["power_of_ten"]),
    "a rate divided by ten": (RATE, [0.363], ["power_of_ten"]),
    "a rate of zero": (RATE, [0], ["zero"]),
    "a rate's sign": (RATE, [-3.63], ["sign"]),
    "a level divided by ten": (LEVEL, [LAST / 10], ["power_of_ten"]),
    "a level in units": (LEVEL, [LAST * 1000], ["power_of_ten"]),
    "a change for a level": (LEVEL, [-50], ["sign"]),
    "a placeholder near the level": (LEVEL, [99999], ["placeholder"]),
    "a negative placeholder": (INDEX, [-999], ["placeholder"]),
    "an index times ten": (INDEX, [-9.1], ["power_of_ten"]),
    "an index in other units": (NEAR_ZERO, [400], ["unit"]),
    "one among several": (RATE, [3.6, 36.3, 3.64, 3.65], ["power_of_ten"]),
    "a run": (RATE, [36.3, 36.5, 9999, 3.6], ["power_of_ten", "power_of_ten", "placeholder"]),
    "two apart": (RATE, [36.3, 3.6, 36.3], ["power_of_ten"] * 2),
}
NEWS = {
    "claims elevenfold": (CLAIMS, [2420]),
    "claims tenfold in a surge": (CLAIMS, [280, 2900, 5900]),
    "bills off the floor": (BILLS, [0.10]),
    "bills to zero and below": (BILLS, [0, -0.02]),
    "oil below zero": (OIL, [-37]),
    "an index sixtyfold": (INDEX, [-54]),
    "an index a hundredfold from near zero": (NEAR_ZERO, [-15]),
    "an index changes sign": (INDEX, [9]),
    "a level trebles": (LEVEL, [LAST * 3]),
    "a level halves": (LEVEL, [LAST / 2]),
    "a true 999": (list(range(900, 999, 3)), [999]),
    "a flag turns": ([0] * 40, [1, 1, 0]),
    "too little history": ([1.1, 1.2, 1.3], [13]),
    "back from a slip that was stored": ([*RATE, 36.3], [3.63]),
}


@pytest.mark.parametrize("case", SLIPS)
def test_a_slip_is_found_by_its_mark(case):
    history, new, expected = SLIPS[case]
    assert marks(history, new) == expected


@pytest.mark.parametrize("case", NEWS)
def test_any_other_value_goes_through(case):
    assert marks(*NEWS[case]) == []


def test_a_slip_in_old_history_is_found_and_its_correction_is_none():
    good = series(LEVEL)
    spoiled = good.copy()
    spoiled.iloc[100] *= 10
    for stored in (good, None):
        assert [slip.period for slip in find_slips(stored, spoiled)] == [good.index[100]]
    assert find_slips(spoiled, good) == []


def test_the_first_negative_value_of_a_series_that_has_others_is_no_slip_in_a_first_download():
    values = pd.Series(20 + np.sin(np.arange(80)), pd.date_range("2000", periods=80, freq="QS"))
    values.iloc[20] = -18
    assert [slip.mark for slip in find_slips(None, values)] == ["sign"]
    values.iloc[[40, 41, 42]] = -12, -25, -9
    assert find_slips(None, values) == []


def test_a_step_long_ago_in_a_first_download_is_no_slip():
    assert find_slips(None, series([*LEVEL[:100], *np.multiply(LEVEL[100:], 10)])) == []


@pytest.fixture(scope="module")
def latest(real_data):
    return survey.latest_series(real_data)


def test_no_real_value_is_held_back(latest):
    """Each series is given whole after its first year, which judges every later value in turn."""
    new, found = survey.held_back((name, s.iloc[:12], s) for name, s in latest.items())
    assert new > 190_000 and found == []


def test_no_true_vintage_of_2020_is_held_back(real_data):
    table = pd.read_parquet(real_data / "vintages/us_release_days_2010_2022.parquet")
    steps = survey.true_vintages(table[pd.to_datetime(table["vintage"]).dt.year <= 2020])
    new, found = survey.held_back(
        (name, old, new) for name, old, new in steps if len(new) and new.index[-1].year == 2020
    )
    assert new > 400 and found == []


@pytest.mark.parametrize("name", ["DTB3", "DGS10", "PAYEMS", "GDPC1", "RSAFS", "UNRATE"])
def test_slips_in_real_series_are_caught(latest, name):
    counts = survey.caught(latest[name], last=5)
    assert counts == dict.fromkeys(["tried", *survey.SLIPS], 5)
