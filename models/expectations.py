"""What a model expects an input to print next."""

from datetime import date
from typing import NamedTuple, Protocol, runtime_checkable

from models.base import Snapshot


class ExpectedLevel(NamedTuple):
    """A series' first unpublished value and its 80% range, in the publisher's unit."""

    period: date
    level: float
    low80: float
    high80: float


@runtime_checkable
class ExpectsInputs(Protocol):
    """A model that forecasts its inputs on the way to its target."""

    def expect(self, known: Snapshot) -> dict[str, ExpectedLevel]:
        """Return the next value of each input that it forecasts, by series."""
