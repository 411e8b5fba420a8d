"""Whole processes, beside a bare query or beside Python importing the libraries that each needs."""

from datetime import date, timedelta
from functools import partial
from itertools import count

import numpy as np
import pandas as pd

from benchmarks import data
from benchmarks.measure import Row, process, python, side_by_side
from tests.processes import COMMAND, Nowcast

ALWAYS = "import click, duckdb"
CONFIGURED = f"from pydantic import BaseModel; {ALWAYS}, pandas"
WRITING = f"{CONFIGURED}, filelock, pyarrow.csv"
FITTING = (
    f"{CONFIGURED}, sklearn.neural_network, statsmodels.discrete.discrete_model, "
    "statsmodels.tsa.statespace.dynamic_factor_mq"
)
QUERY = "SELECT count(*) FROM forecasts"


def filled_home(folder):
    nowcast = Nowcast(folder / "commands", NOWCAST_MIRROR=folder / "mirror")
    if not nowcast.home.exists():
        (folder / "mirror").mkdir()
        for name, content in data.mirror().items():
            (folder / "mirror" / name).write_bytes(content)
        nowcast.first_pass = process([*COMMAND, "run", "--once"], nowcast.env)
    return nowcast


def commands(folder):
    nowcast = filled_home(folder)
    if hasattr(nowcast, "first_pass"):
        yield Row(
            "First `run --once`, with history and challengers", nowcast.first_pass, goal="60 s"
        )

    history = str(nowcast.home / "history.duckdb")
    bare_query = f"import duckdb; duckdb.connect({history!r}, True).sql({QUERY!r}).fetchall()"

    def beside(code, goal, *arguments, case="", rounds=9):
        ours = partial(process, [*COMMAND, *arguments], nowcast.env)
        timings = side_by_side(ours, partial(process, python(code)), rounds=rounds)
        return Row(f"`{arguments[0]}`{case}", *timings, goal)

    light = partial(beside, bare_query, "1.5x", rounds=25)
    yield light("status")
    yield light("sql", QUERY)
    yield light("--help")

    on_stored_fits = partial(beside, bare_query, "6x; 4x")
    yield on_stored_fits("whatif", "ads=-3", case=" of an input")
    yield on_stored_fits("whatif", "RSAFS=-1%", case=" of a print")
    yield on_stored_fits("next")
    yield on_stored_fits("explain", "--from", date.today() - timedelta(days=1))
    yield on_stored_fits("forecast")

    fitted_afresh = partial(beside, FITTING, "2x; 1.5x", rounds=5)
    yield fitted_afresh("forecast", "--as-of", "2019-06-28", case=" of a past day")
    yield fitted_afresh(
        "explain", "--from", "2019-06-10", "--to", "2019-07-10", case=" across two past fits"
    )

    goal = "1.3x; 1.1x"
    yield beside(f"{ALWAYS}, jinja2", goal, "report")
    yield beside(CONFIGURED, goal, "replay")
    yield beside(WRITING, goal, "import", folder / "mirror/DGS10.csv", "--series", "mine")
    drawing = f"{CONFIGURED}, matplotlib.figure, matplotlib.backends.backend_agg, xlsxwriter"
    yield beside(drawing, goal, "export", "--out", folder / "export", rounds=5)
    yield beside(WRITING, "", "consensus", "PAYEMS=+180k", rounds=5)
    yield beside(
        WRITING, "", "judge", "gdp", "-0.3", "--reason", "A strike", "--for", "1h", rounds=5
    )
    yield beside(WRITING, "", "restore", rounds=5)


def imports(folder):
    for rows, goal in ((100_000, "3 s"), (1_000_000, "15 s, 1 GB")):
        keys = [
            [f"S{n}" for n in range(rows // 5000)],
            pd.date_range("1980", periods=250, freq="MS"),
            pd.date_range("2010", periods=20, freq="QS"),
        ]
        table = pd.MultiIndex.from_product(keys, names=["series", "period", "vintage"]).to_frame(
            index=False
        )
        table.assign(value=np.random.default_rng(rows).normal(100, 5, rows).round(3)).to_csv(
            folder / "table.csv", index=False
        )
        homes = (folder / f"import-{rows}-{n}" for n in range(3))
        (timing,) = side_by_side(
            lambda homes=homes: process(
                [*COMMAND, "import", folder / "table.csv", "--home", next(homes)]
            ),
            rounds=3,
        )
        yield Row(f"`import` of a {rows:,}-row vintage CSV", timing, goal=goal)
    for days, columns in ((300, 3), (15_000, 40)):
        yield _workbook(folder, days, columns)


def _workbook(folder, days, columns):
    """A desk's own spreadsheet, beside a script that reads it with pandas and stores it in DuckDB."""
    path, values = (
        folder / "sheet.xlsx",
        np.random.default_rng(days).normal(100, 5, (days, columns)),
    )
    dates = pd.date_range(end="2025-12-31", periods=days, name="Date")
    pd.DataFrame(values.round(2), dates).add_prefix("series_").to_excel(path, engine="xlsxwriter")
    homes = (folder / f"sheet-{days}-{n}" for n in count())
    script = (
        "import sys, duckdb, pandas; "
        "table = pandas.read_excel(sys.argv[1], engine='calamine').melt('Date'); "
        "duckdb.connect(sys.argv[2]).execute('CREATE TABLE observations AS SELECT * FROM \"table\"')"
    )
    timings = side_by_side(
        lambda: process([*COMMAND, "import", path, "--home", next(homes)]),
        lambda: process([*python(script), path, next(homes)]),
        rounds=3,
    )
    return Row(f"`import` of a workbook of {days * columns:,} values, into a new home", *timings)
