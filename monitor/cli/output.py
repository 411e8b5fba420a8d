"""Printing. Names and values are shown as text, never read as markup or formulas."""

import csv
import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from alerts.formatting import columns, printable

FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")
MOST_WRAPPED_ROWS, MOST_WRAPPED_COLUMNS = 300, 6


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def table(
    headers: Sequence[str],
    found: Iterable[Sequence[Any]],
    title: str | None = None,
    right: Sequence[int] = (),
) -> None:
    """Wrapped to fit on a terminal. In a pipe, or when large, each row is one plain line."""
    cells = [[_text(cell) for cell in row] for row in (headers, *found)]
    if (
        sys.stdout.isatty()
        and len(cells) <= MOST_WRAPPED_ROWS
        and len(headers) <= MOST_WRAPPED_COLUMNS
    ):
        _wrapped(cells, title, right)
    else:
        cells = [[cell.replace("\n", " ") for cell in row] for row in cells]
        rule = ["-" * max(map(len, column)) for column in zip(*cells, strict=True)]
        print("\n".join(filter(None, [title, columns([cells[0], rule, *cells[1:]], right)])))
    print(flush=True)


def rows(headers: Sequence[str], found: Sequence[Sequence[Any]]) -> None:
    """A query's result, with numbers to the right."""
    numeric = [
        n
        for n in range(len(headers))
        if any(isinstance(row[n], int | float | Decimal) for row in found[:100])
    ]
    table(headers, found, right=numeric)


def as_json(value: Any) -> None:
    print(json.dumps(_plain(value), indent=2, default=str))


def as_csv(headers: Sequence[str], found: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(map(_inert, headers))
    writer.writerows(map(_inert, row) for row in found)


@contextmanager
def progress() -> Iterator[Callable[[Mapping[str, float]], None]]:
    """Bars on a terminal; elsewhere, a line as each task starts. Give it each task's share done."""
    from rich.console import Console
    from rich.progress import Progress, TaskID

    tasks: dict[str, TaskID] = {}
    live = sys.stderr.isatty()
    with Progress(
        console=Console(stderr=True, markup=False), transient=True, disable=not live
    ) as bars:

        def show(shares: Mapping[str, float]) -> None:
            for title, share in shares.items():
                if title not in tasks:
                    tasks[title] = bars.add_task(title.replace("[", "\\["), total=1)
                    if not live:
                        warn(f"{title}...")
                bars.update(tasks[title], completed=share)
            for title, task in tasks.items():
                bars.update(task, visible=title in shares)

        yield show


def _wrapped(cells: Sequence[Sequence[str]], title: str | None, right: Sequence[int]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    shown = Table(
        title=title,
        title_justify="left",
        title_style="bold",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
    )
    for n, header in enumerate(cells[0]):
        shown.add_column(header, justify="right" if n in right else "left", overflow="fold")
    for row in cells[1:]:
        shown.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(shown)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return "" if cell is None else printable(str(cell))


def _inert(cell: Any) -> Any:
    return (
        f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_MARKS) else cell
    )


def _plain(value: Any) -> Any:
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
