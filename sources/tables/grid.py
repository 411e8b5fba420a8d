"""A sheet of any format as a rectangle of texts, each with its kind."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_col_to_name

from sources.base import SourceError
from sources.tables import numbers, spellings
from sources.tables.cells import Array, Cells, matches, quote


class Kind(IntEnum):
    """Kinds from SUSPECT on are figures: they may be a series' values."""

    BLANK = 0
    MISSING = 1
    TEXT = 2
    DATE = 3
    PART = 4
    SUSPECT = 5
    NUMBER = 6
    NUMERIC_DATE = 7


def _classify(texts: pa.Array) -> Array:
    kinds = np.full(len(texts), Kind.NUMBER, np.uint8)
    others = np.flatnonzero(~matches(texts, numbers.PLAIN))
    kinds[others] = Kind.TEXT
    for kind, pattern in (  # A later match wins.
        (Kind.SUSPECT, numbers.NUMBER_AND_MORE),
        (Kind.NUMBER, numbers.NUMBER),
        (Kind.PART, spellings.PART),
        (Kind.DATE, spellings.DATE),
        (Kind.MISSING, numbers.MISSING),
        (Kind.BLANK, ""),
    ):
        kinds[others[matches(texts.take(others), pattern)]] = kind
    kinds[matches(texts, spellings.NUMERIC_DATE) & (kinds != Kind.DATE)] = Kind.NUMERIC_DATE
    return kinds


@dataclass(frozen=True)
class Grid:
    codes: Array
    """Rows by columns, of indices into `texts`."""
    texts: pa.Array
    text_kinds: Array
    delimiter: str = ""
    widths: Array | None = None
    """How many fields each line of a text file has."""
    turned: bool = False
    """Rows and columns are swapped, so that time which ran across runs down."""

    @classmethod
    def of(cls, codes: Array, texts: pa.ChunkedArray) -> "Grid":
        """From texts that may repeat and have spaces around them."""
        encoded = pc.dictionary_encode(pc.utf8_trim_whitespace(texts)).combine_chunks()
        distinct = encoded.dictionary
        return cls(encoded.indices.to_numpy()[codes], distinct, _classify(distinct))

    @cached_property
    def kinds(self) -> Array:
        return np.asarray(self.text_kinds[self.codes])

    def turn(self) -> "Grid":
        return replace(self, codes=self.codes.T, widths=None, turned=not self.turned)

    def text(self, row: int, column: int) -> str:
        return str(self.texts[int(self.codes[row, column])].as_py())

    def line(self, rows: Array | slice | int, columns: Array | slice | int) -> list[str]:
        """The texts along one row or one column."""
        return list(self.texts.take(self.codes[rows, columns]).to_pylist())

    def cells(self, rows: Array | int, columns: Array | int) -> Cells:
        down, across = np.broadcast_arrays(rows, columns)
        codes, distinct = pd.factorize(self.codes[down, across])
        return Cells(self.texts.take(distinct), codes, lambda n: self.address(down[n], across[n]))

    def address(self, row: int, column: int) -> str:
        row, column = (column, row) if self.turned else (row, column)
        return f"{xl_col_to_name(int(column))}{row + 1}"

    def place(self, column: int) -> str:
        """What the user calls one of this grid's columns."""
        return f"row {column + 1}" if self.turned else f"column {xl_col_to_name(int(column))}"

    def refusal(self, row: int, column: int, reason: str) -> SourceError:
        text = self.text(row, column).removesuffix(numbers.EXACT)
        return SourceError(f"cell {self.address(row, column)} ({quote(text)}) {reason}")
