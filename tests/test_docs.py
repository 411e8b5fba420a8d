"""The manual's examples run, and its generated pages are current."""

import re
import shlex
import shutil
import subprocess
import tomllib
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
from click import Group
from click.testing import CliRunner

from docs import generate
from models.registry import MODELS
from monitor.cli import app
from monitor.config.load import parse
from sources.registry import SOURCES
from tests.desk import CONFIG, Desk, economy
from tests.monitor.test_commands import command
from tests.processes import Nowcast

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
USER_PAGES = [page for page in PAGES if page.name != "architecture.md"]
INFLATION = """
[series.CPIAUCSL]
source = "fred"
frequency = "monthly"

[models.cpi]
kind = "inflation"
series = "CPIAUCSL"
"""
ON_THE_TEST_DESK = {
    "recession_pool": "probit",
    "gdp_pool": "gdp",
    "2019Q1": "2021Q2",
    "2006 AND 2010": "2017 AND 2021",
}
"""What the manual's examples name, and what the small simulated desk has in its place."""


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M
    )


def for_the_test_desk(example):
    for theirs, ours in ON_THE_TEST_DESK.items():
        example = example.replace(theirs, ours)
    return example


def commands(page):
    """The arguments of each `nowcast` command in a page's shell examples."""
    lines = re.sub(r"\n +", " ", "".join(blocks(page, "sh"))).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("nowcast ")]


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """With something for every query to find."""
    config = (
        CONFIG.replace("watch =", "watch_level =")
        .replace('kind = "probit"', 'kind = "probit"\nhistory_from = 2017-01-01')
        .replace("[headline]", '[headline]\ngroups.inflation = ["cpi"]')
    )
    desk = Desk(tmp_path_factory.mktemp("docs"), config + INFLATION)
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


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", re.sub(r"(?s)```.*?```", "", path.read_text()), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    unlisted = [page.name for page in PAGES if f"]({page_name(page)})" not in readme]
    assert unlisted == ["README.md"]


# The query on prints needs a release, so it is run in test_coming_prints.py.
QUERIES = [query for query in blocks("sql.md", "sql") if "FROM prints" not in query]


@pytest.mark.parametrize("query", QUERIES, ids=lambda query: query[:40])
def test_every_query_finds_something(desk, query):
    found = desk.rows(for_the_test_desk(query))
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


def test_every_command_has_the_options_that_the_manual_gives_it():
    examples = [arguments for page in PAGES for arguments in commands(page)]
    assert examples
    for arguments in examples:
        found = app
        while isinstance(found, Group):
            found = found.commands[arguments.pop(0)]
        found.make_context("nowcast", arguments).close()


@pytest.mark.parametrize("page", ["quick-start.md", "outlook.md", "alerts.md", "sql.md"])
def test_the_commands_run(desk, page):
    for name, *arguments in commands(page):
        if name not in ("run", "doctor"):  # These would poll, on today's date.
            assert command(desk, name, *map(for_the_test_desk, arguments))


def test_the_page_and_the_export_are_written_where_the_manual_says(desk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for arguments in commands("reports.md"):
        command(desk, *arguments)
    assert Path("outlook.html").exists() and Path("note/2019-04-16-outlook.xlsx").exists()


@pytest.mark.parametrize(
    "page", [page for page in USER_PAGES if "```toml" in page.read_text()], ids=page_name
)
def test_every_config_example_fits_the_packaged_config(page):
    config = tomllib.loads((ROOT / "config.toml").read_text())
    for example in blocks(page, "toml"):
        for table, keys in tomllib.loads(example).items():
            config[table].update(keys)
    assert parse(config, ROOT)


def test_the_rules_page_is_valid_config(tmp_path):
    config = CONFIG + "".join(blocks("alerts.md", "toml"))
    assert len(Desk(tmp_path, config).config.rules) == 4 + config.count("[rules.")


def test_a_spreadsheet_becomes_an_alert(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (sheet,) = blocks("own-data.md", "csv")
    understood, headline, *_ = blocks("own-data.md", "text")
    Path("orders.csv").write_text(sheet)
    payrolls = '[series.PAYEMS]\nfrequency = "monthly"\n'
    desk = Desk(tmp_path, CONFIG + payrolls + "".join(blocks("own-data.md", "toml")))
    check, _, init, *_ = commands("own-data.md")
    assert command(desk, *check).startswith(understood.removesuffix("...\n"))
    Nowcast(tmp_path / "other")(*init)
    assert Path("uk/config.toml").exists()
    desk.now = datetime(2026, 4, 30)
    desk.poll()
    Path("orders.csv").write_text(sheet + "Apr 2026;46,8;57,5\n")
    (post,) = desk.poll()
    assert post.startswith(headline)


def test_the_example_model_and_source_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = {"__name__": __name__}
    exec("\n".join(blocks("architecture.md", "python")), made)
    monkeypatch.setitem(SOURCES, "intranet", made["Intranet"])
    monkeypatch.setitem(MODELS, "no_change", made["NoChange"])
    Path("try.toml").write_text(*blocks("architecture.md", "toml"))
    Path("mirror").mkdir()
    levels = "date,MYGDP\n2020-01-01,100\n2020-04-01,101\n2020-07-01,102.01\n"
    (arguments,) = commands("architecture.md")

    Path("mirror/MYGDP.csv").write_text(levels[:-2])
    assert "cut short" in CliRunner().invoke(app, [*arguments, "--no-wait"]).output
    Path("mirror/MYGDP.csv").write_text(levels)
    assert "2020Q4 naive +4.1%" in CliRunner().invoke(app, [*arguments, "--no-wait"]).output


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
