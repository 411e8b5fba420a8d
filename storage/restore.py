"""Rebuilding a damaged store from the history, or from a backup of it."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from storage import checksums, history, schema
from storage.files import HISTORY, STORE, copy_to_disk, log_of, replacing, scratch_copy
from storage.records import StoreError
from storage.store import SETTINGS, Store, StoreDamagedError

NAME_A_BACKUP = "Name a backup to restore from: `nowcast restore FILE`."


@dataclass(frozen=True)
class Restored:
    """Where a new store came from, and the folder that keeps the files it replaced, if any."""

    source: Path
    kept_in: Path | None


def restore_store(store: Store, backup: Path | None, now: datetime) -> Restored | None:
    """Replace the store if it is damaged or missing. Returns None if it is intact."""
    with store.locked():
        if not _is_intact(store):
            source = backup or _unaltered_history(store.home)
            return Restored(source, _replace_store(store, source, now))
    if backup:
        raise StoreError(
            f"{store.path} is intact, so it was not replaced. "
            "To go back to a backup, restore it into an empty --home."
        )
    return None


def _is_intact(store: Store) -> bool:
    if not store.path.exists():
        return False
    try:
        store.check()
        with store.session(migrate=False):
            return True
    except StoreDamagedError:
        return False


def _unaltered_history(home: Path) -> Path:
    path = home / HISTORY
    if not path.exists():
        raise StoreError(f"there is no history in {home}. {NAME_A_BACKUP}")
    if history.was_altered(home):
        raise StoreError(
            f"{path} has been changed since nowcast published it, so rows may be missing from it. "
            f"{NAME_A_BACKUP} To use the history as it is, give it as the FILE."
        )
    return path


def _replace_store(store: Store, source: Path, now: datetime) -> Path | None:
    """Put a checked copy of `source` in the store's place. Returns where the old files are kept."""
    if not source.is_file():
        raise StoreError(f"there is no file {source}")
    with scratch_copy(source, STORE) as copy:
        if damage := checksums.find_damage(copy):
            raise StoreError(f"cannot restore from {source}: {damage}. {NAME_A_BACKUP}")
        _bring_up_to_date(copy, source)
        with replacing(store.path) as draft:
            draft.touch(mode=0o600)
            copy_to_disk(copy, draft)
            return _keep_old_files(store, source, now)


def _bring_up_to_date(copy: Path, source: Path) -> None:
    """Migrate a copy, and give it back any view that a notebook dropped."""
    try:
        with duckdb.connect(copy, config=SETTINGS) as db:
            schema.refuse_foreign(db, source)
            schema.migrate(db, copy, backup=False)
            schema.create_views(db)
    except duckdb.Error as error:
        raise StoreError(f"cannot restore from {source}: {error}. {NAME_A_BACKUP}") from error


def _keep_old_files(store: Store, source: Path, now: datetime) -> Path | None:
    """A new folder with the store, its log, and the history unless that is being restored."""
    paths = [store.path, log_of(store.path)]
    if source != store.home / HISTORY:
        paths.append(store.home / HISTORY)
    paths = list(filter(os.path.exists, paths))
    if not paths:
        return None
    folder = Path(mkdtemp(prefix=f"damaged-{now:%Y-%m-%d}-", dir=store.home))
    for path in paths:
        copy_to_disk(path, folder / path.name)
    log_of(store.path).unlink(missing_ok=True)
    return folder
