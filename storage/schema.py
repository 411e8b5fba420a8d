"""The schema version, and the migrations that raise it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from duckdb import CatalogException

from storage.records import StoreError
from storage.rows import Connection, scalar

HERE = Path(__file__).parent
MIGRATIONS = sorted((HERE / "migrations").glob("*.sql"))
VIEWS = sorted((HERE / "views").glob("*.sql"))
"""The documented face of the history. Keep them to SQL that DuckDB 1.x clients can bind."""


def version(db: Connection) -> int:
    try:
        return int(scalar(db, "SELECT max(version) FROM raw.migrations"))
    except CatalogException:
        return 0


def refuse_newer(found: int, path: Path, known: int = len(MIGRATIONS)) -> None:
    if found > known:
        raise StoreError(
            f"{path} has schema version {found}, from a newer nowcast; this one reads up to "
            f"{known}. Upgrade nowcast. The file was not changed."
        )


def migrate(db: Connection, path: Path, migrations: Sequence[Path] = MIGRATIONS) -> None:
    """Bring the store up to date in one transaction, after backing it up."""
    found = version(db)
    refuse_newer(found, path, len(migrations))
    if found == len(migrations):
        return
    if found:
        db.execute("CHECKPOINT")
        shutil.copy2(path, path.with_suffix(f".v{found}.backup"))
    db.begin()
    try:
        db.execute("CREATE SCHEMA IF NOT EXISTS raw")
        db.execute("CREATE TABLE IF NOT EXISTS raw.migrations (version INTEGER, name VARCHAR)")
        for number, script in enumerate(migrations[found:], start=found + 1):
            db.execute(script.read_text())
            db.execute("INSERT INTO raw.migrations VALUES (?, ?)", [number, script.stem])
        for script in VIEWS:
            db.execute(script.read_text())
    except BaseException:
        db.rollback()
        raise
    db.commit()
