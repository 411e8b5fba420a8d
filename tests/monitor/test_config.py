from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from monitor import environment
from monitor.config.formula import Formula
from monitor.config.load import load
from monitor.config.schedule import Schedule
from monitor.errors import UsageError
from tests.desk import CONFIG

PACKAGED = [
    environment.packaged("config.toml"),
    *sorted(environment.packaged("examples").glob("*.toml")),
]


@pytest.mark.parametrize("path", PACKAGED, ids=lambda path: path.name)
def test_every_packaged_config_loads_and_polls_all_that_its_headlines_read(path):
    config = load(path)
    reads = [
        id for info in config.model_infos.values() if info.role != "other" for id in info.reads
    ]
    assert config.models and all(config.series[id].source for id in reads)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("above = 0.35", "abov = 0.35", "rules.watch.abov: unknown key. Did you mean `above`?"),
        (
            "above = 0.35, clear = 0.25",
            "above = 35",
            "rules.watch: `above` is a probability, 0 to 1: write 0.35",
        ),
        ("clear = 0.25", "clear = 0.5", "rules.watch: `clear` must not be above"),
        (
            '"level", model = "probit"',
            '"level", model = "Probit"',
            "rules.watch.model: there is no `Probit`. Did you mean `probit`?",
        ),
        (
            '"level", model = "probit"',
            '"level", model = "probit", shap = "ads"',
            "rules.watch.shap: there is no `ads`. Use one of: spread, nfci.",
        ),
        ('kind = "stale"', 'kind = "category", model = "probit"', "`probit` has no categories"),
        ('kind = "probit"', "", "models.probit.kind: missing. Use one of: probit,"),
        (
            "mean_of_last",
            "mean_of_lst",
            "models.probit.inputs.spread.mean_of_lst: unknown key. Did you mean `mean_of_last`?",
        ),
        (
            'series = "NFCI"',
            'series = "MINE"',
            'models.probit: there is no series `MINE`. Add a table [series."MINE"]',
        ),
        ("DGS10 - DTB3", "DGS10 - spread", "formulas go round in a circle"),
        ("DGS10 - DTB3", "DGS10 - NFCI", "must all have one frequency"),
        ("DGS10 - DTB3", "__import__('os').getcwd()", "series.spread.formula: cannot read"),
        ('ADS = { frequency = "daily" }', "ADS = {}", "series.ADS.frequency: missing"),
        (
            'source = "fred"',
            'source = "FRED"',
            "series.NFCI.source: there is no `FRED`. Did you mean `fred`?",
        ),
        ('gdp = "gdp"', 'gdp = "probit"', "headline.gdp: `probit` does not give a growth"),
        (
            'gdp = "gdp"',
            'gdp = "gdp"\ngdp_peers = ["GDPC1"]',
            "GDPC1 is in `gdp_peers`, so it cannot be an input",
        ),
        (
            "otherwise_seconds = 0.3",
            'timezone = "New York"',
            "schedules.often.timezone: invalid timezone",
        ),
        ("[rules]", "[rule]", "rule: unknown key. Did you mean `rules`?"),
        ("[rules]", "[rules", "not valid TOML"),
    ],
)
def test_a_mistake_is_named_by_its_key_with_the_fix(tmp_path, old, new, message):
    path = tmp_path / "config.toml"
    path.write_text(CONFIG.replace(old, new, 1))
    with pytest.raises(UsageError) as error:
        load(path)
    assert message in str(error.value)


def test_a_config_saved_by_notepad_reads_the_same(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(CONFIG, encoding="utf-8-sig", newline="\r\n")
    assert load(path).rules["watch"].above == 0.35


def test_a_formula_looks_back_by_date_and_drops_what_it_cannot_work_out():
    prices = pd.Series(
        [100.0, 110, 0, 121],
        pd.to_datetime(["2024-10-01", "2024-11-01", "2025-09-01", "2025-11-01"]),
    )
    change = Formula('100 * ("my prices" / lag("my prices", 12) - 1)')({"my prices": prices})
    assert change.round(6).to_dict() == {pd.Timestamp("2025-11-01"): 10.0}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lag(x, 1)", {"07": 1, "08": 2, "09": 4, "12": 16}),
        ("change(x, 3)", {"09": 7, "11": 12, "12": 24}),
        ("growth(x, 2)", {"08": 300, "09": 300, "11": 100}),
        ("mean(x, 2)", {"07": 1.5, "08": 3, "09": 6, "11": 16, "12": 24}),
        ("low(x, 3)", {"08": 1, "09": 2, "11": 8, "12": 16}),
    ],
)
def test_each_function_counts_months_by_date_across_a_missing_october(text, expected):
    months = pd.date_range("2025-06", "2025-12", freq="MS").drop(pd.Timestamp("2025-10"))
    found = Formula(text)({"x": pd.Series([1.0, 2, 4, 8, 16, 32], months)})
    assert found.set_axis(found.index.strftime("%m")).to_dict() == expected


def test_a_weekly_series_looks_back_to_the_week_that_had_ended_by_then():
    weeks = pd.Series(range(60), pd.date_range("2024-01-06", periods=60, freq="7D"), dtype=float)
    assert Formula("change(x, 12)")({"x": weeks}).tolist() == [53] * 7
    assert Formula("mean(x, 1)")({"x": weeks}).iloc[-1] == 57


@pytest.mark.parametrize("text", ["mean(x, 0)", "low(x, 9999)", "mean(x)", "growth(2, 3) + x"])
def test_a_function_needs_a_series_and_a_sensible_number_of_months(text):
    with pytest.raises(ValueError, match=r"months|cannot read"):
        Formula(text)


@pytest.mark.parametrize(("day", "hour_utc"), [(6, 13), (13, 12)])
def test_a_window_opens_on_its_weekday_in_the_publishers_zone_across_a_clock_change(day, hour_utc):
    schedule = Schedule(days=["wed"], window=["08:30", "09:30"], otherwise_seconds=10 * 86400)
    opens = schedule.next_poll(datetime(2024, 3, day - 5, tzinfo=UTC))
    assert opens == datetime(2024, 3, day, hour_utc, 30, tzinfo=UTC)
    assert schedule.next_poll(opens) == opens + timedelta(minutes=1)
    assert schedule.next_poll(opens + timedelta(hours=1)) > opens + timedelta(days=6)
