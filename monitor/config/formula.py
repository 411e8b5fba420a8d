"""Derived series: arithmetic on other series, over the periods that they all have."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

LONGEST = 500
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}
HELP = "a formula takes series, numbers, + - * /, brackets, and lag(SERIES, MONTHS)"


class Formula:
    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise ValueError(f"a formula may have {LONGEST} characters; split it in two series")
        self.text = text
        try:
            self._tree = ast.parse(text.strip(), mode="eval").body
            self.names: list[str] = []
            self._evaluate(self._tree, self._note)
        except (SyntaxError, ZeroDivisionError, RecursionError):
            raise ValueError(f"cannot read `{text}`: {HELP}") from None
        if not self.names:
            raise ValueError(f"`{text}` names no series")

    def __call__(self, series: Mapping[str, pd.Series]) -> pd.Series:
        result = self._evaluate(self._tree, series.__getitem__)
        return result[np.isfinite(result)].sort_index()

    def _note(self, name: str) -> pd.Series:
        self.names += [name] * (name not in self.names)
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
                func=ast.Name(id="lag"), args=[inner, ast.Constant(value=int(months))]
            ) if months <= 1200:
                values = self._evaluate(inner, look_up)
                if isinstance(values, pd.Series):
                    return _lagged(values, months)
        raise ValueError(f"cannot read `{ast.unparse(node)}`: {HELP}")


def _lagged(values: pd.Series, months: int) -> pd.Series:
    """By date, so that a missing month shifts nothing."""
    earlier = values.reindex(values.index - pd.DateOffset(months=months))
    return earlier.set_axis(values.index)
