"""Printing. Names and values are shown as text, never read as markup or formulas."""

import csv
import json
import math
import pickle
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, is_dataclass
from datetime import date
from decimal import Decimal
from itertools import chain
from typing import Any

from alerts.formatting import printable, row_template
from monitor import lazy
from monitor.display import Table, Text

FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")
MOST_WRAPPED_ROWS, MOST_WRAPPED_COLUMNS = 300, 6
ROWS_THAT_SET_ALIGNMENT = 100

Rows = Sequence[Sequence[Any]]


def say(text: str = "") -> None:
    """Print a line to standard output."""
    print(printable(text), flush=True)


def warn(text: str) -> None:
    """Print a line to standard error."""
    print(printable(text), file=sys.stderr, flush=True)


def show(text: Text) -> None:
    """Print lines and tables. A table with no rows is left out."""
    for part in text:
        if not isinstance(part, Table):
            say(part)
        elif part.rows:
            table(*part)


def table(
    headers: Sequence[str],
    found: Iterable[Sequence[Any]],
    title: str | None = None,
    right: Sequence[int] = (),
) -> None:
    """Print a table. `right` has the positions of the columns to align to the right."""
    _table(headers, [list(found)], title, right)


def as_json(value: Any) -> None:
    """Print a value as JSON, with dates in ISO form and null for a number that is not finite."""
    print(_json(value))


def query_as_table(headers: Sequence[str], batches: Iterator[Rows]) -> None:
    """Print a query's result as a table, with numbers to the right."""
    first = next(batches, [])
    numeric = set()
    for row in first[:ROWS_THAT_SET_ALIGNMENT]:
        for position, cell in enumerate(row):
            if isinstance(cell, int | float | Decimal):
                numeric.add(position)
    _table(headers, chain([first], batches), None, sorted(numeric))


def query_as_csv(headers: Sequence[str], batches: Iterator[Rows]) -> None:
    """Print a query's result as CSV, a batch at a time."""
    first = next(batches, [])  # A query that fails at once prints nothing, not even its headers.
    writer = csv.writer(sys.stdout)
    for batch in chain([[headers], first], batches):
        for row in batch:
            writer.writerow(map(_escape_formula, row))


def query_as_json(headers: Sequence[str], batches: Iterator[Rows]) -> None:
    """Print a query's result as a JSON list of row objects, a batch at a time."""
    keys = _numbered_repeats(headers)
    started = False
    for batch in batches:
        listed = _json([dict(zip(keys, row, strict=True)) for row in batch])
        sys.stdout.write("," if started else "[")
        sys.stdout.write(listed.removeprefix("[").removesuffix("\n]"))
        started = True
    print("\n]" if started else "[]")


def _table(
    headers: Sequence[str], batches: Iterable[Rows], title: str | None, right: Sequence[int]
) -> None:
    """Print a table wrapped to fit a terminal. In a pipe, or when large, each row is one line.

    No row can be printed until the widest is known, so the rows wait in memory, compressed.
    """
    headers = list(map(_text, headers))
    widths = list(map(len, headers))
    waiting, row_count = [], 1
    for batch in batches:
        columns = [list(map(_text, column)) for column in zip(*batch, strict=True)]
        for position, column in enumerate(columns):
            widths[position] = max(widths[position], *map(len, column))
        waiting.append(zlib.compress(pickle.dumps(columns), level=1))
        row_count += len(batch)
    rows = chain.from_iterable(map(_unpacked_rows, waiting))
    small = row_count <= MOST_WRAPPED_ROWS and len(headers) <= MOST_WRAPPED_COLUMNS
    if small and sys.stdout.isatty():
        lazy.terminal.print_table([headers, *rows], title, right)
    else:
        if title:
            print(title)
        rule = ["-" * width for width in widths]
        for line in map(row_template(widths, right), chain([headers, rule], rows)):
            sys.stdout.write(line.replace("\n", " ") + "\n")
    print(flush=True)


def _unpacked_rows(packed: bytes) -> Iterator[Sequence[str]]:
    return zip(*pickle.loads(zlib.decompress(packed)), strict=True)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return "" if cell is None else printable(str(cell))


def _escape_formula(cell: Any) -> Any:
    """A cell with a quote before any text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_MARKS):
        return f"'{cell}"
    return cell


def _numbered_repeats(names: Sequence[str]) -> list[str]:
    """Names in which the second `x` is `x_1`, the third `x_2`, and so on."""
    numbered = []
    for position, name in enumerate(names):
        earlier = names[:position].count(name)
        numbered.append(f"{name}_{earlier}" if earlier else name)
    return numbered


def _json(value: Any) -> str:
    return json.dumps(_json_ready(value), indent=2, default=str)


def _json_ready(value: Any) -> Any:
    """A value made of the types that JSON has."""
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    if is_dataclass(value) and not isinstance(value, type):
        return _json_ready(asdict(value))
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return _json_ready(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_json_ready, value))
    return value
