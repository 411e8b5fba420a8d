from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from models.base import ModelError
from models.growth.gdp import factor_member as factor
from models.growth.gdp.nowcast import GdpNowcast
from models.growth.gdp.simple import SimpleGdp

LATE = "2025-10-22"


def without(known, *ids):
    return replace(known, series={k: v for k, v in known.series.items() if k not in ids})


def scaled(known, factor, *ids, since=None):
    changed = {id: known.series[id].copy() for id in ids}
    for values in changed.values():
        values.loc[since:] *= factor
    return known.with_series(changed)


def width(forecast):
    return forecast.measures["high80"] - forecast.measures["low80"]


def assert_adds_up(forecast):
    total = forecast.base + sum(forecast.contributions.values())
    assert total == pytest.approx(forecast.value, abs=1e-9)


def test_covers_every_unpublished_quarter_and_the_next(model, fit, economy):
    forecasts = model.forecast(fit, economy.as_of(LATE))
    assert [f.target for f in forecasts] == ["2025Q3", "2025Q4", "2026Q1"]
    for f in forecasts:
        m = f.measures
        assert m["low80"] < m["low50"] < f.value < m["high50"] < m["high80"]
        assert list(f.contributions) == list(model.components)
        assert set(m) == set(model.measures)
        assert set(f.contributions) <= set(model.terms)
        assert (f.absent, f.notes) == ((), ())
        assert_adds_up(f)


def test_the_components_growth_rates_rebuild_our_call(model, fit, economy):
    known = economy.as_of(LATE)
    forecast, last = (
        model.forecast(fit, known)[0],
        {id: known.series[id].iloc[-1] for id in "CVXMG"},
    )
    names = {"C": "consumption", "X": "exports", "M": "imports", "G": "government"}
    now = {
        id: last[id] * (1 + forecast.measures[f"{n}_growth"] / 100) ** 0.25
        for id, n in names.items()
    }
    now["V"] = last["V"] + forecast.measures["inventories_change"]
    was, will_be = (sum(each.values()) - 2 * each["M"] for each in (last, now))
    assert abs(forecast.value - forecast.measures["bridge"]) > 0.05
    assert 100 * ((will_be / was) ** 4 - 1) == pytest.approx(forecast.value, abs=0.005)
    private = forecast.measures["private_final_sales_growth"]
    assert private == pytest.approx(forecast.measures["consumption_growth"])


def test_a_component_that_its_source_measures_exactly_is_not_adjusted(model, fit, economy):
    known = economy.as_of(LATE).with_series({"spend": economy.series["spend"][:"2025-09"]})
    spend = economy.series["C"]
    true = 100 * ((spend["2025-07-01"] / spend["2025-04-01"]) ** 4 - 1)
    assert model.forecast(fit, known)[0].measures["consumption_growth"] == pytest.approx(
        true, abs=1e-3
    )


def test_the_headline_follows_the_bridge_through_a_shock(model, fit, economy):
    shut = scaled(economy.as_of(LATE), 0.88, "spend", "retail", since="2025-07")
    forecast = model.forecast(fit, shut)[0]
    assert forecast.measures["bridge"] < -30
    assert forecast.value == pytest.approx(forecast.measures["bridge"], abs=1)


def test_the_news_does_not_depend_on_the_order_of_the_config(settings, model, fit, economy):
    indicators = settings["indicators"]
    order = ["stocks", "prices", "bought", "sold", "retail", "spend", "survey", "jobs"]
    shuffled = {
        "indicators": {id: indicators[id] for id in order},
        "components": dict(reversed(settings["components"].items())),
    }
    before = economy.as_of("2025-09-20")
    after = scaled(economy.as_of("2025-11-20"), 1.004, "spend", "sold", since="2025-06")
    first, second = (
        {(p.input, p.cause): p.change for p in each.news(fit, before, after)["2025Q4"]}
        for each in (model, GdpNowcast(**settings | shuffled))
    )
    assert len(first) > 10
    assert first == pytest.approx(second, abs=1e-7)


def test_beats_the_mean_by_far_and_its_range_covers(model, fit, economy):
    truth = pd.Series(model.outcomes(economy.as_of(economy.day)))
    days = pd.date_range("2022-01", "2026-10", freq="QS") + pd.Timedelta(days=21)
    calls = [model.forecast(fit, economy.as_of(day))[0] for day in days]
    actual = truth[[f.target for f in calls]].to_numpy()
    errors = np.array([f.value for f in calls]) - actual
    assert np.sqrt(np.mean(errors**2)) < 0.6 * actual.std()
    assert 0.6 <= np.mean(np.abs(errors) < [width(f) / 2 for f in calls]) < 1


def test_the_bridge_gains_weight_and_the_range_narrows_as_the_quarter_fills(model, fit, economy):
    near, _, far = model.forecast(fit, economy.as_of(LATE))
    assert near.measures["bridge_weight"] > far.measures["bridge_weight"]
    assert width(near) < width(far)


def test_a_later_day_without_new_data_changes_nothing(model, fit, economy):
    known = economy.as_of(LATE)
    later = model.forecast(fit, replace(known, day=pd.Timestamp("2026-02-10")))
    for before, after in zip(model.forecast(fit, known), later[:3], strict=True):
        assert after.value == pytest.approx(before.value, abs=1e-9)
        assert after.measures == pytest.approx(before.measures, abs=1e-9)


def test_a_third_month_alone_moves_the_factor_model(model, fit, economy):
    known = economy.as_of(LATE)
    moved = scaled(known, 1.002, "jobs", since="2025-09")
    before, after = (model.forecast(fit, k)[0].measures["factor"] for k in (known, moved))
    assert after > before + 0.01


def test_components_on_another_base_year_change_nothing(model, fit, economy):
    known = economy.as_of(LATE)
    rebased = scaled(known, 1.25, "GDP", "spend")
    assert model.forecast(fit, rebased)[0].value == pytest.approx(
        model.forecast(fit, known)[0].value
    )


def test_components_a_quarter_behind_gdp_are_bridged(model, fit, economy):
    known = economy.as_of("2025-11-10")
    behind = known.with_series({id: known.series[id].iloc[:-1] for id in "CVXMG"})
    on_time, late = (model.forecast(fit, k)[0] for k in (known, behind))
    assert late.target == "2025Q4"
    assert late.contributions["consumption"] == pytest.approx(
        on_time.contributions["consumption"], abs=0.1
    )


def test_a_month_that_never_existed_shifts_nothing(model, fit, economy):
    known = economy.as_of("2026-01-22")
    holed = known.with_series({"prices": known.series["prices"].drop(pd.Timestamp("2025-10"))})
    whole, ragged = (model.forecast(fit, k)[0] for k in (known, holed))
    assert ragged.value == pytest.approx(whole.value, abs=0.1)
    assert ragged.measures["months_known"] == whole.measures["months_known"]


def test_a_pandemic_in_the_training_data_leaves_later_calls_alone(model, fit, economy):
    def hit(id, values):
        if id in ("survey", "ADS", "prices"):
            return values
        depth = 0.97 if id == "jobs" else 0.85
        return values.mask(values.index.to_period("Q") == "2020Q2", depth * values)

    struck = replace(economy, series={id: hit(id, v) for id, v in economy.series.items()})
    calm = model.forecast(fit, economy.as_of(LATE))[0]
    after = model.forecast(model.fit(struck.until("2021-12-31")), struck.as_of(LATE))[0]
    assert after.value == pytest.approx(calm.value, abs=0.25)
    assert width(after) == pytest.approx(width(calm), rel=0.25)


def test_an_import_rush_is_mostly_stocked_and_says_so(model, fit, economy):
    known = economy.as_of(LATE)
    usual = model.forecast(fit, known)[0]
    rush = model.forecast(fit, scaled(known, 1.2, "bought", since="2025-07"))[0]
    assert rush.contributions["imports"] < usual.contributions["imports"] - 8
    assert usual.value - 4 < rush.value < usual.value
    assert "swing in trade" in rush.notes[0]
    assert width(rush) > width(usual)
    assert_adds_up(rush)


def test_contributions_follow_current_prices_far_from_the_base_year(model, fit, economy):
    series = economy.series
    cheap_imports = replace(economy, series=series | {"M": 1.25 * series["M"]})
    true, drifted = (
        model.forecast(fit, e.as_of(LATE))[0].contributions["imports"]
        for e in (economy, cheap_imports)
    )
    assert drifted == pytest.approx(true, rel=0.03)


def test_absent_indicators_are_named_and_widen_the_range(model, fit, economy):
    known = economy.as_of(LATE)
    full, part = (model.forecast(fit, k)[0] for k in (known, without(known, "G")))
    assert part.absent == ("G",)
    assert width(part) > width(full)
    assert_adds_up(part)


@pytest.mark.parametrize("lost", ["C", "V", "M", "G", "XG"])
def test_the_bridge_carries_on_without_a_component(model, fit, economy, lost):
    truth = pd.Series(model.outcomes(economy.as_of(economy.day)))
    errors = []
    for day in pd.date_range("2022-01", "2026-10", freq="QS") + pd.Timedelta(days=21):
        part = model.forecast(fit, without(economy.as_of(day), *lost))[0]
        errors.append(part.measures["bridge"] - truth[part.target])
    assert np.sqrt(np.mean(np.square(errors))) < 0.6 * truth["2021Q4":].std()
    assert "GDP less the other components" in part.notes[0]
    assert set(part.contributions) <= set(model.terms)
    assert_adds_up(part)


def test_histories_that_start_late_give_much_the_same_nowcast(model, fit, economy):
    short = {id: economy.series[id].loc["2008":] for id in ("spend", "C", "X")}
    cut = replace(economy, series=economy.series | short)
    whole = model.forecast(fit, economy.as_of(LATE))[0]
    part = model.forecast(model.fit(cut.until("2021-12-31")), cut.as_of(LATE))[0]
    assert (part.absent, part.notes) == ((), ())
    assert part.value == pytest.approx(whole.value, abs=0.2)


def test_an_indicator_that_nothing_else_names_moves_the_nowcast(settings, economy):
    claims = (1e6 / economy.series["retail"] * economy.series["prices"]).resample("W-SAT").ffill()
    economy = replace(economy, series=economy.series | {"claims": claims})
    model = GdpNowcast(**settings | {"indicators": settings["indicators"] | {"claims": []}})
    fit, known = model.fit(economy.until("2021-12-31")), economy.as_of(LATE)
    layoffs = scaled(known, 1.01, "claims", since="2025-08")
    usual, weak = (model.forecast(fit, k)[0] for k in (known, layoffs))
    assert weak.value < usual.value


def test_answers_from_gdp_alone(model, economy):
    alone = economy.only("GDP")
    forecast = model.forecast(model.fit(alone.until("2025-09-30")), alone.as_of(LATE))[0]
    assert set(forecast.absent) == set(model.reads) - {"GDP", "ADS"}
    assert forecast.value == forecast.measures["simple"]
    assert len(forecast.notes) == 2
    assert_adds_up(forecast)


def test_a_short_history_has_equal_weights_and_says_so(model, economy):
    young = replace(economy, series={id: v.loc["2022-07":] for id, v in economy.series.items()})
    forecast = model.forecast(model.fit(young.until("2025-09-30")), young.as_of(LATE))[0]
    assert "weights are equal" in forecast.notes[-1]
    assert forecast.measures["bridge_weight"] == forecast.measures["simple_weight"]
    assert np.isfinite(width(forecast))


def test_a_factor_model_that_does_not_converge_says_so(model, economy, monkeypatch):
    monkeypatch.setattr(factor, "MAX_ITERATIONS", 2)
    fit = model.fit(economy.until("2010-12-31"))
    forecast = model.forecast(fit, economy.as_of("2011-01-22"))[0]
    assert "factor model is left out: its fit did not converge" in forecast.notes[0]
    assert "factor" not in forecast.measures


def test_an_index_cut_from_a_later_vintage_earns_no_weight_from_hindsight(economy):
    model = GdpNowcast(series="GDP", index="ADS")
    past = economy.only("GDP", "ADS").until("2021-12-31")
    blind = model.fit(past.only("GDP")).record.errors
    cut = model.fit(replace(past, pseudo=frozenset({"ADS"}))).record.errors
    np.testing.assert_array_equal(cut, blind)
    assert np.nanstd(model.fit(past).record.errors) < np.nanstd(blind)


def test_a_member_that_earned_its_weight_without_the_index_runs_without_it(economy):
    model, known = GdpNowcast(series="GDP", index="ADS"), economy.as_of(LATE)
    fit = model.fit(replace(economy.until("2021-12-31"), pseudo=frozenset({"ADS"})))
    assert model.forecast(fit, scaled(known, -1, "ADS")) == model.forecast(fit, known)


def test_a_past_day_never_reads_a_later_vintage_of_the_index(model, fit, economy):
    known = economy.as_of(LATE)
    later = replace(known, pseudo=frozenset({"ADS"}))
    for each, fitted in ((model, fit), (SimpleGdp(series="GDP"), None)):
        assert each.forecast(fitted, later) == each.forecast(fitted, without(known, "ADS"))
        assert each.forecast(fitted, later) != each.forecast(fitted, known)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda k: without(k, "GDP"), "no data for GDP"),
        (lambda k: scaled(k, -1, "GDP"), "positive quarterly levels"),
        (lambda k: replace(k, day=pd.Timestamp("2100")), "too long before"),
        (lambda k: k.with_series({"GDP": k.series["spend"]}), "GDP is not quarterly"),
        (lambda k: k.with_series({"GDP": k.series["GDP"].iloc[::4]}), "GDP is not quarterly"),
    ],
)
def test_no_usable_gdp_is_an_error(model, fit, economy, change, message):
    with pytest.raises(ModelError, match=message):
        model.forecast(fit, change(economy.as_of(LATE)))


def test_a_monthly_series_has_no_published_quarters(model, economy):
    known = economy.as_of(LATE)
    assert list(model.outcomes(known))[-1] == "2025Q2"
    assert model.outcomes(known.with_series({"GDP": known.series["spend"]})) == {}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"factor": ["wages"]}, "wages is used but not listed"),
        ({"indicators": {"a": ["b"], "b": []}}, "list that above it"),
        ({"components": {"x": {"series": "X", "role": "exports"}}}, "spending"),
        ({"components": {"c": {"series": "C", "sources": {"survey": 1}}}}, "is a survey"),
    ],
)
def test_inconsistent_settings_are_refused(settings, change, message):
    with pytest.raises(ValidationError, match=message):
        GdpNowcast(**settings | change)


@pytest.mark.parametrize("days", [("2025-08-02", "2025-08-20"), ("2025-09-20", "2025-11-20")])
def test_news_adds_up_to_the_change(model, fit, economy, days):
    before = without(economy.as_of(days[0]), "sold")
    after = without(scaled(economy.as_of(days[1]), 1.004, "spend", since="2025-06"), "jobs")
    old, new = ({f.target: f.value for f in model.forecast(fit, k)} for k in (before, after))
    split = model.news(fit, before, after)
    for target in old.keys() & new.keys():
        change = sum(part.change for part in split[target])
        assert change == pytest.approx(new[target] - old[target], abs=1e-9)
        assert [p.input for p in split[target] if p.cause == "revision"] == ["jobs", "spend"]


def test_news_gives_what_was_expected_and_a_value_as_expected_barely_moves_it(model, fit, economy):
    before = economy.as_of(LATE)

    def printed(value):
        values = before.series["sold"].copy()
        values[pd.Timestamp("2025-09")] = value
        return model.news(fit, before, before.with_series({"sold": values}))["2025Q3"]

    (high,) = printed(actual := 1.02 * before.series["sold"].iloc[-1])
    assert (high.input, high.cause, high.actual) == ("sold", "new_data", actual)
    assert high.expected < actual
    assert high.change > 0.1
    assert printed(high.expected)[0].change == pytest.approx(0, abs=0.02)


def test_on_gdp_day_the_expected_level_is_the_last_call(model, fit, economy):
    before = economy.as_of(LATE)
    after = before.with_series({id: economy.as_of("2025-10-31").series[id] for id in ("GDP", "C")})
    split = model.news(fit, before, after)
    assert "2025Q3" not in split
    (gdp,) = (part for part in split["2025Q4"] if part.input == "GDP")
    implied = 100 * ((gdp.expected / before.series["GDP"].iloc[-1]) ** 4 - 1)
    assert implied == pytest.approx(model.forecast(fit, before)[0].value)


def test_the_simple_model_follows_its_index_and_works_without_it(economy):
    model, known = SimpleGdp(series="GDP"), economy.as_of(LATE)
    index = known.series["ADS"]
    slump = known.with_series({"ADS": index.mask(index.index >= "2025-07", -4.0)})
    usual, weak, blind = (model.forecast(None, k)[0] for k in (known, slump, without(known, "ADS")))
    assert weak.value < usual.value - 2
    assert weak.category == "fall"
    assert (usual.absent, blind.absent) == ((), ("ADS",))
    assert_adds_up(weak)


def test_a_quarters_components_are_not_read_before_its_gdp(model, fit, economy):
    known = economy.as_of("2022-04-25")
    parts = {id: economy.series[id].loc[:"2022-01-01"] for id in "CVXMG"}
    assert all(len(parts[id]) == len(known.series[id]) + 1 for id in parts)
    assert model.forecast(fit, known.with_series(parts)) == model.forecast(fit, known)
