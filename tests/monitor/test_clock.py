"""A clock that was wrong does not leave the stored times wrong."""

from datetime import timedelta

import pytest

from monitor.pipeline import clock_repair
from storage import outbox, timestamp_repair
from storage.alert_records import Silence
from storage.archive import Archive
from tests.desk import Desk

YEAR = timedelta(days=365)


def nfci_as_of(desk, moment):
    with desk.store.session() as db:
        return Archive(db).read("NFCI", moment).values.iloc[-1]


def latest_time(desk):
    with desk.store.session() as db:
        return timestamp_repair.latest(db)


@pytest.mark.parametrize("restart", [False, True])
def test_the_monitor_carries_on_once_a_fast_clock_is_put_right(desk, restart):
    start, calm = desk.now, nfci_as_of(desk, desk.now)
    desk.add_week(2.5)
    desk.poll(days=365)
    desk.now = start + timedelta(days=7)
    if restart:
        desk.restart()
    desk.poll()
    between = desk.now + timedelta(seconds=30)
    desk.add_week(-0.6)
    assert "watch cleared after" in "".join(desk.poll())

    assert latest_time(desk) - desk.now < timedelta(seconds=1)
    moments = [start + timedelta(days=6), between, desk.now + timedelta(seconds=1)]
    assert [nfci_as_of(desk, moment) for moment in moments] == [calm, 2.5, -0.6]
    query = "SELECT arg_max(target, as_of) FROM forecasts WHERE model = 'gdp' AND nearest"
    assert desk.one(query) == "2021Q2"
    query = "SELECT arg_max(trained_through, id) FROM forecasts JOIN fits USING (fit)"
    assert desk.one(query) < desk.now.date()
    assert desk.poll() == []


def test_times_that_stood_still_are_dated_by_the_alerts_that_were_delivered(desk, monkeypatch):
    """An earlier version made no repair, and stamped each later download a year ahead."""
    start, calm = desk.now, nfci_as_of(desk, desk.now)
    with monkeypatch.context() as patch:
        patch.setattr(clock_repair, "LONGEST_STANDSTILL", timedelta.max)
        desk.poll(days=365)
        desk.now = start + timedelta(days=7)
        desk.add_week(2.5)
        assert desk.poll()
    shock = desk.now
    desk.now += timedelta(days=3)
    desk.restart()
    desk.poll()
    second = timedelta(seconds=1)
    assert [nfci_as_of(desk, shock - second), nfci_as_of(desk, shock + second)] == [calm, 2.5]


def test_a_home_begun_under_a_fast_clock_recovers(tmp_path):
    desk = Desk(tmp_path)
    desk.poll(days=365)
    with desk.store.transaction() as db:
        outbox.add_silence(db, Silence("jump", "", desk.now, desk.now + timedelta(hours=1)))
    desk.now -= YEAR
    desk.add_week(2.5)
    assert "Recession odds over 99%" in "".join(desk.poll())
    with desk.store.session() as db:
        assert outbox.silences(db, desk.now)
        assert not outbox.silences(db, desk.now + timedelta(hours=2))


@pytest.mark.parametrize("by", [timedelta(hours=1), YEAR], ids=["a little", "to before the data"])
def test_a_clock_that_is_set_back_moves_no_stored_time(desk, by):
    query = "SELECT id, seen_at FROM releases ORDER BY id"
    before = desk.rows(query)
    desk.now -= by
    desk.add_week(2.5)
    desk.poll()
    *same, (_, newest) = desk.rows(query)
    assert same == before and newest > before[-1][1]
    assert nfci_as_of(desk, newest) == 2.5
