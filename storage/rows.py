"""Reading and writing table rows, as dicts or as records."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import duckdb

Connection = duckdb.DuckDBPyConnection
Record = TypeVar("Record")

_schemas: dict[str, Any] = {}
"""Each table's columns, which are the same in every store once it is migrated."""


def select(db: Connection, query: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
    """The rows of a query, each as a dict by column name."""
    cursor = db.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def records(
    db: Connection, kind: Callable[..., Record], query: str, parameters: Sequence[Any] = ()
) -> list[Record]:
    """The rows of a query, each as a record whose fields are its columns."""
    return [kind(**row) for row in select(db, query, parameters)]


def records_by(
    db: Connection,
    key: str,
    kind: Callable[..., Record],
    query: str,
    parameters: Sequence[Any] = (),
) -> dict[str, Record]:
    """The rows of a query as records, each under its value in the `key` column."""
    return {row[key]: kind(**row) for row in select(db, query, parameters)}


def scalar(db: Connection, query: str, parameters: Sequence[Any] = ()) -> Any:
    """The first value of a query, or None if it has no rows."""
    # DuckDB 2 refuses other work until a result has been read to its end.
    found = db.execute(query, parameters).fetchall()
    return found[0][0] if found else None


def next_id(db: Connection, table: str) -> int:
    """The id for a table's next row."""
    return int(scalar(db, f"SELECT coalesce(max(id), 0) + 1 FROM raw.{table}"))


def insert(db: Connection, table: str, rows: Iterable[object]) -> None:
    """Append dicts or records to a table. A column that a row leaves out is null."""
    import pyarrow  # It loads numpy, which the commands that only read do without.

    dicts = list(map(_as_dict, rows))
    if not dicts:
        return
    if table not in _schemas:
        _schemas[table] = pyarrow.table(db.sql(f"FROM raw.{table} LIMIT 0")).schema
    insert_frame(db, table, pyarrow.Table.from_pylist(dicts, _schemas[table]))


def insert_frame(db: Connection, table: str, frame: Any) -> None:
    """Append a pandas or Arrow table, matching its columns by name."""
    db.register("new_rows", frame)
    db.execute(f"INSERT INTO raw.{table} BY NAME SELECT * FROM new_rows")
    db.unregister("new_rows")


def replace(db: Connection, table: str, key: str, rows: Sequence[object]) -> None:
    """Insert rows in place of those that have the same value in the `key` column."""
    if rows:
        keys = [_as_dict(row)[key] for row in rows]
        db.execute(f"DELETE FROM raw.{table} WHERE {key} IN (SELECT unnest(?))", [keys])
        insert(db, table, rows)


def _as_dict(row: Any) -> Mapping[str, Any]:
    if isinstance(row, Mapping):
        return row
    return dict(row._asdict()) if hasattr(row, "_asdict") else vars(row)
