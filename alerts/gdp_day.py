"""Notices of a first print, and of a revision to history."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import Event

BROAD_REVISION_PERIODS = 4
NOTICEABLE_POINTS = 0.05
MOST_PRINTS = 3


@dataclass(frozen=True)
class Outcome:
    value: float
    category: str


def notices(
    outlook: Outlook,
    model: str,
    before: Mapping[str, Outcome],
    after: Mapping[str, Outcome],
    last_call: Callable[[str], float | None],
) -> list[Event]:
    """What a release of the model's target did to the published record, by period."""
    printed = [target for target in after if before and target > max(before)][-MOST_PRINTS:]
    prints = [_print(outlook.models[model].unit, t, after[t], last_call(t)) for t in printed]
    return _first_print(model, prints) + _revision(before, after)


def _print(unit: str, target: str, outcome: Outcome, call: float | None) -> tuple[str, str]:
    """A first print in words, and our call of it."""
    growth = formatting.signed(outcome.value)
    came_in = f"{target} GDP came in at {growth}% {unit} ({outcome.category})"
    if call is None:
        return came_in, "we had no call"
    return came_in, f"our last call was {formatting.signed(call)}%"


def _first_print(model: str, prints: Sequence[tuple[str, str]]) -> list[Event]:
    if not prints:
        return []
    *earlier, (came_in, call) = prints
    missed = "\n".join(f"Also new to us: {'; '.join(each)}." for each in reversed(earlier))
    # Its subject is the model, so the message goes on to explain the next quarter.
    return [
        Event("fired", call, model, subject=came_in, detail=missed or None, notice="gdp_release")
    ]


def _revision(before: Mapping[str, Outcome], after: Mapping[str, Outcome]) -> list[Event]:
    pairs = {target: (before[target], now) for target, now in after.items() if target in before}
    revised = [
        t for t, (old, new) in pairs.items() if abs(new.value - old.value) >= NOTICEABLE_POINTS
    ]
    recategorised = [
        f"{target}: {old.category} ({formatting.signed(old.value, 2)}%) is now "
        f"{new.category} ({formatting.signed(new.value, 2)}%)"
        for target, (old, new) in pairs.items()
        if old.category != new.category
    ]
    if len(revised) < BROAD_REVISION_PERIODS and not recategorised:
        return []
    span = (
        f" in {formatting.count(len(revised), 'period')}, back to {revised[0]}" if revised else ""
    )
    detail = "\n".join(reversed(recategorised)) or "No period changed category."
    return [Event("fired", f"GDP growth was revised{span}", detail=detail, notice="gdp_revision")]
