"""Kill a real daemon at random moments between poll and delivery, and check what survives.

python -m benchmarks.crashes [--kills 200] [--webhook]
"""

import argparse
import multiprocessing
import os
import random
import re
import signal
import sys
import tempfile
import time
import tomllib
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import duckdb

from monitor.config.load import parse
from monitor.demo import publishers as formats
from monitor.demo.economy import Economy
from tests.desk import CONFIG, with_week
from tests.processes import Nowcast, group_members
from tests.standins import Publishers, Slack, text_of

# Forking from a process that has these loaded makes a restart take a moment, not seconds.
PRELOADED = [
    "monitor.cli",
    "monitor.running.daemon",
    "monitor.config.load",
    "shap",
    "statsmodels.api",
]
CHALLENGER = '\n[models.challenger]\nkind = "probit"\ninputs.nfci = { series = "NFCI" }\n'
RELEASE = """
[series.SECOND]
source = "fred"
frequency = "weekly"
schedule = "often"
[releases.conditions]
series = ["NFCI", "SECOND"]
at = "08:30"
"""
WORKER_EVERY = 20
STAGGERED_EVERY = 3


def daemon(environment, log):
    from monitor.cli import main

    os.setsid()
    os.environ.update(environment)
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    sys.argv = ["nowcast", "run"]
    main()


class Trial:
    """Each new week of NFCI trips or clears a rule, so each must give exactly one alert.

    In some weeks the release's second series is held back until the daemon has been killed twice
    with the release half in. No alert may be written until it comes.
    """

    def __init__(self, folder, publishers, slack, webhook, seed):
        (folder / "config.toml").write_text(
            re.sub("^(overdue|jump) = .*", "", CONFIG, flags=re.M) + CHALLENGER + RELEASE
        )
        self.nowcast = Nowcast(
            folder / "home",
            NOWCAST_CONFIG=folder / "config.toml",
            NOWCAST_MIRROR=publishers.url,
            **(slack.webhook if webhook else slack.bot),
        )
        self.publishers, self.slack, self.random = publishers, slack, random.Random(seed)
        self.context = multiprocessing.get_context("forkserver")
        self.context.set_forkserver_preload(PRELOADED)
        self.weeks, self.stages, self.seconds_to_post = 0, Counter(), 1.0
        self.kills_until_whole = 0
        self.complete_release()

    def start(self):
        process = self.context.Process(target=daemon, args=[self.nowcast.env, self.nowcast.log])
        requests = len(self.publishers.requests)
        process.start()
        self.wait_for(lambda: len(self.publishers.requests) > requests)
        return process

    def wait_for(self, condition):
        return self.nowcast.wait_for(condition, pause=0.005)

    def posted(self):
        return Counter(int(re.search(r"Alert (\d+)\.$", text_of(p))[1]) for p in self.slack.posts)

    def release(self):
        if self.weeks + 1 in self.posted():
            self.weeks += 1
            files = self.publishers.files
            files["NFCI.csv"] = with_week(files["NFCI.csv"], 2.5 if self.weeks % 2 else -0.9)
            if self.weeks % STAGGERED_EVERY == 2:
                self.kills_until_whole = 2
        if not self.kills_until_whole:
            self.complete_release()

    def complete_release(self):
        files = self.publishers.files
        files["SECOND.csv"] = files["NFCI.csv"].replace(b"NFCI", b"SECOND")

    def run_to_the_end(self):
        self.complete_release()
        process, started = self.start(), time.monotonic()
        self.wait_for(lambda: self.weeks + 1 in self.posted())
        seconds = time.monotonic() - started
        self.wait_for(
            lambda: (
                self.nowcast.rows("SELECT count(*) FROM alerts WHERE status = 'sent'")
                == [(self.weeks + 1,)]
            )
        )
        process.terminate()
        process.join()
        return seconds

    def kill(self, worker_first):
        self.release()
        process = self.start()
        if worker_first:
            self.wait_for(lambda: len(group_members(process.pid)) > 1)
            time.sleep(self.random.uniform(0, 5))
            for pid in set(group_members(process.pid)) - {process.pid}:
                os.kill(pid, signal.SIGKILL)
        time.sleep(self.random.uniform(0, 1.5 * self.seconds_to_post))
        assert process.is_alive(), self.nowcast.log.read_text()
        process.kill()
        process.join()
        self.wait_for(lambda: not group_members(process.pid))
        self.stages[self.stage()] += 1

    def stage(self):
        """How far the week had got. Both files must open."""
        self.nowcast.rows("FROM observations")
        query = "SELECT (SELECT count(*) - 1 FROM releases WHERE series = 'NFCI'), count(*) - 1, count(sent_at) - 1 FROM alerts"
        with duckdb.connect(self.nowcast.home / "store.duckdb", read_only=True) as db:
            (counts,) = db.execute(query).fetchall()
        done = [
            *(count == self.weeks for count in counts[:2]),
            self.weeks + 1 in self.posted(),
            counts[2] == self.weeks,
        ]
        if self.kills_until_whole:
            assert not any(done[1:]), "half a release was acted on"
            if done[0]:
                self.kills_until_whole -= 1
                return "release half in"
        return ["polling", "stored", "alert pending", "posted, not recorded", "recorded"][sum(done)]


def run(kills, webhook=False, seed=0):
    settings = {id: s for id, s in parse(tomllib.loads(CONFIG)).series_settings.items() if s.source}
    day = date.today() - timedelta(weeks=kills + 2)
    files = formats.files(Economy(day + timedelta(days=3 * 365), seed=7), settings, day)
    with (
        tempfile.TemporaryDirectory() as folder,
        Publishers(files) as publishers,
        Slack(delay_seconds=0.1) as slack,
    ):
        trial = Trial(Path(folder), publishers, slack, webhook, seed)
        trial.run_to_the_end()
        trial.release()
        trial.seconds_to_post = trial.run_to_the_end()
        for n in range(kills):
            trial.kill(worker_first=n % WORKER_EVERY == 1)
        trial.run_to_the_end()
        for id in ("NFCI", "SECOND"):
            held = trial.nowcast.rows(f"SELECT count(*) FROM observations WHERE series = '{id}'")
            published = len(publishers.files[f"{id}.csv"].splitlines()) - 1
            assert held == [(published,)], "an observation was lost"
        assert sorted(trial.posted()) == list(range(1, trial.weeks + 2)), (
            "an alert was lost or invented"
        )
        repeats = len(slack.posts) - len(trial.posted())
        assert (
            repeats
            <= (trial.stages["posted, not recorded"] + trial.stages["alert pending"]) * webhook
        ), "an alert was sent twice"
        return {
            "kills": kills,
            "alerts": trial.weeks + 1,
            "repeats": repeats,
            "killed at": dict(trial.stages),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--webhook", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    print(run(**vars(parser.parse_args())))
