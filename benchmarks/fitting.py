"""The worker's slow jobs, with libraries already loaded on both sides."""

import multiprocessing
import warnings
from dataclasses import replace

from benchmarks import data
from benchmarks.baselines import cron_alert, loops
from benchmarks.commands import filled_home
from benchmarks.measure import Row, call, process, python, side_by_side
from models.base import Snapshot
from models.growth.arima import Arima
from models.papers.single_vintage import SingleVintage
from monitor.clock import utc_now
from monitor.config.load import load
from monitor.pipeline.jobs import FillHistory
from tests.processes import COMMAND
from tests.standins import Publishers

ONE_WORKER = """
import sys
from pathlib import Path
from monitor.clock import utc_now
from monitor.config.load import load
from monitor.pipeline.jobs import FillHistory
for name in ("probit", "network"):
    FillHistory(load(Path(sys.argv[1])), Path(sys.argv[2]), name, "", utc_now()).run()
"""
"""Run apart for its memory, since this process holds the baselines' too."""


def history(folder):
    home, config = filled_home(folder).home, load(data.CONFIG)
    with Publishers(data.mirror()) as publishers:
        inputs, recessions = cron_alert.download(publishers.url)
    jobs = [FillHistory(config, home, name, "", utc_now()) for name in ("probit", "network")]

    def in_two_processes():
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.map(FillHistory.run, jobs)

    one, two, loop = side_by_side(
        lambda: call(lambda: [job.run() for job in jobs]),
        lambda: call(in_two_processes),
        lambda: call(lambda: loops.weekly_history(inputs, recessions)),
        rounds=3,
    )
    worker = process([*python(ONE_WORKER), data.CONFIG, home])
    one, two = (replace(timing, peak_mb=worker.peak_mb) for timing in (one, two))
    yield Row(
        "Weekly history with SHAP, two workers, as in `run --once`", two, loop, "2x; 5x faster"
    )
    yield Row("The same with one worker, as in the daemon", one, loop, "2x; 5x faster")


def arima(folder):
    """Each side searches p and q from 0 to 3 at every origin, and forecasts four quarters."""
    import pmdarima

    model, gdp = Arima(series="GDPC1", since=1997, outlier_limit=0), data.indicators()["GDPC1"]
    origins = [Snapshot(day, {"GDPC1": gdp.loc[:day]}) for day in gdp.index[-40:-12:2]]
    differences = {}

    def ours():
        for known in origins:
            fit = model.fit(SingleVintage(known))
            model.forecast(fit, known)
            differences[known.day] = fit.order[1] - 1

    def theirs():
        grid = {
            "start_p": 0,
            "start_q": 0,
            "max_p": 3,
            "max_q": 3,
            "max_order": None,
            "stepwise": False,
        }
        for known in origins:
            growth = model.trainable(model.target.log_growth(known)).to_numpy()
            pmdarima.auto_arima(
                growth, d=differences[known.day], seasonal=False, error_action="ignore", **grid
            ).predict(4)

    with warnings.catch_warnings(action="ignore"):
        timing, baseline = side_by_side(lambda: call(ours), lambda: call(theirs), rounds=3)
    scoring = ["evaluate", "growth", "--model", "arima", "--from", "2015-01-01", "--jobs", "1"]
    timing = replace(timing, peak_mb=process([*COMMAND, *scoring], filled_home(folder).env).peak_mb)
    yield Row("ARIMA order search over rolling origins", timing, baseline, "2x; 4x faster")
