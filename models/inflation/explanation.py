"""Why a month's forecast is what it is, and what it rests on where a month was skipped."""

from collections.abc import Mapping

from models.inflation.aggregation import Accounts, Path, Shares
from models.inflation.prices import QUARTER, YEAR

OTHER_PRICES = "other prices"


def contributions(
    target: str, paths: Mapping[str, Path], weights: Shares, month: int
) -> dict[str, float]:
    """Return how far each index takes a month's forecast from the target's 12-month mean.

    An index that is not yet out is shown as its parts, and what they leave is in `OTHER_PRICES`.
    """
    named = {}
    for id, weight in weights.items():
        path = paths[id]
        if id != target and (month <= path.prices.last or not path.weights):
            named[id] = weight * path.above_usual(month)
    return {**named, OTHER_PRICES: paths[target].above_usual(month) - sum(named.values())}


def skipped_month_notes(accounts: Accounts, target: str, month: int) -> tuple[str, ...]:
    """Return a sentence for each skipped month that one of this month's figures rests on."""
    months, notes = accounts.months, []
    own = accounts.prices[target]
    lacking: dict[int, list[str]] = {}
    for id, prices in accounts.prices.items():
        for skipped in prices.skipped:
            if own.last - QUARTER < skipped <= month:
                lacking.setdefault(skipped, []).append(id)
    for skipped, ids in sorted(lacking.items()):
        notes.append(
            f"{months.name(skipped)} was not published for {', '.join(sorted(ids))}, so the "
            "change across it is spread evenly over the months"
        )
    quarter_start = months.quarter_start(month)
    for skipped in own.skipped:
        basis = (
            f"rests on an estimate of {target} for {months.name(skipped)}, which was not "
            "published: an even path between the months on either side"
        )
        if skipped == month - YEAR:
            notes.append(f"The change on the year {basis}")
        if skipped >= quarter_start - QUARTER:
            notes.append(f"The quarter's rate {basis}")
    return tuple(notes)
