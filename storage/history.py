"""Read-only access to the published history."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from storage import schema
from storage.files import scratch_copy
from storage.records import StoreError
from storage.rows import Connection

HISTORY = "history.duckdb"


@contextmanager
def read(home: Path) -> Iterator[Connection]:
    """Open the history so that no query can write to it, or to any other file."""
    path = home / HISTORY
    if not path.exists():
        raise StoreError(
            f"there is no history in {home} yet. Run `nowcast run --once`, or point --home at one."
        )
    with _open(path) as db:
        if not (found := schema.version(db)):
            raise StoreError(f"{path} is a DuckDB file, but not one that nowcast wrote")
        schema.refuse_newer(found, path)
        if found == len(schema.MIGRATIONS):
            yield db
            return
    with _migrated_copy(path) as copy, _open(copy) as db:
        yield db


def query(home: Path, sql: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The column names and rows of a user's query."""
    with read(home) as db:
        try:
            db.execute("SET TimeZone = 'UTC'; SET lock_configuration = true")
            result = db.sql(sql)
            if result is None:
                raise StoreError("that is not a query: `nowcast sql` only reads the history")
            # Python can fetch zoned times only through pytz; in UTC the plain ones are the same.
            columns = [
                f"#{n}::TIMESTAMP" if str(kind) == "TIMESTAMP WITH TIME ZONE" else f"#{n}"
                for n, kind in enumerate(result.types, start=1)
            ]
            zoned = any("::" in column for column in columns)
            return result.columns, (
                result.project(", ".join(columns)) if zoned else result
            ).fetchall()
        except duckdb.Error as error:
            raise StoreError(str(error)) from None


def _open(path: Path) -> Connection:
    try:
        return duckdb.connect(path, read_only=True, config={"enable_external_access": False})
    except duckdb.Error as error:
        raise StoreError(f"cannot read {path}: {error}") from error


@contextmanager
def _migrated_copy(path: Path) -> Iterator[Path]:
    """An older daemon may still be running in this home, so a reader changes nothing there."""
    with scratch_copy(path, HISTORY) as copy:
        with duckdb.connect(copy) as db:
            schema.migrate(db, copy)
        yield copy
