"""The SDK's real Socket Mode client, the inbox and the services, against Slack on loopback."""

import html
import logging
import re
import threading
from contextlib import contextmanager

import pytest

from alerts.delivery import slack_socket
from alerts.delivery.slack import Bot
from alerts.delivery.slack_socket import Connection
from monitor.display import Table
from monitor.running.command_process import read_settings
from monitor.service import silence
from monitor.service.doctor import examine
from monitor.slack_commands import inbox
from monitor.slack_commands.answers import Answers
from monitor.slack_commands.channels import Channels
from monitor.slack_commands.replies import MOST_MESSAGES, Reply
from tests.desk import CONFIG, Desk
from tests.monitor.test_commands import command
from tests.socket_mode import APP_TOKEN, CLOSE, SocketSlack, wait_for
from tests.standins import DROP, api, text_of

RATES = ("C0RATES", "rates")
TWO_CHANNELS = CONFIG.replace("days = 14,", 'days = 14, channel = "#Rates",')


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("slack"), TWO_CHANNELS)
    desk.poll()
    return desk


@pytest.fixture
def slack(monkeypatch):
    monkeypatch.setattr(slack_socket, "PING_SECONDS", 0.25)
    with SocketSlack() as server:
        for name, value in server.app.items():
            monkeypatch.setenv(name, value)
        yield server


@contextmanager
def serving(desk, answers=None):
    """Gives the event that stops it, which is also set when an answer is stuck."""
    settings, stopping = read_settings(desk.config), threading.Event()
    answers = answers or Answers(desk.home, desk.config)
    box = inbox.Inbox(answers, Channels(desk.home, settings.channels), stopping.set)
    connection = Connection(settings.app_token, settings.api_url, box.take)
    threading.Thread(target=connection.keep_up, args=[stopping], daemon=True).start()
    try:
        yield stopping
    finally:
        box.close()
        stopping.set()


@pytest.fixture
def served(desk, slack):
    with serving(desk):
        yield slack


class HeldAnswers(Answers):
    """The list of silences is not given until `go` is set."""

    def __init__(self, desk):
        super().__init__(desk.home, desk.config)
        self.go = threading.Event()

    def to(self, question, asker, command_name):
        if type(question).__name__ == "ListSilences":
            self.go.wait(30)
        return super().to(question, asker, command_name)


def words(text):
    """The words and figures of a text, without the marks that lay it out."""
    return re.sub(r"[`*“”]|--+", " ", html.unescape(text)).split()


@pytest.mark.parametrize(
    ("typed", "arguments"),
    [
        ("status", ["status"]),
        ("next 45 days", ["next", "--days", "45"]),
        ("whatif nfci = \u22120.5, spread=+50 bp", ["whatif", "nfci=-0.5", "spread=+50bp"]),
        (
            "why since 3 May 2021 to 8 June 2021",
            ["explain", "--from=2021-05-03", "--to=2021-06-08"],
        ),
    ],
)
def test_an_answer_has_the_command_lines_words(desk, served, typed, arguments):
    asked = served.ask(typed)
    assert words(asked.text()) == words(f"{command(desk, *arguments)} ada asked: /nowcast {typed}")
    assert asked.message()["response_type"] == "ephemeral"


def test_the_outlook_leaves_out_the_inputs_but_not_their_problems(desk, served):
    text = served.ask("").text()
    assert command(desk, "status").splitlines()[0] in text
    assert "Through" not in text and "Warning: overdue: NFCI" in text


def test_an_answer_is_shared_on_request_and_a_mistake_never(served):
    shared, mistaken = served.ask("whatif nfci=1 share"), served.ask("whatif nfcy=1 share")
    assert shared.message()["response_type"] == "in_channel"
    assert "ada asked: /nowcast whatif nfci=1" in shared.text()
    assert mistaken.message()["response_type"] == "ephemeral"
    assert "Did you mean “NFCI”?" in mistaken.text()
    assert mistaken.text().endswith("Try: /nowcast whatif spread=+50bp")


def test_every_example_in_the_help_works(tmp_path, slack):
    desk = Desk(tmp_path)
    desk.poll()
    with serving(desk):
        examples = re.findall(r"^/nowcast ?(.*)", slack.ask("help").text(), re.M)
        assert len(examples) == 7
        for example in examples:
            text = slack.ask(example).text()
            assert "Error" not in text and inbox.FAILED not in text, example


def test_a_silence_is_announced_with_who_and_why_and_stays_text(desk, served):
    asked = served.ask("silence Watch 3d “<!channel> *seen* & '; DROP TABLE x”")
    assert asked.message()["response_type"] == "in_channel"
    assert "watch is silenced until" in asked.text()
    assert "Set by ada in Slack: &lt;!channel&gt; \u2217seen\u2217 &amp; '; DROP" in asked.text()
    assert "<!" not in str(asked.message())
    (stored,) = silence.in_force(desk.home)
    assert stored.reason == "Set by ada in Slack: <!channel> *seen* & '; DROP TABLE x"
    assert "Set by ada" in served.ask("silence").text()

    lifted = served.ask("silence watch lift", user="bo")
    assert lifted.text() == "*watch is no longer silenced.*\nLifted by bo in Slack"
    assert lifted.message()["response_type"] == "in_channel"
    assert not silence.in_force(desk.home) and not served.posts


def test_the_channel_that_a_silence_mutes_is_always_told(desk, served):
    served.ask("silence jump 1h noisy").message()
    assert wait_for(lambda: served.posts)[0]["channel"] == "#Rates"
    assert text_of(served.posts[0]).endswith("Set by ada in Slack: noisy")

    served.response_faults += [(404, b"expired_url", {})] * 3
    served.ask("silence jump lift", channel=RATES)
    wait_for(lambda: len(served.posts) == 2)
    assert "jump is no longer silenced" in served.posts[1]["text"]


def test_a_silence_is_told_once_in_a_private_channel_named_two_ways(desk, served):
    listed, answer = api(channels=[{"id": "C0DESK", "name": "rates"}]), served.answer
    served.answer = lambda url, body: (
        listed if url.path.endswith("users.conversations") else answer(url, body)
    )
    for text in ("silence jump 1h noisy", "silence jump lift"):
        told = served.ask(text, channel=("C0DESK", "privategroup")).message()
        assert told["response_type"] == "in_channel"
    served.ask("silence").message()
    assert not served.posts


def test_only_the_configured_channels_are_served(desk, served):
    assert "Recession odds" in served.ask("", channel=RATES).text()
    for channel in [("C0OTHER", "desk"), ("D0ADA", "directmessage"), ("", "")]:
        for text in ("", "help", "silence watch 1d known"):
            assert inbox.NOT_SERVED in served.ask(text, channel=channel).text()
    assert not silence.in_force(desk.home)


def test_a_private_channel_given_by_name_is_known_by_the_id_of_its_posts(
    tmp_path, slack, monkeypatch
):
    monkeypatch.setenv("SLACK_CHANNEL", "desk")
    slack.channel_ids["desk"] = "G0DESK"
    desk = Desk(tmp_path, route=Bot("xoxb-test", "desk", slack.bot["SLACK_API_URL"]))
    desk.poll()
    with serving(desk):
        assert "whatif" in slack.ask("help", channel=("G0DESK", "privategroup")).text()
        assert inbox.NOT_SERVED in slack.ask("help", channel=("G0OTHER", "privategroup")).text()


@pytest.mark.parametrize(
    "text",
    [
        "sql SELECT 1",
        "whatif nfci=1+1",
        "whatif ../config.toml=1",
        "why since '; SELECT 1",
        "silence <!here> 1d x",
        "<!here>",
    ],
)
def test_text_is_never_a_query_a_formula_a_path_or_a_mention(served, text):
    asked = served.ask(text)
    assert re.fullmatch(r"\*Error: [^<]{10,230}\nTry: /nowcast .*", asked.text())
    assert all(block["text"]["verbatim"] for block in asked.message()["blocks"])


def test_an_envelope_that_comes_twice_is_acted_on_once(desk, served):
    before = desk.one("SELECT count(*) FROM raw.silences")
    asked = served.ask("silence overdue 1m twice", in_pieces=True)
    served.send(asked)
    asked.message()
    served.connection().send_frame(CLOSE, b"\x03\xe8")
    served.connection(2)
    served.send(asked)
    wait_for(lambda: len(asked.acknowledgements) == 3)
    served.ask("silence overdue lift").message()
    assert len(asked.responses) == 1
    assert desk.one("SELECT count(*) FROM raw.silences") == before + 2


def test_a_flood_is_refused_at_once_and_one_person_cannot_fill_the_queue(desk, slack):
    answers = HeldAnswers(desk)
    with serving(desk, answers):
        flood = [slack.ask("silence") for _ in range(100)]
        others = [slack.ask("silence", user=f"user{n}") for n in range(20)]
        refused = [each for each in flood + others if "payload" in each.acknowledgement()]
        assert refused == flood[5:] + others[7:]
        assert all(inbox.BUSY in each.text() for each in refused)
        assert "whatif" in slack.ask("help").text()
        answers.go.set()
        assert all("silenced" in each.text().lower() for each in flood[:5] + others[:7])
        wait_for(lambda: inbox.BUSY not in slack.ask("silence").text())


def test_a_slow_fit_is_made_elsewhere_and_holds_up_no_other_question(desk, slack):
    class SlowAnswers(HeldAnswers):
        def needs_slow_fit(self, question):
            return type(question).__name__ == "Why"

        def from_another_process(self, *arguments):
            self.go.wait(30)
            return Answers(desk.home, desk.config).from_another_process(*arguments)

    answers = SlowAnswers(desk)
    with serving(desk, answers):
        slow = slack.ask("why 2021-05-03 to 2021-06-08 share")
        assert "Recession odds" in slack.ask("").text()
        (notice,) = wait_for(lambda: slow.responses)
        assert (notice["text"], notice["response_type"]) == (inbox.FITTING, "ephemeral")
        answers.go.set()
        assert "on 2021-05-03" in slow.text() and slow.message()["response_type"] == "in_channel"


def test_a_stuck_answer_ends_the_process_and_everyone_is_told(desk, slack, monkeypatch):
    monkeypatch.setattr(inbox, "LONGEST_ANSWER_SECONDS", 0.2)
    monkeypatch.setattr(inbox, "CLOSING_SECONDS", 0.2)
    answers = HeldAnswers(desk)
    with serving(desk, answers) as stopping:
        stuck, behind = slack.ask("silence"), slack.ask("")
        assert stopping.wait(30)
    assert inbox.TOO_SLOW in stuck.text() and inbox.STOPPED in behind.text()
    answers.go.set()


@pytest.mark.parametrize("how", ["hang up", "closing frame", "asked to", "no pong"])
def test_a_lost_connection_is_made_again(served, how):
    first = served.connection()
    if how == "hang up":
        first.hang_up()
    elif how == "closing frame":
        first.send_frame(CLOSE, b"\x03\xe8")
    elif how == "asked to":
        first.send({"type": "disconnect", "reason": "refresh_requested"})
    else:
        first.deaf = True
    served.connection(2)
    assert "whatif" in served.ask("help").text()
    wait_for(lambda: not first.open)


def test_it_connects_once_slack_lets_it_and_logs_no_secret(desk, slack, caplog, monkeypatch):
    monkeypatch.setattr(slack_socket, "LONGEST_PAUSE_SECONDS", 0.1)
    slack.open_faults += [
        DROP,
        (503, b"<html>down</html>", {}),
        (200, b"<html>log in</html>", {}),
        api(error="invalid_auth"),
        api(error="invalid_auth"),
        api(429, {"Retry-After": 1}, error="ratelimited"),
        api(url=f"{slack.url.replace('http', 'ws')}/link/?ticket=MARKERTICKET"),
    ]
    with caplog.at_level(logging.DEBUG), serving(desk):
        assert "whatif" in slack.ask("help").text()
    logged = [str(vars(record)) for record in caplog.records]
    assert sum("invalid_auth" in line for line in logged) == 1
    assert "MARKER" not in str(logged)


def test_an_answer_gets_past_a_rate_limit_a_lost_reply_and_refused_blocks(served, caplog):
    served.response_faults += [(429, b"", {"Retry-After": 1}), DROP]
    assert "Recession odds" in served.ask("").text()
    served.response_faults.append((400, b"invalid_blocks", {}))
    plain = served.ask("").message()
    assert "blocks" not in plain and "Recession odds" in plain["text"]

    lost_at = f"{served.url}/commands/MARKERRESPONSE".encode()
    served.response_faults += [(500, lost_at, {})] * 3
    served.ask("")
    wait_for(lambda: "answer not delivered" in caplog.text)
    assert "MARKER" not in str([vars(record) for record in caplog.records])


def test_a_home_with_no_history_says_so(tmp_path, slack):
    with serving(Desk(tmp_path)):
        assert "there is no history" in slack.ask("why").text()


def test_a_long_answer_keeps_to_slacks_limits_and_says_that_it_was_cut():
    reply = Reply(["Many", Table(["Name", "Value"], [[f"row {n}", "&" * 30] for n in range(900)])])
    messages = [reply.message(part) for part in reply.as_alerts()]
    assert len(messages) == MOST_MESSAGES
    assert all(len(text_of(message)) < 13_000 for message in messages)
    assert text_of(messages[-1]).endswith("The command line prints it all.")


def test_doctor_checks_the_app_token_without_connecting(desk, slack, monkeypatch):
    def finding():
        return examine(desk.home, desk.config_file, str(desk.mirror), False)[-1]

    assert finding().text == "the app token works; the daemon answers in C0DESK, #rates"
    assert not slack.sockets
    slack.open_faults.append(api(error="missing_scope"))
    refused = finding()
    assert not refused.good and "connections:write" in refused.text
    assert APP_TOKEN not in refused.text
    monkeypatch.delenv("SLACK_CHANNEL")
    assert "needs SLACK_CHANNEL" in finding().text
    monkeypatch.setenv("SLACK_APP_TOKEN", "xoxb-the-wrong-one")
    assert "starts with xapp-" in finding().text
