"""What the monitor shows of its own working: a crashed rule, where alerts went, the heartbeat."""

from alerts.rules.level import Level
from monitor.pipeline import rule_replay
from monitor.running.heartbeat import Heartbeat
from monitor.service import status
from storage import history
from tests.desk import Desk
from tests.standins import Publishers


def problems(desk):
    found = status.read(desk.home, desk.now).problems
    return [problem for problem in found if problem != "the daemon is stopped"]


def test_a_crashed_rule_is_told_once_fails_the_check_and_has_no_record(tmp_path, monkeypatch):
    desk = Desk(tmp_path)
    desk.poll()
    with monkeypatch.context() as patch:
        patch.setattr(Level, "step", lambda *_: 1 / 0)
        (told,) = desk.poll()
        assert told.startswith("Not working: rule ")
        desk.restart()
        assert desk.poll() == []
        assert "rule watch crashed: ZeroDivisionError: division by zero" in problems(desk)
        with history.read(desk.home) as db:
            assert (
                "crashed in replay" in rule_replay.run(desk.config, db, desk.now).records()["watch"]
            )
    (told,) = desk.poll()
    assert told.startswith("Working again: rule ") and problems(desk) == []
    assert "printed to terminal" in (desk.home / "report.html").read_text()


def test_a_ping_that_is_waited_for_has_arrived_and_a_failure_hides_the_url(caplog):
    with Publishers({"up": b"OK"}) as watchdog:
        Heartbeat(None).ping()
        Heartbeat(f"{watchdog.url}/up").ping()
        assert [name for name, _ in watchdog.requests] == ["up"]
        Heartbeat(f"{watchdog.url}/MARKER").ping()
    (warning,) = [record for record in caplog.records if record.levelname == "WARNING"]
    assert "MARKER" not in str(vars(warning))
