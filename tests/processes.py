"""The real command, in its own process."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import duckdb

COMMAND = [sys.executable, "-m", "monitor"]


class Nowcast:
    def __init__(self, home, **variables):
        self.home, self.log = home, home.with_suffix(".log")
        self.env = {
            **os.environ,
            "NOWCAST_HOME": str(home),
            **{k: str(v) for k, v in variables.items()},
        }

    def __call__(self, *arguments, status=0):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            env=self.env,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def rows(self, query):
        if not (self.home / "history.duckdb").exists():
            return []
        with duckdb.connect(self.home / "history.duckdb", read_only=True) as db:
            return db.execute(query).fetchall()

    def start(self):
        with self.log.open("a") as log:
            return subprocess.Popen(
                [*COMMAND, "run"], env=self.env, stdout=log, stderr=log, start_new_session=True
            )

    @contextmanager
    def daemon(self):
        process = self.start()
        try:
            yield process
            process.send_signal(signal.SIGTERM)
            assert process.wait(30) == 0, self.log.read_text()
        finally:
            process.kill()
            process.wait()

    def wait_for(self, condition, seconds=120, pause=0.1):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(pause)
        return found


def group_members(leader):
    """The processes left alive from one that `start` began."""
    listing = subprocess.run(
        ["ps", "-eo", "pgid=,stat=,pid="], capture_output=True, text=True
    ).stdout
    rows = [line.split() for line in listing.splitlines()]
    return [int(pid) for group, state, pid in rows if int(group) == leader and state[0] != "Z"]
