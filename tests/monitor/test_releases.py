"""A release is stored as it is seen, and acted on whole."""

import tomllib
from datetime import timedelta

import pandas as pd
import pytest

from monitor.config.load import parse
from monitor.errors import UsageError
from tests.desk import CONFIG, Desk, files
from tests.monitor.test_commands import command

COMPONENTS = ["PCECC96", "PNFIC1", "PRFIC1", "CBIC1", "EXPGSC1", "IMPGSC1", "GCEC1"]
SERIES = (
    "".join(
        f'{id} = {{ source = "fred", frequency = "quarterly", lag_days = 30 }}\n'
        for id in COMPONENTS
    )
    + 'PCEC96 = { source = "fred", frequency = "monthly", lag_days = 30 }\n'
    + 'PAYEMS = { title = "Payrolls", source = "fred", frequency = "monthly", lag_days = 6 }\n'
    + 'INDPRO = { title = "Output", source = "fred", frequency = "monthly", lag_days = 6 }\n'
)
WITHOUT_RELEASES = (
    CONFIG.replace("ADS = {", SERIES + "ADS = {").replace(
        'kind = "simple_gdp"',
        """kind = "gdp_nowcast"
series = "GDPC1"
indicators = { PAYEMS = [], INDPRO = ["PAYEMS"], PCEC96 = ["PAYEMS"] }
factor = ["PAYEMS", "INDPRO", "PCEC96"]
components.consumption = { series = "PCECC96", sources = { PCEC96 = 1.0 } }
components.investment = { series = "PNFIC1", sources = { INDPRO = 0.5 } }
components.housing = { series = "PRFIC1" }
components.inventories = { series = "CBIC1", role = "inventories" }
components.exports = { series = "EXPGSC1", role = "exports" }
components.imports = { series = "IMPGSC1", role = "imports" }
components.government = { series = "GCEC1" }""",
    )
    + 'moved = { kind = "move", model = "gdp", by = 1e-9, days = 1 }\n'
).replace('overdue = { kind = "stale" }\n', "")
WITH_RELEASES = (
    WITHOUT_RELEASES
    + f"""
[releases]
gdp = {{ title = "GDP", series = {["GDPC1", *COMPONENTS]}, at = "08:30" }}
jobs = {{ title = "Jobs report", series = ["PAYEMS", "INDPRO"], at = "08:30" }}
"""
)


def serve(desk, *series, days_ahead=0):
    """Put these series on the mirror as they stand today, and no others."""
    published = files(desk.config, desk.now.date() + timedelta(days=days_ahead))
    for id in series:
        (desk.mirror / f"{id}.csv").write_bytes(published[f"{id}.csv"])


def on_day(folder, day, config=WITH_RELEASES):
    """A desk that was up to date the day before, in July 2021."""
    desk = Desk(folder, config)
    desk.now = desk.now.replace(month=7, day=day - 1)
    desk.publish()
    desk.poll()
    desk.now += timedelta(days=1)
    return desk


def call(desk, target="2021Q2"):
    return desk.one(
        f"SELECT arg_max(value, id) FROM forecasts WHERE model = 'gdp' AND target = '{target}'"
    )


@pytest.fixture
def jobs_day(tmp_path):
    return on_day(tmp_path, 6)


def test_a_release_is_stored_in_parts_and_makes_one_post_when_it_is_whole(jobs_day):
    desk, before = jobs_day, call(jobs_day)
    serve(desk, "PAYEMS")
    assert desk.poll() == []
    assert (
        str(desk.one("SELECT max(period) FROM observations WHERE series = 'PAYEMS'"))
        == "2021-06-01"
    )
    assert desk.rows("SELECT acted_at, missing FROM whole_releases") == [(None, ["INDPRO"])]
    assert call(desk) == before
    assert "Waiting for the rest of the June 2021 jobs report: Output." in command(desk, "status")
    desk.restart()
    assert desk.poll() == []
    serve(desk, "INDPRO")
    (post,) = desk.poll()
    assert "Cause: June jobs report, seen Tue 6 Jul 2021" in post
    assert desk.rows("SELECT release, series, missing FROM whole_releases") == [
        ("jobs", ["INDPRO", "PAYEMS"], [])
    ]
    assert desk.one("SELECT len(releases) FROM alerts ORDER BY id DESC") == 2
    assert desk.poll() == []


def test_a_part_that_is_corrected_during_the_wait_is_read_once_the_release_is_whole(jobs_day):
    desk = jobs_day
    serve(desk, "PAYEMS")
    desk.poll()
    payrolls = pd.read_csv(desk.mirror / "PAYEMS.csv", index_col=0)
    payrolls.iloc[-1] *= 0.997
    payrolls.to_csv(desk.mirror / "PAYEMS.csv")
    desk.poll()
    serve(desk, "INDPRO")
    desk.poll()
    said = call(desk)
    desk.restart()
    desk.poll()
    assert call(desk) == said


def test_the_wait_is_bounded_and_the_message_says_what_is_missing(jobs_day):
    serve(jobs_day, "PAYEMS")
    assert jobs_day.poll() + jobs_day.poll(minutes=9) == []
    (post,) = jobs_day.poll(minutes=1)
    assert "June jobs report is incomplete: still missing Output" in post
    serve(jobs_day, "INDPRO")
    (post,) = jobs_day.poll()
    assert "incomplete" not in post


def test_a_wait_does_not_end_before_the_missing_series_is_asked_for_again(jobs_day):
    serve(jobs_day, "PAYEMS")
    jobs_day.poll()
    jobs_day.now += timedelta(minutes=15)
    jobs_day.monitor.cycle([jobs_day.monitor.intake.fetch("NFCI")])
    serve(jobs_day, "INDPRO")
    (post,) = jobs_day.poll()
    assert "incomplete" not in post and jobs_day.one("SELECT count(*) FROM whole_releases") == 1


def test_a_clock_that_is_set_back_does_not_prolong_a_wait(jobs_day):
    serve(jobs_day, "PAYEMS")
    jobs_day.poll()
    (post,) = jobs_day.poll(hours=-3)
    assert "still missing Output" in post


def test_a_wait_delays_no_other_release_and_its_early_part_is_not_read(tmp_path):
    (tmp_path / "a").mkdir(), (tmp_path / "b").mkdir()
    waiting, alone = on_day(tmp_path / "a", 6), on_day(tmp_path / "b", 6)
    serve(waiting, "PAYEMS")
    for desk in (waiting, alone):
        desk.poll()
        serve(desk, "PCEC96", days_ahead=30)
        (post,) = desk.poll()
        assert "Cause: PCEC96 update" in post
    assert call(waiting) == call(alone)
    serve(waiting, "INDPRO")
    waiting.poll()
    moved = """SELECT DISTINCT input FROM contributions WHERE kind = 'change' AND forecast =
        (SELECT max(id) FROM forecasts WHERE model = 'gdp' AND nearest)"""
    assert sorted(waiting.rows(moved)) == [("INDPRO",), ("PAYEMS",)]


def test_revisions_alone_wait_for_nothing(jobs_day):
    path = jobs_day.mirror / "PAYEMS.csv"
    *kept, last = path.read_text().splitlines()
    period, value = last.split(",")
    path.write_text("\n".join([*kept, f"{period},{float(value) * 1.002}\n"]))
    (post,) = jobs_day.poll(days=4)
    assert "Cause: Jobs report revision" in post


@pytest.mark.parametrize("excuse", ["never held", "stale", "set aside"])
def test_it_waits_only_for_series_that_owe_the_period(tmp_path, excuse):
    desk = Desk(tmp_path, WITH_RELEASES)
    desk.now = desk.now.replace(month=7, day=5)
    desk.publish()
    path = desk.mirror / "INDPRO.csv"
    lines = path.read_text().splitlines(keepends=True)
    if excuse == "never held":
        path.unlink()
    elif excuse == "stale":
        path.write_text("".join(lines[:-3]))
    desk.poll()
    if excuse == "set aside":
        path.write_text("".join(lines[:100]))
        desk.poll()
    desk.now += timedelta(days=1)
    serve(desk, "PAYEMS")
    (post,) = desk.poll()
    assert "Cause: June jobs report" in post and "incomplete" not in post


def test_after_a_shutdown_the_whole_release_is_stale_and_is_still_waited_for(jobs_day):
    jobs_day.now += timedelta(days=45)
    jobs_day.poll()
    serve(jobs_day, "PAYEMS")
    assert jobs_day.poll() == []


@pytest.mark.parametrize("config", [WITH_RELEASES, WITHOUT_RELEASES], ids=["declared", "old"])
def test_our_last_call_is_the_one_that_stood_before_any_part_was_seen(tmp_path, config):
    desk = on_day(tmp_path, 30, config)
    stood = call(desk)
    serve(desk, *COMPONENTS)
    # The new quarter is not read before GDP's, so it takes a revision to move the nowcast.
    path = desk.mirror / "PCECC96.csv"
    *earlier, revised, newest = path.read_text().splitlines()
    period, value = revised.split(",")
    path.write_text("\n".join([*earlier, f"{period},{0.98 * float(value):.3f}", newest, ""]))
    desk.poll()
    if config == WITHOUT_RELEASES:
        assert f"{call(desk):+.1f}" != f"{stood:+.1f}"
    serve(desk, "GDPC1")
    desk.add_week(2.5)
    (post,) = desk.poll()
    assert post.startswith("2021Q2 GDP came in at")
    assert f"our last call was {stood:+.1f}%" in post.splitlines()[0]
    assert "Also: Recession odds" in post


def test_gdp_that_lacks_its_print_says_so(tmp_path):
    desk = on_day(tmp_path, 30, WITH_RELEASES.replace("by = 1e-9", "by = 99"))
    serve(desk, *COMPONENTS)
    assert desk.poll() == []
    (post,) = desk.poll(minutes=10)
    assert post.startswith("2021Q2 GDP is incomplete: still missing GDPC1")


@pytest.mark.parametrize(
    ("table", "error"),
    [
        ('series = ["PAYEM"], at = "08:30"', "releases.x.series: there is no series `PAYEM`"),
        ('series = ["PAYEMS"], at = "08:30"', "PAYEMS is already in `jobs`"),
        ('series = ["spread"], at = "08:30"', "spread has no `source`"),
        ('series = ["NFCI"]', "releases.x.at: missing"),
        ('series = ["NFCI"], at = "08:30", usual_day = "wendesday"', "Did you mean `wednesday`"),
        ('series = ["NFCI"], at = "08:30", usual_day = "jobs report"', "not a habit of weekly"),
        ('series = ["NFCI"], at = "08:30", calendar = { source = "bls" }', "x.calendar.source"),
    ],
)
def test_a_mistake_in_a_release_is_named(table, error):
    with pytest.raises(UsageError, match=error):
        parse(tomllib.loads(f"{WITH_RELEASES}x = {{ {table} }}"))


def test_an_unknown_country_is_refused():
    with pytest.raises(UsageError, match="holidays"):
        parse(tomllib.loads(f'holidays = "XQ"\n{CONFIG}'))
