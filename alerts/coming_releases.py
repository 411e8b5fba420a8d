"""A coming release: the prints that we expect, and what a surprise in each would do."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from storage.print_records import Expectation
from storage.release_records import CalendarEntry


class Effect(NamedTuple):
    """What a print one step above our expectation does to one headline model."""

    model: str
    target: str
    change: float


class TripPoint(NamedTuple):
    """The print beyond which a rule would trip."""

    rule: str
    title: str
    side: Literal["above", "below"]
    value: float


@dataclass(frozen=True)
class ComingPrint:
    """One print of a coming release. Its figures are in the series' market unit."""

    series: str
    period: date
    expectation: Expectation | None
    consensus: float | None = None
    step: float = 1.0
    """A round amount of surprise, of about the size that is usual."""
    effects: Sequence[Effect] = ()
    trips: Sequence[TripPoint] = ()
    target_of: Sequence[str] = ()
    """The headline models that forecast this very print."""

    def likely_move(self, effect: Effect) -> float:
        """Return how far a print at the edge of our 80% range would move a headline."""
        expectation = self.expectation
        if expectation is None or expectation.low80 is None or expectation.high80 is None:
            return 0.0
        return abs(effect.change) * (expectation.high80 - expectation.low80) / 2 / self.step


@dataclass(frozen=True)
class ComingRelease:
    entry: CalendarEntry
    prints: Sequence[ComingPrint] = ()
    """Empty on a date that only revises, and for a release with no published indicator."""

    @property
    def has_target(self) -> bool:
        """Whether it publishes what a headline forecasts."""
        return any(coming.target_of for coming in self.prints)

    def likely_moves(self) -> dict[str, float]:
        """Return, by headline model, the largest move that one of its prints could well make."""
        moves: dict[str, float] = {}
        for coming in self.prints:
            for effect in coming.effects:
                moves[effect.model] = max(moves.get(effect.model, 0.0), coming.likely_move(effect))
        return moves
