"""The manual's examples run, and its generated pages are current."""

import re
import shlex
import shutil
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest

from docs import generate
from models.base import Snapshot
from sources.web import Web
from tests.desk import CONFIG, Desk, economy
from tests.monitor.test_commands import command
from tests.processes import Nowcast

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M
    )


def run_shell_examples(desk, page):
    for line in "".join(blocks(page, "sh")).splitlines():
        assert command(desk, *shlex.split(line, comments=True)[1:])


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """With something for every query to find."""
    desk = Desk(
        tmp_path_factory.mktemp("docs"),
        CONFIG.replace("watch =", "watch_level =").replace(
            'kind = "probit"', 'kind = "probit"\nhistory_from = 2017-01-01'
        ),
    )
    desk.poll()
    desk.work()
    desk.now += timedelta(days=60)
    desk.publish()
    desk.poll()
    gdp = pd.read_csv(desk.mirror / "GDPC1.csv", index_col=0)
    gdp.iloc[-1] *= 0.97
    gdp.to_csv(desk.mirror / "GDPC1.csv")
    desk.poll()
    command(desk, "evaluate", "recession", "--from", "2016-01-01", "--jobs", "1")
    return desk


def test_the_reference_pages_are_current():
    assert [
        path.name for path, text in generate.pages().items() if path.read_text() != text
    ] == [], "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("query", blocks("sql.md", "sql"), ids=lambda query: query[:40])
def test_every_query_finds_something(desk, query):
    found = desk.rows(query)
    assert found and found[0][0] is not None


def test_growth_in_sql_is_taken_inside_each_vintage(desk):
    gdp = economy().series["GDPC1"]
    ratio = gdp["2021-04-01"] / gdp["2021-01-01"]
    found = desk.rows(
        "SELECT growth FROM quarterly_growth('GDPC1') WHERE quarter = '2021Q2' ORDER BY vintage"
    )
    assert [growth for (growth,) in found] == pytest.approx(
        [100 * (r**4 - 1) for r in (ratio, 0.97 * ratio)]
    )


@pytest.mark.parametrize("page", ["outlook.md", "alerts.md"])
def test_the_commands_run(desk, page):
    run_shell_examples(desk, page)


def test_the_rules_page_is_valid_config(tmp_path):
    config = CONFIG + "".join(blocks("alerts.md", "toml"))
    assert len(Desk(tmp_path, config).config.rules) == 4 + config.count("[rules.")


def test_a_spreadsheet_becomes_an_alert(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (sheet,), (headline,) = blocks("own-data.md", "csv"), blocks("own-data.md", "text")
    Path("orders.csv").write_text(sheet)
    payrolls = '[series.PAYEMS]\nfrequency = "monthly"\n'
    desk = Desk(tmp_path, CONFIG + payrolls + "".join(blocks("own-data.md", "toml")))
    check, init = blocks("own-data.md", "sh")
    assert "49.6" in command(desk, *shlex.split(check)[1:])
    Nowcast(tmp_path / "other")(*shlex.split(init)[1:])
    assert Path("uk/config.toml").exists()
    desk.now = datetime(2026, 4, 30)
    desk.poll()
    Path("orders.csv").write_text(sheet + "Apr 2026;46,8;57,5\n")
    (post,) = desk.poll()
    assert post.startswith(headline)


def test_the_example_model_and_source_work(tmp_path):
    made = {}
    for block in blocks("architecture.md", "python"):
        exec(block, made)
    (tmp_path / "X.csv").write_text(
        "date,value\n2020-01-01,100\n2020-04-01,101\n2020-07-01,102.01\n"
    )
    values = (
        made["Intranet"](url="http://127.0.0.1/x").poll("X", Web(str(tmp_path)), {}).download.values
    )
    (forecast,) = made["NoChange"](series="X").forecast(
        None, Snapshot(values.index[-1], {"X": values})
    )
    assert (forecast.target, round(forecast.value, 2)) == ("2020Q4", 4.06)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "nowcast.service"
    unit.write_text(
        (ROOT / "deploy/nowcast.service")
        .read_text()
        .replace("/opt/nowcast/bin/nowcast", shutil.which("true"))
    )
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and "nowcast.service" not in done.stderr
