"""A cache for functions of arrays.

Splitting news forecasts many times with one series changed, so most of the work repeats.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Arguments:
    """Arguments that compare by their contents."""

    contents: tuple[Any, ...]
    given: tuple[Any, ...] = field(compare=False)


def cached(size: int) -> Callable[[Function], Function]:
    """Keep a function's last results. Callers share them, so must not change one in place."""

    def decorate(function: Function) -> Function:
        @lru_cache(size)
        def call(arguments: _Arguments) -> Any:
            return function(*arguments.given)

        @wraps(function)
        def look_up(*given: Any) -> Any:
            return call(_Arguments(tuple(map(_contents, given)), given))

        return cast(Function, look_up)

    return decorate


def _contents(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.shape, argument.dtype, argument.tobytes()
    return argument
