"""Users' own files become tidy series.

`formats` makes a `grid` of texts, `layout` works out what its rows and columns are, `choice` picks
among the series on offer, and `series` reads their values.
"""

from sources.limits import read_bytes
from sources.read_options import Frequency, ReadOptions
from sources.tables.reader import Table, read_table

__all__ = ["Frequency", "ReadOptions", "Table", "read_bytes", "read_table"]
