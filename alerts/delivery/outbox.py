"""Stored alerts go out in order, and are marked sent only once accepted."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo

from alerts import formatting
from alerts.delivery.route import DeliveryError, Post, Receipt, Route
from storage import outbox
from storage.alert_records import Alert, Delivery
from storage.store import Store

log = logging.getLogger(__name__)

LATE = timedelta(minutes=15)
LONGEST_WAIT_SECONDS = 300


@dataclass(frozen=True)
class Round:
    attempted: bool
    retry_at: datetime | None
    """None when nothing is left waiting."""


class Outbox:
    def __init__(
        self,
        store: Store,
        route: Route,
        clock: Callable[[], datetime],
        zone: tzinfo = UTC,
        illustrate: Callable[[Alert], bytes | None] = lambda alert: None,
    ) -> None:
        self._store, self._route, self._clock, self._zone = store, route, clock, zone
        self._illustrate = illustrate
        self._stopping = threading.Event()
        self._unrecorded: list[Delivery] = []
        with store.session() as db:
            self._tried = {alert.id for alert in outbox.pending(db)}  # Perhaps, before a crash.
        self._not_before: dict[str | None, datetime] = {}
        self._to_illustrate: list[tuple[Alert, Receipt]] = []

    def stop(self) -> None:
        self._stopping.set()

    def deliver(self) -> Round:
        self._record()
        with self._store.session() as db:
            waiting = outbox.pending(db)
        held: dict[str | None, datetime] = {}
        sent = attempted = False
        for alert in waiting:
            # A channel in trouble keeps its own order, and holds up no other.
            if alert.channel in held or self._stopping.wait(self._route.gap_seconds * sent):
                continue
            if self._not_before.get(alert.channel, datetime.min) <= self._clock():
                self._not_before.pop(alert.channel, None)
                sent, attempted = self._attempt(alert), True
            if alert.channel in self._not_before:
                held[alert.channel] = self._not_before[alert.channel]
        return Round(attempted, min(held.values(), default=None))

    def illustrate(self) -> bool:
        """Put a chart in the thread of each alert just sent. A chart gets one try."""
        any_due = bool(self._to_illustrate)
        while self._to_illustrate and not self._stopping.is_set():
            alert, thread = self._to_illustrate.pop(0)
            done = Delivery(alert.id, self._clock(), self._route.name, "chart_sent")
            try:
                if (picture := self._illustrate(alert)) is None:
                    continue
                self._route.upload(picture, f"Alert {alert.id}", thread)
            except Exception as error:
                log.warning("chart failed", extra={"alert": alert.id, "reason": error})
                done = replace(done, outcome="chart_failed", detail=str(error))
            self._record(done)
        return any_due

    def _attempt(self, alert: Alert) -> bool:
        with self._store.session() as db:
            failures = len(outbox.deliveries(db, alert.id))
            parents = outbox.deliveries(db, alert.thread) if alert.thread else []
            channel_ids = {name: outbox.channel_id(db, name) for name in {alert.channel, None}}
        thread = next((Receipt(d.slack_channel, d.slack_ts) for d in parents if d.slack_ts), None)
        post = Post(self._dated(alert), thread)
        may_have_gone = alert.id in self._tried
        self._tried.add(alert.id)
        try:
            receipt = (may_have_gone and self._find(post, channel_ids)) or self._send(post)
        except DeliveryError as error:
            self._fail(alert, error, failures)
            return False
        self._record(
            Delivery(
                alert.id, self._clock(), self._route.name, "sent", None, receipt.channel, receipt.ts
            )
        )
        self._tried.discard(alert.id)
        if self._route.uploads and alert.kind in ("alert", "brief"):
            self._to_illustrate.append((alert, thread or receipt))
        return True

    def _find(self, post: Post, channel_ids: Mapping[str | None, str | None]) -> Receipt | None:
        places = [post] if post == post.rerouted() else [post, post.rerouted()]
        found = (self._route.find(each, channel_ids[each.alert.channel]) for each in places)
        return next(filter(None, found), None)

    def _send(self, post: Post) -> Receipt:
        try:
            return self._route.send(post)
        except DeliveryError as error:
            if error.channel_gone and post != post.rerouted():
                log.warning("sent to the default channel", extra={"reason": error})
                return self._send(post.rerouted())
            if error.for_good and not post.plain:
                return self._send(replace(post, plain=True))
            raise

    def _fail(self, alert: Alert, error: DeliveryError, failures: int) -> None:
        now = self._clock()
        if not failures or error.for_good:
            log.warning("alert not delivered", extra={"alert": alert.id, "reason": error})
        if not error.for_good:
            wait = error.wait_seconds or min(2 ** min(failures, 10), LONGEST_WAIT_SECONDS)
            self._not_before[alert.channel] = now + timedelta(seconds=wait)
        self._record(
            Delivery(
                alert.id,
                now,
                self._route.name,
                "refused" if error.for_good else "retry",
                str(error),
            )
        )

    def _dated(self, alert: Alert) -> Alert:
        if self._clock() - alert.created_at < LATE:
            return alert
        written = formatting.stamp(alert.created_at, self._zone)
        return replace(alert, headline=f"Late, from {written}: {alert.headline}")

    def _record(self, *deliveries: Delivery) -> None:
        """What the store cannot take now, on a full disk, is kept, or it would be sent again."""
        self._unrecorded += deliveries
        if self._unrecorded:
            with self._store.transaction() as db:
                outbox.record_deliveries(db, self._unrecorded)
            self._unrecorded = []
