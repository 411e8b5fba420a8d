"""How large a user's file may be. Each limit is checked before the memory would be spent."""

from pathlib import Path

from sources.base import SourceError

MAX_BYTES = 128 * 2**20
MAX_EXPANDED_BYTES = 256 * 2**20
MAX_CELLS = 10_000_000
MAX_SERIES = 50_000
_ADVICE = "Export only the series you need."


def read_bytes(path: Path) -> bytes:
    """Return a file's content. Reading stops at the size limit."""
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SourceError(f"{path} cannot be read ({error.strerror}).") from error
    check_size(len(data), MAX_BYTES, str(path))
    return data


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise SourceError(f"{what} is over the limit of {limit // 2**20} MiB. {_ADVICE}")


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise SourceError(f"it has {count:,} {what}, over the limit of {limit:,}. {_ADVICE}")


def check_cells(count: int) -> None:
    check_count(count, MAX_CELLS, "cells or more, counting the empty ones up to the farthest")
