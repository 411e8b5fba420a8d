"""Against an independent Slack stand-in, npm's `emulate`. Optional: see docs/slack.md."""

import os
import socket
import subprocess
from dataclasses import replace

import pytest
from slack_sdk import WebClient

from alerts.delivery.route import Post
from alerts.delivery.slack import Bot
from monitor.clock import utc_now
from storage.alert_records import Alert, Section

SCRIPT = """
import { createEmulator } from 'emulate';
const seed = { tokens: { 'xoxb-test': { login: 'admin', scopes: [] } } };
await createEmulator({ service: 'slack', port: Number(process.argv[1]), hostname: '127.0.0.1', seed });
console.log('ready');
"""


@pytest.fixture
def api_url():
    if "EMULATE_FOLDER" not in os.environ:
        pytest.skip("EMULATE_FOLDER does not name a folder with the npm package emulate")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["node", "--input-type=module", "-e", SCRIPT, str(port)]
    with subprocess.Popen(
        command, cwd=os.environ["EMULATE_FOLDER"], stdout=subprocess.PIPE
    ) as node:
        assert node.stdout.readline()
        yield f"http://127.0.0.1:{port}/api/"
        node.kill()


def test_posts_threads_uploads_and_finding_an_earlier_attempt(api_url):
    client = WebClient("xoxb-test", api_url)
    channel = client.conversations_list()["channels"][0]["id"]
    bot = Bot("xoxb-test", channel, api_url)
    alert = Post(Alert(utc_now(), "alert", "Odds up <!channel>", [Section("a  b", "table")], id=1))
    assert bot.find(alert, None) is None
    thread = bot.send(alert)
    assert bot.find(alert, None) == thread

    clear = Post(replace(alert.alert, id=2, headline="Cleared"), thread)
    assert bot.find(clear, None) is None
    assert bot.send(clear) == bot.find(clear, None)
    bot.upload(b"\x89PNG", "Alert 1", thread)
    first, second, chart = client.conversations_replies(channel=channel, ts=thread.ts)["messages"]
    assert (first["text"], second["text"], chart["files"][0]["title"]) == (
        "Odds up &lt;!channel&gt;",
        "Cleared",
        "Alert 1",
    )
