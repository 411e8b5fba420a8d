"""The repair of a damaged store or history."""

from pathlib import Path

from monitor import liveness
from monitor.clock import utc_now
from monitor.report import page
from storage.restore import Restored, restore_store
from storage.store import Store


def from_history(home: Path, backup: Path | None) -> Restored | None:
    """Rebuild the store from the history or a backup. Return None if the store was intact."""
    store = Store(home)
    with liveness.only_monitor(home):
        restored = restore_store(store, backup, utc_now())
        page.publish(store, utc_now())
    return restored
