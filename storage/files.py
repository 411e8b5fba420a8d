"""Changing files so that neither a reader nor a crash ever meets half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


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


@contextmanager
def scratch_copy(path: Path, name: str) -> Iterator[Path]:
    """A file of this name in a temporary folder: a copy of `path`, if that exists."""
    with TemporaryDirectory() as folder:
        copy = Path(folder) / name
        if path.exists():
            shutil.copyfile(path, copy)
        yield copy
