import json
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import pytest
from filelock import FileLock, Timeout

from alerts.delivery import blocks
from alerts.delivery import slack as slack_routes
from alerts.delivery.outbox import Outbox
from alerts.delivery.route import Terminal, as_text
from alerts.delivery.slack import Bot, Webhook
from storage import outbox, schema
from storage.alert_records import Alert, Section
from storage.records import StoreError
from storage.store import Store
from tests.standins import DROP, Slack, api, text_of

NOW = datetime(2024, 3, 1, 15, 12)


class Post:
    """An outbox, its store and a clock."""

    def __init__(self, home, slack, bot):
        self.store, self.slack, self.now = Store(home), slack, NOW
        self.route = Bot(*slack.bot.values()) if bot else Webhook(*slack.webhook.values())
        self.route.gap_seconds = 0
        self.restart()

    def restart(self):
        self.outbox = Outbox(
            self.store, self.route, lambda: self.now, draw_chart=lambda alert: b"png"
        )

    def add(self, headline="Odds up", **fields):
        with self.store.transaction() as db:
            outbox.add(db, [Alert(self.now, "alert", headline, id=outbox.next_id(db), **fields)])

    def deliver(self, **later):
        self.now += timedelta(**later)
        return self.outbox.deliver().retry_at

    def column(self, query):
        with self.store.session() as db:
            return [row[0] for row in db.execute(query).fetchall()]

    @property
    def statuses(self):
        return self.column("SELECT status FROM alerts ORDER BY id")


@pytest.fixture
def bot(tmp_path):
    with Slack() as slack:
        yield Post(tmp_path, slack, bot=True)


@pytest.fixture
def hook(tmp_path):
    with Slack() as slack:
        yield Post(tmp_path, slack, bot=False)


@pytest.mark.parametrize("restart", [False, True])
def test_with_a_bot_token_a_lost_reply_gives_one_message(bot, restart):
    bot.add()
    bot.slack.faults = ["lose reply"]
    assert bot.deliver() and bot.statuses == ["pending"]
    bot.now += timedelta(seconds=5)
    if restart:
        bot.restart()
    assert bot.deliver() is None
    assert len(bot.slack.posts) == 1 and bot.statuses == ["sent"]


def test_with_a_webhook_a_lost_reply_repeats_the_same_alert_id(hook):
    hook.add()
    hook.slack.faults = ["lose reply"]
    hook.deliver()
    hook.deliver(seconds=5)
    assert [text_of(post).endswith("Alert 1.") for post in hook.slack.posts] == [True, True]


def test_a_rate_limit_is_waited_out(hook):
    hook.add()
    hook.slack.faults = [(429, b"rate_limited", {"Retry-After": "30"})]
    assert hook.deliver() == NOW + timedelta(seconds=30)
    hook.deliver(seconds=29)
    assert hook.slack.posts == []
    hook.deliver(seconds=1)
    assert hook.statuses == ["sent"]


@pytest.mark.parametrize(
    "outage", [DROP, (503, b"<html>down</html>", {}), api(error="token_revoked")]
)
def test_after_a_day_of_outage_alerts_arrive_in_order_marked_as_late(bot, outage, caplog):
    bot.slack.outage = outage
    for headline in ("first", "second"):
        bot.add(headline)
        assert bot.deliver(hours=12)
    bot.slack.outage = None
    assert bot.deliver(hours=1) is None
    assert [post["text"] for post in bot.slack.posts] == [
        "Late, from Fri 1 Mar 2024 15:12 UTC: first",
        "Late, from Sat 2 Mar 2024 03:12 UTC: second",
    ]
    assert len(caplog.records) == 1
    assert "MARKER" not in str(bot.column("SELECT detail FROM deliveries")) + str(
        vars(caplog.records[0])
    )


def test_refused_blocks_go_as_plain_text_and_a_refused_message_blocks_nothing(bot):
    for headline in ("plain", "never", "after"):
        bot.add(headline)
    refusal = api(error="invalid_blocks")
    bot.slack.faults = [refusal, None, refusal, api(error="msg_too_long")]
    assert bot.deliver() is None
    assert ["blocks" in post for post in bot.slack.posts] == [False, True]
    assert bot.statuses == ["sent", "failed", "sent"]


def test_a_channel_that_fails_holds_up_no_other(bot):
    bot.add(channel="#locked")
    bot.add()
    bot.slack.faults = [api(error="restricted_action")]
    assert bot.deliver() and bot.statuses == ["pending", "sent"]


@pytest.mark.parametrize("place", [{"channel": "#mistyped"}, {"thread": 1}])
def test_a_message_whose_channel_is_gone_goes_to_the_default_one(bot, place):
    bot.add()
    bot.add(**place)
    bot.slack.faults = [None, api(error="is_archived")]
    assert bot.deliver() is None
    assert [(post["channel"], post.get("thread_ts")) for post in bot.slack.posts] == [
        ("C0DESK", None)
    ] * 2


def test_the_chart_and_the_all_clear_go_in_the_alerts_thread(bot):
    bot.add()
    bot.deliver()
    bot.outbox.upload_charts()
    bot.add("Cleared", thread=1)
    bot.deliver()
    alert, clear = bot.slack.posts
    assert clear["thread_ts"] == bot.slack.uploads[0]["thread_ts"] == alert["ts"]


def test_an_all_clear_shows_in_the_channel(bot):
    bot.add()
    bot.add("Cleared", thread=1)
    bot.deliver()
    assert [post["text"] for post in bot.slack.shown_in()] == ["Odds up", "Cleared"]
    assert bot.slack.posts[1]["thread_ts"] == bot.slack.posts[0]["ts"]


@pytest.mark.parametrize(
    ("error", "then"),
    [
        ("cannot_reply_to_message", None),
        ("restricted_action_thread_locked", "lose reply"),
        ("restricted_action_non_threadable_channel", None),
    ],
)
def test_a_reply_refused_for_its_thread_goes_once_to_the_top_of_its_channel(bot, error, then):
    bot.add(channel="C0RISK")
    bot.add("Cleared", channel="C0RISK", thread=1)
    bot.add("Next", channel="C0RISK")
    bot.slack.faults = [None, api(error=error), then]
    bot.deliver()
    assert bot.deliver(seconds=5) is None
    assert [(post["text"], post.get("thread_ts")) for post in bot.slack.shown_in("C0RISK")] == [
        ("Odds up", None),
        ("Cleared", None),
        ("Next", None),
    ]


def test_a_rule_that_tripped_in_the_summary_clears_in_its_own_channel(bot):
    bot.add("Monitor started")
    bot.add("Cleared", channel="C0RISK", thread=1)
    bot.deliver()
    assert [post["text"] for post in bot.slack.shown_in("C0RISK")] == ["Cleared"]


def test_a_lost_reply_is_found_in_a_channel_given_by_name(bot):
    bot.slack.channel_ids = {"risk": "C0RISK"}
    bot.add(channel="#risk")
    bot.add("Second", channel="risk")
    bot.slack.faults = [None, "lose reply"]
    bot.deliver()
    bot.restart()
    assert bot.deliver(seconds=5) is None and len(bot.slack.posts) == 2


def test_channels_that_are_one_place_have_one_destination(bot):
    bot.slack.channel_ids = {"desk": "C0DESK"}
    assert bot.outbox.destination("C0DESK") == bot.outbox.destination(None)
    assert bot.outbox.destination("Risk") == bot.outbox.destination("#risk")
    assert bot.outbox.destination("#risk") != bot.outbox.destination(None)
    bot.add(channel="#desk")
    bot.deliver()
    bot.restart()
    assert bot.outbox.destination("#desk") == bot.outbox.destination(None)


def list_channels(slack, reply):
    answer = slack.answer
    slack.answer = lambda url, body: (
        reply if url.path.endswith("users.conversations") else answer(url, body)
    )


def test_a_post_that_fails_after_its_channel_is_looked_up_is_tried_again(bot):
    bot.add(channel="#risk")
    bot.restart()
    bot.slack.joined = {"risk": "C0RISK"}
    bot.slack.faults = [api(429, {"Retry-After": "7"}, error="ratelimited")]
    assert bot.outbox.deliver().retry_at == bot.now + timedelta(seconds=7)


def test_a_name_and_its_id_are_one_destination_before_any_post(bot):
    bot.slack.joined = {"desk": "C0DESK"}
    bot.outbox.look_up_channels(["desk", "#risk"])
    assert bot.outbox.destination("#desk") == bot.outbox.destination(None)
    assert bot.outbox.destination("#risk") != bot.outbox.destination(None)


@pytest.mark.parametrize(
    ("id", "listed"),
    [
        ("C0RISK", api(channels=[{"id": "C0RISK", "name": "risk"}])),
        ("C0DESK", api(error="missing_scope")),
    ],
)
def test_a_lost_reply_to_the_first_post_by_name_gives_one_message(bot, id, listed):
    list_channels(bot.slack, listed)
    bot.slack.channel_ids = {"risk": id}
    bot.add(channel="#risk")
    bot.slack.faults = ["lose reply"]
    bot.deliver()
    assert bot.deliver(seconds=5) is None
    assert len(bot.slack.posts) == 1 and bot.outbox.destination("#risk") == id


def test_a_webhook_has_one_destination(hook):
    assert hook.outbox.destination("#risk") == hook.outbox.destination(None)


def test_a_channel_that_was_once_missing_is_not_taken_for_the_default_one(bot):
    bot.add(channel="#new")
    bot.slack.faults = [api(error="not_in_channel")]
    bot.deliver()
    bot.restart()
    assert bot.outbox.destination("#new") != bot.outbox.destination(None)
    assert bot.column("SELECT destination FROM alerts") == ["Slack C0DESK"]


@pytest.mark.parametrize(("answers_after_seconds", "posts"), [(11, 1), (60, 2)])
def test_a_slow_webhook_gets_one_post_and_one_past_the_timeout_is_sent_again(
    tmp_path, monkeypatch, answers_after_seconds, posts
):
    speed = 30
    monkeypatch.setattr(slack_routes, "TIMEOUT_SECONDS", slack_routes.TIMEOUT_SECONDS / speed)
    with Slack(answers_after_seconds / speed) as slack:
        hook = Post(tmp_path, slack, bot=False)
        hook.add()
        hook.deliver()
        slack.delay_seconds = 0
        assert hook.deliver(minutes=1) is None
        assert len(slack.posts) == posts and hook.statuses == ["sent"]


def test_the_store_is_free_while_slack_is_answering(bot):
    free = []

    def try_the_lock():
        try:
            with FileLock(bot.store.home / "store.lock", timeout=0):
                free.append(True)
        except Timeout:
            free.append(False)

    bot.slack.on_post = try_the_lock
    bot.add()
    bot.add("Cleared", thread=1)
    bot.deliver()
    assert free == [True, True]


def test_the_manifest_lets_the_bot_search_public_and_private_channels():
    manifest = (Path(__file__).parents[2] / "deploy" / "slack-app.yml").read_text()
    assert "- channels:history" in manifest and "- groups:history" in manifest


def test_each_alert_says_where_it_went(hook):
    hook.add()
    hook.deliver()
    hook.route = Terminal(lambda text: None)
    hook.restart()
    hook.add()
    assert hook.deliver() is None
    hook.add()
    assert hook.statuses == ["sent", "printed", "pending"]
    places = hook.column("SELECT destination FROM alerts ORDER BY id")
    assert places == ["Slack webhook", "terminal", None]
    assert hook.column("SELECT outcome FROM deliveries ORDER BY alert") == ["sent", "printed"]


def test_an_upgrade_shows_where_old_alerts_went(tmp_path):
    with duckdb.connect(tmp_path / "store.duckdb") as db:
        db.execute("CREATE SCHEMA raw; CREATE TABLE raw.migrations (version INTEGER, name VARCHAR)")
        for number, script in enumerate(schema.MIGRATIONS[:2], start=1):
            db.execute(script.read_text())
            db.execute("INSERT INTO raw.migrations VALUES (?, ?)", [number, script.stem])
        outbox.add(db, [Alert(NOW, "alert", "Odds up", id=id) for id in (1, 2)])
        db.execute("""
            INSERT INTO raw.deliveries VALUES
                (1, '2024-03-01', 'terminal', 'sent', NULL, NULL, NULL),
                (2, '2024-03-01', 'bot', 'sent', NULL, 'C0DESK', '1.2')
        """)
    with Store(tmp_path).session() as db:
        assert db.execute("SELECT status, destination FROM alerts ORDER BY id").fetchall() == [
            ("printed", "terminal"),
            ("sent", "Slack C0DESK"),
        ]
        assert outbox.pending(db) == []
        assert outbox.channel_ids(db, "#desk") == {"#desk": "C0DESK"}
        assert outbox.channel_ids(db, "C0OTHER") == {}


def test_a_failed_upload_leaves_the_text_sent_once(bot):
    bot.slack.upload_status = 500
    bot.add()
    for _ in range(2):
        bot.deliver(minutes=1)
        bot.outbox.upload_charts()
    assert len(bot.slack.posts) == 1
    assert bot.column("SELECT outcome FROM deliveries ORDER BY ALL") == ["chart_failed", "sent"]


def test_a_delivery_that_the_disk_could_not_record_is_not_sent_again(hook, monkeypatch):
    @contextmanager
    def full():
        raise StoreError("No space left on device")
        yield

    hook.add()
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(hook.store, "transaction", full)
        hook.deliver()
    hook.deliver(seconds=5)
    assert len(hook.slack.posts) == 1 and hook.statuses == ["sent"]


def test_names_stay_text_and_within_block_kits_limits():
    name = "<!channel> <script>```*&\x1b[2J" * 400
    alert = Alert(
        NOW,
        "alert",
        name,
        [Section(name, style) for style in ("plain", "table", "small") * 30],
        id=7,
    )
    payload = blocks.payload(alert)
    texts = [
        e["text"] for block in payload["blocks"] for e in block.get("elements", [block.get("text")])
    ]
    assert (
        len(payload["blocks"]) <= 50
        and max(map(len, texts)) <= 3000
        and sum(map(len, texts)) <= 12_000
    )
    assert all(text.count("```") in (0, 2) for text in texts) and texts[-1].endswith("Alert 7.")
    assert "<" not in json.dumps([payload, blocks.payload(alert, plain=True)])
    assert "\x1b" not in as_text(alert)
