from dataclasses import dataclass, replace

import pandas as pd
import pytest
from pydantic import ValidationError

from models.growth.gdp.pooled import PooledGdp

T = pd.Timestamp


@dataclass(frozen=True)
class WithPeer:
    """The economy up to `day`, and a peer's updates: `{day: (quarter, value)}`."""

    economy: object
    updates: dict
    day: pd.Timestamp

    def at_last_change(self, series):
        return self.as_of(self.vintage_days(series)[-1])

    def vintage_days(self, series):
        return [T(day) for day in self.updates if T(day) <= self.day]

    def as_of(self, day):
        calls = {
            pd.Period(q).start_time: value
            for seen, (q, value) in self.updates.items()
            if T(seen) <= day
        }
        known = self.economy.as_of(day)
        return known.with_series({"GDPNOW": pd.Series(calls)}) if calls else known


@pytest.fixture
def pooled(model):
    return PooledGdp(own="gdp", nowcast=model)


@pytest.fixture
def on(pooled, economy):
    def snapshot(day, updates):
        past = WithPeer(economy, updates, T(day))
        return pooled.with_peer(past.as_of(past.day), past)

    return snapshot


def test_on_the_day_of_an_update_it_is_the_mean_and_says_so(pooled, model, fit, on):
    known = on("2025-10-08", {"2025-10-08": ("2025Q3", 4.0)})
    (own, *later), (headline, *unpooled) = model.forecast(fit, known), pooled.forecast(fit, known)
    assert headline.value == pytest.approx((own.value + 4) / 2)
    assert (headline.measures["own"], headline.measures["peer"]) == (own.value, 4)
    assert headline.notes[0].startswith("This takes in GDPNOW, +4.0% on 8 Oct.")
    assert sum(headline.contributions.values()) == pytest.approx(headline.value)
    assert headline.measures["low80"] + headline.measures["high80"] == pytest.approx(
        2 * headline.value
    )
    assert set(headline.measures) == set(pooled.measures)
    assert [f.value for f in unpooled] == [f.value for f in later]


def test_a_release_moves_it_in_full_and_not_again_when_the_peer_catches_up(pooled, model, fit, on):
    updates = {"2025-10-08": ("2025Q3", 4.0)}
    before, after = on("2025-10-08", updates), on("2025-10-16", updates)
    news = model.forecast(fit, after)[0].value - model.forecast(fit, before)[0].value
    caught_up = on("2025-10-16", updates | {"2025-10-16": ("2025Q3", 4.0 + news)})
    first, second, third = (pooled.forecast(fit, k)[0].value for k in (before, after, caught_up))
    assert abs(news) > 0.01
    assert (second - first, third) == pytest.approx((news, second))
    assert "GDPNOW" not in [part.input for part in pooled.news(fit, before, after)["2025Q3"]]


@pytest.mark.parametrize(
    "updates",
    [
        {"2025-10-01": ("2025Q3", 4.0), "2025-10-16": ("2025Q3", 1.0)},
        {"2025-10-16": ("2025Q3", 1.0)},
        {"2025-10-01": ("2025Q3", 4.0)},
    ],
    ids=["updated", "coming", "going"],
)
def test_the_peers_part_is_new_data_under_its_name(pooled, fit, on, updates):
    before, after = on("2025-10-08", updates), on("2025-10-16", updates)
    change = pooled.forecast(fit, after)[0].value - pooled.forecast(fit, before)[0].value
    parts = pooled.news(fit, before, after)["2025Q3"]
    assert sum(part.change for part in parts) == pytest.approx(change, abs=1e-9)
    assert (parts[-1].input, parts[-1].cause) == ("GDPNOW", "new_data")


@pytest.mark.parametrize(
    ("updates", "weight"),
    [
        ({}, 0),
        ({"2025-10-20": ("2025Q2", 4.0)}, 0),
        ({"2025-10-07": ("2025Q3", 4.0)}, 0),
        ({"2025-10-08": ("2025Q3", 4.0)}, 0.5),
    ],
    ids=["absent", "another quarter", "15 days old", "14 days old"],
)
def test_only_a_recent_call_of_the_same_quarter_counts(pooled, model, fit, on, updates, weight):
    known = on("2025-10-22", updates)
    own, headline = model.forecast(fit, known)[0], pooled.forecast(fit, known)[0]
    assert headline.measures["peer_weight"] == weight
    assert (headline.value == own.value) == (weight == 0)


def test_a_call_cut_from_a_later_vintage_is_left_out(pooled, fit, economy):
    past = WithPeer(economy, {"2025-10-20": ("2025Q3", 4.0)}, T("2025-10-22"))
    known = replace(past.as_of(past.day), pseudo=frozenset({"GDPNOW"}))
    assert pooled.forecast(fit, pooled.with_peer(known, past))[0].measures["peer_weight"] == 0


def test_its_settings_come_from_our_own_model(model):
    pooled = PooledGdp(own="gdp", nowcast=model.model_copy(update={"band": 0.2}))
    assert (pooled.series, pooled.band) == ("GDP", 0.2)
    assert PooledGdp.model_validate_json(pooled.model_dump_json()) == pooled
    with pytest.raises(ValidationError, match="band comes from"):
        PooledGdp(own="gdp", nowcast=model, band=1)
