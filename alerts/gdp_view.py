"""A GDP forecast's parts: our own model's call, its components, and whether it takes in a peer."""

from dataclasses import dataclass

from storage.records import ForecastRecord, ModelInfo


@dataclass(frozen=True)
class Component:
    """One row of the GDP table."""

    name: str
    contribution: float
    growth: float | None
    """Annualised. None for inventories, and for a component that has no data of its own."""
    change: float | None
    """For inventories, the change in investment, in the series' chained dollars."""


def own_call(forecast: ForecastRecord) -> float:
    """Return our own model's call, which is the forecast itself unless it takes in a peer's."""
    return forecast.measures.get("own", forecast.value)


def takes_in_peer(forecast: ForecastRecord) -> bool:
    return "peer" in forecast.measures


def peer_came_or_went(before: ForecastRecord, after: ForecastRecord) -> bool:
    return takes_in_peer(before) != takes_in_peer(after)


def peer_basis(forecast: ForecastRecord) -> str:
    """Return a name for the target and the peer's call, which changes when either does."""
    return f"{forecast.target} {forecast.measures.get('peer')}"


def private_final_sales(forecast: ForecastRecord) -> float | None:
    """Return the growth of final sales to private domestic purchasers, if the model gives it."""
    return forecast.measures.get("private_final_sales_growth")


def components(forecast: ForecastRecord, info: ModelInfo) -> list[Component]:
    """Return the components, which add up to our own call, or nothing if the model has none."""
    rows, measured = [], False
    for name, contribution in forecast.contributions.items():
        if name not in info.takes_in:
            stem = name.replace(" ", "_")
            growth = forecast.measures.get(f"{stem}_growth")
            change = forecast.measures.get(f"{stem}_change")
            rows.append(Component(name, contribution, growth, change))
            measured |= growth is not None
    return rows if measured else []
