"""An experiment's tasks, run side by side."""

from collections.abc import Callable, Mapping
from typing import TypeVar

T = TypeVar("T")
OnFinished = Callable[[str], None]
"""Is told the name of each task that ends."""


def run_all(tasks: Mapping[str, Callable[[], T]], jobs: int, progress: OnFinished) -> dict[str, T]:
    from joblib import Parallel, delayed

    running = Parallel(jobs, return_as="generator")(delayed(task)() for task in tasks.values())
    results = {}
    for name, result in zip(tasks, running, strict=True):
        results[name] = result
        progress(name)
    return results
