"""The default split of a change among the series that made it."""

from itertools import permutations

import pandas as pd
import pytest

from models.base import Forecast, Model, Snapshot

DAYS = pd.date_range("2024-01-01", periods=2)


class Product(Model):
    """Multiplies its inputs' sums, so that each one's effect depends on all the others."""

    ids: tuple[str, ...]
    reads = property(lambda self: self.ids)
    unit = property(lambda self: "")

    def fit(self, past):
        return []

    def forecast(self, fit, known):
        fit.append(known)
        return [Forecast("t", pd.Series([known.series[id].sum() for id in self.ids]).prod())]


def split(ids, new_values, calls=None):
    before = Snapshot(DAYS[0], dict.fromkeys(ids, pd.Series(1.0, DAYS[:1])))
    after = Snapshot(DAYS[1], {id: pd.Series(new_values[id], DAYS, float) for id in ids})
    news = Product(ids=ids).news([] if calls is None else calls, before, after)["t"]
    return {(part.input, part.cause): part.change for part in news}


def test_the_split_adds_up_and_is_the_same_in_any_order_and_under_any_names():
    values = {"a": [2, 1], "b": [1, 3], "c": [0.5, -2]}
    first = split(("a", "b", "c"), values)
    assert sum(first.values()) == pytest.approx(3 * 4 * -1.5 - 1)
    assert all(split(order, values) == pytest.approx(first) for order in permutations(values))
    renamed = split(("z", "b", "c"), values | {"z": values["a"]})
    assert renamed["z", "new_data"] == pytest.approx(first["a", "new_data"])


def test_two_series_get_their_shapley_values():
    assert split(("a", "b"), {"a": [1, 1], "b": [1, 2]}) == pytest.approx(
        {("a", "new_data"): 2, ("b", "new_data"): 3}
    )


def test_the_cost_is_at_most_two_forecasts_for_each_series_and_cause():
    ids, calls = tuple("abcdefghijkl"), []
    parts = split(ids, {id: [1.1, 0.1] for id in ids}, calls)
    assert len(parts) == 24 and len(calls) <= 2 * len(parts) + 3
