"""Whole processes, beside Python importing the libraries that each needs."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from benchmarks import data
from benchmarks.measure import Row, process, python, side_by_side
from tests.processes import COMMAND, Nowcast

ALWAYS = "import click, duckdb"
CONFIGURED = f"from pydantic import BaseModel; {ALWAYS}, pandas"
MODELLING = f"{CONFIGURED}, sklearn.neural_network, statsmodels.tsa.statespace.dynamic_factor_mq"
FITTING = f"{MODELLING}, statsmodels.discrete.discrete_model, shap"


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

    def beside(arguments, code, goal, rounds, case=""):
        ours, theirs = [*COMMAND, *arguments], python(code)
        timings = side_by_side(
            lambda: process(ours, nowcast.env), lambda: process(theirs), rounds=rounds
        )
        return Row(f"`{arguments[0]}`{case}", *timings, goal)

    query = "SELECT count(*) FROM forecasts"
    one_query = f"import duckdb; duckdb.connect({str(nowcast.home / 'history.duckdb')!r}, True).sql({query!r}).fetchall()"
    for arguments in (["status"], ["sql", query], ["--help"]):
        yield beside(arguments, one_query, "2.5x; 1.5x", 9)
    for arguments, code in (
        (["explain", "--from", date.today() - timedelta(days=1)], MODELLING),
        (["whatif", "ads=-3"], MODELLING),
        (["whatif", "RSAFS=-1%"], MODELLING),
        (["next"], MODELLING),
        (["forecast"], MODELLING),
        (["report"], f"{ALWAYS}, jinja2"),
        (["export", "--out", folder / "export"], f"{MODELLING}, matplotlib.figure, xlsxwriter"),
        (["replay"], CONFIGURED),
        (
            ["import", folder / "mirror/DGS10.csv", "--series", "mine"],
            f"{CONFIGURED}, filelock, pyarrow.csv",
        ),
    ):
        case = f" of {arguments[1]}" if arguments[0] == "whatif" else ""
        yield beside(arguments, code, "2x; 1.3x", 5, case)
    for arguments, case in (
        (["forecast", "--as-of", "2019-06-28"], " of a past day, fitted afresh"),
        (["explain", "--from", "2019-06-10", "--to", "2019-07-10"], " across two past fits"),
    ):
        yield beside(arguments, FITTING, "2x; 1.3x", 3, case)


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
