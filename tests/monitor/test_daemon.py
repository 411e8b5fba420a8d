"""Real daemon processes, with publishers and Slack on loopback."""

import resource
import signal
import time
import tomllib
from datetime import UTC, datetime, timedelta

import duckdb
import pytest

from monitor.config.load import parse
from monitor.demo import publishers as formats
from monitor.demo.economy import Economy
from monitor.running.daemon import CYCLE_AT_LEAST_EVERY_SECONDS
from tests.desk import CONFIG, with_week
from tests.processes import Nowcast, group_members
from tests.standins import HANG, Publishers, text_of

TODAY = datetime.now(UTC).date()


@pytest.fixture
def publishers():
    """Up to date, and calm."""
    settings = parse(tomllib.loads(CONFIG)).series_settings
    economy = Economy(TODAY + timedelta(days=3 * 365), seed=7)
    with Publishers(
        formats.files(economy, {id: s for id, s in settings.items() if s.source}, TODAY)
    ) as server:
        yield server


def nowcast_on(tmp_path, publishers, config=CONFIG, **variables):
    (tmp_path / "config.toml").write_text(config)
    return Nowcast(
        tmp_path / "home",
        NOWCAST_CONFIG=tmp_path / "config.toml",
        NOWCAST_MIRROR=publishers.url,
        **variables,
    )


def test_a_working_day(tmp_path, publishers, slack):
    publishers.files["ping/MARKERPING"] = b"ok"
    nowcast = nowcast_on(
        tmp_path, publishers, NOWCAST_HEARTBEAT_URL=f"{publishers.url}/ping/MARKERPING", **slack.bot
    )
    with nowcast.daemon() as daemon:
        nowcast.wait_for(lambda: nowcast.rows("FROM alerts WHERE status = 'sent'"))
        assert "already running" in nowcast("run", status=1).stderr
        assert nowcast("status", "--check").stdout == "ok\n"

        publishers.files["GDPC1.csv"] = HANG
        with duckdb.connect(nowcast.home / "history.duckdb", read_only=True) as notebook:
            publishers.files["NFCI.csv"] = with_week(publishers.files["NFCI.csv"], 2.5)
            nowcast.wait_for(lambda: slack.uploads)
            assert notebook.execute("SELECT count(*) FROM alerts").fetchall() == [(1,)]
        nowcast.wait_for(
            lambda: nowcast.rows("FROM polls WHERE series = 'GDPC1' AND outcome = 'failed'")
        )

        nowcast("silence", "watch", "--for", "1d", "--reason", "known")
        publishers.files["NFCI.csv"] = with_week(publishers.files["NFCI.csv"], -0.6)
        nowcast.wait_for(lambda: nowcast.rows("FROM alerts WHERE status = 'silenced'"))

    summary, alert = slack.posts
    assert summary["text"].startswith("Monitor started") and "Cause: NFCI update" in text_of(alert)
    assert slack.uploads[0]["thread_ts"] == alert["ts"]
    assert "ping/MARKERPING" in dict(publishers.requests)
    assert nowcast("status", "--check", status=1).stdout == "the daemon is stopped\n"
    assert group_members(daemon.pid) == []
    kept = [nowcast.log, *(path for path in nowcast.home.rglob("*") if path.is_file())]
    assert nowcast.home / "report.html" in kept
    assert [path for path in kept if b"MARKER" in path.read_bytes()] == []


def test_a_restarted_daemon_delivers_what_was_waiting_though_nothing_is_new(
    tmp_path, publishers, slack
):
    config = CONFIG.replace("otherwise_seconds = 0.3", "otherwise_seconds = 3600")
    nowcast = nowcast_on(tmp_path, publishers, config, **slack.webhook)
    slack.outage = 429, b"", {"Retry-After": 100}
    nowcast("run", "--once")
    slack.outage = None
    with nowcast.daemon():
        nowcast.wait_for(lambda: slack.posts, seconds=CYCLE_AT_LEAST_EVERY_SECONDS - 5)


def test_a_full_disk_loses_nothing_and_recovery_is_told_once(tmp_path, publishers, slack):
    nowcast = nowcast_on(tmp_path, publishers, **slack.webhook)
    with nowcast.daemon() as daemon:
        nowcast.wait_for(lambda: nowcast.rows("FROM alerts WHERE status = 'sent'"))
        unlimited = resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (20_000, unlimited[1]))
        publishers.files["NFCI.csv"] = with_week(publishers.files["NFCI.csv"], 2.5)
        nowcast.wait_for(lambda: "cycle failed" in nowcast.log.read_text())
        time.sleep(6)
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, unlimited)
        nowcast.wait_for(lambda: len(nowcast.rows("FROM alerts WHERE status = 'sent'")) == 3)
    assert [post["text"].split(",")[0] for post in slack.posts[1:]] == [
        "Recession odds over 99%",
        "The monitor is working again",
    ]


def test_a_daemon_paused_across_a_window_makes_one_catch_up_poll(tmp_path, publishers):
    opens = datetime.now(UTC) + timedelta(seconds=18)
    if opens.date() != (opens + timedelta(seconds=3)).date():
        opens += timedelta(seconds=3)
    window = f'["{opens:%H:%M:%S}", "{opens + timedelta(seconds=2):%H:%M:%S}"]'
    days = '["mon", "tue", "wed", "thu", "fri", "sat", "sun"]'
    config = f"""
        series.NFCI = {{ source = "fred", frequency = "weekly", schedule = "soon" }}
        schedules.soon = {{ timezone = "UTC", days = {days}, window = {window}, every_seconds = 0.5 }}
    """
    nowcast = nowcast_on(tmp_path, publishers, config)
    with nowcast.daemon() as daemon:
        nowcast.wait_for(lambda: nowcast.rows("FROM alerts"))
        daemon.send_signal(signal.SIGSTOP)
        assert len(publishers.requests) == 1
        time.sleep((opens - datetime.now(UTC)).total_seconds() + 4)
        daemon.send_signal(signal.SIGCONT)
        nowcast.wait_for(lambda: len(publishers.requests) > 1)
        time.sleep(1.5)
    assert len(publishers.requests) == 2


def test_a_hung_worker_is_ended_and_a_killed_daemon_leaves_no_orphan(tmp_path, publishers, slack):
    config = CONFIG.replace('kind = "probit"', 'kind = "probit"\nhistory_from = 1900-01-01')
    config = config.replace("attempts = 1", "attempts = 1\nworker_minutes = 0.005")
    nowcast = nowcast_on(tmp_path, publishers, config, **slack.webhook)
    daemon = nowcast.start()
    try:
        nowcast.wait_for(lambda: "ran out of time" in nowcast.log.read_text())
        publishers.files["NFCI.csv"] = with_week(publishers.files["NFCI.csv"], 2.5)
        nowcast.wait_for(lambda: len(slack.posts) == 2)
        nowcast.wait_for(lambda: len(group_members(daemon.pid)) > 2)
    finally:
        daemon.kill()
        daemon.wait()
    nowcast.wait_for(lambda: group_members(daemon.pid) == [], 30)
    assert nowcast.json("status")["daemon"] == "stopped"


def test_a_fred_key_meets_a_200_a_429_and_a_timeout_and_is_kept_nowhere(tmp_path, slack):
    key = "marker" + "0" * 26
    rows = "".join(
        f'<observation realtime_start="2024-05-01" realtime_end="2024-05-01" date="2024-0{n}-01" value="{n}"/>'
        for n in (1, 2, 3)
    )
    answers = {
        "good": f'<observations count="3" offset="0" limit="100000">{rows}</observations>'.encode(),
        "busy": (429, f'<error code="429" message="Exceeded Rate Limit for {key}"/>'.encode(), {}),
        "hung": HANG,
    }
    with Publishers(
        {f"{name}/series/observations": answer for name, answer in answers.items()}
    ) as fred:
        lines = [
            f'series.{name} = {{ source = "fred", frequency = "monthly", vintages = false, api_url = "{fred.url}/{name}", url = "{fred.url}" }}'
            for name in answers
        ]
        (tmp_path / "config.toml").write_text(
            "\n".join(
                [
                    *lines,
                    'rules.faults.kind = "faults"',
                    "polling = { timeout_seconds = 1, attempts = 1 }",
                ]
            )
        )
        nowcast = Nowcast(
            tmp_path / "home",
            NOWCAST_CONFIG=tmp_path / "config.toml",
            FRED_API_KEY=key,
            **slack.webhook,
        )
        done = nowcast("run", "--once")
    assert nowcast.rows("SELECT series, outcome FROM polls ORDER BY 1") == [
        ("busy", "failed"),
        ("good", "release"),
        ("hung", "failed"),
    ]
    kept = [path.read_text("latin-1") for path in nowcast.home.rglob("*") if path.is_file()]
    assert key not in "".join(
        [done.stdout, done.stderr, str(slack.posts), str(nowcast.rows("FROM polls")), *kept]
    )
