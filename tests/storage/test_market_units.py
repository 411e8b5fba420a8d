from datetime import date

import pytest

from storage.market_units import UNITS, unit_named

MARCH = date(2019, 3, 1)
LEVELS = {date(2018, 3, 1): 1000, date(2018, 12, 1): 1100, date(2019, 2, 1): 1120, MARCH: 1139}


@pytest.mark.parametrize(
    ("name", "published_in", "shown"),
    [
        ("% m/m", None, "+1.7% m/m"),
        ("% q/q", None, "+3.5% q/q"),
        ("% y/y", None, "+13.9% y/y"),
        ("% annualised", None, "+15.0% annualised"),
        ("k change", "thousands", "+19k"),
        ("k", "ones", "1k"),
        ("m annualised", "thousands", "1.14m annualised"),
        ("$bn", "millions", "$1.1bn"),
        ("index", None, "1,139.0"),
    ],
)
def test_a_level_becomes_a_print_and_back(name, published_in, shown):
    unit = unit_named(name, published_in)
    value = unit.print_of(LEVELS, MARCH)
    assert unit.show(value) == shown
    assert unit.level_of(LEVELS, MARCH, value) == pytest.approx(1139)


def test_a_change_across_a_missing_month_has_no_print():
    assert UNITS["% m/m"].print_of(LEVELS, date(2019, 2, 1)) is None
    assert UNITS["k change"].level_of(LEVELS, date(2019, 2, 1), 5) is None


def test_no_level_falls_by_more_than_all_of_itself():
    assert UNITS["% m/m"].level_of(LEVELS, MARCH, -100) is None


def test_signs_gaps_and_steps_read_as_the_market_writes_them():
    assert UNITS["$bn"].show(-49.38) == "-$49.4bn"
    assert UNITS["% m/m"].show(-0.04) == "+0.0% m/m"
    assert UNITS["% m/m"].difference(-0.9) == "-0.9pt"
    assert UNITS["k change"].difference(16.2) == "+16k"
    steps = [UNITS[name].step(size) for name, size in [("$bn", 1), ("%", 0.1), ("index", 10)]]
    assert steps == ["$1bn", "0.1 point", "10 points"]
