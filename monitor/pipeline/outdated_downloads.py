"""Recognises an earlier version of a series, which a publisher's caches may still be serving.

Such a copy is ignored, until it has been served for so long that the publisher must mean it.
"""

from dataclasses import replace
from datetime import datetime, timedelta

import pandas as pd

from sources.base import digest
from storage.polls import Copies

REMEMBERED_FOR = timedelta(days=7)
BELIEVED_AFTER = timedelta(hours=2)


def version_of(values: pd.Series) -> str:
    """Return a name for some values. Their file's bytes can change when they do not."""
    periods = values.index.to_numpy().astype("datetime64[us]")
    return digest(periods.tobytes() + values.to_numpy(dtype=float).tobytes())


def is_outdated(copies: Copies, version: str, now: datetime) -> bool:
    """Return whether a download is an earlier version that should still be ignored."""
    if version not in _remembered(copies, now):
        return False
    return copies.returned_at is None or now - copies.returned_at < BELIEVED_AFTER


def after_ignoring(copies: Copies, now: datetime) -> Copies:
    return replace(copies, returned_at=min(copies.returned_at or now, now))


def after_taking(copies: Copies, version: str | None, now: datetime) -> Copies:
    replaced = _replaced_by(version, [copies.taken, copies.refused], copies, now)
    return Copies(version, None, replaced)


def after_refusing(copies: Copies, version: str, now: datetime) -> Copies:
    return Copies(copies.taken, version, _replaced_by(version, [copies.refused], copies, now))


def after_no_change(copies: Copies, now: datetime) -> Copies:
    """Return the copies after a poll that found the stored version still being served."""
    if copies.refused is None:
        return replace(copies, returned_at=None)
    return after_taking(copies, copies.taken, now)


def _replaced_by(
    version: str | None, outgoing: list[str | None], copies: Copies, now: datetime
) -> dict[str, datetime]:
    replaced = _remembered(copies, now) | dict.fromkeys(filter(None, outgoing), now)
    return {earlier: at for earlier, at in replaced.items() if earlier != version}


def _remembered(copies: Copies, now: datetime) -> dict[str, datetime]:
    return {name: at for name, at in copies.replaced.items() if abs(now - at) < REMEMBERED_FOR}
