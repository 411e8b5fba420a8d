"""The file of sent alerts, which keeps a restored store from repeating them.

Alerts go out before the history is published, so a store that is restored from the history may not
know of the last few, and would raise them again. What was sent is therefore also listed in a file.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import TypeAdapter, ValidationError

from alerts.delivery.route import Post, Receipt, Route
from storage import outbox
from storage.alert_records import Alert
from storage.files import replacing
from storage.store import Store

log = logging.getLogger(__name__)

SENT = "sent.json"
REMEMBER_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Statement:
    """One thing that an alert says, without the wording that depends on when it is written."""

    rule: str
    channel: str | None
    content: str


@dataclass
class Sent:
    """A statement that was delivered, and the alert that carried it."""

    statement: Statement
    alert: int
    created_at: datetime
    receipt: Receipt


SENT_LIST = TypeAdapter(list[Sent])


class SentFile:
    """Sends alerts and lists them, and skips one that was sent and that the store has lost."""

    def __init__(self, store: Store) -> None:
        self._store, self._path = store, store.home / SENT
        self.skipped: set[Receipt] = set()
        """The earlier posts that stand for skipped alerts. They have their charts already."""
        self._seen_in_store: set[tuple[int, datetime]] = set()

    def send_once(self, post: Post, route: Route) -> Receipt:
        alert = post.alert
        self._seen_in_store.add((alert.id, alert.created_at))
        sent = self._load(since=alert.created_at - REMEMBER_FOR)
        earlier = _copies_of(alert, sent) or self._forgotten_twins(alert, sent)
        if earlier:
            log.info("alert already delivered", extra={"alert": alert.id})
            receipt = earlier[0].receipt
            self.skipped.add(receipt)
            for item in earlier:
                item.alert, item.created_at = alert.id, alert.created_at
        else:
            receipt = route.send(post)
            for statement in _statements(alert):
                sent.append(Sent(statement, alert.id, alert.created_at, receipt))
        self._save(sent)
        return receipt

    def _forgotten_twins(self, alert: Alert, sent: Sequence[Sent]) -> list[Sent]:
        """Return the deliveries that the store has lost, if they said all that this alert says.

        Only a rule's last message counts: once it has cleared, its next firing is news again.
        """
        twins = []
        for statement in _statements(alert):
            twin = _in_last_message(statement, sent)
            if twin is None or self._is_stored(twin):
                return []
            twins.append(twin)
        return twins

    def _is_stored(self, item: Sent) -> bool:
        if (item.alert, item.created_at) in self._seen_in_store:
            return True
        with self._store.session() as db:
            stored = outbox.alert(db, item.alert)
        return stored is not None and stored.created_at == item.created_at

    def _load(self, since: datetime) -> list[Sent]:
        try:
            sent = SENT_LIST.validate_json(self._path.read_bytes())
        except (OSError, ValidationError):  # A repeated alert is better than a lost one.
            return []
        return [item for item in sent if item.created_at >= since]

    def _save(self, sent: list[Sent]) -> None:
        try:
            with replacing(self._path) as draft:
                draft.write_bytes(SENT_LIST.dump_json(sent))
        except OSError as error:
            log.warning("sent alert not listed", extra={"reason": error})


def _statements(alert: Alert) -> list[Statement]:
    """Return a statement for each rule event. A brief or a summary makes one for its day."""
    if alert.kind == "continuation":
        return [Statement(alert.kind, alert.channel, alert.text)]
    if not alert.events:
        return [Statement(alert.kind, alert.channel, f"{alert.created_at:%Y-%m-%d}")]
    statements = []
    for event in alert.events:
        # A forecast's headline dates its move ("since 09:15", "since Tuesday"), so it can differ.
        on_a_forecast = alert.forecasts and alert.kind != "notice" and event.change != "updated"
        about = event.settings if on_a_forecast else event.text
        statements.append(Statement(event.rule, alert.channel, f"{event.change} {about}"))
    return statements


def _copies_of(alert: Alert, sent: Sequence[Sent]) -> list[Sent]:
    """Return the deliveries of this very alert, which a restored store may hold as pending."""
    return [item for item in sent if (item.alert, item.created_at) == (alert.id, alert.created_at)]


def _in_last_message(statement: Statement, sent: Sequence[Sent]) -> Sent | None:
    """Return the delivery of a statement, if it was in the last message about its rule."""
    about_rule = [item for item in sent if item.statement.rule == statement.rule]
    for item in about_rule:
        if item.created_at == about_rule[-1].created_at and item.statement == statement:
            return item
    return None
