"""A short span of `benchmarks.simulation`: the real scheduler and pipeline, with pacing on."""

from datetime import datetime

from benchmarks.simulation import runs


def test_four_days_around_gdp_lose_and_split_nothing(tmp_path):
    desk, outcome = runs.simulated(tmp_path, datetime(2018, 4, 25, 12), days=4, unkind=True)
    assert outcome.publications > 4 and outcome.calls == 1
    assert len(desk.publisher.faults) > 5
    assert outcome.lost == outcome.split == outcome.posted_twice == outcome.wrong_calls == []
