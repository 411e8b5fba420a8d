"""What a surprise in a coming print would do to each headline, and where a rule would trip."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial
from typing import Literal

from alerts.coming_releases import ComingPrint, ComingRelease, Effect, TripPoint
from alerts.rules.base import Rule
from monitor.errors import UsageError
from monitor.forecasting.scenarios import Baseline, Trial, turning_point
from monitor.releases.expectations import Expectations
from monitor.releases.levels import next_period
from monitor.releases.scenario_prints import on_the_eve, with_prints
from monitor.releases.typed_prints import TypedPrint
from storage.market_units import MarketUnit
from storage.prints import PrintKey
from storage.release_records import CalendarEntry

FURTHEST_SURPRISE = 4
"""How far to look for a rule's trip point, in half-widths of the 80% range."""
SIDES: dict[int, Literal["above", "below"]] = {-1: "below", 1: "above"}


@dataclass(frozen=True)
class Surprises:
    """Tries each coming print on the models, alone and with all else as it stands."""

    baseline: Baseline
    expectations: Expectations
    consensus: Mapping[PrintKey, float]
    tripped: Collection[str]
    """The rules that are already tripped."""

    def of_release(self, entry: CalendarEntry) -> ComingRelease:
        config, prints = self.baseline.data.config, []
        release = config.releases.get(entry.release)
        for series in config.prints_of(release) if release else entry.series:
            values = self.baseline.data.values(series)
            if entry.period is None or values is None or not config.is_indicator(series):
                continue
            if entry.period >= next_period(values, entry.frequency):
                prints.append(self._of_print(series, entry.period, entry.series))
        with_figures = [each for each in prints if each.expectation or each.consensus is not None]
        return ComingRelease(entry, with_figures or prints[:1])

    def with_trip_points(self, release: ComingRelease) -> ComingRelease:
        """Add the prints at which rules would trip, which takes several more runs for each."""
        config, prints = self.baseline.data.config, []
        covered = set[str]()  # The trade balance's trip points stand for those of its two series.
        for each in release.prints:
            trips = [] if each.series in covered else self._trip_points(each, release.entry.series)
            prints.append(replace(each, trips=trips))
            covered.update(config.printed_from(each.series))
        return replace(release, prints=prints)

    def _of_print(self, series: str, period: date, released: Collection[str]) -> ComingPrint:
        config = self.baseline.data.config
        unit = config.unit_of(series)
        consensus = self.consensus.get((series, period, unit.name))
        try:
            expectation = on_the_eve(self.expectations, series, period).of(series)
        except UsageError:  # Nothing forecasts the periods before it.
            expectation = None
        headlines = [each.info.name for each in self.baseline.outlook.headlines]
        target_of = [name for name in headlines if config.target_of(name) == series]
        coming = ComingPrint(series, period, expectation, consensus, target_of=target_of)
        if expectation is None or expectation.low80 is None or expectation.high80 is None:
            return coming
        coming = replace(coming, step=_step(unit, expectation.high80 - expectation.low80))
        return replace(coming, effects=self._effects(coming, expectation.expected, released))

    def _beside_the_point(self, coming: ComingPrint, released: Collection[str]) -> set[str]:
        """Return the models on which a print's own effect would mislead.

        They are those whose target comes out with it. And where that is a group's target, as the
        CPI is, the target's effect on the rest of the group already counts that of its parts.
        """
        config, found = self.baseline.data.config, set()
        for name in config.models:
            if config.target_of(name) in released:
                found.add(name)
        for members in config.general.headline.groups.values():
            if not coming.target_of and found.intersection(members):
                found.update(members)
        return found

    def _effects(
        self, coming: ComingPrint, expected: float, released: Collection[str]
    ) -> list[Effect]:
        as_expected, higher = (self._trial(coming, expected + n * coming.step) for n in (0, 1))
        effects, left_out = [], self._beside_the_point(coming, released)
        for headline in self.baseline.outlook.headlines:
            name = headline.info.name
            if name in left_out or name not in self.baseline.fits:
                continue
            reads = self.baseline.data.config.models[name].model.rests_on
            if self.baseline.data.config.reads_any(reads, higher.overrides):
                low, high = as_expected.answer(name).forecasts, higher.answer(name).forecasts
                if low and high:
                    effects.append(Effect(name, low[0].target, high[0].value - low[0].value))
        return effects

    def _trip_points(self, coming: ComingPrint, released: Collection[str]) -> list[TripPoint]:
        """Return the nearest print on each side at which a rule trips, for each rule."""
        expectation = coming.expectation
        if expectation is None or expectation.high80 is None:
            return []
        trial, expected = cache(partial(self._trial, coming)), expectation.expected
        furthest = FURTHEST_SURPRISE * (expectation.high80 - expected)
        within = self.baseline.data.config.unit_of(coming.series).precision
        points = []
        for name, rule in self._rules(coming, released).items():

            def trips(value: float, rule: Rule = rule) -> bool:
                return trial(value).trips(rule)

            for sign in SIDES:
                try:
                    value = turning_point(trips, expected, expected + sign * furthest, within)
                except UsageError:  # No level prints so low.
                    continue
                if value is not None:
                    tripping_side = SIDES[-sign if trips(expected) else sign]
                    points.append(TripPoint(name, rule.title, tripping_side, value))
        return points

    def _rules(self, coming: ComingPrint, released: Collection[str]) -> dict[str, Rule]:
        """Return the rules that a print could trip alone.

        None is already tripped, or must persist, or is on a headline that the print barely moves.
        """
        outlook, rules = self.baseline.outlook, {}
        unmoved = self._beside_the_point(coming, released)
        for effect in coming.effects:
            if coming.likely_move(effect) < outlook.model(effect.model).smallest_move:
                unmoved.add(effect.model)
        changed = self.baseline.data.config.printed_from(coming.series)
        for name, rule in self.baseline.rules_on(changed).items():
            trips_at_once = getattr(rule, "persist", 1) == 1
            if trips_at_once and name not in self.tripped and unmoved.isdisjoint(rule.models):
                rules[name] = rule
        return rules

    def _trial(self, coming: ComingPrint, value: float) -> Trial:
        unit = self.baseline.data.config.unit_of(coming.series)
        typed = TypedPrint(coming.series, coming.period, value, unit, is_published=False)
        return Trial(self.baseline, with_prints(self.expectations, [typed]).data.overrides)


def _step(unit: MarketUnit, range_width: float) -> float:
    """Return the unit's round surprise, or a tenth of it and so on while that would be extreme."""
    step = unit.surprise
    while step > max(1.5 * range_width, unit.precision):
        step /= 10
    return step
