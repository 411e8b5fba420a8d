"""The modules that are slow to import. Each is loaded on first use, as in `late.pandas.Series`."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy
    import pandas

    from sources import alfred, fred_api, fred_csv, tables, workbook

__all__ = ["alfred", "fred_api", "fred_csv", "numpy", "pandas", "tables", "workbook"]
_LIBRARIES = ("numpy", "pandas")


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(name)
    return import_module(name if name in _LIBRARIES else f"sources.{name}")
