"""The private store, and the copy of it that readers get.

DuckDB's file lock is exclusive both ways, so writers take turns on `store.duckdb` and everyone
else reads `history.duckdb`, which is only ever replaced whole, and only by a copy that is intact.
"""

import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import ConstantExpression
from filelock import FileLock, Timeout

from storage import checksums, history, schema
from storage.files import (
    HISTORY,
    LOCK_SECONDS,
    STORE,
    copy_to_disk,
    log_of,
    replacing,
    scratch_copy,
)
from storage.records import StoreError
from storage.rows import Connection

DAMAGE_REPORTED = "damage-reported"
"""The file that marks a damaged store as reported. The next publish removes it."""
# DuckDB 2's own file format does not open in 1.x clients.
SETTINGS: dict[str, Any] = {
    "storage_compatibility_version": "v1.0.0",
    "autoinstall_known_extensions": False,
}
BROKEN_LOG = "its write-ahead log cannot be replayed"
DISK_ERRORS = (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException)


class StoreDamagedError(StoreError):
    """The store is damaged or missing. Trying again will not help, and the history is untouched."""

    def __init__(self, path: Path, damage: str) -> None:
        super().__init__(path, damage)
        self.path, self.damage = path, damage

    def __str__(self) -> str:
        return (
            f"{self.path} is damaged: {self.damage}. {HISTORY} was left as it was. "
            "Run `nowcast restore` to carry on from it."
        )


class Store:
    """The record of one home, which one writer at a time may open."""

    def __init__(self, home: Path) -> None:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.home = home
        self.path = home / STORE
        self._threads = threading.RLock()
        self._processes = FileLock(home / "store.lock", timeout=LOCK_SECONDS)
        self._db: Connection | None = None
        self._engine: Connection | None = None
        self._checkpoints_deferred = False

    @classmethod
    @contextmanager
    def scratch(cls, home: Path) -> Iterator["Store"]:
        """A temporary store to try things on, which starts as a home's published history."""
        with scratch_copy(history.source(home), STORE) as copy:
            yield cls(copy.parent)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other writer out, without opening the store."""
        try:
            with self._threads, self._processes:
                yield
        except Timeout:
            raise StoreError(
                f"another nowcast command has held {self.path} for {LOCK_SECONDS} s"
            ) from None

    @contextmanager
    def session(self, migrate: bool = True) -> Iterator[Connection]:
        """Hold the store open. Sessions nest, so several steps can share one opening."""
        with self.locked(), self._translated_errors():
            if self._db is not None:
                yield self._db
                return
            try:
                with self._open() as self._db:
                    if migrate:
                        schema.migrate(self._db, self.path)
                    yield self._db
            finally:
                self._db = None

    @contextmanager
    def deferred_checkpoints(self) -> Iterator[None]:
        """Let sessions leave their commits in the write-ahead log, where they are just as safe.

        A checkpoint takes as long as all the rest of the way from a release to Slack. The first
        session after this block makes it.
        """
        self._checkpoints_deferred = True
        try:
            yield
        finally:
            self._checkpoints_deferred = False

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """A session whose changes are all kept, or none of them if it raises."""
        with self.session() as db:
            db.begin()
            try:
                yield db
            except BaseException:
                db.rollback()
                raise
            db.commit()

    @contextmanager
    def read_copy(self) -> Iterator[Connection]:
        """Open a copy of the store, for slow reading. The lock is held only while copying."""
        with ExitStack() as stack:
            with self.session() as db:
                db.execute("CHECKPOINT")
                path = stack.enter_context(scratch_copy(self.path, STORE))
            yield stack.enter_context(duckdb.connect(path, read_only=True))

    def publish(self) -> None:
        """Replace the history with a copy of the store, once the copy has passed its checksums."""
        published = self.home / HISTORY
        with self.session() as db:
            db.execute("CHECKPOINT")
            with replacing(published) as draft:
                copy_to_disk(self.path, draft)
                if damage := checksums.find_damage(draft):
                    self.check()
                    raise StoreError(f"the copy of {self.path} was not published: {damage}")
                history.note_published(self.home, draft)
                # A notebook's log belongs to the old file. DuckDB would apply it to the new one.
                log_of(published).unlink(missing_ok=True)
            (self.home / DAMAGE_REPORTED).unlink(missing_ok=True)

    def check(self) -> None:
        """Raise StoreDamagedError unless every block that is in use passes its checksum."""
        with self.locked():
            if self.path.exists() and (damage := checksums.find_damage(self.path)):
                raise StoreDamagedError(self.path, damage)

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        """Turn DuckDB's errors about the file into ours. Damage can show as any of its errors."""
        try:
            yield
        except duckdb.Error as error:
            with suppress(OSError):
                self.check()
            if isinstance(error, DISK_ERRORS):
                raise StoreError(f"cannot use {self.path}: {error}") from error
            raise

    @contextmanager
    def _open(self) -> Iterator[Connection]:
        """Attach the file to this store's engine. Starting an engine takes five times as long."""
        if not self.path.exists():
            self._create()
        if checksums.log_is_broken(self.path):
            raise StoreDamagedError(self.path, BROKEN_LOG)
        engine, self._engine = self._engine, None
        engine = engine or duckdb.connect(config=SETTINGS | {"temp_directory": f"{self.path}.tmp"})
        with ExitStack() as cleanup:
            cleanup.enter_context(engine)  # An error may have left it unusable.
            self._attach(engine)
            with engine.cursor() as db:
                yield db.execute("USE store")
            checkpoint = "disable" if self._checkpoints_deferred else "enable"
            with suppress(duckdb.Error):  # A checkpoint that fails leaves the commits in the log.
                engine.execute(f"PRAGMA {checkpoint}_checkpoint_on_shutdown; DETACH store")
                self._engine = engine
                cleanup.pop_all()

    def _attach(self, engine: Connection) -> None:
        try:
            engine.execute(f"ATTACH {ConstantExpression(str(self.path))} AS store (TYPE duckdb)")
        except duckdb.Error as error:
            self.check()
            if log_of(self.path).exists() and not _log_replays(self.path):
                raise StoreDamagedError(self.path, BROKEN_LOG) from error
            raise

    def _create(self) -> None:
        if (self.home / HISTORY).exists():
            missing = f"it is missing, and starting afresh would overwrite {HISTORY}"
            raise StoreDamagedError(self.path, missing)
        # A kill while DuckDB writes a new file's header would leave it unreadable for good.
        with replacing(self.path) as draft:
            duckdb.connect(draft, config=SETTINGS).close()
            draft.chmod(0o600)


def _log_replays(path: Path) -> bool:
    """Whether a database opens with its log. A copy is tried, so that no lock is to blame."""
    with scratch_copy(path, STORE) as copy:
        shutil.copyfile(log_of(path), log_of(copy))
        try:
            duckdb.connect(copy, read_only=True, config=SETTINGS).close()
        except duckdb.Error:
            return False
    return True
