"""The errors that sources raise, and helpers for wording them."""

from collections.abc import Iterable


class SourceError(Exception):
    """A download or a file cannot be used. The text names the cause and holds no secret."""


class RequestError(SourceError):
    """A request timed out, lost its connection or was answered with an error status."""

    def __init__(self, text: str, status: int | None = None, timed_out: bool = False) -> None:
        super().__init__(text)
        self.status = status
        self.timed_out = timed_out


def quote(text: object) -> str:
    """Return someone else's text for use in an error: short and free of control characters."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(names: Iterable[str], most: int = 12) -> str:
    """Return the first few names, quoted, and a count of the rest."""
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(quote, every[:most])) + more
