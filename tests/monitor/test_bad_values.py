"""One bad value, a misdated row or an outdated copy of a file is not news."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import pandas as pd
import pytest

from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.forecasting.data_as_of import DataAsOf
from monitor.pipeline import importing
from monitor.pipeline.fetching import Fetched
from sources.base import Download, Poll
from sources.tables import ReadOptions, read_table
from storage import catalog, polls, vintages
from storage.archive import Archive
from storage.vintages import Arrival
from tests.desk import CONFIG, Desk
from tests.monitor.test_commands import command


def served(desk, series):
    return pd.read_csv(desk.mirror / f"{series}.csv", index_col=0, parse_dates=True)[
        series
    ].dropna()


def as_csv(series, values):
    return values.rename(series).rename_axis("observation_date").to_csv().encode()


def serve(desk, series, values):
    (desk.mirror / f"{series}.csv").write_bytes(as_csv(series, values))


def plus(values, rows):
    added = pd.Series(list(rows.values()), pd.to_datetime(list(rows)))
    return added.combine_first(values)


def stored(desk, series):
    with desk.store.session() as db:
        return Archive(db).latest(series)


def status(desk, series):
    with desk.store.session() as db:
        return catalog.statuses(db, desk.now)[series]


def accept(desk, series):
    with desk.store.transaction() as db:
        return importing.accept(db, series, desk.now)


def bring(desk, series, values):
    desk.now += timedelta(minutes=1)
    table = read_table(as_csv(series, values), "mine.csv", ReadOptions())
    with desk.store.transaction() as db:
        return importing.add(db, desk.config, table, Arrival("import", "mine.csv", desk.now), False)


def headlines(posts):
    return [post.splitlines()[0] for post in posts]


def quarter(desk):
    return desk.one("SELECT arg_max(target, id) FROM forecasts WHERE model = 'gdp' AND nearest")


@pytest.fixture
def yields(desk):
    """The 10-year yield as served, and a slip for the day after its last."""
    values = served(desk, "DGS10")
    return values, round(values.iloc[-1] * 10, 1)


def test_a_slip_is_told_once_and_held_until_the_publisher_corrects_it(desk, yields):
    good, slip = yields
    level = good.iloc[-1]
    serve(desk, "DGS10", plus(good, {"2021-06-09": level, "2021-06-10": slip}))
    (post,) = desk.poll(days=2)
    assert post.startswith("Not working: DGS10") and "nowcast accept DGS10" in post
    assert f"held back {slip:g} for 10 Jun 2021 (about 10 times the {level:g} before it)" in post
    assert status(desk, "DGS10").last_period == date(2021, 6, 9)
    assert "DGS10" in desk.monitor.intake.set_aside()
    assert "held back" in command(desk, "doctor", status=1)

    desk.restart()
    assert desk.poll() == []
    later = plus(served(desk, "DGS10"), {"2021-06-11": level})
    serve(desk, "DGS10", later)
    assert desk.poll(days=1) == []
    assert status(desk, "DGS10").set_aside and "DGS10" not in desk.monitor.intake.set_aside()
    assert list(stored(desk, "DGS10")["2021-06-09":].index.day) == [9, 11]

    serve(desk, "DGS10", plus(later, {"2021-06-10": level}))
    assert headlines(desk.poll()) == ["Working again: DGS10"]
    assert desk.one(f"SELECT count(*) FROM vintages WHERE value = {slip}") == 0


def test_a_slip_in_a_revision_leaves_the_value_that_was_stored(desk):
    gdp = served(desk, "GDPC1")
    serve(desk, "GDPC1", plus(gdp, {gdp.index[-1]: gdp.iloc[-1] / 10}))
    (post,) = desk.poll()
    assert "for 2021Q1 (about 1/10 of" in post
    assert stored(desk, "GDPC1").iloc[-1] == gdp.iloc[-1]
    serve(desk, "GDPC1", gdp)
    assert headlines(desk.poll()) == ["Working again: GDPC1"]


def test_an_accepted_value_is_stored_for_good_and_can_be_retracted(desk, yields):
    good, slip = yields
    serve(desk, "DGS10", plus(good, {"2021-06-09": good.iloc[-1], "2021-06-10": slip}))
    desk.poll(days=2)
    (update,) = accept(desk, "DGS10")
    assert (update.added, update.last_value, update.largest_move) == (1, slip, True)
    serve(desk, "DGS10", plus(served(desk, "DGS10"), {"2021-06-11": slip}))
    assert "Working again: DGS10" in "".join(desk.poll(days=1))
    assert list(stored(desk, "DGS10").iloc[-2:]) == [slip, slip]
    with pytest.raises(UsageError, match="nothing of DGS10 is set aside"):
        accept(desk, "DGS10")


def test_a_failed_poll_does_not_let_a_held_value_be_forgotten(desk, yields):
    good, slip = yields
    serve(desk, "DGS10", plus(good, {"2021-06-09": slip}))
    desk.poll()
    path = desk.mirror / "DGS10.csv"
    away = path.rename(path.with_suffix(".away"))
    assert desk.poll() == []
    away.rename(path)
    assert desk.poll() == []
    assert status(desk, "DGS10").fault.startswith(f"held back {slip:g}")


def test_a_second_slip_is_told_though_the_first_is_still_held(desk):
    desk.add_week(9999)
    desk.poll()
    desk.add_week(-999)
    (post,) = desk.poll(days=7)
    assert "-999 for 18 Jun 2021" in post


def test_a_slip_in_the_first_download_is_held_too(tmp_path):
    desk = Desk(tmp_path)
    desk.add_week(9999)
    (post,) = desk.poll()
    assert "Not working: NFCI" in post
    assert "held back 9999 for 11 Jun 2021" in status(desk, "NFCI").fault
    assert stored(desk, "NFCI").max() < 99


@pytest.mark.parametrize("ever_served", [True, False])
def test_past_vintages_do_not_bring_in_a_slip(desk, ever_served):
    good = served(desk, "GDPC1")
    period, right = pd.Timestamp("2021-04-01"), good.iloc[-1] * 1.005

    def download(latest, past):
        rows = [(period, pd.Timestamp(day), value) for day, value in past.items()]
        table = pd.DataFrame(rows, columns=["period", "vintage", "value"])
        poll = Poll(Download(plus(good, {period: latest}), str(latest), vintages=table), {})
        desk.monitor.cycle([Fetched("GDPC1", 0, poll)])

    if ever_served:
        desk.now = datetime(2021, 7, 30, 13)
        download(right / 10, {"2021-07-29": right / 10})
        assert status(desk, "GDPC1").set_aside
    desk.now = datetime(2021, 8, 2, 13)
    download(right, {"2021-07-29": right / 10, "2021-07-31": right})
    query = f"SELECT vintage, value FROM vintages WHERE series = 'GDPC1' AND period = '{period}'"
    assert desk.rows(query) == [(datetime(2021, 7, 31), right)]
    assert not status(desk, "GDPC1").set_aside


def test_a_real_shock_is_marked_as_the_largest_move_and_an_ordinary_week_is_not(desk):
    desk.add_week(served(desk, "NFCI").iloc[-1] + 0.01)
    desk.poll()
    desk.add_week(2.5)
    desk.poll(days=7)
    query = "SELECT largest_move FROM releases WHERE series = 'NFCI' ORDER BY id"
    assert desk.rows(query) == [(False,), (False,), (True,)]


def test_a_row_dated_in_the_future_does_not_hide_a_real_shock(desk):
    desk.add_week(2.5)
    shock = served(desk, "NFCI")
    serve(desk, "NFCI", plus(shock, {"2022-06-10": -0.5}))
    posts = "".join(desk.poll())
    assert "Recession odds over 99%" in posts
    assert "held back -0.5 for 10 Jun 2022 (a period that has not begun)" in posts
    assert "NFCI" not in desk.monitor.intake.set_aside()
    serve(desk, "NFCI", shock)
    assert headlines(desk.poll()) == ["Working again: NFCI"]


def test_a_misdated_quarter_stays_held_when_its_date_arrives(desk):
    gdp = served(desk, "GDPC1")
    serve(desk, "GDPC1", plus(gdp, {"2021-07-01": gdp.iloc[-1]}))
    desk.poll()
    serve(desk, "GDPC1", plus(served(desk, "GDPC1"), {"2021-04-01": gdp.iloc[-1] * 1.01}))
    desk.poll(days=52)
    assert quarter(desk) == "2021Q3" and status(desk, "GDPC1").set_aside


def test_an_unfinished_quarter_is_held_only_if_it_skips_one(desk):
    desk.now = datetime(2021, 7, 6)
    gdp = served(desk, "GDPC1")
    serve(desk, "GDPC1", plus(gdp, {"2021-07-01": gdp.iloc[-1]}))
    desk.poll()
    assert "has not ended" in status(desk, "GDPC1").fault
    assert quarter(desk) == "2021Q2"


@pytest.mark.parametrize(
    ("settings", "step", "now", "newest"),
    [
        ('frequency = "monthly", lag_days = -11', "MS", "2021-06-17 13:00", "2021-06-01"),
        ('frequency = "quarterly", lag_days = 0', "QS", "2021-07-01 13:00", "2021-07-01"),
        ('frequency = "daily"', "D", "2021-06-09 21:00", "2021-06-10"),
    ],
    ids=["a survey of this month", "a nowcast of this quarter", "a publisher east of UTC"],
)
def test_a_period_that_has_begun_is_read_at_once(tmp_path, settings, step, now, newest):
    desk = Desk(tmp_path)
    desk.restart(CONFIG.replace("[series]", f'[series]\nX = {{ source = "fred", {settings} }}'))
    values = pd.Series(range(1, 31), pd.date_range(end=newest, periods=30, freq=step), dtype=float)
    desk.now = datetime.fromisoformat(now)
    for count in (29, 30):
        serve(desk, "X", values.iloc[:count])
        desk.poll()
    seen = status(desk, "X")
    assert (seen.last_value, seen.fault, seen.projected_through) == (30, None, None)
    with desk.store.session() as db:
        assert DataAsOf(desk.config, Archive(db), ["X"], desk.now).recent("X", 0)[-1][1] == 30


@pytest.mark.parametrize("kind", ["import", "download"])
def test_a_stored_row_from_the_future_is_not_read_and_cuts_nothing_short(desk, kind):
    """An earlier version stored such a download as it came."""
    good = {series: served(desk, series) for series in ("NFCI", "GDPC1")}
    desk.now += timedelta(minutes=1)
    with desk.store.transaction() as db:
        for series, values in good.items():
            spoiled = plus(values, {"2022-10-01": values.iloc[-1]})
            vintages.add_whole(db, {series: {None: spoiled}}, Arrival(kind, "x", desk.now))
    assert desk.poll() == []
    assert quarter(desk) == "2021Q2"
    assert status(desk, "NFCI").last_period == date(2021, 6, 4)
    desk.add_week(2.5)
    (post,) = desk.poll()
    assert post.startswith("Recession odds over 99%") and "Not working" not in post


def test_a_misdated_row_that_was_stored_is_withdrawn_unless_it_was_accepted(desk):
    gdp = served(desk, "GDPC1")
    spoiled = plus(gdp, {"2022-10-01": gdp.iloc[-1]})
    bring(desk, "GDPC1", spoiled)
    serve(desk, "GDPC1", spoiled)
    assert "for 2022Q4 (a period that has not begun)" in desk.poll()[0]
    assert len(stored(desk, "GDPC1")) == len(gdp)
    accept(desk, "GDPC1")
    serve(desk, "GDPC1", spoiled * 1.001)
    assert "Working again: GDPC1" in desk.poll()[0]
    assert len(stored(desk, "GDPC1")) == len(spoiled) and quarter(desk) == "2021Q2"


def test_a_projection_is_stored_whole_and_read_up_to_today(tmp_path):
    desk = Desk(tmp_path)
    lines = 'POT = { source = "fred", frequency = "quarterly" }\ntwice = { formula = "2 * POT" }'
    desk.restart(CONFIG.replace("[series]", f"[series]\n{lines}"))
    path = pd.Series(range(100, 140), pd.date_range("2016-01-01", periods=40, freq="QS"), float)
    for count in (36, 40):
        serve(desk, "POT", path.iloc[:count])
        desk.poll()
    seen = status(desk, "POT")
    assert (seen.last_period, seen.last_value, seen.fault) == (date(2021, 4, 1), 121, None)
    assert seen.projected_through == date(2025, 10, 1) and len(stored(desk, "POT")) == 40
    with desk.store.session() as db:
        assert catalog.last_values(db, "POT", 1, desk.now) == [(date(2021, 4, 1), 121)]
        june = DataAsOf(desk.config, Archive(db), ["twice"], end_of(date(2021, 6, 30)))
        july = replace(june, moment=datetime(2021, 7, 1))
        assert [day.known().series["twice"].iloc[-1] for day in (june, july)] == [242, 244]
        assert june.fingerprint() != july.fingerprint()
    serve(desk, "POT", path.iloc[:30])
    assert "cut short" in desk.poll()[0]


@pytest.mark.parametrize("period", ["2021-06-11", "2021-06-04"], ids=["adds", "revises"])
def test_caches_that_serve_two_files_in_turn_make_one_release(desk, period):
    old = served(desk, "NFCI")
    new, posts = plus(old, {period: 2.5}), []
    for values in [new, old, old, new] * 2:
        serve(desk, "NFCI", values)
        posts += desk.poll(minutes=50)
        if values is new:
            desk.restart()
    (post,) = posts
    assert post.startswith("Recession odds over 99%")
    assert desk.one("SELECT count(*) FROM releases WHERE series = 'NFCI'") == 2


@pytest.mark.parametrize(
    ("period", "said"), [("2021-06-11", "nowcast accept NFCI"), ("2021-06-04", "watch cleared")]
)
def test_a_lasting_return_to_the_earlier_file_is_believed(desk, period, said):
    old = served(desk, "NFCI")
    serve(desk, "NFCI", plus(old, {period: 2.5}))
    desk.poll()
    serve(desk, "NFCI", old)
    assert desk.poll() + desk.poll(hours=1) == []
    (post,) = desk.poll(hours=1)
    assert said in post
    assert desk.poll() + desk.poll(hours=3) == []


@pytest.mark.parametrize("fault", ["cut short", "slip"])
def test_a_bad_file_that_comes_and_goes_is_told_once(desk, fault):
    good, posts = served(desk, "NFCI"), []
    bad = good.iloc[:-1] if fault == "cut short" else plus(good, {"2021-06-11": 9999})
    for values in [bad, good] * 3:
        serve(desk, "NFCI", values)
        posts += desk.poll()
    assert headlines(posts) == ["Not working: NFCI", "Working again: NFCI"]


def test_accept_does_not_put_an_older_download_over_an_import(desk):
    good = served(desk, "NFCI")
    serve(desk, "NFCI", good * 100)
    desk.poll()
    (mine,) = bring(desk, "NFCI", plus(good, {"2021-06-11": -0.4}))
    desk.poll()
    with pytest.raises(UsageError, match=f"older than mine.csv.*nowcast retract {mine.batch}"):
        accept(desk, "NFCI")
    assert status(desk, "NFCI").set_aside and stored(desk, "NFCI").iloc[-1] == -0.4
    with desk.store.transaction() as db:
        vintages.retract(db, mine.batch, "", desk.now)
    assert accept(desk, "NFCI")[0].last_value == pytest.approx(good.iloc[-1] * 100)


def test_accept_does_not_put_a_held_value_over_an_imported_one(desk):
    good = served(desk, "NFCI")
    desk.add_week(9999)
    desk.poll()
    bring(desk, "NFCI", plus(good, {"2021-06-11": -0.4}))
    with pytest.raises(UsageError, match="newer value for 2021-06-11 imported"):
        accept(desk, "NFCI")


def test_an_import_is_an_override_while_the_publisher_says_otherwise(desk):
    good = served(desk, "NFCI")
    mine = plus(good, {"2021-06-04": 0.1})
    assert status(desk, "NFCI").override is None
    for values, override in [(mine, "mine.csv"), (good, None), (mine, "mine.csv")]:
        bring(desk, "NFCI", values)
        desk.poll()
        assert status(desk, "NFCI").override == override
    assert desk.rows("SELECT series FROM series WHERE override = 'mine.csv'") == [("NFCI",)]
    serve(desk, "NFCI", mine)
    desk.poll()
    assert status(desk, "NFCI").override is None


def test_an_override_ends_with_a_retraction_or_the_next_download(desk):
    mine = plus(served(desk, "NFCI"), {"2021-06-04": 0.1})
    (update,) = bring(desk, "NFCI", mine)
    with desk.store.transaction() as db:
        vintages.retract(db, update.batch, "", desk.now)
    assert status(desk, "NFCI").override is None
    bring(desk, "NFCI", mine)
    desk.add_week(-0.5)
    desk.poll()
    assert status(desk, "NFCI").override is None


def test_a_poll_changes_nothing_only_if_the_feed_stays_as_it_is(desk):
    intake = desk.monitor.intake
    assert intake.changes_nothing(intake.fetch("NFCI"))
    desk.add_week(9999)
    assert not intake.changes_nothing(intake.fetch("NFCI"))
    desk.poll()
    assert intake.changes_nothing(intake.fetch("NFCI"))
    (desk.mirror / "DTB3.csv").unlink()
    assert not intake.changes_nothing(intake.fetch("DTB3"))
    desk.poll()
    assert intake.changes_nothing(intake.fetch("DTB3"))


def test_old_polls_are_pruned(desk):
    desk.poll(days=1)
    with desk.store.transaction() as db:
        polls.prune(db, desk.now - timedelta(hours=1))
    desk.store.publish()
    assert desk.rows("SELECT count(*), min(polled_at)::DATE FROM polls") == [(5, desk.now.date())]
