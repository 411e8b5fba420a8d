"""A ping to an outside watchdog, which raises the alarm when the pings stop."""

import logging
import threading
import time

import httpx

log = logging.getLogger(__name__)

EVERY_SECONDS = 50


class Heartbeat:
    def __init__(self, url: str | None) -> None:
        self._url = url
        self._last = float("-inf")
        self._failing = False

    def __call__(self) -> None:
        if self._url and time.monotonic() - self._last >= EVERY_SECONDS:
            self._last = time.monotonic()
            threading.Thread(target=self._ping, args=[self._url], daemon=True).start()

    def _ping(self, url: str) -> None:
        try:
            httpx.get(url, timeout=10).raise_for_status()
            self._failing = False
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if not self._failing:  # Only the kind of error, as its text holds the secret URL.
                log.warning("heartbeat failed", extra={"reason": type(error).__name__})
            self._failing = True
