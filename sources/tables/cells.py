"""A run of cells, held as its distinct texts so that each is parsed once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sources.base import SourceError

Array = NDArray[Any]


@dataclass(frozen=True)
class Cells:
    texts: pa.Array
    """Distinct, in the order of first appearance."""
    codes: Array
    """Each cell's index in `texts`."""
    address: Callable[[int], str]
    """A cell's spreadsheet address, from its index in `codes`."""

    def refusal(self, text: int, reason: str) -> SourceError:
        """An error that names the first cell holding `texts[text]`."""
        address = self.address(int(np.argmax(self.codes == text)))
        return SourceError(f"cell {address} ({quote(self.texts[int(text)].as_py())}) {reason}")


def matches(texts: pa.Array, pattern: str) -> Array:
    """Which texts match the whole pattern, in any letter case."""
    found = pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True)
    return np.array(found.to_numpy(zero_copy_only=False))


def quote(text: str) -> str:
    """A user's text, short and free of control characters, for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(names: Iterable[str], most: int = 12) -> str:
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(quote, every[:most])) + more
