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

from alerts.words import columns, printable

FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")
WIDTH_IN_A_PIPE = 200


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
    for n, header in enumerate(headers):
        shown.add_column(
            printable(header), justify="right" if n in right else "left", overflow="fold"
        )
    for row in found:
        shown.add_row(*("" if cell is None else printable(str(cell)) for cell in row))
    width = None if sys.stdout.isatty() else WIDTH_IN_A_PIPE
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    console.print(shown)
    console.print()


def rows(headers: Sequence[str], found: Sequence[Sequence[Any]]) -> None:
    """A query's result. Plain text, since a rich table takes seconds for a long series."""
    cells = [
        ["" if c is None else f"{c:.10g}" if isinstance(c, float) else str(c) for c in row]
        for row in found
    ]
    numeric = [
        n
        for n in range(len(headers))
        if any(isinstance(row[n], int | float | Decimal) for row in found[:100])
    ]
    widths = [max(map(len, column)) for column in zip(headers, *cells, strict=True)]
    if any("\n" in cell for row in cells for cell in row):
        table(headers, cells, right=numeric)
    else:
        say(columns([headers, ["-" * width for width in widths], *cells], numeric))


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
