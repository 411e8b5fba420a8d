"""The errors that sources raise, and the wording that keeps them short and free of secrets."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_QUERY = re.compile(r'\?[^\s"]+')  # httpx leaves an apostrophe in a query unescaped.


class SourceError(Exception):
    """A download or a file cannot be used. The text names the cause and holds no secret."""


class RequestError(SourceError):
    """A request timed out, lost its connection or was answered with an error status."""

    def __init__(self, text: str, status: int | None = None, timed_out: bool = False) -> None:
        super().__init__(text)
        self.status = status
        self.timed_out = timed_out


@contextmanager
def naming(place: str, key: str | None = None) -> Iterator[None]:
    """Put the place in front of the text of any `SourceError`, and take an API key out of it."""
    try:
        yield
    except SourceError as error:
        # Reworded in place, as a new error would carry the old words in its chain.
        error.args = (without_key(f"{place}: {error}", key),)
        raise


def without_key(text: str, key: str | None) -> str:
    return text.replace(key, "[key]") if key else text


def redact(text: str) -> str:
    """Return a text without its addresses' credentials and query strings, where keys travel."""
    return _QUERY.sub("", _CREDENTIALS.sub("", text))


def quote(text: object) -> str:
    """Return someone else's text for use in an error: short and free of control characters."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(names: Iterable[str], most: int = 12) -> str:
    """Return the first few names, quoted, and a count of the rest."""
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(quote, every[:most])) + more
