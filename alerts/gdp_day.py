"""Notices of a first print, and of a revision to history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import Event

BROAD_REVISION_PERIODS = 4
NOTICEABLE_POINTS = 0.05


@dataclass(frozen=True)
class Outcome:
    value: float
    category: str


def notices(
    outlook: Outlook, model: str, before: Mapping[str, Outcome], after: Mapping[str, Outcome]
) -> list[Event]:
    """What a release of the model's target did to the published record, by period."""
    printed = [target for target in after if before and target > max(before)]
    return _first_prints(outlook, model, printed[-3:], after) + _revision(before, after)


def _first_prints(
    outlook: Outlook, model: str, printed: Sequence[str], after: Mapping[str, Outcome]
) -> list[Event]:
    if not printed:
        return []
    calls = {f.target: f for f in outlook.forecasts.get(model, ()) if f.as_of < outlook.now}
    unit = outlook.models[model].unit

    def came_in(target: str) -> str:
        outcome = after[target]
        growth = formatting.signed(outcome.value)
        return f"{target} GDP came in at {growth}% {unit} ({outcome.category})"

    def our_call(target: str) -> str:
        call = calls.get(target)
        return f"our last call was {formatting.signed(call.value)}%" if call else "we had no call"

    *earlier, newest = printed
    missed = "\n".join(f"Also new to us: {came_in(t)}; {our_call(t)}." for t in reversed(earlier))
    # Its subject is the model, so the message goes on to explain the next quarter.
    return [Event("fired", our_call(newest), model, subject=came_in(newest), detail=missed or None)]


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
    return [Event("fired", f"GDP growth was revised{span}", detail=detail)]
