"""A ping to an outside watchdog, which raises the alarm when the pings stop."""

import logging
import threading
import time

import httpx

log = logging.getLogger(__name__)

EVERY_SECONDS = 50
TIMEOUT_SECONDS = 10


class Heartbeat:
    """The watchdog at a URL. With no URL, it does nothing."""

    def __init__(self, url: str | None) -> None:
        self._url = url
        self._last = float("-inf")
        self._failing = False

    def __call__(self) -> None:
        """Ping in the background, about once a minute however often this is called."""
        if self._url and time.monotonic() - self._last >= EVERY_SECONDS:
            self._last = time.monotonic()
            threading.Thread(target=self.ping, daemon=True).start()

    def ping(self) -> None:
        """Ping now and wait for the answer. A failure is logged, and never raised."""
        if not self._url:
            return
        try:
            httpx.get(self._url, timeout=TIMEOUT_SECONDS).raise_for_status()
            self._failing = False
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if not self._failing:  # Only the kind of error, as its text holds the secret URL.
                log.warning("heartbeat failed", extra={"reason": type(error).__name__})
            self._failing = True
