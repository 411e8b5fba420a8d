"""The services' results as lines and tables, for a terminal or Slack, and as data for JSON."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Table(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[Any]]
    title: str | None = None
    right: Sequence[int] = ()
    """The positions of the columns to align to the right."""


Text = list[str | Table]
"""Lines and tables, in the order in which they are shown."""
Data = dict[str, Any]
"""What a command prints with `--json`."""
