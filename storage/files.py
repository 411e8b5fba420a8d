"""Writing a file so that neither a reader nor a crash ever meets half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path, sole_writer: bool = True) -> Iterator[Path]:
    """A draft to write, which then takes the place of `path`.

    A sole writer reuses one draft, so kills leave no pile of them behind.
    """
    draft = path.with_name(f".{path.name}{'' if sole_writer else f'.{os.getpid()}'}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
