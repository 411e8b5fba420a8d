"""What a backtest or a paper's rerun reports."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Study:
    title: str
    tables: Mapping[str, pd.DataFrame]
    """By heading, in reading order. Row labels are ordinary columns; NaN means no such figure."""
    notes: tuple[str, ...] = ()
