"""Waiting for the worker at the end of one pass."""

from contextlib import closing

from monitor.running import once
from monitor.running.worker import Worker
from tests.desk import CONFIG, Desk

CHALLENGERS = "".join(
    f'[models.within_{months}]\nkind = "probit"\nhorizon_months = {months}\n'
    'inputs.nfci = { series = "NFCI" }\n'
    for months in (3, 6, 9)
)


def test_the_results_of_a_plan_are_all_stored_and_in_one_cycle(tmp_path, monkeypatch):
    desk = Desk(tmp_path, CONFIG + CHALLENGERS)
    desk.poll()
    planned, stored, cycle = [job.title for job in desk.cycle.jobs], [], desk.monitor.cycle

    def recording(finished):
        stored.append([done.job.title for done in finished if not done.error])
        return cycle(finished=finished)

    monkeypatch.setattr(desk.monitor, "cycle", recording)
    with closing(Worker(1)) as worker:
        last = once.wait_for_worker(desk.monitor, desk.cycle, worker)
    assert stored == [planned] and len(planned) > 3 and not last.jobs
    assert desk.rows("SELECT count(*) FROM forecasts WHERE model LIKE 'within%'") == [(3,)]
