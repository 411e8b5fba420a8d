"""Quick versions of the long runs in `benchmarks`."""

from benchmarks import crashes


def test_killing_the_daemon_and_its_worker_loses_and_repeats_nothing():
    result = crashes.run(kills=5)
    assert sum(result["killed at"].values()) == 5 and result["repeats"] == 0
