"""Users' own files become tidy series. `reader` takes a file through these steps, in order:

    file_formats  bytes become a `sheet` of texts, each with a kind known by `cell_patterns`
    date_columns  which columns tell time, and the period of each row (by `dates`, `month_names`)
    layout        which columns hold values, labels and vintages (by `headers`)
    unpivot       each cell gets its series, period and vintage (by `year_by_month`, `vintages`)
    left_out      each figure that is not stored gets a reason, or the file is refused
    series        the chosen cells get their values (by `numbers`) and their frequency

Time that runs across is handled by turning the sheet, so every step sees it run down.
"""

from sources.limits import read_bytes
from sources.read_options import ReadOptions
from sources.tables.reader import Table, read_table

__all__ = ["ReadOptions", "Table", "read_bytes", "read_table"]
