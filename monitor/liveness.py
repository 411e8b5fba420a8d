"""Whether a daemon is running in a home, that only one does, and that no child outlives it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from monitor.errors import UsageError
from storage.files import replacing

SILENT_SECONDS = 300


@contextmanager
def only_monitor(home: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(home / "daemon.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(
            f"nowcast is already running in {home}. Stop it, or use another --home."
        ) from None
    try:
        yield
    finally:
        lock.release()


def beat(home: Path) -> None:
    with replacing(home / "alive") as draft:
        draft.write_text(str(os.getpid()))


def end(home: Path) -> None:
    (home / "alive").unlink(missing_ok=True)


def state(home: Path) -> str:
    """`running`, `stuck` (there, but completing no cycles) or `stopped`."""
    try:
        pid, age = int((home / "alive").read_text()), time.time() - (home / "alive").stat().st_mtime
        with suppress(PermissionError):
            os.kill(pid, 0)
    except (OSError, ValueError):
        return "stopped"
    return "running" if age < SILENT_SECONDS else "stuck"


def die_with_parent() -> None:
    """Call in a child process, which a killed parent would otherwise leave waiting for ever."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
