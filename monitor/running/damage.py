"""Telling the desk that the store is damaged."""

import logging
from datetime import datetime

from alerts.delivery.route import DeliveryError, Post, Route
from storage.alert_records import Alert, Section
from storage.store import DAMAGE_REPORTED, StoreDamagedError

log = logging.getLogger(__name__)

HEADLINE = "The monitor has stopped: its store is damaged"
CONSEQUENCE = "Until then the readings are not updated, and alerts may be missed."


def report_damage(error: StoreDamagedError, route: Route, now: datetime) -> bool:
    """Send one message about a damaged store, however often this is called. True once it is sent.

    A damaged store cannot hold an outbox, so the message goes straight to the route, and a file in
    the home marks it as sent. If the route refuses it, the next call tries again.
    """
    marker = error.path.with_name(DAMAGE_REPORTED)
    if marker.exists():
        return True
    sections = [Section(f"{error} {CONSEQUENCE}")]
    try:
        route.send(Post(Alert(now, "fault", HEADLINE, sections, severity="critical")))
    except DeliveryError as refusal:
        log.warning("damage not reported", extra={"reason": refusal})
        return False
    marker.touch()
    return True
