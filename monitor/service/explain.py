"""Why the headline models moved between two moments."""

import gc
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

from alerts.forecast_change import Change
from alerts.outlook import Forecasts, Outlook
from monitor import liveness
from monitor.config.schema import Config
from monitor.forecasting.forecaster import Answer
from monitor.releases.expectations import Expectations
from monitor.releases.new_prints import prints_between, with_expectation
from monitor.service.forecast import ModelRunner, open_models
from storage.print_records import Print


@dataclass(frozen=True)
class Explanation:
    start: datetime
    outlook: Outlook
    """The outlook at the later moment."""
    changes: dict[str, Change | str]
    """By role, each headline's change, or the reason why it cannot be given."""
    groups: dict[str, dict[str, Change | str]]
    """The same for each group of headlines, by model."""


def between(home: Path, config: Config, start: datetime, end: datetime) -> Explanation:
    """Return each headline's change, from one moment straight to the other.

    Stored forecasts play no part: their sum would depend on the path between the two.
    """
    headline = config.general.headline
    roles = {"recession": headline.recession, "gdp": headline.gdp}
    leading = list(filter(None, roles.values()))
    grouped = list(chain(*headline.groups.values()))
    with open_models(home, config) as runner:
        early, late = _answers(runner, leading, grouped, start, end)
        earlier = {name: answer.forecasts for name, answer in early.items()}
        outlook = runner.outlook(end, [late[name] for name in (*leading, *grouped)])
        outlook = replace(outlook, prints=_prints(runner, start, end, earlier))
    changes, groups = dict[str, Change | str](), {}
    for role, name in roles.items():
        if name is None:
            changes[role] = f"the config names no `headline.{role}` model"
        else:
            changes[role] = _change(early[name], late[name], start, end)
    for group, names in headline.groups.items():
        groups[group] = {name: _change(early[name], late[name], start, end) for name in names}
    return Explanation(start, outlook, changes, groups)


def _answers(
    runner: ModelRunner,
    leading: Sequence[str],
    grouped: Sequence[str],
    start: datetime,
    end: datetime,
) -> tuple[dict[str, Answer], dict[str, Answer]]:
    """Return each model's answer at the start, and its answer at the end as a change from that.

    A leading model that needs two slow fits has the first made on another core, and comes last.
    """
    begun, early, late = {}, {}, {}
    for name in leading:
        if _needs_two_slow_fits(runner, name, start, end):
            begun[name] = _on_another_core(runner, name, start)
    for name in sorted((*leading, *grouped), key=begun.__contains__):
        if name in begun:
            _prepare(runner, name, start, end)
        early[name] = begun[name].result() if name in begun else runner.answer(name, start)
        late[name] = runner.answer(name, end, early[name].forecasts)
    return early, late


def _prepare(runner: ModelRunner, model: str, start: datetime, end: datetime) -> None:
    """Make the later fit and split the news, both of which are kept for the answer."""
    forecaster = runner.forecaster(model)
    with suppress(Exception):  # The answer reports any error.
        snapshots = [forecaster.snapshot(forecaster.data_as_of(moment)) for moment in (start, end)]
        forecaster.model.news(forecaster.fitted(runner.fit(model, end)), *snapshots)


def _prints(runner: ModelRunner, start: datetime, end: datetime, earlier: Forecasts) -> list[Print]:
    """Return the prints between two moments, each beside what we expected of it at the first."""
    before = runner.data(start)
    expectations, found = Expectations(before, earlier), []
    for printed in prints_between(before, runner.data(end), runner.config.quoted):
        found.append(with_expectation(printed, expectations.of(printed.series)))
    return found


def _needs_two_slow_fits(runner: ModelRunner, model: str, start: datetime, end: datetime) -> bool:
    if runner.is_quick(model, start) or runner.is_quick(model, end):
        return False
    return runner.fit(model, start) != runner.fit(model, end)


def _on_another_core(runner: ModelRunner, model: str, moment: datetime) -> "Future[Answer]":
    pool = ProcessPoolExecutor(1, get_context("spawn"), gc.set_threshold, gc.get_threshold())
    answer = pool.submit(_answer, runner.config, runner.home, model, moment)
    pool.shutdown(wait=False)  # Its process ends as soon as it is done.
    return answer


def _answer(config: Config, home: Path, model: str, moment: datetime) -> Answer:
    liveness.die_with_parent()
    with open_models(home, config) as runner:
        return runner.answer(model, moment)


def _change(early: Answer, late: Answer, start: datetime, end: datetime) -> Change | str:
    """Return the change in the target that is nearest at `end`, or why there is none."""
    for answer, moment in ((early, start), (late, end)):
        if answer.run.error:
            return f"on {moment:%Y-%m-%d}, {answer.run.error}"
    after = late.forecasts[0]
    for before in early.forecasts:
        if before.target == after.target:
            return Change(before, after, after.parts)
    return f"{after.target} was not yet being forecast on {start:%Y-%m-%d}; choose closer dates"
