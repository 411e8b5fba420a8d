"""Back-off for each host, against a publisher on loopback and in simulated time."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from sources.base import SourceError
from tests.sources.loopback import Hang


def healthy(request):
    return httpx.Response(200, content=b"data")


def succeeds(web, url):
    try:
        return bool(web.get(url, mirror_name="X.csv", poll_state={}))
    except SourceError:
        return False


def test_a_failing_host_is_left_alone_for_longer_and_longer_until_it_answers(
    serve, paced_web, timer
):
    times = []

    def down_six_times(request):
        times.append(timer.now)
        return httpx.Response(504) if len(times) <= 6 else healthy(request)

    server, web = serve(down_six_times), paced_web(attempts=1)
    while not succeeds(web, server.url):
        timer.sleep(1)
    assert times == [0, 1, 5, 21, 51, 81, 111]
    server.faults += [httpx.Response(504)]
    assert [succeeds(web, server.url), succeeds(web, server.url)] == [False, True]
    assert times[-1] == 113


def test_other_hosts_are_not_held_back(serve, paced_web, timer):
    down, up, web = serve(lambda request: httpx.Response(503)), serve(healthy), paced_web()
    for name in "abc":
        assert not succeeds(web, f"{down.url}/{name}")
    before = timer.now
    assert succeeds(web, up.url)
    assert timer.now == before


@pytest.mark.parametrize(("seconds", "waited_for"), [(10, True), (45, False)])
def test_retry_after_holds_back_every_address_on_the_host(
    serve, paced_web, timer, seconds, waited_for
):
    server, web = serve(healthy), paced_web(attempts=1)
    server.faults += [httpx.Response(429, headers={"Retry-After": str(seconds)})]
    assert not succeeds(web, f"{server.url}/a")
    assert succeeds(web, f"{server.url}/b") == waited_for
    assert (timer.now, len(server.requests)) == ((10, 2) if waited_for else (0, 1))
    timer.sleep(seconds)
    assert succeeds(web, f"{server.url}/b")


def test_a_queue_behind_a_hung_host_fails_without_being_sent(serve, paced_web, timer):
    server, web = serve(healthy), paced_web(timeout_seconds=0.2)
    server.faults += [Hang()] * 50
    for number in range(25):
        with pytest.raises(SourceError, match="timed out"):
            web.get(f"{server.url}/{number}", mirror_name="X.csv", poll_state={})
    assert len(server.requests) <= 3
    assert timer.now < 10


def test_threads_waiting_for_their_turn_give_up_on_a_hung_host(serve, paced_web):
    server = serve(healthy)
    server.faults += [Hang()] * 50
    web = paced_web(timer=None, timeout_seconds=0.05, gap_seconds=0.5, backoff_seconds=11)
    with ThreadPoolExecutor(25) as threads:
        polls = [threads.submit(succeeds, web, f"{server.url}/{number}") for number in range(25)]
    assert not any(poll.result() for poll in polls)
    assert len(server.requests) < 25


def test_broken_addresses_that_are_polled_first_do_not_shut_out_the_rest(serve, paced_web, timer):
    def handler(request):
        return healthy(request) if request.url.path == "/good" else httpx.Response(500)

    server, web = serve(handler), paced_web()
    rounds = []
    for _ in range(6):
        rounds.append([succeeds(web, f"{server.url}/{name}") for name in ("a", "b", "good")])
        timer.sleep(30)
    assert [good for _, _, good in rounds].count(True) >= 3
