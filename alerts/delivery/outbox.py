"""The outbox sends stored alerts in order, and marks each as sent only once it is accepted.

It opens the store between requests to Slack and never during one, so call it outside any session.
"""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo

from alerts import formatting
from alerts.delivery.route import DeliveryError, Post, Receipt, Route
from alerts.delivery.sent_file import SentFile
from storage import outbox
from storage.alert_records import Alert, Delivery
from storage.store import Store

log = logging.getLogger(__name__)

LATE = timedelta(minutes=15)
LONGEST_WAIT_SECONDS = 300


@dataclass(frozen=True)
class DeliveryResult:
    attempted: bool
    """Whether any alert was tried, which changes the store."""
    retry_at: datetime | None
    """When to try again. None when nothing is left waiting."""


class Outbox:
    def __init__(
        self,
        store: Store,
        route: Route,
        clock: Callable[[], datetime],
        zone: tzinfo = UTC,
        draw_chart: Callable[[Alert], bytes | None] = lambda alert: None,
    ) -> None:
        self._store, self._route, self._clock, self._zone = store, route, clock, zone
        self._draw_chart, self._sent = draw_chart, SentFile(store)
        self._stopping = threading.Event()
        self._unrecorded: list[Delivery] = []
        self._not_before: dict[str | None, datetime] = {}
        self._charts_due: list[tuple[Alert, Receipt]] = []
        with store.session() as db:
            # The last process may have been killed between sending one of these and recording it.
            self._maybe_sent = {alert.id for alert in outbox.pending(db)}
            self._channel_ids = outbox.channel_ids(db, route.address(None))

    def stop(self) -> None:
        self._stopping.set()

    def destination(self, channel: str | None) -> str | None:
        """Return a key that is the same for channels whose posts land in the same place."""
        address = self._route.address(channel)
        if address is None:
            return None
        return self._channel_ids.get(address, address)

    def look_up_channels(self, channels: Iterable[str | None]) -> None:
        """Ask Slack for the ids of channels given by name, so that two spellings are one place."""
        for channel in (None, *channels):
            if (self.destination(channel) or "").startswith("#"):
                self._channel_ids |= self._route.channel_ids()
                return

    def deliver(self, waiting: Sequence[Alert] | None = None) -> DeliveryResult:
        """Try each waiting alert. A failing channel keeps its order, and holds up no other.

        A caller that has just read the waiting alerts passes them, to save opening the store.
        """
        if waiting is None or self._unrecorded:  # The store lists the unrecorded as waiting.
            self._record()
            with self._store.session() as db:
                waiting = outbox.pending(db)
        blocked: dict[str | None, datetime] = {}
        attempted, pause = False, 0.0
        for alert in waiting:
            place = self.destination(alert.channel)
            if place in blocked:
                continue
            if self._stopping.wait(pause):
                break
            pause = 0
            if self._not_before.get(place, datetime.min) <= self._clock():
                self._not_before.pop(place, None)
                attempted = True
                if self._attempt(alert):
                    pause = self._route.gap_seconds
                place = self.destination(alert.channel)  # The attempt may have found its id.
            if place in self._not_before:
                blocked[place] = self._not_before[place]
        return DeliveryResult(attempted, min(blocked.values(), default=None))

    def upload_charts(self) -> bool:
        """Put a chart in the thread of each alert just sent, and return whether any was due."""
        any_due = bool(self._charts_due)
        while self._charts_due and not self._stopping.is_set():
            alert, thread = self._charts_due.pop(0)
            done = Delivery(alert.id, self._clock(), self._route.name, "chart_sent")
            try:
                picture = self._draw_chart(alert)
                if picture is None:
                    continue
                if thread not in self._sent.skipped:
                    self._route.upload(picture, f"Alert {alert.id}", thread)
            except Exception as error:
                log.warning("chart failed", extra={"alert": alert.id, "reason": error})
                done = replace(done, outcome="chart_failed", detail=str(error))
            self._record(done)
        return any_due

    def _attempt(self, alert: Alert) -> bool:
        """Try to send one alert, record the outcome, and return whether it was accepted."""
        post = Post(self._marked_if_late(alert), self._thread(alert))
        maybe_sent = alert.id in self._maybe_sent
        self._maybe_sent.add(alert.id)
        try:
            found = self._find(post) if maybe_sent else None
            post, receipt = found or self._send(post)
        except DeliveryError as error:
            self._record_failure(alert, error)
            return False
        # A reply goes to its thread's channel, which says nothing about the alert's own address.
        address = None if post.thread else self._route.address(post.alert.channel)
        if address and receipt.channel:
            self._channel_ids[address] = receipt.channel
        sent = Delivery(alert.id, self._clock(), self._route.name, "sent", address=address)
        self._record(replace(sent, slack_channel=receipt.channel, slack_ts=receipt.ts))
        self._maybe_sent.discard(alert.id)
        if self._route.uploads and alert.kind in ("alert", "brief"):
            self._charts_due.append((alert, post.thread or receipt))
        return True

    def _thread(self, alert: Alert) -> Receipt | None:
        """Return the post that an update or all-clear replies to, if it is in the same channel."""
        if alert.thread is None:
            return None
        with self._store.session() as db:
            deliveries = outbox.deliveries(db, alert.thread)
        for delivery in deliveries:
            if delivery.slack_ts and delivery.slack_channel == self.destination(alert.channel):
                return Receipt(delivery.slack_channel, delivery.slack_ts)
        return None

    def _find(self, post: Post) -> tuple[Post, Receipt] | None:
        """Look for an earlier attempt in every place where `_send` may have put it."""
        self.look_up_channels([post.alert.channel])
        places = [post]
        for fallback in (post.at_top_level(), post.in_default_channel()):
            if fallback not in places:
                places.append(fallback)
        for place in places:
            receipt = self._route.find(place, self._channel_ids)
            if receipt:
                return place, receipt
        return None

    def _send(self, post: Post) -> tuple[Post, Receipt]:
        """Send a post, doing without any part that Slack refuses. Return the one it accepted."""
        try:
            return post, self._sent.send_once(post, self._route)
        except DeliveryError as error:
            if error.refused == "thread" and post.thread:
                return self._send(post.at_top_level())
            if error.refused == "channel" and post != post.in_default_channel():
                log.warning("sent to the default channel", extra={"reason": error})
                return self._send(post.in_default_channel())
            if error.refused == "message" and not post.plain:
                return self._send(replace(post, plain=True))
            raise

    def _record_failure(self, alert: Alert, error: DeliveryError) -> None:
        """Give up on a message that will never be accepted. For any other, set when to retry."""
        now, permanent = self._clock(), error.refused == "message"
        with self._store.session() as db:
            failures = len(outbox.deliveries(db, alert.id))
            if permanent or not failures:
                log.warning("alert not delivered", extra={"alert": alert.id, "reason": error})
            if permanent:
                self._record(Delivery(alert.id, now, self._route.name, "refused", str(error)))
                return
            wait = error.wait_seconds or min(2**failures, LONGEST_WAIT_SECONDS)
            self._not_before[self.destination(alert.channel)] = now + timedelta(seconds=wait)
            self._record(Delivery(alert.id, now, self._route.name, "retry", str(error)))

    def _marked_if_late(self, alert: Alert) -> Alert:
        if self._clock() - alert.created_at < LATE:
            return alert
        written = formatting.stamp(alert.created_at, self._zone)
        return replace(alert, headline=f"Late, from {written}: {alert.headline}")

    def _record(self, *deliveries: Delivery) -> None:
        """Store deliveries. On a full disk they wait in memory, so that nothing is sent twice."""
        self._unrecorded += deliveries
        if self._unrecorded:
            with self._store.transaction() as db:
                outbox.record_deliveries(db, self._unrecorded)
            self._unrecorded = []
