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
"""The views that users query. Keep them to SQL that DuckDB 1.x clients can bind."""


def version(db: Connection) -> int:
    """How many migrations a database has had, which is 0 for a new one."""
    try:
        return int(scalar(db, "SELECT max(version) FROM raw.migrations"))
    except CatalogException:
        return 0


def refuse_newer(found: int, path: Path, known: int = len(MIGRATIONS)) -> None:
    """Raise StoreError for a schema version that this release does not know."""
    if found > known:
        raise StoreError(
            f"{path} has schema version {found}, from a newer nowcast; this one reads up to "
            f"{known}. Upgrade nowcast. The file was not changed."
        )


def refuse_foreign(db: Connection, path: Path) -> None:
    """Raise StoreError for a database that neither this release nor an older one wrote."""
    found = version(db)
    if not found:
        raise StoreError(f"{path} is a DuckDB file, but not one that nowcast wrote")
    refuse_newer(found, path)


def migrate(
    db: Connection, path: Path, migrations: Sequence[Path] = MIGRATIONS, backup: bool = True
) -> None:
    """Bring the store up to date in one transaction, after backing it up."""
    found = version(db)
    refuse_newer(found, path, len(migrations))
    if found == len(migrations):
        return
    if found and backup:
        db.execute("CHECKPOINT")
        shutil.copy2(path, path.with_suffix(f".v{found}.backup"))
    db.begin()
    try:
        db.execute("CREATE SCHEMA IF NOT EXISTS raw")
        db.execute("CREATE TABLE IF NOT EXISTS raw.migrations (version INTEGER, name VARCHAR)")
        for number, script in enumerate(migrations[found:], start=found + 1):
            db.execute(script.read_text())
            db.execute("INSERT INTO raw.migrations VALUES (?, ?)", [number, script.stem])
        create_views(db)
    except BaseException:
        db.rollback()
        raise
    db.commit()


def create_views(db: Connection) -> None:
    """Create the documented views and macros, in place of any that are there."""
    for script in VIEWS:
        db.execute(script.read_text())
