import numpy as np
import pandas as pd
import pytest

from storage.largest_move import sets_record

GROWING = list(100 * 1.01 ** np.arange(80) * np.tile([1, 1.002], 40))
AFTER_A_LOW_SPELL = [0.5, 0.8, *np.linspace(0.8, 4, 80)]
CASES = {
    "a level's usual growth": (GROWING, [GROWING[-1] * 1.0115], False, False),
    "a level's collapse": (GROWING, [GROWING[-1] * 0.9], False, True),
    "the first of several new values": (GROWING, [150, 151], False, True),
    "too short a history": (GROWING[-20:], [1], False, False),
    "a rate, in points": (AFTER_A_LOW_SPELL, [4.5], True, True),
    "a level, not in percent": (AFTER_A_LOW_SPELL, [4.5], False, False),
    "a tie": ([0, 1] * 40, [0], False, False),
    "a revision alone": (GROWING, [], False, False),
}


@pytest.mark.parametrize("case", CASES)
def test_the_largest_move_on_record(case):
    history, new, is_rate, expected = CASES[case]
    assert sets_record(pd.Series([*history, *new]), len(new), is_rate) == expected
