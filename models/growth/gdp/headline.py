"""Our own nowcast and the pooled one as the config names them, sharing one fit and its results."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from models.base import Forecast, Model, News, Snapshot
from models.growth.gdp.nowcast import GdpNowcast, NowcastFit
from models.growth.gdp.pooled import PooledGdp
from models.sharing import shared


class SharedNowcast(GdpNowcast):
    """The GDP nowcast, which keeps its last results for the pool that is made of it."""

    @shared
    def forecast(self, fit: NowcastFit, known: Snapshot) -> list[Forecast]:
        return super().forecast(fit, known)

    @shared
    def news(self, fit: NowcastFit, before: Snapshot, after: Snapshot) -> dict[str, list[News]]:
        return super().news(fit, before, after)

    @shared
    def growth_by_quarter(self, fit: NowcastFit, known: Snapshot) -> dict[str, float]:
        return super().growth_by_quarter(fit, known)

    def _values(self, fit: NowcastFit, known: Snapshot) -> dict[str, float]:
        """Skip the kept results: the steps of a split of news never come again."""
        return super().growth_by_quarter(fit, known)


class GdpPool(PooledGdp):
    """The pooled nowcast, made of the configured model that `own` names."""

    member_kinds: ClassVar[tuple[str, ...]] = ("gdp_nowcast",)

    @classmethod
    def with_members(
        cls, table: dict[str, Any], named: Callable[[str, Any], Model]
    ) -> dict[str, Any]:
        return table | {"nowcast": named("own", table.get("own"))}

    @property
    def made_of(self) -> Mapping[str, Model]:
        return {self.own: self.nowcast}

    @property
    def peers(self) -> tuple[str, ...]:
        return (self.peer,)

    def member_values(self, measures: Mapping[str, float]) -> dict[str, float]:
        return {self.own: measures["own"]}

    def fit_from(self, fit_member: Callable[[str], Any]) -> Any:
        return fit_member(self.own)
