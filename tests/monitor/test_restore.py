"""A damaged store, from the message and `doctor` to `restore` and the next pass."""

import pytest
from click.testing import CliRunner

from alerts.delivery.route import DeliveryError
from alerts.delivery.slack import Webhook
from monitor import liveness
from monitor.cli import app
from monitor.errors import UsageError
from monitor.running.damage import report_damage
from monitor.service.doctor import examine
from storage.store import Store, StoreDamagedError
from tests.storage.test_damage import flip

COUNTS = "SELECT (SELECT count(*) FROM vintages), (SELECT count(*) FROM forecasts), (SELECT count(*) FROM alerts)"


def restore(desk):
    done = CliRunner().invoke(app, ["restore", "--home", str(desk.home)], catch_exceptions=False)
    assert done.exit_code == 0
    return done.output


def findings(desk):
    return {f.subject: f for f in examine(desk.home, desk.config_file, str(desk.mirror), False)}


def poll_as_the_store_is_damaged(desk, monkeypatch):
    """The messages of a pass in which the damage comes after the delivery and before the publish."""
    publish, seen = Store.publish, len(desk.posts)

    def damage_then_publish(store):
        with store.session() as db:
            db.execute("CHECKPOINT")
            flip(store.path, 9)
            publish(store)

    with monkeypatch.context() as patch, pytest.raises(StoreDamagedError):
        patch.setattr(Store, "publish", damage_then_publish)
        desk.poll()
    return desk.posts[seen:]


def test_the_doctor_names_the_damage_and_restore_mends_it(desk):
    before = desk.rows(COUNTS)
    flip(desk.store.path, 4200)
    found = findings(desk)
    assert not found["store"].good and "nowcast restore" in found["store"].text
    assert found["history"].good and desk.rows(COUNTS) == before
    assert "kept in" in restore(desk)
    assert findings(desk)["store"].good and desk.store.path.stat().st_mode & 0o777 == 0o600
    desk.restart()
    assert desk.poll() == [] and desk.rows(COUNTS) == before


def test_the_doctor_names_a_damaged_history_and_restore_republishes_it(desk):
    flip(desk.home / "history.duckdb", 4200)
    found = findings(desk)
    assert found["store"].good and "is damaged" in found["history"].text
    assert "The store is intact" in restore(desk) and findings(desk)["history"].good


def test_restore_is_refused_while_the_daemon_runs(desk):
    with liveness.only_monitor(desk.home), pytest.raises(UsageError, match="already running"):
        restore(desk)


def test_an_alert_that_the_history_never_saw_is_not_repeated(desk, monkeypatch):
    desk.add_week(2.5)
    (alert,) = poll_as_the_store_is_damaged(desk, monkeypatch)
    assert "35% watch" in alert
    restore(desk)
    desk.restart()
    assert desk.poll(days=1) == []
    assert desk.one("SELECT count(*) FROM alerts WHERE kind = 'alert' AND sent_at IS NOT NULL") == 1
    desk.add_week(-1)
    assert len(desk.poll(days=7)) == 1
    desk.add_week(2.5)
    (again,) = desk.poll(days=7)
    assert "35% watch" in again


def test_an_alert_that_the_history_holds_as_pending_is_not_repeated(desk, monkeypatch):
    def refuse(route, post):
        raise DeliveryError("Slack is down")

    desk.add_week(2.5)
    with monkeypatch.context() as patch:
        patch.setattr("alerts.delivery.route.Terminal.send", refuse)
        assert desk.poll() == []
    assert len(poll_as_the_store_is_damaged(desk, monkeypatch)) == 1
    restore(desk)
    assert desk.one("SELECT count(*) FROM alerts WHERE status = 'pending'") == 1
    desk.restart()
    assert desk.poll() == []
    assert desk.one("SELECT count(*) FROM alerts WHERE status = 'pending'") == 0


def test_each_damage_is_reported_once_and_again_only_if_slack_refused(desk, slack):
    route = Webhook(*slack.webhook.values())

    def report():
        with pytest.raises(StoreDamagedError) as raised:
            desk.store.publish()
        return report_damage(raised.value, route, desk.now)

    flip(desk.store.path, 9)
    slack.faults.append((429, b"rate_limited", {}))
    assert [report(), report(), report()] == [False, True, True]
    assert len(slack.posts) == 1 and "nowcast restore" in str(slack.posts[0])
    restore(desk)
    flip(desk.store.path, 9)
    assert report() and len(slack.posts) == 2
