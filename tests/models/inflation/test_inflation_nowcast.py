"""The inflation nowcast, on made-up prices."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from models.accuracy import rmse
from models.base import ModelError, Snapshot
from models.inflation.nowcast import InflationNowcast

EVES = pd.date_range("2018-01-01", "2024-12-01", freq="MS") + pd.Timedelta(days=8)


def width(forecast):
    return forecast.measures["high80"] - forecast.measures["low80"]


def with_last(known, id, factor):
    values = known.series[id].copy()
    values.iloc[-1] *= factor
    return known.with_series({id: values})


@pytest.mark.parametrize(
    ("day", "months"),
    [
        ("2024-03-20", ["2024-03"]),
        ("2024-04-05", ["2024-03", "2024-04", "2024-05", "2024-06"]),
        ("2024-05-20", ["2024-05", "2024-06"]),
    ],
)
def test_it_forecasts_each_unpublished_month_to_the_end_of_the_quarter(world, day, months):
    assert [f.target for f in world.forecast(world.cpi, world.known(day))] == months


def test_an_index_long_out_of_date_is_carried_six_months_at_most(world):
    known = replace(world.known("2024-01-20"), day=pd.Timestamp("2030-01-01"))
    assert world.forecast(world.cpi, known)[-1].target == "2024-06"


def test_the_yearly_and_quarterly_rates_compound_the_months(world):
    known = world.known("2024-05-20")
    may, june = world.forecast(world.cpi, known)
    index = known.series["CPI"]
    levels = index["2024-04-01"] * np.cumprod([1, 1 + may.value / 100, 1 + june.value / 100])
    assert june.measures["yearly"] == pytest.approx(100 * (levels[2] / index["2023-06-01"] - 1))
    rate = 100 * ((levels.mean() / index["2024-01":"2024-03"].mean()) ** 4 - 1)
    assert may.measures["quarter_annualised"] == pytest.approx(rate)
    assert june.measures["quarter_annualised"] == pytest.approx(rate)


def test_contributions_lead_from_the_12_month_mean_to_the_forecast(world):
    known = world.known("2024-05-20")
    april, may, _ = world.forecast(world.pce, known)
    assert april.base == pytest.approx(100 * known.series["PCE"].pct_change().tail(12).mean())
    assert set(april.contributions) == {"CPI", "RENT", "other prices"}
    assert set(may.contributions) == {"GAS", "RENT", "other prices"}
    for forecast in (april, may):
        assert forecast.base + sum(forecast.contributions.values()) == pytest.approx(forecast.value)
    dearer = world.pce.forecast(world.fit(world.pce, known), with_last(known, "CPI", 1.01))[0]
    moved = dearer.contributions["CPI"] - april.contributions["CPI"]
    assert moved == pytest.approx(0.7 * 11 / 12, abs=0.05)  # The CPI's own mean rises too.


def test_pump_prices_beat_the_mean_and_the_ranges_hold_about_80_percent(world):
    errors, naive, held = [], [], []
    for day in EVES:
        nearest = world.forecast(world.cpi, world.known(day))[0]
        actual = world.change("CPI", nearest.target)
        errors.append(nearest.value - actual)
        naive.append(nearest.base - actual)
        held.append(nearest.measures["low80"] <= actual <= nearest.measures["high80"])
    assert rmse(errors) < 0.7 * rmse(naive)
    assert 0.72 <= np.mean(held) <= 0.92


def test_the_usual_spring_rise_at_the_pump_is_not_inflation(world):
    errors = []
    for year in range(2016, 2025):
        april = world.forecast(world.cpi, world.known(f"{year}-05-09"))[0]
        errors.append(april.value - world.change("CPI", april.target))
    assert abs(np.mean(errors)) < 0.05  # Unadjusted, the 3% rise would add 0.15.


def test_dearer_oil_raises_only_the_months_that_the_pump_has_not_priced(world):
    known = world.known("2024-05-09")
    fit = world.fit(world.cpi, known)
    was, now = (world.cpi.forecast(fit, k) for k in (known, with_last(known, "OIL", 1.2)))
    assert now[0].value == was[0].value
    assert now[1].value > was[1].value + 0.05 and now[2].value > was[2].value + 0.05


def test_the_range_narrows_as_the_month_is_priced_and_its_cpi_comes_out(world):
    fit, widths = world.fit(world.pce, world.known("2024-03-31")), []
    for day in ("2024-04-01", "2024-05-05", "2024-05-20"):
        by_month = {f.target: f for f in world.pce.forecast(fit, world.known(day))}
        widths.append(width(by_month["2024-04"]))
    assert widths[0] > widths[1] > 1.5 * widths[2]


@pytest.mark.parametrize("refitted", [True, False])
@pytest.mark.parametrize(
    ("without", "named"),
    [
        (["OIL"], {"OIL"}),
        (["PUMP"], {"PUMP", "OIL"}),
        (["CPI"], {"CPI"}),
        (["CPI", "CORE", "RENT", "GAS", "PUMP", "OIL"], None),
    ],
)
def test_an_absent_input_is_named_and_widens_the_range(world, without, named, refitted):
    whole, known = world.known("2024-05-09"), world.known("2024-05-09", without)
    fit = world.fit(world.pce, known if refitted else whole)
    full, short = world.forecast(world.pce, whole)[0], world.pce.forecast(fit, known)[0]
    assert full.absent == () and set(short.absent) == (named or set(without))
    assert width(short) > width(full)


def test_an_input_that_stopped_long_ago_counts_as_absent(world):
    known = world.known("2024-05-09")
    stopped = known.with_series({id: known.series[id][:"2023-06"] for id in ("RENT", "PUMP")})
    without = world.known("2024-05-09", ["RENT", "PUMP"])
    assert world.forecast(world.cpi, stopped) == world.forecast(world.cpi, without)


def test_thirteen_months_of_the_index_are_enough_and_twelve_are_not(world):
    index = pd.Series(1.002 ** np.arange(13), pd.date_range("2023-01-01", periods=13, freq="MS"))
    day = pd.Timestamp("2024-02-20")
    assert world.forecast(world.cpi, Snapshot(day, {"CPI": index}))[0].value == pytest.approx(0.2)
    with pytest.raises(ModelError, match="CPI needs 13 months"):
        world.forecast(world.cpi, Snapshot(day, {"CPI": index[1:]}))


def test_a_new_base_year_changes_nothing(world):
    known = world.known("2024-05-20")
    fit, rebased = world.fit(world.pce, known), {"PCE": 0.8 * known.series["PCE"]}
    was, now = (world.pce.forecast(fit, k)[0] for k in (known, known.with_series(rebased)))
    assert now.value == pytest.approx(was.value) and now.measures == pytest.approx(was.measures)


def test_news_adds_up_in_any_order_and_gives_the_expected_print(world):
    before, after = world.known("2024-05-09"), world.known("2024-05-20")
    before = with_last(before, "RENT", 0.999)
    fit = world.fit(world.pce, before)
    news = world.pce.news(fit, before, after)
    for was, now in zip(*(world.pce.forecast(fit, k) for k in (before, after)), strict=True):
        assert sum(p.change for p in news[now.target]) == pytest.approx(now.value - was.value)
    parts = {(part.input, part.cause): part for part in news["2024-04"]}
    cpi, pump = parts["CPI", "new_data"], parts["PUMP", "new_data"]
    assert parts["RENT", "revision"].expected is None
    assert cpi.actual == pytest.approx(world.change("CPI", "2024-04"))
    assert cpi.expected == pytest.approx(world.forecast(world.cpi, before)[0].value)
    assert pump.actual == after.series["PUMP"].iloc[-1]
    assert pump.expected == pytest.approx(pump.actual, rel=0.02)
    reordered = InflationNowcast(
        **{**world.pce.model_dump(), "sources": dict(reversed(world.pce.sources.items()))}
    )
    backwards = Snapshot(after.day, dict(reversed(after.series.items())))
    assert reordered.news(fit, before, backwards) == news


def test_a_part_dated_by_its_lag_is_not_read_before_its_index(world):
    known = world.known("2024-05-09")
    later = world.known("2024-05-20").series
    early = known.with_series({"RENT": later["RENT"], "GAS": later["GAS"]})
    by_lag = replace(early, pseudo=frozenset(["RENT", "GAS"]))
    for model in (world.cpi, world.pce):
        assert world.forecast(model, by_lag) == world.forecast(model, known)
        assert world.forecast(model, early) != world.forecast(model, known)
        assert not any(model.news(world.fit(model, known), known, by_lag).values())


def test_a_skipped_month_is_bridged_evenly_and_said(world):
    world.skip_october_2025()
    index, known = world.series["CPI"], world.known("2025-12-18")
    (december,) = world.forecast(world.cpi, known)
    monthly = 100 * (np.sqrt(index["2025-11-01"] / index["2025-09-01"]) - 1)
    assert december.readings["CPI"].value == pytest.approx(monthly)
    level = index["2025-11-01"] * (1 + december.value / 100)
    assert december.measures["yearly"] == pytest.approx(100 * (level / index["2024-12-01"] - 1))
    across, quarter = december.notes
    assert across.startswith("October 2025 was not published for CORE, CPI, RENT")
    assert quarter.startswith("The quarter's rate rests on an estimate of CPI for October 2025")
    assert world.cpi.outcomes(known).keys().isdisjoint({"2025-10", "2025-11"})
    assert world.forecast(world.cpi, world.known("2026-04-20"))[0].notes == ()


def test_a_year_after_a_skipped_month_only_that_month_rests_on_an_estimate(world):
    world.skip_october_2025()
    index = world.series["CPI"]
    october, november, _ = world.forecast(world.cpi, world.known("2026-10-20"))
    level = index["2026-09-01"] * (1 + october.value / 100)
    base = np.sqrt(index["2025-09-01"] * index["2025-11-01"])
    assert october.measures["yearly"] == pytest.approx(100 * (level / base - 1))
    assert october.notes[0].startswith("The change on the year rests on an estimate of CPI")
    level *= 1 + november.value / 100
    assert november.measures["yearly"] == pytest.approx(100 * (level / index["2025-11-01"] - 1))
    assert november.notes == ()


def test_pce_reads_half_of_the_two_month_change_in_each_month(world):
    world.skip_october_2025()
    before = world.known("2025-11-20")
    after = world.known("2025-12-18").with_series({"PCE": before.series["PCE"]})
    fit, index = world.fit(world.pce, before), world.series["CPI"]
    was, now = (world.pce.forecast(fit, k) for k in (after, with_last(after, "CPI", 1.01)))
    for month in (0, 1):
        assert now[month].value - was[month].value == pytest.approx(0.35, abs=0.04)
        assert was[month].notes[0].startswith("October 2025 was not published for CORE, CPI")
    (cpi,) = [part for part in world.pce.news(fit, before, after)["2025-11"] if part.input == "CPI"]
    assert cpi.actual == pytest.approx(100 * (index["2025-11-01"] / index["2025-09-01"] - 1))


def test_a_series_that_is_not_a_monthly_index_is_refused(world):
    known = world.known("2024-05-09")
    rates = known.series["RENT"].pct_change().dropna() - 0.003
    with pytest.raises(ModelError, match=r"RENT falls to .* as a level"):
        world.forecast(world.cpi, known.with_series({"RENT": rates}))
    with pytest.raises(ModelError, match="GAS has several values in a month"):
        world.forecast(world.cpi, known.with_series({"GAS": known.series["PUMP"]}))
    with pytest.raises(ModelError, match="CPI is quarterly"):
        world.forecast(world.cpi, known.with_series({"CPI": known.series["CPI"][::3]}))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"parts": {"CPI": {"CORE": 1}, "CORE": {"CPI": 1}}}, "go round in a circle"),
        ({"parts": {"CORE": {"RENT": 0.4}}}, "CORE is not the target"),
        ({"parts": {"CPI": {"CORE": 78}}}, "less than or equal to 2"),
        ({"gasoline": "GAS"}, "give both"),
        ({"oil": "OIL"}, "works through `pump_prices`"),
        ({"gasoline": "GAS", "pump_prices": "PUMP"}, "GAS must be a part"),
    ],
)
def test_settings_that_do_not_fit_together_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        InflationNowcast(series="CPI", **settings)
