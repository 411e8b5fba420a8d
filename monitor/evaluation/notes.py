"""The samples that backtests are scored on, and the notes under their tables."""

from collections.abc import Iterable, Mapping

import pandas as pd

from monitor.forecasting.weekly_history import History

PANDEMIC_YEAR = "2020"
ERROR_NOTE = (
    "Low and high are the central 90% of a bootstrap. `p` is the two-sided Diebold-Mariano test "
    "against the first row, on the periods that both have."
)


def samples(calls: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return each sample under the words to add to its heading. 2020's errors swamp the rest."""
    calm = calls[~calls.index.astype(str).str.startswith(PANDEMIC_YEAR)]
    if len(calm) in (0, len(calls)):
        return {"": calls}
    return {f", without {PANDEMIC_YEAR}": calm, f", with {PANDEMIC_YEAR}": calls}


def absence_notes(ids: Iterable[str]) -> list[str]:
    absent = ", ".join(dict.fromkeys(ids))
    return [f"Absent on some or all dates: {absent}."] if absent else []


def failure_notes(histories: Mapping[str, History]) -> list[str]:
    notes = []
    for name, past in histories.items():
        if past.failures:
            what = "never answered"
            if past.forecasts:
                what = f"failed in {len(past.failures)} of its fit periods"
            notes.append(f"`{name}` {what} (last in {past.failures[-1]}).")
    return notes


def timing_note(histories: Mapping[str, History]) -> str:
    pseudo = [f.pseudo_real_time for history in histories.values() for f in history.forecasts]
    if not any(pseudo):
        return "Real time: every forecast read the vintages of its own day."
    share = "every forecast" if all(pseudo) else f"{sum(pseudo)} of {len(pseudo)} forecasts"
    return (
        f"Pseudo-real-time: {share} read revised data, cut back by its usual publication lag, "
        "because the store has no vintage that old. This flatters the models."
    )
