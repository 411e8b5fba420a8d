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
from sources.tables import cell_patterns as patterns
from sources.tables.month_names import in_english

Array = NDArray[Any]


class Kind(IntEnum):
    """What a cell holds. Above MISSING it has content, and from NUMBER on it is a figure."""

    BLANK = 0
    MISSING = 1
    TEXT = 2
    DATE = 3
    NUMBER_AND_MORE = 4
    NUMBER = 5
    NUMERIC_DATE = 6


@dataclass(frozen=True)
class Cells:
    """A run of cells, held as its distinct texts so that each is parsed once."""

    texts: Array
    codes: Array  # Each cell's index in `texts`.
    address: Callable[[int], str]  # A cell's spreadsheet address, from its index in `codes`.

    @classmethod
    def of(cls, texts: Array, address: Callable[[int], str]) -> Self:
        codes, distinct = pd.factorize(texts)
        return cls(distinct, codes, address)

    def refusal(self, text: int | np.integer, reason: str) -> SourceError:
        """Return an error that names the first cell holding `texts[text]`."""
        cell = self.address(int(np.argmax(self.codes == text)))
        written = quote(self.texts[text].removesuffix(patterns.EXACT))
        return SourceError(f"cell {cell} ({written}) {reason}")

    def refuse(self, wrong: Array, reason: str) -> None:
        """Raise if any of `texts` is marked wrong."""
        if wrong.any():
            raise self.refusal(wrong.argmax(), reason)


@dataclass(frozen=True)
class Sheet:
    texts: Array
    kinds: Array
    delimiter: str = ""
    widths: Array | None = None  # How many fields each line of a text file has.
    turned: bool = False  # Rows and columns are swapped, so that time which ran across runs down.

    @classmethod
    def of(cls, codes: Array, texts: pa.ChunkedArray) -> Self:
        """Build a sheet from each cell's index into `texts`, which may repeat and be padded."""
        encoded = pc.dictionary_encode(pc.utf8_trim_whitespace(texts)).combine_chunks()
        codes, distinct = encoded.indices.to_numpy()[np.asfortranarray(codes)], encoded.dictionary
        return cls(np.asarray(distinct)[codes], classify(distinct)[codes])

    @property
    def width(self) -> int:
        return int(self.texts.shape[1])

    def turn(self) -> Self:
        return replace(self, texts=self.texts.T, kinds=self.kinds.T, turned=not self.turned)

    def cells(self, rows: Array | int, columns: Array | int) -> Cells:
        down, across = np.broadcast_arrays(rows, columns)
        return Cells.of(self.texts[down, across], lambda n: self.address(down[n], across[n]))

    def address(self, row: int, column: int) -> str:
        if self.turned:
            row, column = column, row
        return f"{_letters(column)}{row + 1}"

    def place(self, column: int) -> str:
        """Return what the user calls one of this sheet's columns."""
        return f"row {column + 1}" if self.turned else f"column {_letters(column)}"

    def refusal(self, row: int, column: int, reason: str) -> SourceError:
        return self.cells(np.array([row]), column).refusal(0, reason)


def matches(texts: Array | list[str] | pa.Array, pattern: str) -> Array:
    """Return which texts match the whole pattern, in any letter case."""
    if not len(texts):  # Arrow would compile the pattern all the same.
        return np.zeros(0, bool)
    whole = f"^(?:{pattern})$"
    return np.array(pc.match_substring_regex(pa.array(texts, "string"), whole, ignore_case=True))


def may_be_dates(kinds: Array) -> Array:
    """Return which cells hold a date, or a number such as 2019 that may be one."""
    return np.asarray((kinds == Kind.DATE) | (kinds == Kind.NUMERIC_DATE))


def fill_blanks(texts: Array) -> Array:
    """Return the texts with each blank replaced by the last text before it."""
    return texts[np.maximum.accumulate(np.where(texts != "", np.arange(len(texts)), 0))]


def classify(texts: pa.Array) -> Array:
    """Return the `Kind` of each text."""
    kinds = np.full(len(texts), Kind.NUMBER, np.uint8)
    others = np.flatnonzero(~matches(texts, patterns.PLAIN_NUMBER))
    kinds[others] = Kind.TEXT
    for kind in (Kind.NUMBER_AND_MORE, Kind.NUMBER, Kind.DATE, Kind.MISSING):  # A later match wins.
        kinds[others[matches(texts.take(others), getattr(patterns, kind.name))]] = kind
    kinds[others[matches(texts.take(others), "")]] = Kind.BLANK
    kinds[matches(texts, patterns.NUMERIC_DATE) & (kinds != Kind.DATE)] = Kind.NUMERIC_DATE
    worded = others[np.isin(kinds[others], (Kind.TEXT, Kind.NUMBER_AND_MORE))]
    foreign = worded[matches(texts.take(worded), patterns.FOREIGN_DATE)]
    translated = in_english(texts.take(foreign).to_pylist(), sure=False)
    kinds[foreign[matches(translated, patterns.DATE)]] = Kind.DATE
    return kinds


def are_parts_of_year(labels: Array) -> Array:
    """Return which labels name a month or a quarter with no year."""
    codes, texts = pd.factorize(labels)
    found = matches(texts, patterns.PART_OF_YEAR)
    words = ~found & matches(texts, rf"(?:{patterns.WORD}\.?-?)+(?: ?\(\w\)|\*)?")
    may_be_countries = not (found & (texts != "MAR")).any()  # MAR is Morocco, and AGO Angola.
    if words.sum() <= 30:  # A longer list is not one of months.
        found[words] = matches(in_english(texts[words], sure=False), patterns.PART_OF_YEAR)
    few_codes = found.sum() < max(3, len(texts) / 2 + 1) and all(map(str.isupper, texts[found]))
    return np.asarray(found[codes] & (not (may_be_countries and few_codes)))


def _letters(column: int) -> str:
    return "" if column < 0 else _letters(column // 26 - 1) + chr(ord("A") + column % 26)
