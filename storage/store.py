"""The private store, and the copy of it that readers get.

DuckDB's file lock is exclusive both ways, so writers take turns on `store.duckdb` and everyone
else reads `history.duckdb`, which is only ever replaced whole.
"""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from storage import schema
from storage.files import replacing, scratch_copy
from storage.history import HISTORY
from storage.records import StoreError
from storage.rows import Connection

STORE = "store.duckdb"
LOCK_SECONDS = 300
# DuckDB 2's own file format does not open in 1.x clients.
SETTINGS: dict[str, Any] = {
    "storage_compatibility_version": "v1.0.0",
    "autoinstall_known_extensions": False,
}


class Store:
    def __init__(self, home: Path) -> None:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.home = home
        self.path = home / STORE
        self._threads = threading.RLock()
        self._processes = FileLock(home / "store.lock", timeout=LOCK_SECONDS)
        self._db: Connection | None = None
        if not self.path.exists() and (home / HISTORY).exists():
            raise StoreError(
                f"{self.path} is missing, and starting afresh would overwrite {HISTORY}. "
                f"Copy {HISTORY} to {self.path.name} to carry on from it, or move it away."
            )

    @contextmanager
    def session(self, migrate: bool = True) -> Iterator[Connection]:
        """Hold the store open. Sessions nest, so several steps can share one opening."""
        with self._threads, self._disk_errors():
            if self._db is not None:
                yield self._db
                return
            try:
                with self._processes, self._open() as self._db:
                    if migrate:
                        schema.migrate(self._db, self.path)
                    yield self._db
            except Timeout:
                raise StoreError(
                    f"another nowcast command has held {self.path} for {LOCK_SECONDS} s"
                ) from None
            finally:
                self._db = None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.session() as db:
            db.begin()
            try:
                yield db
            except BaseException:
                db.rollback()
                raise
            db.commit()

    @classmethod
    @contextmanager
    def scratch(cls, home: Path) -> Iterator["Store"]:
        """A store to try things on, which starts as a home's published history."""
        with scratch_copy(home / HISTORY, STORE) as copy:
            yield cls(copy.parent)

    def publish(self) -> None:
        with self.session() as db, replacing(self.home / HISTORY) as draft:
            db.execute("CHECKPOINT")
            shutil.copyfile(self.path, draft)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())

    @contextmanager
    def _disk_errors(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
            raise StoreError(f"cannot use {self.path}: {error}") from error

    def _open(self) -> Connection:
        if not self.path.exists():
            # A kill while DuckDB writes a new file's header would leave it unreadable for good.
            with replacing(self.path) as draft:
                duckdb.connect(draft, config=SETTINGS).close()
                draft.chmod(0o600)
        return duckdb.connect(self.path, config=SETTINGS)
