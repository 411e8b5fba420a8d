"""The series that a table offers, and the user's choice among them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sources import limits
from sources.base import SourceError
from sources.read_options import ReadOptions
from sources.tables import words
from sources.tables.block import Block
from sources.tables.cells import Array, listing, quote


@dataclass(frozen=True)
class Candidate:
    name: str
    labels: list[str]
    block: Block
    rows: Array
    columns: Array
    """Both are positions within the block."""


def candidates(block: Block, stem: str) -> Iterator[Candidate]:
    by_name = defaultdict(list)
    for position, name in enumerate(block.names):
        by_name[name].append(position)
    groups = block.groups
    limits.check_count(len(groups.names) * len(by_name), limits.MAX_SERIES, "series")
    order = np.argsort(groups.of_row, kind="stable")
    members = np.split(order, np.bincount(groups.of_row).cumsum()[:-1])
    for key, labels, rows in zip(groups.names, groups.labels, members, strict=True):
        for header, columns in by_name.items():
            idle = len(by_name) == 1 and (key or words.says(words.VALUE, [header]))
            name = ",".join(filter(None, [key, "" if idle else header])) or stem
            above = [label for column in columns for label in block.labels[column]]
            yield Candidate(name, [header, *labels, *above], block, rows, np.array(columns))


def matching(offered: list[Candidate], wanted: str) -> list[Candidate]:
    """By name; failing that by any label; failing that by comma-separated parts of labels."""
    folded = _fold(wanted)
    return (
        [each for each in offered if each.name == wanted]
        or [each for each in offered if _fold(each.name) == folded]
        or [each for each in offered if folded in map(_fold, each.labels)]
        or [each for each in offered if _parts([wanted]) <= _parts([each.name, *each.labels])]
    )


def _fold(text: str) -> str:
    return " ".join(text.casefold().split())


def _parts(labels: list[str]) -> set[str]:
    return {_fold(part) for label in labels for part in label.split(",")}


def choose(offered: list[Candidate], options: ReadOptions) -> list[Candidate]:
    found = matching(offered, options.column) if options.column else offered
    names = listing(each.name for each in found or offered)
    if not found:
        raise SourceError(
            f"it has no series {quote(options.column or '')} with values. "
            f"Set --column to one of {names}."
        )
    if len(found) > 1 and (options.column or options.series):
        narrowed = f" that match {quote(options.column)}" if options.column else ""
        raise SourceError(
            f"it has {len(found):,} series{narrowed}. Pick one with --column: {names}."
        )
    return found
