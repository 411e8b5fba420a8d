"""Coming prints: what is expected, scenarios, previews and notes, and the desk's own view."""

import shutil
import tomllib
from datetime import datetime, timedelta

import pandas as pd
import pytest

from monitor.config.load import parse
from monitor.display import coming as coming_display
from monitor.display import explain as explain_display
from monitor.display import status as status_display
from monitor.display import whatif as whatif_display
from monitor.errors import UsageError
from monitor.evaluation.run import run as evaluate
from monitor.service import coming, consensus, explain, judge, status, whatif
from tests.desk import Desk
from tests.monitor.test_commands import command
from tests.monitor.test_releases import COMPONENTS, serve
from tests.test_docs import blocks

MONTHLY = 'source = "fred", frequency = "monthly"'
QUARTERLY = 'source = "fred", frequency = "quarterly", lag_days = 30'
BILLIONS = 'unit = "$bn", published_in = "millions"'
OLD = f"""
headline.gdp = "gdp"
rules.big = {{ kind = "move", title = "a large move", model = "gdp", by = 0.8, days = 1 }}

[series]
GDPC1 = {{ title = "Real GDP", {QUARTERLY}, unit = "% annualised" }}
{"".join(f"{id} = {{ {QUARTERLY} }}{chr(10)}" for id in COMPONENTS)}
PAYEMS = {{ title = "Payrolls", {MONTHLY}, lag_days = 6, unit = "k change", published_in = "thousands" }}
RSAFS = {{ title = "Retail sales", {MONTHLY}, lag_days = 15, unit = "% m/m" }}
HOUST = {{ title = "Starts", {MONTHLY}, lag_days = 19, unit = "m annualised", published_in = "thousands" }}
PCEC96 = {{ {MONTHLY}, lag_days = 30 }}
BOPTEXP = {{ title = "Exports", {MONTHLY}, lag_days = 38, {BILLIONS} }}
BOPTIMP = {{ title = "Imports", {MONTHLY}, lag_days = 38, {BILLIONS} }}
balance = {{ title = "Trade balance", formula = "BOPTEXP - BOPTIMP", {BILLIONS} }}

[models.gdp]
kind = "gdp_nowcast"
title = "GDP nowcast"
indicators = {{ PAYEMS = [], RSAFS = [], PCEC96 = ["RSAFS"], BOPTEXP = [], BOPTIMP = [] }}
factor = ["PAYEMS", "PCEC96"]
components.consumption = {{ series = "PCECC96", sources = {{ PCEC96 = 1.0 }} }}
components.investment = {{ series = "PNFIC1" }}
components.housing = {{ series = "PRFIC1" }}
components.inventories = {{ series = "CBIC1", role = "inventories" }}
components.exports = {{ series = "EXPGSC1", role = "exports", sources = {{ BOPTEXP = 1.0 }} }}
components.imports = {{ series = "IMPGSC1", role = "imports", sources = {{ BOPTIMP = 1.0 }} }}
components.government = {{ series = "GCEC1" }}

[releases]
gdp = {{ title = "GDP", series = {["GDPC1", *COMPONENTS]}, at = "08:30" }}
jobs = {{ title = "Jobs report", series = ["PAYEMS"], at = "08:30" }}
retail = {{ title = "Retail sales", series = ["RSAFS"], at = "08:30" }}
starts = {{ title = "Starts", series = ["HOUST"], at = "08:30" }}
trade = {{ title = "Trade", series = ["BOPTEXP", "BOPTIMP"], at = "08:30" }}
"""
CONFIG = f"{OLD}\n[major_releases]\ngrowth_move = 0.01\n"
MONDAY = datetime(2021, 7, 12, 14)
"""June's retail sales are due on Thursday."""
EVE, MORNING = datetime(2021, 7, 14, 20, 31), datetime(2021, 7, 15, 12, 45)


@pytest.fixture(scope="module")
def monday(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("monday"), CONFIG)
    desk.now = MONDAY
    desk.publish()
    desk.poll()
    return desk


@pytest.fixture
def desk(monday, tmp_path):
    """A copy of Monday's desk, to change."""
    desk = Desk(tmp_path, CONFIG)
    for folder in ("home", "mirror"):
        shutil.copytree(getattr(monday, folder), getattr(desk, folder), dirs_exist_ok=True)
    desk.now = monday.now
    desk.restart()
    return desk


def at(desk, moment):
    return desk.poll(seconds=(moment - desk.now).total_seconds())


def publish_print(desk, series, growth=0.0, change=0.0, revise=0.0):
    path = desk.mirror / f"{series}.csv"
    values = pd.read_csv(path, index_col=0, parse_dates=True)[series]
    values.iloc[-1] *= 1 + revise / 100
    month = values.index[-1] + pd.DateOffset(months=1)
    values[month] = values.iloc[-1] * (1 + growth / 100) + change
    values.to_csv(path)


def nowcast(desk):
    return desk.one("SELECT arg_max(value, id) FROM forecasts WHERE model = 'gdp' AND nearest")


def tried(desk, *changes):
    return whatif.run(desk.home, desk.config, desk.now, changes)


def growth_if(desk, *changes):
    return tried(desk, *changes).outcome.current("gdp").value


def coming_prints(desk):
    releases = coming_display.as_data(coming.releases(desk.home, desk.config, desk.now, 30))
    return {each["series"]: each for release in reversed(releases) for each in release["prints"]}


def test_a_scenario_is_what_the_pipeline_says_when_those_prints_arrive(desk):
    before, alone = nowcast(desk), growth_if(desk, "RSAFS=-1%")
    together = growth_if(desk, "RSAFS=-1%", "jobs=+50k")
    publish_print(desk, "RSAFS", growth=-1)
    at(desk, MORNING)
    assert nowcast(desk) == pytest.approx(alone, abs=1e-6) and abs(alone - before) > 0.05
    later = whatif.run(desk.home, desk.config, datetime(2021, 7, 14), ["RSAFS=-1%"])
    assert later.outcome.current("gdp").value == pytest.approx(alone)
    publish_print(desk, "PAYEMS", change=50)
    at(desk, datetime(2021, 7, 20, 13))
    assert nowcast(desk) == pytest.approx(together, abs=1e-6)


POOLED = CONFIG.replace(
    'headline.gdp = "gdp"',
    'headline = { gdp = "pool", gdp_peers = ["PEER"] }\n'
    'models.pool = { kind = "pooled_gdp", own = "gdp", peer = "PEER" }',
).replace("[series]", '[series]\nPEER = { source = "fred", frequency = "quarterly", lag_days = 0 }')


def test_a_print_just_after_the_peers_update_moves_the_pool_in_full(desk):
    desk.restart(POOLED)
    publish_print(desk, "HOUST")
    (desk.mirror / "PEER.csv").write_text("observation_date,PEER\n2021-04-01,5\n")
    desk.poll()
    pool = "SELECT arg_max(value, id) FROM forecasts WHERE model = 'pool' AND nearest"
    own, before = nowcast(desk), desk.one(pool)
    assert before == pytest.approx((own + 5) / 2)
    expected = tried(desk, "RSAFS=-1%").outcome.current("pool").value
    publish_print(desk, "RSAFS", growth=-1)
    desk.poll(seconds=5)
    assert desk.one(pool) == pytest.approx(expected) != before
    assert desk.one(pool) - before == pytest.approx(nowcast(desk) - own)


def test_a_print_that_is_a_formula_has_the_impact_of_its_series(desk):
    publish_print(desk, "BOPTEXP", growth=3)
    publish_print(desk, "BOPTIMP", growth=1)
    desk.poll()
    impacts = dict(desk.rows("SELECT series, gdp_impact FROM prints"))
    assert impacts["balance"] == pytest.approx(impacts["BOPTEXP"] + impacts["BOPTIMP"]) != 0


@pytest.mark.parametrize("slip", ["HOUST=1230m", "HOUST=1.23k", "PAYEMS=+180m"])
def test_a_consensus_in_the_wrong_unit_is_refused(monday, slip):
    with pytest.raises(UsageError, match="Check its unit and its sign"):
        command(monday, "consensus", slip)
    assert monday.rows("FROM consensus") == []


def test_a_named_period_is_a_revision_or_a_later_month(monday):
    result = tried(monday, "RSAFS@2021-04=-2%", "RSAFS@2021-08=+0.1%", "HOUST=1200k")
    revision, later, starts = whatif_display.as_text(result)[:3]
    assert revision.startswith("April retail sales revised to -2.0% m/m; it is now ")
    assert later.startswith("August retail sales +0.1% m/m; we expect ")
    assert starts.startswith("June starts 1.20m annualised; we expect ")
    assert growth_if(monday, "RSAFS@2021-05=-2%") != growth_if(monday, "RSAFS=-2%")


def test_a_surprise_in_the_trade_balance_is_shared_by_exports_and_imports(monday):
    expected = {id: each["expected"] for id, each in coming_prints(monday).items()}
    assert expected["balance"] == pytest.approx(expected["BOPTEXP"] - expected["BOPTIMP"])
    apart = f"BOPTEXP={expected['BOPTEXP'] - 2:.6f}bn", f"BOPTIMP=${expected['BOPTIMP'] + 2:.6f}bn"
    balance = growth_if(monday, f"trade={expected['balance'] - 4:.6f}bn")
    assert balance == pytest.approx(growth_if(monday, *apart), abs=1e-4)
    assert balance < nowcast(monday)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ("RSAFS=-1", r"has no unit.*RSAFS=-1.0%"),
        ("PAYEMS=50", r"PAYEMS=\+50k"),
        ("RSAFS=+50k", "`k` does not fit RSAFS"),
        ("PAYEMS=-0.2%", "`%` does not fit PAYEMS"),
        ("RSAFS=+3% y/y", "`y/y` does not fit"),
        ("RSAFS-=1%", "Write it as in RSAFS=-1%"),
        ("HOUST=+50k", "could be a level or a change"),
        ("HOUST=-50k", "always positive"),
        ("RSAFS=-100%", "always positive"),
        ("PCEC96=+5", "no `unit` in the config"),
        ("RSAFS@2022-06=1%", "out of reach. Its next print is for Jun 2021"),
        ("RSAFS@2001-06=1%", "out of reach"),
        ("RSAFS@2021-13=1%", "write 2019-03"),
        ("RSAFS@2021Q3=1%", "RSAFS is monthly"),
        ("balance@2021-03=-5bn", "give BOPTEXP or BOPTIMP"),
        ("retial=1%", "Did you mean `retail`"),
    ],
)
def test_a_print_that_is_unclear_is_refused_with_the_right_spelling(monday, change, error):
    with pytest.raises(UsageError, match=error):
        tried(monday, change)


def test_next_gives_the_effect_and_the_trip_point_that_a_scenario_confirms(monday):
    retail = coming_prints(monday)["RSAFS"]
    assert retail["low80"] < retail["expected"] < retail["high80"] and retail["unit"] == "% m/m"
    as_expected, higher = (
        growth_if(monday, f"RSAFS={retail['expected'] + n * retail['step']:.6f}%") for n in (0, 1)
    )
    assert as_expected == pytest.approx(nowcast(monday), abs=0.03)
    assert retail["effects"][0]["change"] == pytest.approx(higher - as_expected, abs=1e-4)


def test_a_rule_trips_past_the_print_that_next_gives_and_not_short_of_it(desk):
    desk.restart(CONFIG.replace("by = 0.8", "by = 0.3"))
    retail = coming_prints(desk)["RSAFS"]
    assert retail["trips"] == []
    below, above = coming_prints(desk)["balance"]["trips"]
    assert (below.side, above.side) == ("below", "above")
    assert not tried(desk, f"balance={below.value + 0.2:.3f}bn").trips[0].tripped
    assert tried(desk, f"balance={below.value - 0.2:.3f}bn").trips[0].tripped


def test_a_note_and_a_rule_that_trips_are_one_post(desk):
    desk.restart(CONFIG.replace("by = 0.8", "by = 0.02"))
    desk.poll()
    publish_print(desk, "RSAFS", growth=-1)
    (post,) = at(desk, MORNING)
    assert "a large move" in post.splitlines()[0] and "June retail sales -1.0% m/m (we" in post


def test_a_major_release_gets_one_preview_and_one_note(desk):
    consensus.record(desk.home, desk.config, desk.now, ["retail=+0.9%"], None)
    expected = coming_prints(desk)["RSAFS"]["expected"]
    assert at(desk, EVE - timedelta(minutes=5)) == []
    (preview,) = at(desk, EVE)
    first_line = preview.splitlines()[0]
    assert first_line.startswith("Tomorrow 08:30 ET (date estimated): June retail sales. We expect")
    assert f"{expected:+.1f}% m/m (80% range" in first_line and "consensus +0.9%" in first_line
    desk.restart()
    assert desk.poll() == []

    before = nowcast(desk)
    publish_print(desk, "RSAFS", growth=-1, revise=-0.5)
    (note,) = at(desk, MORNING)
    assert note.startswith(f"June retail sales -1.0% m/m (we expected {expected:+.1f}%; your")
    assert "Retail sales revised" in note and "Next: June starts" in note
    columns = (
        "release, expected, consensus, first_print, surprise, gdp_impact + gdp_revision_impact"
    )
    ((release, *figures),) = desk.rows(f"SELECT {columns} FROM prints")
    assert release == "retail"
    assert figures == pytest.approx([expected, 0.9, -1, -1 - expected, nowcast(desk) - before])

    (query,) = [query for query in blocks("sql.md", "sql") if "FROM prints" in query]
    (moved_most,) = desk.rows(query.replace("current_date", "DATE '2021-07-20'"))
    assert moved_most[0] == "Retail sales" and moved_most[-1] == round(figures[-1], 2)

    shown = status_display.inputs(status.read(desk.home, desk.now).outlook)[0].rows
    assert ["RSAFS", "Retail sales", "Jun 2021", "-1.0% m/m", "fresh"] in shown
    later = desk.now + timedelta(minutes=1)
    why = explain_display.as_text(explain.between(desk.home, desk.config, EVE, later))
    assert f"Jun -1.0% m/m, expected {expected:+.1f}%" in "\n".join(why)
    scores = evaluate("prints", (), desk.config, desk.home, later, seed=None, jobs=1).study
    assert scores.tables["On the eve"]["MAE"].tolist() == pytest.approx([abs(expected + 1)])
    assert scores.tables["The consensus"]["consensus MAE"].tolist() == pytest.approx([1.9])


@pytest.mark.parametrize(
    ("config", "posts"),
    [
        (OLD, (0, 0)),
        (f"{CONFIG}previews = false", (0, 1)),
        (f"{CONFIG}notes = false", (1, 0)),
        (CONFIG.replace("0.01", "5"), (0, 0)),
        (CONFIG.replace("0.01", "5") + 'always = ["retail"]', (1, 1)),
    ],
    ids=["no table", "no previews", "no notes", "not major", "always"],
)
def test_previews_and_notes_are_sent_only_where_they_are_wanted(desk, config, posts):
    desk.restart(config)
    previews = at(desk, EVE)
    publish_print(desk, "RSAFS", growth=-1)
    assert (len(previews), len(at(desk, MORNING))) == posts


def test_the_first_pass_sends_no_preview_but_the_release_gets_its_note(tmp_path):
    desk = Desk(tmp_path, CONFIG)
    desk.now = EVE
    desk.publish()
    assert [post[:15] for post in desk.poll() + desk.poll()] == ["Monitor started"]
    publish_print(desk, "RSAFS", growth=coming_prints(desk)["RSAFS"]["expected"])
    (note,) = at(desk, MORNING)
    assert note.splitlines()[0].endswith("annualised, unchanged")


@pytest.mark.parametrize(("title", "separator"), [("", ","), ("Our survey\n\n", ";")])
def test_a_consensus_is_added_and_never_rewritten(desk, tmp_path, title, separator):
    path, rows = (
        tmp_path / "consensus.csv",
        "Series,Period,Value\nRSAFS,,+0.5%\n\njobs,2021-07,+0.2m\n",
    )
    path.write_text(title + rows.replace(",", separator))
    consensus.record(desk.home, desk.config, desk.now, [], path)
    consensus.record(desk.home, desk.config, desk.now, ["RSAFS=+0.7%"], None)
    assert desk.rows("SELECT value FROM consensus") == [(0.5,), (200,), (0.7,)]
    assert coming_prints(desk)["RSAFS"]["consensus"] == 0.7


@pytest.mark.parametrize(
    ("row", "error"),
    [
        ("nothing,,1%", "line 3: .*there is no `nothing`"),
        ("RSAFS,2021-05,1%", "already out"),
        ("HOUST,,-5%", "in its unit"),
        ("PCEC96,,+1%", "no `unit`"),
        ("PAYEMS,,+1k", "given twice"),
        ("RSAFS,0,5%,", "4 cells"),
    ],
)
def test_one_bad_row_of_a_consensus_stores_nothing(monday, tmp_path, row, error):
    path = tmp_path / "consensus.csv"
    path.write_text(f"series,period,value\nPAYEMS,,+150k\n{row}\n")
    with pytest.raises(UsageError, match=error):
        consensus.record(monday.home, monday.config, monday.now, [], path)
    assert monday.rows("FROM consensus") == []


def test_a_judgement_stands_beside_the_model_until_it_expires_and_is_scored(desk):
    said = nowcast(desk)
    judge.add(desk.home, desk.now, "GDP", None, -0.3, "Auto strike", timedelta(days=7))
    found = status.read(desk.home, desk.now)
    gdp = status_display.as_data(found)["gdp"]
    assert (gdp["growth"], gdp["judgement"]["judged"]) == (said, said - 0.3)
    assert "With your judgement of -0.30 (Auto strike; until 19 Jul)" in str(
        status_display.as_text(found)
    )
    later = status.read(desk.home, desk.now + timedelta(days=8))
    assert "judgement" not in status_display.as_data(later)["gdp"]

    desk.now = datetime(2021, 7, 30, 13)
    serve(desk, "GDPC1", *COMPONENTS)
    desk.poll()
    first = desk.one("SELECT first_print FROM prints WHERE series = 'GDPC1'")
    (errors,) = desk.rows("SELECT model_error, judged_error FROM judgements")
    assert errors == pytest.approx((said - first, said - 0.3 - first))


def test_lifting_a_judgement_adds_a_row(desk):
    judge.add(desk.home, desk.now, "gdp", "2021q3", 0.5, "Stimulus", timedelta(days=7))
    judge.add(desk.home, desk.now, "gdp", "2021Q3", 0.0, "lifted", desk.now)
    assert judge.standing(desk.home, desk.now).judgements == []
    assert desk.rows("SELECT points FROM judgements ORDER BY points") == [(0,), (0.5,)]


@pytest.mark.parametrize(
    ("given", "error"),
    [
        (("cpi", None, 1, "why", timedelta(1)), "there is no `cpi`"),
        (("gdp", "2020Q1", 1, "why", timedelta(1)), "--period"),
        (("gdp", None, float("nan"), "why", timedelta(1)), "points of growth"),
        (("gdp", None, 1, " ", timedelta(1)), "say why"),
        (("gdp", None, 1, "why", MONDAY), "in the future"),
        (("gdp", None, 0, "why", MONDAY), "none to lift"),
    ],
)
def test_a_bad_judgement_stores_nothing(monday, given, error):
    with pytest.raises(UsageError, match=error):
        judge.add(monday.home, monday.now, *given)
    assert monday.rows("FROM judgements") == []


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ('unit = "m/m"', "Did you mean `% m/m`"),
        ('unit = "% q/q"', "for a series that is quarterly"),
        ('unit = "$bn"', "published_in: missing"),
        ('unit = "%", published_in = "millions"', "only for a `unit` in k, m or bn"),
    ],
)
def test_a_unit_that_does_not_fit_its_series_is_refused(keys, error):
    with pytest.raises(UsageError, match=error):
        parse(tomllib.loads(f'series.X = {{ frequency = "monthly", {keys} }}'))


def test_the_commands_read_their_arguments(desk, monkeypatch):
    monkeypatch.setattr("monitor.cli.prints.utc_now", lambda: desk.now + timedelta(minutes=1))
    assert "June retail sales" in command(desk, "consensus", "retail=+0.9%")
    assert "+0.9% m/m" in command(desk, "consensus")
    (retail,) = command(desk, "next", "--days", 3, "--json")
    assert (retail["release"], retail["at"]) == ("retail", "2021-07-15T08:30:00-04:00")
    assert retail["estimated"] and retail["prints"][0]["consensus"] == 0.9
    assert "your consensus +0.9%" in command(desk, "next")
    scenario = command(desk, "whatif", "RSAFS=-1%", "--as-of", "2021-07-13", "--json")["scenario"]
    assert (scenario["RSAFS"]["period"], scenario["RSAFS"]["value"]) == ("2021-06-01", -1)
    assert "of -0.30" in command(desk, "judge", "gdp", -0.3, "--reason", "Strike", "--for", "2w")
    assert (
        command(desk, "judge", "gdp", "--lift")
        == "The judgement is lifted.\nNo judgement stands.\n"
    )
