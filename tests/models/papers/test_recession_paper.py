import numpy as np
import pandas as pd

from models.base import ModelError, Snapshot
from models.papers import recession
from models.papers.single_vintage import SingleVintage
from models.recession.network import Network


def test_the_probits_are_scored_when_every_network_fails(monkeypatch):
    def fail(*arguments):
        raise ModelError("it did not converge")

    monkeypatch.setattr(Network, "fit_to", fail)
    random, months = np.random.default_rng(0), pd.date_range("1973", "2022-12", freq="MS")
    flags = pd.Series((np.arange(len(months)) % 84 >= 74).astype(float), months)
    coming = flags[::-1].rolling(13, min_periods=1).max()[::-1]
    series = {id: random.normal(size=len(months)) - coming for id in ("SVENY10", "ADS", "NFCI")}
    known = Snapshot(months[-1], series | {"DTB3": 0 * flags, "USRECM": flags})
    study = recession.experiment(SingleVintage(known), alphas=())
    assert study.notes[0] == "`network: spread` failed and is left out: it did not converge."
    scored = study.tables["Accuracy over the test cycles"]["model"]
    assert list(scored[:-1]) == [recession.name_of("probit", width) for width in (1, 2, 3)]
