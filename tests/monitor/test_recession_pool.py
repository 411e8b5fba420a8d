"""The pooled recession headline and the worker's records, on the simulated economy."""

import tomllib
from datetime import timedelta

import pytest

from models.recession.probit import Probit
from monitor.config.load import parse
from monitor.errors import UsageError
from monitor.pipeline.jobs import FillHistory, Finished
from monitor.service.forecast import open_models
from storage import forecasts, history, model_track_records
from tests.desk import CONFIG, Desk
from tests.monitor.test_commands import command

POOL = (
    CONFIG.replace('recession = "probit"', 'recession = "pool"')
    .replace('model = "probit"', 'model = "pool"')
    .replace("[schedules]", 'ICSA = { source = "fred", frequency = "weekly" }\n[schedules]')
    + """
[models.pool]
kind = "pooled_recession"
weights = { probit = 2, credit = 1, labour = 1 }

[models.credit]
kind = "probit"
inputs.nfci = { series = "NFCI" }

[models.labour]
kind = "probit"
inputs.claims = { series = "ICSA" }
"""
)
WEIGHTS = {"probit": 0.5, "credit": 0.25, "labour": 0.25}


def latest(desk):
    with history.read(desk.home) as db:
        return {name: made[0] for name, made in forecasts.latest(db).items()}


def test_its_level_and_its_change_are_the_members_weighted_and_add_up(tmp_path):
    desk = Desk(tmp_path, POOL)
    desk.poll()
    before = latest(desk)["pool"]
    desk.add_week(2.5)
    (post,) = desk.poll()
    said = latest(desk)
    pool = said["pool"]
    assert pool.value == pytest.approx(sum(w * said[name].value for name, w in WEIGHTS.items()))
    assert pool.measures["credit"] == said["credit"].value
    assert pool.base + sum(pool.contributions.values()) == pytest.approx(pool.value, abs=1e-9)
    assert pool.contributions["claims"] == 0.25 * said["labour"].contributions["claims"]
    (part,) = pool.parts
    assert (part.input, part.cause) == ("nfci", "new_data")
    assert part.change == pytest.approx(pool.value - before.value)
    assert "35% watch" in post and ": matches." in command(desk, "audit", 2)


def test_each_member_is_fitted_once(tmp_path, monkeypatch):
    made, estimate = [], Probit.estimate
    monkeypatch.setattr(Probit, "estimate", lambda *given: made.append(1) or estimate(*given))
    Desk(tmp_path, POOL).poll()
    assert len(made) == 3


def test_a_members_history_is_filled_from_the_pools_fits_and_is_as_it_would_be_alone(
    tmp_path, monkeypatch
):
    config = POOL.replace("weights =", "history_from = 2021-01-01\nweights =")
    desk = Desk(
        tmp_path, config.replace("inputs.claims", "history_from = 2021-03-01\ninputs.claims")
    )
    desk.poll()
    (job,) = (job for job in desk.cycle.jobs if isinstance(job, FillHistory))
    made, estimate = [], Probit.estimate
    monkeypatch.setattr(Probit, "estimate", lambda *given: made.append(1) or estimate(*given))
    _, labour = job.run()
    assert len(made) == 3 * 5  # January to May. June's fits are stored.
    assert job.members[0].run() == [labour]
    desk.cycle = desk.monitor.cycle(finished=[Finished(job, error="it crashed")])
    apart = [job for job in desk.cycle.jobs if isinstance(job, FillHistory)]
    assert [(job.subject, job.members) for job in apart] == [("pool", ()), ("labour", ())]
    desk.work()
    assert desk.one("SELECT count(*) FROM forecasts WHERE replayed AND model = 'labour'") == 14


def test_a_lens_whose_feed_stops_keeps_its_reading_and_its_weight_and_is_marked(tmp_path):
    desk = Desk(tmp_path, POOL)
    desk.poll()
    before = latest(desk)["pool"]
    desk.now += timedelta(days=20)
    desk.publish()
    (desk.mirror / "ICSA.csv").unlink()
    desk.poll()
    after = latest(desk)["pool"]
    assert after.id != before.id and after.measures["labour_weight"] == 0.25
    assert after.measures["labour"] == before.measures["labour"]
    with open_models(desk.home, desk.config) as runner:
        outlook = runner.as_of(desk.now, WEIGHTS)
    assert [name for name in WEIGHTS if outlook.model(name).stale_inputs] == ["labour"]


def test_a_lens_with_no_data_is_left_out_and_its_arrival_is_explained(tmp_path):
    desk = Desk(tmp_path, POOL)
    (desk.mirror / "ICSA.csv").unlink()
    desk.poll()
    said = latest(desk)
    without = said["pool"]
    assert without.value == pytest.approx((2 * said["probit"].value + said["credit"].value) / 3)
    assert without.absent == ["ICSA"] and "labour lens is left out" in without.notes[0]
    desk.publish()
    desk.poll()
    desk.work()
    joined = latest(desk)["pool"]
    (part,) = joined.parts
    assert part.input == "labour" and part.change == pytest.approx(joined.value - without.value)


def test_it_has_no_answer_without_its_heaviest_member(tmp_path):
    desk = Desk(tmp_path, POOL)
    (desk.mirror / "DGS10.csv").unlink()
    desk.poll()
    error = desk.one("SELECT error FROM models WHERE model = 'pool'")
    assert error == "probit has no answer: no data for spread"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("labour = 1", "labor = 1", "weights: there is no `labor`. Did you mean `labour`?"),
        ("labour = 1", "pool = 1", "`pool` must be of one of the kinds probit"),
        ("labour = 1", "labour = 0", "weights.labour: Input should be greater than 0"),
        ("inputs.claims", "horizon_months = 6\ninputs.claims", "need one `horizon_months`"),
        ("inputs.claims", "inputs.nfci", "the input `nfci` is ICSA in `labour` but NFCI"),
    ],
)
def test_a_mistake_in_a_pool_is_named(old, new, message):
    with pytest.raises(UsageError) as error:
        parse(tomllib.loads(POOL.replace(old, new)))
    assert message in str(error.value)


def test_the_worker_scores_the_pool_and_each_lens_and_says_when_there_is_too_little(tmp_path):
    desk = Desk(tmp_path, POOL.replace("weights =", "history_from = 2010-01-01\nweights ="))
    desk.poll()
    desk.work()
    with history.read(desk.home) as db:
        records = model_track_records.load(db)
    assert set(records) == {"pool", *WEIGHTS, "gdp"}
    brier = desk.one("""
        WITH said AS (
            SELECT date_trunc('month', as_of) AS month, arg_max(value, as_of) AS odds
            FROM forecasts WHERE model = 'pool' AND as_of < '2020-06-01' GROUP BY 1
        )
        SELECT avg((odds - (
            SELECT max(value) FROM observations WHERE series = 'USRECM'
            AND period > month AND period <= month + INTERVAL 12 MONTH
        )) ** 2) FROM said
    """)
    pool, gdp = records["pool"], records["gdp"]
    assert (pool.first_period, pool.last_period, pool.calls) == ("2010-01", "2020-05", 125)
    assert pool.score == pytest.approx(brier) and pool.revised_data
    assert records["labour"].calls == 125 and records["labour"].score != pool.score
    assert gdp.score is None and gdp.periods == 0 < gdp.periods_needed
    desk.poll()
    assert desk.cycle.jobs == []
