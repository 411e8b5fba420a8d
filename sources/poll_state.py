"""A downloaded file, and the state by which the next poll tells whether it has changed."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

PollState = Mapping[str, str]
"""What a source keeps between polls, such as an ETag and a hash. It holds no secrets.

It is empty at first, and the caller empties it whenever the source's settings change.
"""


@dataclass(frozen=True)
class Reply:
    """A file whose bytes have changed since the last poll."""

    body: bytes
    sha256: str
    poll_state: PollState


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def if_changed(body: bytes, poll_state: PollState, **validators: str) -> Reply | None:
    """Return the file as a reply, or None if the last poll saw the same bytes."""
    sha256 = digest(body)
    if sha256 == poll_state.get("sha256"):
        return None
    return Reply(body, sha256, {"sha256": sha256, **validators})


def common_state(poll_states: Sequence[PollState]) -> PollState:
    """Return the entries on which several series' poll states agree.

    A file that they share counts as unchanged only if every one of them has seen it.
    """
    common = set(poll_states[0].items())
    for poll_state in poll_states[1:]:
        common &= set(poll_state.items())
    return dict(common)
