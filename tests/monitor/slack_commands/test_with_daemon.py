"""A real daemon, and the process that it starts for commands."""

import psutil

from tests.desk import with_week
from tests.monitor.test_daemon import nowcast_on, publishers  # noqa: F401
from tests.processes import group_members
from tests.socket_mode import SocketSlack
from tests.standins import text_of


def command_process(daemon):
    children = psutil.Process(daemon.pid).children()
    (found,) = [child for child in children if "monitor.slack_commands" in child.cmdline()]
    return found


def test_alerts_do_not_wait_for_commands_which_come_back_after_a_crash(tmp_path, publishers):  # noqa: F811
    with SocketSlack() as slack:
        nowcast = nowcast_on(tmp_path, publishers, **slack.app)
        with nowcast.daemon() as daemon:
            nowcast.wait_for(lambda: nowcast.rows("FROM alerts WHERE status = 'sent'"))
            assert "Scenario" in slack.ask("whatif nfci=2").text()

            frozen = command_process(daemon)
            slack.ask("whatif nfci=1").acknowledgement()
            frozen.suspend()
            publishers.files["NFCI.csv"] = with_week(publishers.files["NFCI.csv"], 2.5)
            nowcast.wait_for(lambda: slack.uploads)
            assert "Cause: NFCI update" in text_of(slack.posts[1])

            frozen.kill()
            slack.connection(2)
            assert "Tripped rules: " in slack.ask("").text()
            assert "is silenced" in slack.ask("silence watch 1d known").text()
            publishers.files["NFCI.csv"] = with_week(publishers.files["NFCI.csv"], -0.6)
            nowcast.wait_for(lambda: nowcast.rows("FROM alerts WHERE status = 'silenced'"))
        nowcast.wait_for(lambda: not group_members(daemon.pid))
    log = nowcast.log.read_text()
    assert "command process ended" in log and "MARKER" not in log and "Traceback" not in log
    for path in nowcast.home.rglob("*.*"):
        assert b"MARKER" not in path.read_bytes()


def test_a_killed_daemon_leaves_no_connection_behind(tmp_path, publishers):  # noqa: F811
    with SocketSlack() as slack:
        nowcast = nowcast_on(tmp_path, publishers, **slack.app)
        daemon = nowcast.start()
        try:
            connection = slack.connection()
        finally:
            daemon.kill()
            daemon.wait()
        nowcast.wait_for(lambda: not connection.open and not group_members(daemon.pid))


def test_a_wrong_app_token_stops_no_alert(tmp_path, publishers, slack):  # noqa: F811
    nowcast = nowcast_on(tmp_path, publishers, **slack.bot, SLACK_APP_TOKEN="MARKERWRONG")
    with nowcast.daemon():
        nowcast.wait_for(lambda: slack.posts)
    log = nowcast.log.read_text()
    assert "commands in Slack are off" in log and "MARKER" not in log
