import pandas as pd
import pytest

from models.base import ModelError, Snapshot
from models.recession.sahm import Sahm


def rule(*rates):
    """The last rate is December 2025's."""
    values = pd.Series(rates, pd.date_range(end="2025-12", periods=len(rates), freq="MS"), float)
    return Sahm().forecast(None, Snapshot(values.index[-1], {"UNRATE": values.dropna()}))[0]


@pytest.mark.parametrize(("last", "gap", "tripped"), [(4.1, 0.5, 1), (4.0, 0.47, 0)])
def test_it_trips_at_half_a_point_exactly(last, gap, tripped):
    forecast = rule(*[3.6] * 14, 4.1, 4.1, last)
    assert (forecast.measures["gap"], forecast.value) == (gap, tripped)


def test_a_missing_month_shifts_nothing():
    # Counting rows would reach back to September, and to the low just outside the year.
    forecast = rule(*[1.0] * 3, *[4.0] * 12, None, 4.4, 4.6)
    assert forecast.measures["gap"] == 0.5
    assert "no value for 2025-10" in forecast.notes[1]


def test_a_short_history_is_refused():
    assert rule(*[4.0] * 15).value == 0
    with pytest.raises(ModelError, match="15 months of UNRATE"):
        rule(*[4.0] * 14)
