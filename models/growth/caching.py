"""A cache for functions of arrays.

Splitting news forecasts many times with one series changed, so most of the work repeats. A pool
also asks for what one of its members has just worked out.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

import numpy as np

from models.base import Model, Snapshot

Function = TypeVar("Function", bound=Callable[..., Any])


class _Contents(tuple[Any, ...]):
    """The contents of some arguments, which is all that is compared."""

    given: tuple[Any, ...]


def cached(size: int, key: Callable[..., Any] | None = None) -> Callable[[Function], Function]:
    """Keep a function's last results. Callers share them, so must not change one in place.

    Arrays are compared by their contents, and a dataclass with `eq=False` by its identity.
    `key` takes the arguments, and returns what is to be compared in their place.
    """

    def decorate(function: Function) -> Function:
        @lru_cache(size)
        def call(arguments: _Contents) -> Any:
            return function(*arguments.given)

        @wraps(function)
        def look_up(*given: Any) -> Any:
            arguments = _Contents(map(_contents, key(*given) if key else given))
            arguments.given = given
            return call(arguments)

        return cast(Function, look_up)

    return decorate


def what_it_reads(model: Model, fit: Any, *snapshots: Snapshot) -> list[Any]:
    """Return the key of a model's method that takes a fit and one or more snapshots."""
    reads = model.reads
    key: list[Any] = [model.model_dump_json(), id(fit), snapshots[-1].day]
    for known in snapshots:
        key.append(known.pseudo.intersection(reads))
        for series in reads:
            key.append(known.arrays(series) if series in known.series else None)
    return key


def _contents(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.shape, argument.dtype, argument.tobytes()
    if isinstance(argument, tuple):
        return tuple(map(_contents, argument))
    return argument
