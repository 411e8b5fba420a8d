"""Replacing and copying files so that neither a reader nor a crash ever meets half of one."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from storage.records import StoreError

STORE = "store.duckdb"
HISTORY = "history.duckdb"
HEADERS, HEADER_BYTES = 3, 4096
"""A DuckDB file starts with three headers."""
COPY_ATTEMPTS = 20
LOCK_SECONDS = 300
"""How long a writer waits for another to finish."""


@contextmanager
def replacing(path: Path, sole_writer: bool = True) -> Iterator[Path]:
    """A draft to write, which then takes the place of `path`.

    A sole writer reuses one draft, so kills leave no pile of them behind.
    """
    writer = "" if sole_writer else f".{os.getpid()}"
    draft = path.with_name(f".{path.name}{writer}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def copy_to_disk(source: Path, target: Path) -> None:
    """Copy a file, and wait until the copy would survive a power cut."""
    shutil.copyfile(source, target)
    with target.open("rb+") as file:
        os.fsync(file.fileno())


def log_of(database: Path) -> Path:
    """Where DuckDB keeps a database's write-ahead log: the commits since its last checkpoint."""
    return database.with_name(f"{database.name}.wal")


def checkpoint_id(database: Path) -> str:
    """A digest of a database's headers, which every checkpoint changes."""
    with database.open("rb") as file:
        return hashlib.sha256(file.read(HEADERS * HEADER_BYTES)).hexdigest()


@contextmanager
def scratch_copy(database: Path, name: str) -> Iterator[Path]:
    """A file of this name in a temporary folder: the database's last checkpoint, if it exists."""
    with TemporaryDirectory() as folder:
        copy = Path(folder) / name
        if database.exists():
            _copy_between_checkpoints(database, copy)
        yield copy


def _copy_between_checkpoints(database: Path, copy: Path) -> None:
    """Copy a database without its lock. A writer leaves one checkpoint whole until the next."""
    for _ in range(COPY_ATTEMPTS):
        shutil.copyfile(database, copy)
        if checkpoint_id(copy) == checkpoint_id(database):
            return
    raise StoreError(f"cannot copy {database}: another program keeps writing to it")
