"""Derived series: arithmetic on other series, and functions that look back by date."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.indexers import BaseIndexer

LONGEST = 500
MOST_MONTHS = 1200
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}
WITHIN_A_WEEK = pd.Timedelta(days=6)
MONTHS_DIFFER_BY = pd.Timedelta(days=3)


def _lag(values: pd.Series, months: int) -> pd.Series:
    """Return the value of some months before, by date, so that a missing month shifts nothing.

    A daily or weekly series may have no value on that date, and gives its last in the week to it.
    """
    dates = values.index - pd.DateOffset(months=months)
    earlier = values.dropna().reindex(dates, method="ffill", tolerance=WITHIN_A_WEEK)
    return earlier.set_axis(values.index)


def _change(values: pd.Series, months: int) -> pd.Series:
    return values - _lag(values, months)


def _growth(values: pd.Series, months: int) -> pd.Series:
    """Return the change over some months, in percent and not annualised."""
    return 100 * (values / _lag(values, months) - 1)


def _mean(values: pd.Series, months: int) -> pd.Series:
    return _over_window(values, months, "mean")


def _low(values: pd.Series, months: int) -> pd.Series:
    return _over_window(values, months, "min")


class _MonthsBack(BaseIndexer):  # type: ignore[misc]
    """Windows from a given first row to each row. pandas' own, by month, loops in Python."""

    def get_window_bounds(
        self, num_values: int, min_periods: Any, center: Any, closed: Any, step: Any
    ) -> tuple[Any, Any]:
        return self.index_array, np.arange(1, num_values + 1)


def _over_window(values: pd.Series, months: int, statistic: str) -> pd.Series:
    """Return a statistic of the values held for the last months, once the series is that long."""
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return values.iloc[:0]
    dates = values.index
    opens_after = dates - pd.DateOffset(months=months)
    windows = _MonthsBack(dates.searchsorted(opens_after, "right"))
    # A window is whole if it opens no more than one period before the first value.
    is_whole = dates[0] - opens_after <= (dates[1] - dates[0]) + MONTHS_DIFFER_BY
    return values.rolling(windows, min_periods=1).agg(statistic)[is_whole]


FUNCTIONS = {"lag": _lag, "change": _change, "growth": _growth, "mean": _mean, "low": _low}
HELP = (
    "a formula takes series, numbers, + - * /, brackets, and the functions "
    f"{', '.join(FUNCTIONS)}, each written as in mean(SERIES, MONTHS)"
)


class Formula:
    """A checked formula. Call it with the series that it `names`."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise ValueError(f"a formula may have {LONGEST} characters; split it in two series")
        self.text = text
        self.names: list[str] = []
        try:
            self._tree = ast.parse(text.strip(), mode="eval").body
            self._evaluate(self._tree, self._note)
        except (SyntaxError, ZeroDivisionError, RecursionError):
            raise ValueError(f"cannot read `{text}`: {HELP}") from None
        if not self.names:
            raise ValueError(f"`{text}` names no series")

    def __call__(self, series: Mapping[str, pd.Series]) -> pd.Series:
        result = self._evaluate(self._tree, series.__getitem__)
        return result[np.isfinite(result)].sort_index()

    def _note(self, name: str) -> pd.Series:
        if name not in self.names:
            self.names.append(name)
        return pd.Series(index=pd.DatetimeIndex([]), dtype=float)

    def _evaluate(self, node: ast.expr, look_up: Callable[[str], pd.Series]) -> Any:
        match node:
            case ast.Name(id=name) | ast.Constant(value=str(name)):
                return look_up(name)
            case ast.Constant(value=int(number) | float(number)):
                return number
            case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self._evaluate(operand, look_up))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
                return OPERATORS[type(op)](
                    self._evaluate(left, look_up), self._evaluate(right, look_up)
                )
            case ast.Call(
                func=ast.Name(id=name), args=[inner, ast.Constant(value=int(months))], keywords=[]
            ) if name in FUNCTIONS:
                fewest = 0 if name == "lag" else 1
                if not fewest <= months <= MOST_MONTHS:
                    raise ValueError(f"`{name}` takes from {fewest} to {MOST_MONTHS} months")
                values = self._evaluate(inner, look_up)
                if isinstance(values, pd.Series):
                    return FUNCTIONS[name](values, months) if len(values) else values
        raise ValueError(f"cannot read `{ast.unparse(node)}`: {HELP}")
