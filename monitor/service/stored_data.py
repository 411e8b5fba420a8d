"""Importing a file, accepting what was set aside, and retracting either."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from monitor.clock import utc_now
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.pipeline import importing
from monitor.pipeline.clock_repair import next_moment
from monitor.report import page
from sources.tables import ReadOptions, Table, read_bytes, read_table
from storage import vintages
from storage.records import SeriesUpdate
from storage.rows import Connection
from storage.store import Store


@dataclass(frozen=True)
class UserFile:
    """A file that has been read, and not yet stored."""

    name: str
    sha256: str
    table: Table


def read_file(path: Path, options: Mapping[str, str | None]) -> UserFile:
    """Read a user's file. `options` has the fields of `ReadOptions`."""
    try:
        checked = ReadOptions.model_validate(options)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        raise UsageError(f"--{first['loc'][0]}: {first['msg']}") from None
    data = read_bytes(path)
    table = read_table(data, path.name, checked)
    return UserFile(path.name, hashlib.sha256(data).hexdigest(), table)


def import_file(
    home: Path, config: Config, file: UserFile, replace: bool, dry_run: bool
) -> list[SeriesUpdate]:
    """Store a file and return what changed. A dry run does so in a copy of the store."""
    with _changing(home, dry_run) as db:
        arrival = vintages.Arrival("import", file.name, next_moment(db, utc_now()), file.sha256)
        return importing.add(db, config, file.table, arrival, replace)


def retract(home: Path, number: int, reason: str) -> list[SeriesUpdate]:
    with _changing(home) as db:
        return vintages.retract(db, number, reason, next_moment(db, utc_now()))


def accept(home: Path, series: str) -> list[SeriesUpdate]:
    with _changing(home) as db:
        return importing.accept(db, series, utc_now())


@contextmanager
def _changing(home: Path, dry_run: bool = False) -> Iterator[Connection]:
    """Open a transaction, and publish the history and the page once it is committed."""
    if dry_run:
        with Store.scratch(home) as copy, copy.transaction() as db:
            yield db
        return
    store = Store(home)
    with store.transaction() as db:
        yield db
    page.publish(store, utc_now())
