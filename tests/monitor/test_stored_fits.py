"""The reading commands on the default models' stored fits."""

import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from models.growth.gdp.nowcast import NowcastFit
from monitor import environment
from monitor.forecasting import forecaster
from monitor.service import forecast
from tests.desk import Desk

AT_A_SET_TIME = """
import datetime, monitor.clock
monitor.clock.utc_now = lambda: {!r}
from monitor.cli import main
main()
"""
CHALLENGERS = "arima|sax_vsm|var|ridge|boosting|lstm"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """With the default config, less its weekly histories and its challengers of growth."""
    text = re.sub(r"(?m)^history_from.*", "", environment.packaged("config.toml").read_text())
    text = re.sub(rf"(?ms)^\[models\.({CHALLENGERS})\].*?\n\n", "", text)
    desk = Desk(tmp_path_factory.mktemp("stored"), text)
    desk.poll()
    desk.work()
    return desk


@pytest.mark.parametrize(
    "command",
    ["forecast", "whatif ads=-3", "whatif RSAFS=-1%", "next", "explain --from 2021-06-01"],
)
def test_a_stored_fit_answers_without_the_libraries_that_made_it(desk, command):
    places = ["--home", desk.home, "--config", desk.config_file, "--mirror", desk.mirror]
    python = [sys.executable, "-X", "importtime", "-c", AT_A_SET_TIME.format(desk.now)]
    done = subprocess.run(
        [*python, *places, *command.split()], capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert re.search(r"2021Q2 GDP.* [+-]\d\.\d%", done.stdout) and "numpy" in imported
    assert not imported & {"scipy", "sklearn", "statsmodels", "shap"}


def test_a_gdp_fit_that_older_code_laid_out_differently_is_made_again(desk, tmp_path, monkeypatch):
    def gdp(home):
        return forecast.as_of(home, desk.config, desk.now).model("gdp").current

    said, home, changed = gdp(desk.home), shutil.copytree(desk.home, tmp_path / "home"), 0
    for path in (home / "fits").iterdir():
        fit = pickle.loads(path.read_bytes())
        if isinstance(fit, NowcastFit):
            older = replace(fit.factors, model={"matrices": None})
            path.write_bytes(pickle.dumps(replace(fit, factors=older)))
            changed += 1
    monkeypatch.setattr(forecaster, "code_version", lambda *kinds: "newer")
    again = gdp(home)
    assert changed and again.fit != said.fit
    assert (again.value, again.notes) == (pytest.approx(said.value), said.notes)
