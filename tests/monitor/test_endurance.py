"""Quick versions of the long runs in `benchmarks`."""

from benchmarks import crashes, soak
from storage import history


def test_killing_the_daemon_and_its_worker_loses_and_repeats_nothing():
    result = crashes.run(kills=5)
    assert sum(result["killed at"].values()) == 5 and result["repeats"] == 0


def test_a_short_soak_keeps_every_vintage_and_grows_by_little_more_than_its_values(tmp_path):
    list(soak.run(0.04, tmp_path))
    ((vintages, values),) = history.query(
        tmp_path, "SELECT count(DISTINCT vintage), count(*) FROM vintages WHERE series = 'ADS'"
    )[1]
    assert vintages == 6 and (tmp_path / "store.duckdb").stat().st_size < 25e6 + 20 * values
