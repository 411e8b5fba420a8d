"""A table of any format as a rectangle of texts, each with its kind."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sources.base import SourceError, quote
from sources.tables import spellings

Array = NDArray[Any]


class Kind(IntEnum):
    """The order matters: above MISSING a cell has content, and from NUMBER on it is a figure."""

    BLANK = 0
    MISSING = 1
    TEXT = 2
    DATE = 3
    PART = 4
    NUMBER_AND_MORE = 5
    NUMBER = 6
    NUMERIC_DATE = 7


@dataclass(frozen=True)
class Cells:
    """A run of cells, held as its distinct texts so that each is parsed once."""

    texts: Array
    codes: Array
    """Each cell's index in `texts`."""
    address: Callable[[int], str]
    """A cell's spreadsheet address, from its index in `codes`."""

    @classmethod
    def of(cls, texts: Array, address: Callable[[int], str]) -> Self:
        codes, distinct = pd.factorize(texts)
        return cls(distinct, codes, address)

    def refusal(self, text: int | np.integer, reason: str) -> SourceError:
        """An error that names the first cell holding `texts[text]`."""
        return _refusal(self.address(int(np.argmax(self.codes == text))), self.texts[text], reason)

    def refuse(self, wrong: Array, reason: str) -> None:
        """Raise if any of `texts` is marked wrong."""
        if wrong.any():
            raise self.refusal(wrong.argmax(), reason)


@dataclass(frozen=True)
class Sheet:
    texts: Array
    kinds: Array
    delimiter: str = ""
    widths: Array | None = None
    """How many fields each line of a text file has."""
    turned: bool = False
    """Rows and columns are swapped, so that time which ran across runs down."""

    @classmethod
    def of(cls, codes: Array, texts: pa.ChunkedArray) -> Self:
        """From rows by columns of indices into `texts`, which may repeat and be padded."""
        encoded = pc.dictionary_encode(pc.utf8_trim_whitespace(texts)).combine_chunks()
        codes, distinct = encoded.indices.to_numpy()[codes], encoded.dictionary
        return cls(np.asarray(distinct)[codes], _classify(distinct)[codes])

    @property
    def width(self) -> int:
        return int(self.texts.shape[1])

    def turn(self) -> Self:
        return replace(self, texts=self.texts.T, kinds=self.kinds.T, widths=None, turned=True)

    def cells(self, rows: Array | int, columns: Array | int) -> Cells:
        down, across = np.broadcast_arrays(rows, columns)
        return Cells.of(self.texts[down, across], lambda n: self.address(down[n], across[n]))

    def address(self, row: int, column: int) -> str:
        row, column = (column, row) if self.turned else (row, column)
        return f"{_letters(column)}{row + 1}"

    def place(self, column: int) -> str:
        """What the user calls one of this sheet's columns."""
        return f"row {column + 1}" if self.turned else f"column {_letters(column)}"

    def refusal(self, row: int, column: int, reason: str) -> SourceError:
        return _refusal(self.address(row, column), self.texts[row, column], reason)


def matches(texts: Array | pa.Array, pattern: str) -> Array:
    """Which texts match the whole pattern, in any letter case."""
    return np.array(
        pc.match_substring_regex(pa.array(texts, "string"), f"^(?:{pattern})$", ignore_case=True)
    )


def _classify(texts: pa.Array) -> Array:
    kinds = np.full(len(texts), Kind.NUMBER, np.uint8)
    others = np.flatnonzero(~matches(texts, spellings.PLAIN_NUMBER))
    kinds[others] = Kind.TEXT
    for kind, pattern in (  # A later match wins.
        (Kind.NUMBER_AND_MORE, spellings.NUMBER_AND_MORE),
        (Kind.NUMBER, spellings.NUMBER),
        (Kind.PART, spellings.PART),
        (Kind.DATE, spellings.DATE),
        (Kind.MISSING, spellings.MISSING),
        (Kind.BLANK, ""),
    ):
        kinds[others[matches(texts.take(others), pattern)]] = kind
    kinds[matches(texts, spellings.NUMERIC_DATE) & (kinds != Kind.DATE)] = Kind.NUMERIC_DATE
    return kinds


def _letters(column: int) -> str:
    return "" if column < 0 else _letters(column // 26 - 1) + chr(ord("A") + column % 26)


def _refusal(address: str, text: str, reason: str) -> SourceError:
    return SourceError(f"cell {address} ({quote(text.removesuffix(spellings.EXACT))}) {reason}")
