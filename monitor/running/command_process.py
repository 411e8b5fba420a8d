"""The daemon's child process that answers `/nowcast` in Slack, and the settings that it needs.

In the daemon's own process a question would compete with an alert for Python's lock, and would
keep a replaced history open, since DuckDB shares one open file among a process's readers.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from alerts.delivery.slack import channel_address
from monitor import environment
from monitor.config.schema import Config
from monitor.errors import UsageError

log = logging.getLogger(__name__)

# The Worker ends every child that multiprocessing has spawned, so this one is a plain subprocess.
COMMAND = [sys.executable, "-P", "-m", "monitor.slack_commands"]
CHECK_SECONDS = 0.2
STOP_SECONDS = 8
LONGEST_PAUSE_SECONDS = 300


@dataclass(frozen=True)
class CommandSettings:
    app_token: str = field(repr=False)
    api_url: str | None
    channels: tuple[str, ...]
    """Those that are served, each as an id or a `#name`. The first is SLACK_CHANNEL."""


def read_settings(config: Config) -> CommandSettings | None:
    """Return the settings for commands in Slack, or None if there is no app token."""
    app_token, default = map(environment.setting, ("SLACK_APP_TOKEN", "SLACK_CHANNEL"))
    if app_token is None:
        return None
    if not app_token.startswith("xapp-"):
        raise UsageError("SLACK_APP_TOKEN must be an app-level token, which starts with xapp-")
    if default is None:
        raise UsageError("SLACK_APP_TOKEN needs SLACK_CHANNEL, the channel in which to answer")
    channels = dict.fromkeys(map(channel_address, [default, *config.channels]))
    return CommandSettings(app_token, environment.url("SLACK_API_URL"), tuple(channels))


class CommandProcess:
    """Starts the process, and starts it again if it ends. No fault in it stops an alert."""

    def __init__(self, home: Path, config: Config) -> None:
        self._home, self._config = home, config
        self._stopping = threading.Event()
        self._supervisor: threading.Thread | None = None

    def start(self) -> None:
        try:
            settings = read_settings(self._config)
        except UsageError as error:
            log.error("commands in Slack are off", extra={"reason": error})
            return
        if settings:
            self._supervisor = threading.Thread(target=self._supervise, args=[settings])
            self._supervisor.start()

    def close(self) -> None:
        self._stopping.set()
        if self._supervisor:
            self._supervisor.join()

    def _supervise(self, settings: CommandSettings) -> None:
        pause = 0
        while not self._stopping.wait(pause):
            began = time.monotonic()
            try:
                reason = f"it exited with {self._run(settings)}"
            except OSError as error:
                reason = str(error)
            if time.monotonic() - began > LONGEST_PAUSE_SECONDS:
                pause = 0
            pause = min(max(2 * pause, 1), LONGEST_PAUSE_SECONDS)
            if not self._stopping.is_set():
                log.warning("command process ended", extra={"reason": reason})

    def _run(self, settings: CommandSettings) -> int:
        """Run the process once, and return its exit status.

        It stops when its input is closed, which also happens if the daemon is killed.
        """
        variables = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
        with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, env=variables) as child:
            assert child.stdin
            pickle.dump((self._home, self._config, settings), child.stdin)
            child.stdin.flush()
            while child.poll() is None and not self._stopping.wait(CHECK_SECONDS):
                pass
            child.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                child.wait(STOP_SECONDS)
            child.kill()
        return child.returncode
