"""A cache for functions of arrays.

Splitting news forecasts many times with one series changed, so most of the work repeats.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


class _Contents(tuple[Any, ...]):
    """The contents of some arguments, which is all that is compared."""

    given: tuple[Any, ...]


def cached(size: int) -> Callable[[Function], Function]:
    """Keep a function's last results. Callers share them, so must not change one in place.

    Arrays are compared by their contents, and a dataclass with `eq=False` by its identity.
    """

    def decorate(function: Function) -> Function:
        @lru_cache(size)
        def call(arguments: _Contents) -> Any:
            return function(*arguments.given)

        @wraps(function)
        def look_up(*given: Any) -> Any:
            arguments = _Contents(map(_contents, given))
            arguments.given = given
            return call(arguments)

        return cast(Function, look_up)

    return decorate


def _contents(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.shape, argument.dtype, argument.tobytes()
    if isinstance(argument, tuple):
        return tuple(map(_contents, argument))
    return argument
