"""Lets a pool reuse what one of its members has just worked out, so that nothing is done twice."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from models.base import Model, Snapshot

Method = TypeVar("Method", bound=Callable[..., Any])
CALLS_KEPT = 12


@dataclass(frozen=True)
class _Call:
    model: Model
    fit: Any
    snapshots: Sequence[Snapshot]

    def repeats(self, earlier: "_Call", reads: Sequence[str]) -> bool:
        if self.fit is not earlier.fit or self.snapshots[-1].day != earlier.snapshots[-1].day:
            return False
        for known, was in zip(self.snapshots, earlier.snapshots, strict=True):
            if not _same_data(reads, known, was):
                return False
        return self.model is earlier.model or self.model == earlier.model


def shared(method: Method) -> Method:
    """Keep the last results of a model's method that takes a fit and one or more snapshots.

    Callers share them, so must not change one in place.
    """
    results: deque[tuple[_Call, Any]] = deque(maxlen=CALLS_KEPT)

    @wraps(method)
    def look_up(model: Model, fit: Any, *snapshots: Snapshot) -> Any:
        call, reads = _Call(model, fit, snapshots), model.reads
        for earlier, result in tuple(results):
            if call.repeats(earlier, reads):
                return result
        result = method(model, fit, *snapshots)
        results.appendleft((call, result))
        return result

    return cast(Method, look_up)


def _same_data(ids: Sequence[str], one: Snapshot, other: Snapshot) -> bool:
    if not (one.pseudo ^ other.pseudo).isdisjoint(ids):
        return False
    for id in ids:
        if one.series.get(id) is other.series.get(id):
            continue
        if id not in one.series or id not in other.series:
            return False
        mine, theirs = one.arrays(id), other.arrays(id)
        if not (np.array_equal(mine.values, theirs.values) and (mine.days == theirs.days).all()):
            return False
    return True
