import shutil
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest

from alerts.delivery.slack import Bot
from models.recession.probit import Probit
from monitor.demo.publishers import fred_csv
from monitor.pipeline import importing, jobs
from monitor.pipeline.jobs import Finished
from storage import outbox
from storage.alert_records import Silence
from tests.desk import CONFIG, Desk, economy, with_week
from tests.standins import Slack

COUNTS = "SELECT " + ", ".join(
    f"(SELECT count(*) FROM {view})" for view in ("vintages", "releases", "forecasts", "alerts")
)
UNEXPLAINED = """
    SELECT max(abs(f.value - f.was - coalesce(c.moved, 0))), count(*)
    FROM (SELECT *, lag(value) OVER (PARTITION BY model, target ORDER BY as_of) AS was FROM forecasts) f
    LEFT JOIN (SELECT forecast, sum(value) AS moved FROM contributions WHERE kind = 'change' GROUP BY 1) c
      ON c.forecast = f.id
    WHERE was IS NOT NULL
"""
WITH_NETWORK = (
    CONFIG.replace('gdp = "gdp"', 'gdp = "gdp"\nbeside = ["net"]')
    + """
[models.net]
kind = "network"
refit = "monthly"
inputs.nfci = { series = "NFCI" }
"""
)


def causes(desk, model="probit"):
    last = f"(SELECT max(id) FROM forecasts WHERE model = '{model}' AND nearest AND NOT replayed)"
    return set(
        desk.rows(
            f"SELECT input, cause FROM contributions WHERE kind = 'change' AND forecast = {last}"
        )
    )


def test_the_first_pass_sends_one_summary_and_the_second_stores_and_sends_nothing(desk):
    assert [post.split(".")[0] for post in desk.posts] == ["Monitor started"]
    before, published = desk.rows(COUNTS), (desk.home / "history.duckdb").stat().st_mtime_ns
    assert desk.poll() == []
    assert (desk.home / "history.duckdb").stat().st_mtime_ns == published
    desk.restart()
    assert desk.poll() == []
    assert desk.rows(COUNTS) == before


def test_a_shock_is_one_post_however_many_rules_trip_and_runs_only_the_models_that_read_it(desk):
    desk.add_week(2.5)
    (post,) = desk.poll(days=1)
    assert post.startswith("Recession odds over 99%, up ")
    assert "since yesterday: above your 35% watch" in post.splitlines()[0]
    assert "Cause: NFCI update, seen Thu 10 Jun 2021 09:01 ET" in post
    assert "Also: jump" in post
    assert causes(desk) == {("nfci", "new_data")}
    assert desk.one("SELECT count(DISTINCT as_of) FROM forecasts WHERE model = 'gdp'") == 1


def test_the_all_clear_gives_the_duration_and_the_peak(desk):
    desk.add_week(2.5)
    desk.poll()
    desk.add_week(-0.6)
    (post,) = desk.poll(days=3)
    assert "watch cleared after 3 days (peak over 99%)" in post.splitlines()[0]
    assert desk.rows("SELECT kind, thread FROM alerts WHERE id = 3") == [("clear", 2)]


def test_hundreds_of_revised_weeks_are_one_release_and_count_as_revision(desk):
    held = pd.read_csv(desk.mirror / "NFCI.csv", index_col=0)["NFCI"]
    (desk.mirror / "NFCI.csv").write_bytes(fred_csv("NFCI", held + 0.01))
    desk.poll()
    assert desk.rows("SELECT added, revised FROM releases WHERE series = 'NFCI' AND id > 5") == [
        (0, len(held))
    ]
    assert causes(desk) == {("nfci", "revision")}


def test_a_refit_is_stored_as_a_refit_and_every_change_adds_up(desk):
    for _ in range(4):
        desk.now += timedelta(days=7)
        desk.publish()
        desk.poll()
        assert (("model", "refit") in causes(desk)) == (desk.now.month == 7)
    gap, steps = desk.rows(UNEXPLAINED)[0]
    assert steps >= 4 and gap < 1e-6
    level = """SELECT max(abs(f.value - base - c.total)) FROM forecasts f JOIN
        (SELECT forecast, sum(value) AS total FROM contributions WHERE kind = 'level' GROUP BY 1) c ON forecast = id"""
    assert desk.one(level) < 1e-6


def test_gdp_day_gives_our_last_call_beside_the_first_print_and_moves_on(desk):
    call = desk.one("SELECT value FROM forecasts WHERE model = 'gdp' AND nearest")
    desk.now += timedelta(days=52)
    desk.publish()
    (post,) = desk.poll()
    gdp = economy().series["GDPC1"]
    first = 100 * ((gdp["2021-04-01"] / gdp["2021-01-01"]) ** 4 - 1)
    assert post.startswith(
        f"2021Q2 GDP came in at {first:+.1f}% annualised (growth): our last call was {call:+.1f}%"
    )
    assert "2021Q3 GDP nowcast" in post


def test_an_annual_revision_is_one_notice_listing_the_quarters_that_changed_category(desk):
    gdp = pd.read_csv(desk.mirror / "GDPC1.csv", index_col=0)["GDPC1"]
    gdp.iloc[-8:] *= 0.999 ** pd.Series(range(8)).to_numpy()
    gdp.iloc[-3:] *= 0.97
    (desk.mirror / "GDPC1.csv").write_bytes(fred_csv("GDPC1", gdp * 1.1))
    (post,) = desk.poll()
    assert post.startswith("GDP growth was revised in 7 periods, back to 2019Q3")
    assert [line[:14] for line in post.splitlines() if "is now fall" in line] == ["2020Q3: growth"]


@pytest.mark.parametrize(
    ("spoil", "outcome", "reason"),
    [
        (lambda good: b"<!DOCTYPE html><html>Maintenance</html>", "failed", "HTML"),
        (lambda good: b"", "failed", "empty"),
        (lambda good: good.replace(b"NFCI", b"ANFCI"), "failed", "ANFCI"),
        (lambda good: good[: good.index(b"2019-01")], "set_aside", "nowcast accept NFCI"),
    ],
)
def test_a_bad_download_changes_no_value_and_is_reported(desk, spoil, outcome, reason):
    path, before = desk.mirror / "NFCI.csv", desk.rows(COUNTS)[0][:3]
    good = path.read_bytes()
    path.write_bytes(spoil(good))
    posts = desk.poll()
    assert len(posts) == (outcome == "set_aside")
    (post,) = posts + desk.poll(hours=7)
    assert post.startswith("Not working: NFCI") and reason in post
    assert desk.rows(COUNTS)[0][:3] == before
    assert (
        desk.one("SELECT arg_max(outcome, polled_at) FROM polls WHERE series = 'NFCI'") == outcome
    )
    path.write_bytes(good)
    assert [post.splitlines()[0] for post in desk.poll()] == ["Working again: NFCI"]


def test_a_download_that_was_set_aside_can_be_accepted(desk):
    path = desk.mirror / "GDPC1.csv"
    path.write_bytes(fred_csv("GDPC1", pd.read_csv(path, index_col=0)["GDPC1"] * 1000))
    desk.poll()
    with desk.store.transaction() as db:
        importing.accept(db, "GDPC1", desk.now)
    assert [post.splitlines()[0] for post in desk.poll()] == ["Working again: GDPC1"]
    assert desk.one("SELECT max(value) FROM observations WHERE series = 'GDPC1'") > 1e7


def test_a_publisher_gone_for_43_days_is_reported_once_and_holds_the_rules(desk):
    desk.add_week(2.5)
    desk.poll()
    frozen, posts = (desk.mirror / "NFCI.csv").read_bytes(), []
    for _ in range(6):
        desk.now += timedelta(days=7)
        desk.publish()
        (desk.mirror / "NFCI.csv").write_bytes(frozen)
        posts += desk.poll()
    assert [post.splitlines()[0] for post in posts] == ["Overdue: NFCI"]
    desk.publish()
    (post,) = desk.poll(days=1)
    assert "watch cleared" in post and "Up to date again: NFCI" in post


def test_a_holiday_shift_is_not_overdue(desk):
    desk.now += timedelta(days=8)
    frozen = (desk.mirror / "NFCI.csv").read_bytes()
    desk.publish()
    (desk.mirror / "NFCI.csv").write_bytes(frozen)
    assert desk.poll() == []


def test_a_failing_model_says_so_and_the_others_carry_on(tmp_path):
    desk = Desk(tmp_path)
    (desk.mirror / "NFCI.csv").unlink()
    (post,) = desk.poll()
    assert "Recession odds unavailable" in post and "No data for NFCI" in post
    assert "2021Q2 GDP nowcast +" in post
    desk.publish()
    (post,) = desk.poll()
    assert post.startswith("Working again: NFCI, model probit")


def test_a_crash_between_release_and_forecast_loses_nothing(desk):
    desk.add_week(2.5)
    desk.now += timedelta(minutes=1)
    desk.monitor.intake.store([desk.monitor.intake.fetch("NFCI")])
    desk.restart()
    (post,) = desk.poll()
    assert "Cause: NFCI update" in post


def test_an_unreadable_fit_means_a_refit_with_the_same_answer(desk):
    for path in (desk.home / "fits").iterdir():
        path.write_bytes(b"not a pickle")
    desk.restart()
    desk.add_week(-0.3)
    desk.poll()
    assert causes(desk) == {("nfci", "new_data")}


def test_a_slow_model_keeps_its_last_fit_until_the_worker_brings_the_next(tmp_path):
    desk = Desk(tmp_path, WITH_NETWORK)
    desk.poll()
    desk.now += timedelta(days=28)
    desk.publish()
    desk.poll()
    assert causes(desk, "net") == {("nfci", "new_data")}
    assert any(isinstance(job, jobs.Refit) for job in desk.cycle.jobs)
    desk.work()
    assert causes(desk, "net") == {("model", "refit")}


def test_a_challenger_runs_only_in_the_worker(tmp_path):
    desk = Desk(tmp_path, WITH_NETWORK.replace('beside = ["net"]', ""))
    desk.poll()
    assert desk.one("SELECT count(*) FROM forecasts WHERE model = 'net'") == 0
    desk.work()
    assert desk.one("SELECT count(*) FROM forecasts WHERE model = 'net'") == 1


def test_the_history_is_marked_as_replayed_joins_the_live_one_and_gives_rules_a_record(tmp_path):
    desk = Desk(
        tmp_path, CONFIG.replace('kind = "probit"', 'kind = "probit"\nhistory_from = 2017-01-01')
    )
    desk.poll()
    desk.work()
    assert desk.one("SELECT count(*) FROM forecasts WHERE replayed") == 232
    assert (
        desk.one(
            "SELECT count(*) FROM forecasts JOIN fits USING (fit) WHERE trained_through >= as_of::DATE"
        )
        == 0
    )
    assert desk.rows(UNEXPLAINED)[0][0] < 1e-6
    assert len(desk.posts) == 1
    desk.add_week(2.5)
    assert "In replay since 2017 it fired" in desk.poll()[0]


def test_a_silenced_rule_is_stored_but_not_sent_until_the_silence_expires(desk):
    with desk.store.transaction() as db:
        for rule in ("watch", "jump"):
            outbox.add_silence(db, Silence(rule, "known", desk.now, desk.now + timedelta(days=1)))
    desk.add_week(2.5)
    assert desk.poll() == []
    assert desk.rows("SELECT status FROM alerts ORDER BY id") == [("printed",), ("silenced",)]
    (post,) = desk.poll(days=2)
    assert "watch tripped on 9 Jun, while silenced, and has not cleared" in post


def test_the_brief_goes_out_once_on_its_day(tmp_path):
    desk = Desk(tmp_path, CONFIG + '\n[brief]\nday = "mon"\nat = "07:30"')
    desk.poll()
    desk.now = desk.now.replace(day=14, hour=11, minute=0)
    desk.publish()
    assert desk.poll() == []
    (post,) = desk.poll(minutes=30)
    assert post.startswith("Monday brief. Recession odds")
    assert "Wed 16 Jun: Financial conditions for the week to 11 Jun" in post
    assert desk.poll(hours=1) == []


def test_a_backup_of_the_history_restores_the_whole_monitor(desk, tmp_path):
    desk.add_week(2.5)
    desk.poll()
    before = desk.rows(COUNTS)
    shutil.copy(desk.home / "history.duckdb", tmp_path / "backup.duckdb")
    shutil.rmtree(desk.home)
    desk.home.mkdir()
    shutil.copy(tmp_path / "backup.duckdb", desk.home / "store.duckdb")
    desk.restart()
    assert desk.poll() == []
    assert desk.rows(COUNTS) == before


def test_a_growth_target_that_arrives_late_stops_nothing(tmp_path):
    desk = Desk(tmp_path, CONFIG.replace('"simple_gdp"', '"sax_vsm"\nseries = "GDPC1"'))
    (desk.mirror / "GDPC1.csv").unlink()
    desk.poll()
    desk.publish()
    assert [post.splitlines()[0] for post in desk.poll()] == ["Working again: GDPC1, model gdp"]


def test_a_release_after_the_clock_is_set_back_is_still_the_latest(desk):
    desk.add_week(2.5)
    desk.restart()
    (post,) = desk.poll(hours=-1)
    assert post.startswith("Recession odds over 99%")


def test_a_refit_that_fails_is_said_to_have(tmp_path):
    desk = Desk(tmp_path, WITH_NETWORK)
    desk.poll()
    desk.poll(days=25)
    (refit,) = [job for job in desk.cycle.jobs if isinstance(job, jobs.Refit)]
    desk.monitor.cycle(finished=[Finished(refit, error="the worker died")])
    assert desk.one("SELECT arg_max(notes, id) FROM forecasts WHERE model = 'net'") == [
        "This uses an old fit, as the refit failed: the worker died"
    ]


def test_a_model_that_crashed_is_tried_again(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Probit, "forecast", lambda *given: 1 / 0)
        desk.add_week(2.5)
        assert "ZeroDivisionError" in desk.poll()[0] and not desk.cycle.healthy
    assert desk.poll(minutes=10)[0].startswith("Recession odds over 99%") and desk.cycle.healthy


def test_when_no_source_has_ever_worked_the_first_message_gives_the_cause_once(tmp_path):
    desk = Desk(tmp_path)
    shutil.rmtree(desk.mirror)
    (post,) = desk.poll() + desk.poll()
    assert post.startswith("Not working: ") and "check NOWCAST_MIRROR" in post
    desk.mirror.mkdir()
    desk.publish()
    assert [post.split(".")[0] for post in desk.poll()] == ["Monitor started"]


def test_rules_for_other_channels_share_a_post_where_there_is_only_one_place(tmp_path):
    desk = Desk(
        tmp_path, CONFIG.replace('direction = "up"', 'direction = "up", channel = "#other"')
    )
    desk.poll()
    desk.add_week(2.5)
    (post,) = desk.poll(days=1)
    assert "Also: jump" in post


def test_an_ignored_copy_of_an_old_file_does_not_keep_a_backfill_going(tmp_path):
    desk = Desk(tmp_path)
    desk.poll()
    old = (desk.mirror / "NFCI.csv").read_bytes()
    desk.add_week(-0.4)
    desk.poll()
    for content, backfilling in ((old, set()), (with_week(old, -0.3), {"NFCI"})):
        (desk.mirror / "NFCI.csv").write_bytes(content)
        fetched = desk.monitor.intake.fetch("NFCI")
        desk.monitor.cycle([replace(fetched, poll=replace(fetched.poll, unfinished=True))])
        assert desk.monitor.intake.backfilling == backfilling


def test_a_monitor_whose_sources_all_fail_is_not_healthy(desk):
    shutil.rmtree(desk.mirror)
    desk.poll()
    assert not desk.cycle.healthy


def test_rules_that_spell_one_channel_two_ways_share_their_first_post(tmp_path):
    config = CONFIG.replace('direction = "up"', 'direction = "up", channel = "#desk"')
    with Slack() as slack:
        slack.channel_ids = slack.joined = {"desk": "C0DESK"}
        desk = Desk(tmp_path, config, Bot("xoxb-test", "C0DESK", slack.bot["SLACK_API_URL"]))
        desk.poll()
        desk.add_week(2.5)
        desk.poll(days=7)
        query = "SELECT rule, alert FROM rule_events WHERE rule IN ('jump', 'watch') ORDER BY 1"
        assert desk.rows(query) == [("jump", 2), ("watch", 2)]
        assert len(slack.posts) == 2
