"""Recession models at each month's end, scored on the months that they all answered."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime
from functools import partial

import pandas as pd

from models.evaluation_tables import Study
from models.recession.months import within
from models.recession.scoring import BLOCK_MONTHS, Record
from monitor.clock import end_of
from monitor.errors import UsageError
from monitor.evaluation import recession_figures
from monitor.evaluation.backtest import Backtest
from monitor.evaluation.notes import failure_notes, timing_note
from monitor.evaluation.result import Drawing, Result
from monitor.forecasting.scoring import recession_flags
from monitor.forecasting.weekly_history import History

DEFAULT_START = date(1985, 1, 1)


def evaluate(backtest: Backtest, latest_week: bool = False) -> Result:
    models = backtest.config.recession_models
    names = backtest.chosen(list(models), list(models), "recession")
    flags = {}
    for id in {models[name].recessions for name in names}:
        flags[id] = recession_flags(backtest.data_as_of(id))
    moments = {}
    for name in names:
        model = models[name]
        moments[name] = _month_ends(backtest, within(flags[model.recessions], model.horizon_months))
        if not latest_week:
            backtest = backtest.with_settings(name, **dict(model.reading_by_month()))
    histories = backtest.run(moments)
    questions: dict[tuple[str, int, str], dict[str, History]] = defaultdict(dict)
    for name, history in histories.items():
        model = models[name]
        heading = model.unit.capitalize() + (f" ({model.recessions})" if len(flags) > 1 else "")
        if history.forecasts:
            questions[heading, model.horizon_months, model.recessions][name] = history
    records = {
        heading: Record(_side_by_side(group), flags[id], horizon)
        for (heading, horizon, id), group in questions.items()
    }
    return _result(records, backtest.seed, _notes(histories, latest_week))


def _month_ends(backtest: Backtest, labels: pd.Series) -> list[datetime]:
    first = pd.Period(backtest.start or DEFAULT_START, "M")
    last = pd.Period(backtest.end or backtest.now, "M")
    months = labels.loc[first:last].index
    if months.empty:
        raise UsageError(
            f"no month from {first} to {last} has a known outcome yet. Choose an earlier --from."
        )
    return [end_of(month.end_time.date()) for month in months]


def _side_by_side(histories: Mapping[str, History]) -> pd.DataFrame:
    columns = {}
    for name, history in histories.items():
        columns[name] = {pd.Period(each.as_of, "M"): each.value for each in history.forecasts}
    said = pd.DataFrame(columns).dropna()
    if said.empty:
        raise UsageError(f"{', '.join(histories)} share no month. Score each with --model.")
    return said.sort_index()


def _result(records: Mapping[str, Record], seed: int, notes: list[str]) -> Result:
    tables: dict[str, pd.DataFrame] = {}
    drawings: dict[str, Drawing] = {}
    spans = []
    for heading, record in records.items():
        months = record.said.index
        spans.append(f"{heading}: {len(months)} months, {months[0]} to {months[-1]}.")
        tables |= {
            f"{heading}: scores": record.scores(seed),
            f"{heading}: by span": record.by_span(),
            f"{heading}: readings above 75%": record.high_readings().reset_index(),
            f"{heading}: months of warning": record.lead_times(),
            f"{heading}: false alarms": record.false_alarms(),
            f"{heading}: calibration": record.calibration(),
        }
        drawings |= {
            f"{heading}: probabilities": partial(recession_figures.probabilities, record),
            f"{heading}: calibration": partial(recession_figures.calibration, record),
        }
    study = Study("Recession models on an expanding window", tables, (*spans, *notes))
    return Result("recession", study, drawings)


def _notes(histories: Mapping[str, History], latest_week: bool) -> list[str]:
    reading = "latest week" if latest_week else "mean for the newest month"
    return [
        timing_note(histories),
        f"Each forecast is made at a month's end, from each input's {reading} as published by "
        "then, and a fit that knew only settled labels. An alarm is a reading above 50%.",
        f"Low and high are the central 90% of a bootstrap in blocks of up to {BLOCK_MONTHS} "
        "months. `Brier less first` compares with the table's first model: below 0 is better.",
        *failure_notes(histories),
    ]
