"""The modules that are slow to import. Each is loaded on first use, as in `lazy.pandas.Series`."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import babel
    import numpy
    import pandas
    from babel import dates as babel_dates
    from babel import localedata
    from pyarrow import parquet

    from sources import alfred, fred_api, fred_csv, tables, workbook
    from sources.calendars import ics as calendar_ics
    from sources.calendars import table as calendar_table

__all__ = ["alfred", "calendar_ics", "calendar_table", "fred_api", "fred_csv", "tables", "workbook"]
__all__ += ["babel", "babel_dates", "localedata", "numpy", "pandas", "parquet"]
_PATHS = {
    "babel": "babel",
    "babel_dates": "babel.dates",
    "calendar_ics": "sources.calendars.ics",
    "calendar_table": "sources.calendars.table",
    "localedata": "babel.localedata",
    "numpy": "numpy",
    "pandas": "pandas",
    "parquet": "pyarrow.parquet",
}


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(name)
    return import_module(_PATHS.get(name, f"sources.{name}"))
