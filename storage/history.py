"""Read-only access to the published history.

Other programs open the history too, and DuckDB lets them lock it and write to it. So nowcast notes
which checkpoint it published, and answers from nothing else that it finds in the file.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyRelation, StatementType

from storage import schema
from storage.files import HISTORY, STORE, checkpoint_id, log_of, replacing, scratch_copy
from storage.records import StoreError
from storage.rows import Connection

__all__ = ["HISTORY", "note_published", "query", "read", "source", "stream", "was_altered"]

Row = tuple[Any, ...]

PUBLISHED = ".history.published"
"""The file that lists the checkpoints which nowcast published as the history."""
BATCH_ROWS = 2048
READER_SETTINGS: dict[str, Any] = {"temp_directory": ""}
"""With no temporary folder, a query that outgrows memory fails and spills no file."""
# Without external access DuckDB may still write to the database's own files, so it gets none.
QUERY_SETTINGS = """
    SET TimeZone = 'UTC';
    SET disabled_filesystems = 'LocalFileSystem';
    SET lock_configuration = true
"""
FILE_STATEMENTS = (
    StatementType.ATTACH,
    StatementType.COPY,
    StatementType.COPY_DATABASE,
    StatementType.EXPORT,
)
NOT_A_QUERY = (
    "that is not a query: `nowcast sql` only reads the history. "
    "To save a result, add `--format csv > FILE`."
)


@contextmanager
def read(home: Path) -> Iterator[Connection]:
    """A read-only connection to the history as it was published, in today's schema."""
    path = home / HISTORY
    if not path.exists():
        raise StoreError(
            f"there is no history in {home} yet. Run `nowcast run --once`, or point --home at one."
        )
    with ExitStack() as stack:
        try:
            yield _open_in_place(home, stack) or _open_copy(source(home), stack)
        except (duckdb.IOException, duckdb.SerializationException) as error:
            raise StoreError(
                f"cannot read {path}: {error}. If it is damaged, `nowcast restore` repairs it."
            ) from error


@contextmanager
def stream(home: Path, sql: str) -> Iterator[tuple[list[str], Iterator[list[Row]]]]:
    """The column names of a user's query, and its rows in batches. The query can use no file."""
    with read(home) as db:
        try:
            db.execute(QUERY_SETTINGS)
            statements = db.extract_statements(sql)
            for statement in statements:
                if statement.type in FILE_STATEMENTS:
                    raise StoreError(NOT_A_QUERY)
            result = db.sql(sql)
            if result is None:
                raise StoreError(NOT_A_QUERY)
            if statements[-1].type == StatementType.SELECT:
                yield result.columns, _batches(db.execute(_without_zones(result).sql_query()))
            else:  # DuckDB has already run any other statement, such as EXPLAIN.
                rows = _without_zones(result).fetchall()
                yield result.columns, filter(None, [rows])
        except duckdb.IOException:
            raise
        except duckdb.Error as error:
            raise StoreError(str(error)) from None


def query(home: Path, sql: str) -> tuple[list[str], list[Row]]:
    """The column names and all the rows of a user's query."""
    with stream(home, sql) as (names, batches):
        rows = []
        for batch in batches:
            rows += batch
        return names, rows


def note_published(home: Path, draft: Path) -> None:
    """Note that a draft is about to become the history. The present one stays valid meanwhile."""
    checkpoints = [checkpoint_id(draft)]
    if (home / HISTORY).exists() and not was_altered(home):
        checkpoints.append(checkpoint_id(home / HISTORY))
    with replacing(home / PUBLISHED) as note:
        note.write_text("\n".join(checkpoints))


def was_altered(home: Path) -> bool:
    """Whether something other than nowcast has written to the history since it was published."""
    if not (home / PUBLISHED).exists():
        return False
    return checkpoint_id(home / HISTORY).encode() not in (home / PUBLISHED).read_bytes()


def source(home: Path) -> Path:
    """The file to copy for a true history: the history, or the store if that was altered."""
    if (home / HISTORY).exists() and (home / STORE).exists() and was_altered(home):
        return home / STORE
    return home / HISTORY


def _open_in_place(home: Path, stack: ExitStack) -> Connection | None:
    """The history itself, unless another program holds it or wrote to it, or its schema is old."""
    path = home / HISTORY
    if log_of(path).exists() or source(home) != path:
        return None
    with suppress(duckdb.Error):
        db = _connect(path, stack)
        if schema.version(db) == len(schema.MIGRATIONS):
            return db
        db.close()
    return None


def _open_copy(path: Path, stack: ExitStack) -> Connection:
    """A temporary copy, migrated if need be. An older daemon may still be using the original."""
    with scratch_copy(path, HISTORY) as copy:
        with duckdb.connect(copy) as db:
            schema.refuse_foreign(db, path)
            schema.migrate(db, copy, backup=False)
        # The open file outlives its folder, so even a reader that is killed leaves nothing behind.
        return _connect(copy, stack)


def _connect(path: Path, stack: ExitStack) -> Connection:
    db = stack.enter_context(duckdb.connect(path, read_only=True, config=READER_SETTINGS))
    db.execute("SET enable_progress_bar = false; SET enable_external_access = false")
    return db


def _without_zones(result: DuckDBPyRelation) -> DuckDBPyRelation:
    """A result with zoned times as plain UTC, since Python fetches zoned ones only through pytz."""
    zoned = [str(kind) == "TIMESTAMP WITH TIME ZONE" for kind in result.types]
    if not any(zoned):
        return result
    columns = []
    for number, is_zoned in enumerate(zoned, start=1):
        columns.append(f"#{number}::TIMESTAMP" if is_zoned else f"#{number}")
    return result.project(", ".join(columns))


def _batches(cursor: Connection) -> Iterator[list[Row]]:
    while batch := cursor.fetchmany(BATCH_ROWS):
        yield batch
