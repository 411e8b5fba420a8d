"""The samples that growth forecasts are scored on: with the pandemic year and without it."""

import pandas as pd

PANDEMIC_YEAR = "2020"
ERROR_NOTE = (
    "Low and high are the central 90% of a bootstrap. `p` is the two-sided Diebold-Mariano test "
    "against the first row, on the periods that both have."
)


def samples(calls: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return each sample under the words to add to its heading. 2020's errors swamp the rest."""
    calm = calls[~calls.index.str.startswith(PANDEMIC_YEAR)]
    if len(calm) in (0, len(calls)):
        return {"": calls}
    return {f", without {PANDEMIC_YEAR}": calm, f", with {PANDEMIC_YEAR}": calls}
