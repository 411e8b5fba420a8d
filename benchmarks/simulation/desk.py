"""A daemon with the default config, whose publishers and Slack are on loopback."""

import re
import threading
import time
import tomllib
from collections import defaultdict
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

from alerts.delivery.slack import Webhook
from benchmarks import data
from benchmarks.simulation.clock import SkippingClock
from benchmarks.simulation.publisher import UnkindPublisher
from monitor.config.load import parse
from monitor.pipeline.cycle import Monitor
from monitor.running.daemon import CYCLE_AT_LEAST_EVERY_SECONDS, Daemon
from sources.web import Web
from storage.store import Store
from tests.standins import Slack

REAL_TIMEOUT_SECONDS = 3
IDLE_CYCLE_EVERY = timedelta(hours=12)
"""A daemon runs a cycle each minute even when nothing comes in. Those change nothing."""
ANY_MOVE = {
    "odds_moved": {"kind": "move", "model": "recession_pool", "by": 1e-9, "days": 1},
    "nowcast_moved": {"kind": "move", "model": "gdp_pool", "by": 1e-9, "days": 1},
}


def document(any_move):
    """The default config, without the challengers and the weekly history, which no alert needs."""
    text = re.sub(r"(?m)^history_from", "# history_from", data.CONFIG.read_text())
    found = tomllib.loads(text)
    main = parse(found).main_models
    found["models"] = {name: table for name, table in found["models"].items() if name in main}
    if any_move:
        found["rules"] |= ANY_MOVE
    return found


class SimulatedDesk(ExitStack):
    """`standing` has the series that never change, and the others as they are at the start."""

    def __init__(self, home, settings, standing, publications, start, fault_rate=0.0, seed=0):
        super().__init__()
        self.clock, config = SkippingClock(start), parse(settings)
        versions = defaultdict(list, {id: [(datetime.min, v)] for id, v in standing.items()})
        calendars = [table.get("calendar") for table in settings["releases"].values()]
        schedule = {calendar["name"]: [] for calendar in calendars if calendar}
        for publication in sorted(publications, key=lambda each: each.first_at):
            for id, version in publication.parts.items():
                versions[id].append(version)
            calendar = settings["releases"].get(publication.release, {}).get("calendar")
            if calendar:
                schedule[calendar["name"]].append(publication.scheduled_at)
        hang = REAL_TIMEOUT_SECONDS + 0.2
        self.publisher = UnkindPublisher(
            config, self.clock, versions, schedule, fault_rate, hang, seed
        )
        self.enter_context(self.publisher)
        self.slack = self.enter_context(Slack())
        self.config = parse(_pointed_at(settings, self.publisher.url))
        web = Web(
            None,
            None,
            REAL_TIMEOUT_SECONDS,
            self.config.general.polling.attempts,
            timer=self.clock,
            clock=lambda: self.clock().replace(tzinfo=UTC),
        )
        self.enter_context(closing(web))
        route = Webhook(self.slack.webhook["SLACK_WEBHOOK_URL"])
        self.monitor = Monitor(self.config, Store(home), web, route, self.clock)
        self.daemon = Daemon(self.monitor, heartbeat=lambda: None)

    def step_until(self, end):
        """Take the daemon's own steps on one thread, and skip the time between them."""
        poller, next_cycle = self.daemon.poller, self.clock()
        with closing(self.daemon):
            poller.start_everything()()
            while self.clock() < end:
                if self.daemon.woken or self.clock() >= next_cycle:
                    self.monitor.calendar.read_schedules()
                    pause = timedelta(seconds=self.daemon.step())
                    if pause.total_seconds() >= CYCLE_AT_LEAST_EVERY_SECONDS:
                        pause = self._until_the_wait_ends()
                    next_cycle = self.clock() + pause
                elif poller.idle:
                    self.clock.skip_to(min(poller.next_time(), next_cycle, end))
                else:
                    time.sleep(0.01)
                for gather in poller.start_due():
                    gather()
            self.daemon.step()
            self.monitor.publish()

    def run_until(self, end):
        """Run the daemon itself, with its scheduler and threads, and skip while it is idle."""

        def skip():
            next_cycle = self.clock() + timedelta(minutes=10)
            while self.clock() < end:
                time.sleep(0.02)
                if (
                    self.daemon.poller.idle
                    and self.monitor.store.path.exists()
                    and self.slack.posts
                ):
                    self.clock.skip_to(min(self.daemon.poller.next_time(), next_cycle))
                if self.clock() >= next_cycle:
                    self.daemon.wake()
                    time.sleep(0.3)
                    next_cycle = self.clock() + timedelta(minutes=30)
            self.daemon.stop()

        threading.Thread(target=skip, daemon=True).start()
        self.daemon.run()

    def _until_the_wait_ends(self):
        if self.daemon.last_cycle and self.daemon.last_cycle.wait_ends_at:
            return self.daemon.last_cycle.wait_ends_at - self.clock()
        return IDLE_CYCLE_EVERY


def _pointed_at(settings, url):
    series = {}
    for id, table in settings["series"].items():
        addresses = {
            "fred": {"url": f"{url}/fred", "api_url": f"{url}/api"},
            "ads": {"url": f"{url}/ads"},
            "file": {"url": f"{url}/ebp_csv.csv"},
        }
        series[id] = table | (addresses[table["source"]] if "source" in table else {})
    releases = {}
    for name, table in settings["releases"].items():
        releases[name] = dict(table)
        if "calendar" in table:
            releases[name]["calendar"] = table["calendar"] | {"url": f"{url}/bea"}
    return settings | {"series": series, "releases": releases}
