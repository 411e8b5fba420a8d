"""`/nowcast` in Slack, from the envelope's leaving a stand-in to its acknowledgement and answer."""

import time
from statistics import median

import psutil

from benchmarks.commands import filled_home
from benchmarks.measure import Row, Timing
from tests.processes import Nowcast
from tests.socket_mode import SocketSlack

ROUNDS = 9
CHANGES = ("ads=-{:.1f}", "RSAFS=-{:.1f}%")
"""An input of the recession models, and a print that moves the GDP nowcast."""


def slack(folder):
    """Through a real daemon. The memory is the daemon's, then that of the process which answers."""
    filled = filled_home(folder)
    nowcast = Nowcast(filled.home)
    with SocketSlack() as stand_in:
        nowcast.env = filled.env | stand_in.app
        with nowcast.daemon() as process:
            daemon = psutil.Process(process.pid)
            stand_in.connection()
            _wait_until_idle(daemon)
            (answerer,) = [c for c in daemon.children() if "monitor.slack_commands" in c.cmdline()]
            asked = []
            for round in range(ROUNDS):  # The first question counts too, and none is a repeat.
                change = CHANGES[round % len(CHANGES)].format(1 + round / 10)
                asked.append(stand_in.ask(f"whatif {change}"))
                assert "Scenario" in asked[-1].text(), asked[-1].text()
            daemon_mb, answerer_mb = (p.memory_info().rss / 1e6 for p in (daemon, answerer))
    acknowledged = [each.acknowledged_at - each.sent_at for each in asked]
    answered = [each.answered_at - each.sent_at for each in asked]
    for path, seconds, memory, goal in (
        ("`/nowcast` acknowledged, slowest of nine", max(acknowledged), daemon_mb, "0.3 s"),
        ("`/nowcast whatif` answered", median(answered), answerer_mb, "1 s"),
        ("The same, slowest of nine", max(answered), answerer_mb, "1 s"),
    ):
        yield Row(path, Timing(seconds, memory), goal=goal)


def _wait_until_idle(daemon):
    """Wait for two seconds in which the daemon and its children do next to nothing."""
    before = None
    while True:
        used = 0
        for process in [daemon, *daemon.children()]:
            used += sum(process.cpu_times()[:4]) if process.is_running() else 0
        if before is not None and abs(used - before) < 0.1:
            return
        before = used
        time.sleep(2)
