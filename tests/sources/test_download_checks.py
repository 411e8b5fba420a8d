import numpy as np
import pandas as pd
import pytest

from sources.download_checks import suspect
from tests.sources.layouts import series

RANDOM = np.random.default_rng(1)
WHOLE = series(100 + RANDOM.normal(0.3, 2, 400).cumsum(), "1990-01-01", "MS")
OLD = WHOLE[:300]
FLAGS = series([0] * 40 + [1] * 5)

RELEASES = {
    "first download": (OLD[:0], OLD),
    "huge new value": (OLD, pd.concat([OLD, WHOLE[300:301] * -60])),
    "new base year": (OLD, WHOLE[:301] * 1.3),
    "distant base year": (OLD, OLD * 0.4),
    "early years withdrawn": (OLD, WHOLE[60:301]),
    "every value revised": (OLD, OLD + RANDOM.normal(0, 3, 300)),
    "rolling window": (WHOLE[:36], WHOLE[1:37]),
    "rolling window after a long stop": (WHOLE[:36], WHOLE[50:86]),
    "typo corrected": (series([1.1, 120, 1.3]), series([1.1, 1.2, 1.3])),
    "only value corrected": (series([120]), series([1.2])),
    "short series rewritten": (series([1, 2, 3, 4]), series([3, 1, 4, 2])),
    "short series pruned": (WHOLE[:5], WHOLE[3:5]),
    "recession dated": (FLAGS * 0, FLAGS),
    "constant series nudged": (FLAGS * 0 + 2, FLAGS + 2),
}
FAULTS = {
    "last period lost": (OLD[:-1], "cut short"),
    "only recent history": (WHOLE[250:301], "history is gone"),
    "hole in the middle": (pd.concat([OLD[:100], OLD[180:]]), "history is gone"),
    "tenfold": (OLD * 10, "10 times larger"),
    "thousandth": (OLD / 1000, "1,000 times smaller"),
    "unrelated": (pd.Series(OLD.to_numpy()[::-1], OLD.index), "another series"),
    "sign flipped": (-OLD, "another series"),
    "empty": (OLD[:0], "no values"),
}


@pytest.mark.parametrize("case", RELEASES)
def test_an_ordinary_release_gets_through(case):
    assert suspect(*RELEASES[case]) is None


@pytest.mark.parametrize("case", FAULTS)
def test_a_bad_download_is_set_aside_with_its_reason(case):
    new, reason = FAULTS[case]
    assert reason in suspect(OLD, new)
