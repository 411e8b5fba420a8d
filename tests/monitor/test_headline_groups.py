"""A group of headlines: the default config's inflation models, on the simulated economy."""

import re
import tomllib
from datetime import datetime

import pytest

from monitor import environment
from monitor.clock import end_of
from monitor.config.load import parse
from monitor.display import explain as explain_display
from monitor.display import status as status_display
from monitor.display import whatif as whatif_display
from monitor.errors import UsageError
from monitor.service import audit, coming, explain, judge, status, whatif
from tests.desk import Desk

INDICES = ["cpi", "core_cpi", "pce", "core_pce"]
EVE, CPI_DAY = datetime(2021, 6, 11, 21), datetime(2021, 6, 14, 13)


def config_text():
    """The default config's tables on inflation, and nothing else."""
    default = environment.packaged("config.toml").read_text()
    lines = [f"headline.groups.inflation = {INDICES}", "major_releases = {}"]
    for table in ["rules.core_inflation_move", "releases.cpi", *(f"models.{n}" for n in INDICES)]:
        lines.append(re.search(rf"(?ms)^\[{table}\].*?\n\n", default)[0])
    lines += ["[series]", *re.findall(r"(?m)^(?:CPI|CUSR|PPI|PCEPI|GAS|DCOIL)\w* = {.*", default)]
    lines += ["[schedules.fuel]"]
    text = re.sub(r"history_from.*", "", "\n".join(lines))
    return text.replace("lag_days = 10", "lag_days = 12")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A desk that has seen May's CPI come out, with core prices up by 1%."""
    desk = Desk(tmp_path_factory.mktemp("group"), config_text())
    desk.poll()
    desk.now = EVE
    desk.previews = desk.poll()
    desk.coming = coming.releases(desk.home, desk.config, desk.now, 30)
    desk.scenario = whatif.run(desk.home, desk.config, desk.now, ["CPILFESL=+1%"])
    desk.now = CPI_DAY
    desk.publish()
    path = desk.mirror / "CPILFESL.csv"
    *rows, _ = path.read_text().splitlines()
    path.write_text("\n".join([*rows, f"2021-05-01,{float(rows[-1].split(',')[1]) * 1.01:.3f}\n"]))
    desk.on_the_day = desk.poll()
    return desk


def test_status_gives_each_index_its_first_unpublished_month(desk):
    found = status.read(desk.home, desk.now)
    data = status_display.as_data(found)["inflation"]
    assert [data[name]["month"] for name in INDICES] == ["2021-06"] * 2 + ["2021-05"] * 2
    text = status_display.as_text(found)
    group = "\n".join(text[: text.index("")])
    assert len(group.splitlines()) <= 8
    for index in data.values():
        assert f"{index['change']:+.2f}%" in group and f"{index['yearly']:+.1f}%" in group


def test_the_preview_tells_the_effect_on_pce_and_none_on_the_cpi_itself(desk):
    (preview,) = desk.previews
    assert "to the May 2021 core PCE nowcast" in preview
    assert "to the May 2021 CPI nowcast" not in preview
    assert re.search(r"(?m)^Gasoline prices: we expect [^\n]*\)\.$", preview)
    assert 'Your rule "a large move in core inflation" would trip' in preview


def test_the_inflation_models_expect_the_prints(desk):
    expected_by = {}
    for release in desk.coming.releases:
        for each in release.prints:
            expected_by[each.series] = each.expectation.model
    assert expected_by["CPILFESL"] == "core_cpi" and expected_by["PCEPI"] == "pce"
    assert expected_by["CUSR0000SETB01"] == "cpi" and expected_by["PPIFIS"] == "pce"


def test_a_cpi_release_is_one_post_that_can_be_audited(desk):
    (post,) = desk.on_the_day
    assert "a large move in core inflation" in post.splitlines()[0]
    assert "core consumer prices +1.0% m/m (we expected" in post
    evidence = audit.gather(desk.home, desk.config, desk.one("SELECT max(id) FROM alerts"))
    assert {each.said.model for each in evidence.forecasts if each.matches} == set(INDICES)


def test_a_scenario_of_the_next_cpi_moves_pce_and_names_a_changed_month(desk):
    data = whatif_display.as_data(desk.scenario)
    now, was = data["inflation"]["core_pce"], data["baseline"]["inflation"]["core_pce"]
    assert now["month"] == was["month"] and now["change"] > was["change"] + 0.2
    table = whatif_display.as_text(desk.scenario)[2]
    (row,) = [row for row in table.rows if row[0] == "core CPI nowcast"]
    assert row[1].startswith("May 2021") and row[2].startswith("Jun 2021")


def test_the_parts_of_each_change_add_up(desk):
    data = explain_display.as_data(
        explain.between(desk.home, desk.config, EVE, end_of(desk.now.date()))
    )
    for index in data["inflation"].values():
        assert sum(part.change for part in index["parts"]) == pytest.approx(index["change"])
    assert data["inflation"]["core_pce"]["parts"][0].input == "CPILFESL"


def test_a_judgement_is_shown_beside_the_model(desk):
    judge.add(desk.home, desk.now, "cpi", None, 0.05, "Air fares", datetime(2021, 7, 1))
    cpi = status_display.as_data(status.read(desk.home, desk.now))["inflation"]["cpi"]
    assert cpi["judgement"]["judged"] == pytest.approx(cpi["change"] + 0.05)


def test_with_two_indices_alone_those_answer_and_the_others_say_why_not(tmp_path):
    desk = Desk(tmp_path, config_text())
    for path in desk.mirror.iterdir():
        if path.stem not in ("CPIAUCSL", "PCEPI"):
            path.unlink()
    desk.poll()
    data = status_display.as_data(status.read(desk.home, desk.now))["inflation"]
    assert data["core_cpi"] is None and "CPILFESL" in data["core_cpi_reason"]
    assert 0 < data["pce"]["change"] < 0.6 and "GASREGW" in data["pce"]["absent"]
    assert desk.cycle.healthy


def test_a_monthly_headline_is_scored_beside_its_twelve_month_mean(tmp_path, monkeypatch):
    monkeypatch.setattr("monitor.forecasting.scoring.FEWEST_PRINTS", 1)
    desk = Desk(tmp_path, config_text())
    desk.poll()
    said = desk.rows("SELECT value, base FROM forecasts WHERE model = 'core_cpi' AND nearest")[0]
    desk.now = CPI_DAY
    desk.publish()
    desk.poll()
    desk.work()
    printed = desk.one("SELECT first_print FROM prints WHERE series = 'CPILFESL'")
    (record,) = desk.rows(
        "SELECT score, baseline_score FROM headline_records WHERE model = 'core_cpi'"
    )
    assert list(record) == pytest.approx([abs(call - printed) for call in said], abs=1e-6)


@pytest.mark.parametrize(
    "groups, complaint",
    [
        ({"gdp": ["cpi"]}, "already has a key"),
        ({"prices": ["cpi", "cpi"]}, "already a headline"),
        ({"prices": []}, "one or more"),
        ({"prices": ["cip"]}, "cip"),
    ],
)
def test_a_group_that_cannot_be_shown_is_refused(groups, complaint):
    document = tomllib.loads(config_text())
    with pytest.raises(UsageError, match=complaint):
        parse(document | {"headline": {"groups": groups}})
