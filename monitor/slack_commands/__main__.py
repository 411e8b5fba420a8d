"""The process that answers `/nowcast`. The daemon starts it, and sends its settings as input."""

import logging
import os
import pickle
import signal
import sys
import threading

from alerts.delivery.slack_socket import Connection
from monitor.running import logs
from monitor.slack_commands.answers import Answers
from monitor.slack_commands.channels import Channels
from monitor.slack_commands.inbox import Inbox

NICENESS = 10
"""On a busy machine, the daemon goes first."""


def main() -> None:
    os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the daemon, which stops this.
    logs.configure(logging.INFO)
    home, config, settings = pickle.load(sys.stdin.buffer)
    stopping = threading.Event()
    channels = Channels(home, settings.channels)
    inbox = Inbox(Answers(home, config), channels, on_stuck=stopping.set)
    connection = Connection(settings.app_token, settings.api_url, inbox.take)
    threading.Thread(target=connection.keep_up, args=[stopping], daemon=True).start()
    threading.Thread(target=_stop_with_daemon, args=[stopping], daemon=True).start()
    stopping.wait()
    inbox.close()
    os._exit(0)  # An ordinary exit would wait for a thread that is stuck in a model or a request.


def _stop_with_daemon(stopping: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)  # It returns once the daemon has closed the pipe, or died.
    stopping.set()


if __name__ == "__main__":
    main()
