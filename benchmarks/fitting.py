"""The worker's slow jobs, with libraries already loaded on both sides."""

import pickle
import warnings
from dataclasses import replace

from benchmarks import data
from benchmarks.baselines import cron_alert, loops
from benchmarks.commands import filled_home
from benchmarks.measure import Row, call, process, python, side_by_side
from models.base import Snapshot
from models.growth.arima import Arima
from models.papers.single_vintage import SingleVintage
from monitor.config.load import load
from monitor.pipeline.jobs import every_history, sharing_fits
from storage.archive import Archive
from storage.history import read
from tests.processes import COMMAND
from tests.standins import Publishers

ONE_WORKER = """
import pickle, sys
for job in pickle.load(open(sys.argv[1], "rb")):
    job.run()
"""
"""Run apart for its memory, since this process holds the baselines' too."""


def history(folder):
    """Every weekly history that the packaged config fills, in one worker, as in the daemon."""
    home, config = filled_home(folder).home, load(data.CONFIG)
    with Publishers(data.mirror()) as publishers:
        inputs, recessions = cron_alert.download(publishers.url)
        lenses = loops.lens_inputs(publishers.url)
    with read(home) as db:
        jobs = every_history(config, home, db, Archive(db))
    odds = [job for job in jobs if job.subject in config.recession_models]
    prices = [job for job in jobs if job.subject not in config.recession_models]
    assert [job.subject for job in odds] == ["recession_pool", "probit", "network"]

    def fill(jobs):
        return call(lambda: [job.run() for job in sharing_fits(jobs)])

    def with_memory(timing, jobs):
        (folder / "jobs").write_bytes(pickle.dumps(sharing_fits(jobs)))
        return replace(timing, peak_mb=process([*python(ONE_WORKER), folder / "jobs"]).peak_mb)

    ours, loop, inflation = side_by_side(
        lambda: fill(odds),
        lambda: call(lambda: loops.weekly_history(inputs, lenses, recessions)),
        lambda: fill(prices),
        rounds=3,
    )
    path = "Weekly history of the pool, probit and network with SHAP, one worker"
    yield Row(path, with_memory(ours, odds), loop, "4x; 8x faster")
    # No library has this model, so there is no plain loop to set beside it.
    yield Row("Weekly history of the inflation nowcasts", with_memory(inflation, prices))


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
