"""The pooled headline: our own nowcast, moved halfway toward a peer's such as GDPNow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import pandas as pd
from pydantic import model_validator

from models.base import Forecast, Model, News, Reading, RealTimeData, Snapshot, categorise
from models.growth.base import TargetModel
from models.growth.gdp.nowcast import GdpNowcast, NowcastFit
from models.growth.gdp.weights import mean_error_of, ranges

PEER_WEIGHT = 0.5
OLDEST_DAYS = 14
ERROR_RATIO = 0.9
"""The pool's error as a share of ours, for two equal forecasters whose errors correlate 0.6."""


class PeerUpdate(NamedTuple):
    """A peer's latest call, and everything that was known when it was made."""

    quarter: str
    value: float
    known: Snapshot


@dataclass(frozen=True)
class SnapshotWithPeer(Snapshot):
    """A snapshot with the peer's last update, if there is a recent one."""

    update: PeerUpdate | None = None


class PooledGdp(TargetModel):
    """Our call now, plus half of the gap between the peer and us at the peer's last update.

    So a release moves it at once and in full, and does not move it again when the peer catches up.
    """

    slow: ClassVar[bool] = True
    member_kinds: ClassVar[tuple[str, ...]] = ("gdp_nowcast",)

    series: str = ""
    """Taken from `own`, as are `band` and `refit`."""
    own: str
    """The name of our own model, of kind `gdp_nowcast`."""
    peer: str = "GDPNOW"
    """The peer's series: one value a quarter, overwritten at each update."""
    nowcast: GdpNowcast
    """Filled in from `own` when the config is loaded."""

    @model_validator(mode="before")
    @classmethod
    def _follow_own_model(cls, given: dict[str, Any]) -> dict[str, Any]:
        nowcast = GdpNowcast.model_validate(given.get("nowcast", {}))
        shared = nowcast.model_dump(include={"series", "band", "refit"})
        for key, value in shared.items():
            if given.get(key, value) != value:
                raise ValueError(f"{key} comes from the model named by `own`: set it there")
        return given | shared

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

    @property
    def reads(self) -> tuple[str, ...]:
        return (*self.nowcast.reads, self.peer)

    @property
    def terms(self) -> tuple[str, ...]:
        return (*self.nowcast.terms, self.peer)

    @property
    def measures(self) -> tuple[str, ...]:
        return (*self.nowcast.measures, "own", "peer", "peer_gap", "peer_weight")

    def last_update_day(self, past: RealTimeData) -> pd.Timestamp | None:
        """Return the day of the peer's last true vintage, unless that is too old to use."""
        days = past.vintage_days(self.peer)
        if not days or (past.day - days[-1]).days > OLDEST_DAYS:
            return None
        return days[-1]

    def with_peer(self, known: Snapshot, past: RealTimeData) -> SnapshotWithPeer:
        """Add the peer's last update to a snapshot, which may be a scenario that `past` is not."""
        day, update = self.last_update_day(past), None
        if day is not None and self.peer in known.series and self.peer not in known.pseudo:
            calls = known.series[self.peer]
            quarter = str(calls.index[-1].to_period("Q"))
            update = PeerUpdate(quarter, float(calls.iloc[-1]), past.at_last_change(self.peer))
        return SnapshotWithPeer(known.day, known.series, known.pseudo - {self.peer}, update)

    def fit(self, past: RealTimeData) -> NowcastFit:
        return self.nowcast.fit(past)

    def forecast(self, fit: NowcastFit, known: Snapshot) -> list[Forecast]:
        update, gaps = _update_in(known), self._gaps(fit, known)
        forecasts = []
        for own in self.nowcast.forecast(fit, known):
            if update and own.target in gaps:
                forecasts.append(self._pooled(own, update, gaps[own.target]))
            else:
                measures = {**own.measures, "own": own.value, "peer_weight": 0.0}
                forecasts.append(replace(own, measures=measures))
        return forecasts

    def news(self, fit: NowcastFit, before: Snapshot, after: Snapshot) -> dict[str, list[News]]:
        """Return our own model's news, and the change in the gap as the peer's."""
        split = dict(self.nowcast.news(fit, before, after))
        was, now, update = self._gaps(fit, before), self._gaps(fit, after), _update_in(after)
        for target, parts in split.items():
            change = PEER_WEIGHT * (now.get(target, 0.0) - was.get(target, 0.0))
            if change:
                actual = update.value if update and target in now else None
                split[target] = [*parts, News(self.peer, "new_data", change, actual=actual)]
        return split

    def _gaps(self, fit: NowcastFit, known: Snapshot) -> dict[str, float]:
        """Return the peer's call less ours at the time of its update, under that quarter's name."""
        update = _update_in(known)
        if update is None or self.series not in update.known.series:
            return {}
        ours = self.nowcast.values(fit, update.known)
        if update.quarter not in ours:
            return {}
        return {update.quarter: update.value - ours[update.quarter]}

    def _pooled(self, own: Forecast, update: PeerUpdate, gap: float) -> Forecast:
        value, day = own.value + PEER_WEIGHT * gap, update.known.day
        pool = {"own": own.value, "peer": update.value, "peer_gap": gap, "peer_weight": PEER_WEIGHT}
        mean_error = ERROR_RATIO * mean_error_of(own.measures)
        note = (
            f"This takes in {self.peer}, {update.value:+.1f}% on {day.day} {day:%b}. "
            f"Our own model alone says {own.value:+.1f}%."
        )
        return replace(
            own,
            value=value,
            contributions={**own.contributions, self.peer: PEER_WEIGHT * gap},
            readings={
                self.peer: Reading(update.value, pd.Period(update.quarter).start_time.date())
            },
            measures={**own.measures, **ranges(value, mean_error), **pool},
            category=categorise(value, self.band),
            notes=(note, *own.notes),
        )


def _update_in(known: Snapshot) -> PeerUpdate | None:
    return known.update if isinstance(known, SnapshotWithPeer) else None
