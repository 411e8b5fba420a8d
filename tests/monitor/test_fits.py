import os
from datetime import date

from monitor.forecasting.fits import KEPT_FOR_EACH_MODEL, FitCache
from storage.forecasts import FitRecord


def test_old_fits_and_a_killed_workers_draft_are_cleared_away(tmp_path):
    cache = FitCache(tmp_path, writable=True)
    fits = [FitRecord(str(n), "probit", date(2024, 1, 31), "{}") for n in range(5)]
    cache.get(fits[0], dict)
    (first,) = (tmp_path / "fits").iterdir()
    draft = first.with_name(f".{first.name}.1.draft")
    draft.write_bytes(b"half")
    os.utime(draft, (0, 0))
    for fit in fits[1:]:
        cache.get(fit, dict)
    assert not draft.exists()
    assert len(list((tmp_path / "fits").iterdir())) == KEPT_FOR_EACH_MODEL
