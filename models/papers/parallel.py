"""An experiment's methods, run side by side so that one failure stops no other."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from joblib import Parallel, delayed

from models.base import ModelError

T = TypeVar("T")
OnFinished = Callable[[str], None]
"""A function that is called with the name of each method as it ends."""


def run_all(
    methods: Mapping[str, Callable[[], T]], jobs: int, progress: OnFinished
) -> tuple[dict[str, T], list[str]]:
    """Return the results by name, and a note for each method that failed."""
    running = Parallel(jobs, return_as="generator")(map(delayed(_attempt), methods.values()))
    results, failures = {}, []
    for name, result in zip(methods, running, strict=True):
        if isinstance(result, ModelError):
            failures.append(f"`{name}` failed and is left out: {result}.")
        else:
            results[name] = result
        progress(name)
    if not results:
        raise ModelError(" ".join(failures))
    return results, failures


def _attempt(method: Callable[[], T]) -> T | ModelError:
    try:
        return method()
    except ModelError as error:
        return error
    except Exception as error:  # A library can raise anything.
        return ModelError(f"it crashed: {type(error).__name__}: {error}")
