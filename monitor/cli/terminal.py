"""What is drawn with rich: progress bars, and tables that wrap to fit a terminal."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import Progress, TaskID
from rich.table import Table

from alerts.formatting import printable


@contextmanager
def progress() -> Iterator[Callable[[Mapping[str, float]], None]]:
    """Give a function that shows progress, given the share done of each task by its title.

    It draws bars on a terminal. Elsewhere it prints a line as each task starts.
    """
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
                        print(printable(f"{title}..."), file=sys.stderr, flush=True)
                bars.update(tasks[title], completed=share)
            for title, task in tasks.items():
                bars.update(task, visible=title in shares)

        yield show


def print_table(cells: Sequence[Sequence[str]], title: str | None, right: Sequence[int]) -> None:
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
