"""A clock that runs in real time while there is work, and can skip the time between."""

import threading
import time
from datetime import timedelta


class SkippingClock:
    """Call it for the time. It is also the timer that paces requests."""

    def __init__(self, start):
        self._start, self._began, self._skipped = start, time.monotonic(), 0.0
        self._lock = threading.Lock()

    def __call__(self):
        return self._start + timedelta(seconds=self.monotonic())

    def monotonic(self):
        return time.monotonic() - self._began + self._skipped

    def sleep(self, seconds):
        self.skip_to(self() + timedelta(seconds=seconds))

    def skip_to(self, moment):
        with self._lock:
            self._skipped += max(0, (moment - self()).total_seconds() + 1e-6)
