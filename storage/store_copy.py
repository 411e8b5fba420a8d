"""A private copy of the store, for slow reading while others use the store itself."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import duckdb

from storage.files import scratch_copy
from storage.rows import Connection
from storage.store import Store


@contextmanager
def read_copy(store: Store) -> Iterator[Connection]:
    """Open a copy of the store as it stands. The store's lock is held only while copying."""
    with ExitStack() as stack:
        with store.session() as db:
            db.execute("CHECKPOINT")
            path = stack.enter_context(scratch_copy(store.path, store.path.name))
        yield stack.enter_context(duckdb.connect(path, read_only=True))
