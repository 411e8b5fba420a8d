"""Keeps the stored times and the machine's clock in step."""

import logging
from datetime import datetime, timedelta

from monitor.clock import SteadyClock
from storage import timestamp_repair
from storage.rows import Connection

log = logging.getLogger(__name__)

LONGEST_STANDSTILL = timedelta(hours=6)
"""If the clock is set back by less, stored times wait for it. If by more, they are moved."""


def keep_in_step(db: Connection, clock: SteadyClock) -> bool:
    """Make the clock's next reading follow every stored time. Call inside a transaction.

    Returns whether times that a fast clock had stamped were moved back to allow that.
    """
    now, latest = clock.machine(), timestamp_repair.latest(db)
    repair = latest - now > LONGEST_STANDSTILL and not timestamp_repair.clock_is_behind(db, now)
    if repair:
        log.warning("stored times moved back", extra={"latest": latest})
        timestamp_repair.pull_back(db, now)
        latest = timestamp_repair.latest(db)
    if clock.last - now > LONGEST_STANDSTILL or clock.last < latest:
        clock.last = latest
    return repair


def next_moment(db: Connection, now: datetime) -> datetime:
    """Return the time to stamp on a change made at `now`, which is after every stored time."""
    clock = SteadyClock(lambda: now, datetime.min)
    keep_in_step(db, clock)
    return clock()
