import gzip
import json
import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import httpx
import pytest

from sources import http
from sources.base import SourceError
from sources.web import Web
from tests.sources.loopback import Slow

URL = "https://publisher.test/data.csv"


def get(web, poll_state=None, url=URL):
    return web.get(url, mirror_name="X.csv", poll_state=poll_state or {})


class Script:
    """Answers with each response in turn, then with the last again."""

    def __init__(self, *responses):
        self.responses, self.requests = responses, []

    def __call__(self, request):
        self.requests.append(request)
        response = self.responses[min(len(self.requests), len(self.responses)) - 1]
        if isinstance(response, Exception):
            raise response
        return response


def ok(**headers):
    return httpx.Response(200, content=b"data", headers=headers)


@pytest.fixture
def slow_server():
    """A loopback server that never finishes, in the way the path's first part names."""
    reached, done = Event(), Event()
    openings = {"headers": b"HTTP/1.1 200 OK\r\nX: "}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reached.set()
            opening = openings.get(self.path.split("/")[1], b"")
            self.wfile.write(opening)
            while not done.wait(0.02):
                self.wfile.write(b"x" if opening else b"")

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *args: None
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}", reached
    done.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("fault", ["silent", "headers"])
def test_a_server_that_never_finishes_its_headers_times_out(slow_server, fault):
    web = Web(f"{slow_server[0]}/{fault}", timeout_seconds=0.2, attempts=1)
    with pytest.raises(SourceError, match=r"timed out after 0\.2 s"):
        get(web)
    web.close()


@pytest.fixture
def large_file(serve):
    return serve(lambda request: httpx.Response(200, content=bytes(100_000)))


def test_a_download_outlasts_the_timeout_while_bytes_arrive(large_file, paced_web):
    large_file.faults += [Slow(60, pause_seconds=0.02)]
    web = paced_web(timeout_seconds=0.6, attempts=1)
    assert len(get(web, url=large_file.url).body) == 100_000


def test_a_download_that_falls_silent_times_out_and_is_tried_again(large_file, paced_web):
    large_file.faults += [Slow(4, pieces_sent=2)] * 2
    web = paced_web(timeout_seconds=0.3)
    with pytest.raises(SourceError, match=r"timed out after 0\.3 s"):
        get(web, url=large_file.url)
    assert len(large_file.requests) == 2
    assert len(get(web, url=large_file.url).body) == 100_000


def test_an_endless_drip_is_cut_off_and_not_tried_again(large_file, paced_web, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUTS_PER_DOWNLOAD", 2)
    large_file.faults += [Slow(100_000, pause_seconds=0.01)]
    with pytest.raises(SourceError, match="still arriving after 1 s"):
        get(paced_web(timeout_seconds=0.5), url=large_file.url)
    assert len(large_file.requests) == 1


def test_a_user_agent_goes_to_the_publisher_only_and_stays_one_line(large_file, paced_web):
    def ask(web, user_agent):
        web.get(large_file.url, mirror_name="X.csv", poll_state={}, user_agent=user_agent)
        return large_file.requests[-1].headers["User-Agent"]

    assert ask(paced_web(), "desk (a@desk.test)") == "desk (a@desk.test)"
    assert ask(paced_web(), None) == http.USER_AGENT
    assert ask(paced_web(mirror=large_file.url), "desk (a@desk.test)") == http.USER_AGENT
    for unusable in "two\r\nlines", "café":
        with pytest.raises(SourceError, match="one line of ASCII"):
            ask(paced_web(), unusable)


def test_closing_stops_a_hung_download_and_all_later_ones(slow_server):
    address, reached = slow_server
    web = Web(f"{address}/silent", timeout_seconds=60)
    with ThreadPoolExecutor() as pool:
        download = pool.submit(get, web)
        assert reached.wait(20)
        web.close()
        assert "shutting down" in str(download.exception(20))
    with pytest.raises(SourceError, match="shutting down"):
        get(web)


@pytest.mark.parametrize(
    ("response", "settings"),
    [
        (httpx.Response(503), {"backoff_seconds": 9}),
        (httpx.Response(429, headers={"Retry-After": "9"}), {}),
    ],
)
def test_a_retry_waits_until_closing_stops_it(web_for, response, settings):
    script = Script(response, ok())
    web = web_for(script, **settings)
    with ThreadPoolExecutor() as pool:
        download = pool.submit(get, web)
        with pytest.raises(TimeoutError):
            download.result(0.2)
        web.close()
        assert "shutting down" in str(download.exception(20))
    assert len(script.requests) <= 1


def test_passing_failures_are_retried(web_for):
    script = Script(httpx.ConnectError("refused"), httpx.Response(504), ok())
    assert get(web_for(script)).body == b"data"


@pytest.mark.parametrize(("status", "requests"), [(404, 1), (403, 1), (304, 1), (206, 1), (500, 3)])
def test_only_passing_failures_use_every_attempt(web_for, status, requests):
    script = Script(httpx.Response(status))
    with pytest.raises(SourceError, match=f"{URL}: HTTP {status}"):
        get(web_for(script))
    assert len(script.requests) == requests


@pytest.mark.parametrize("wait", ["900", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_holds_back_later_polls_too(web_for, wait):
    script = Script(httpx.Response(429, headers={"Retry-After": wait}))
    web = web_for(script)
    for _ in range(2):
        with pytest.raises(SourceError, match="not to be called"):
            get(web)
    assert len(script.requests) == 1


def test_the_pace_is_kept_for_each_publisher_and_not_for_a_mirror(web_for, timer):
    web = web_for(Script(ok()), gap_seconds=2, timer=timer)
    assert get(web)
    assert get(web, url="https://other.test/data.csv")
    assert timer.now == 0
    assert get(web)
    assert timer.now == 2
    mirror = web_for(Script(ok()), gap_seconds=2, timer=timer, mirror="https://mirror.test")
    assert get(mirror) == get(mirror)
    assert timer.now == 2


def test_validators_are_sent_back_to_the_address_that_gave_them(web_for):
    stamps = {"Date": "Tue, 04 Mar 2025 10:00:00 GMT"}
    stamps["Last-Modified"] = "Tue, 04 Mar 2025 09:00:00 GMT"
    script = Script(ok(ETag='"1"', **stamps), httpx.Response(304), ok())
    web = web_for(script)
    poll_state = get(web).poll_state
    assert get(web, poll_state) is None
    assert script.requests[1].headers["If-None-Match"] == '"1"'
    assert script.requests[1].headers["If-Modified-Since"] == stamps["Last-Modified"]
    get(web, poll_state, "https://other.test/data.csv")
    assert "If-None-Match" not in script.requests[2].headers


def test_the_time_of_a_file_just_written_is_not_trusted(web_for):
    now = "Tue, 04 Mar 2025 10:00:00 GMT"
    script = Script(ok(**{"Date": now, "Last-Modified": now}))
    web = web_for(script)
    get(web, get(web).poll_state)
    assert "If-Modified-Since" not in script.requests[1].headers


def test_redirects_are_followed_but_not_for_ever(web_for):
    moved = httpx.Response(302, headers={"Location": "/moved.csv"})
    assert get(web_for(Script(moved, ok()))).body == b"data"
    with pytest.raises(SourceError, match="redirected"):
        get(web_for(Script(moved)))


def test_the_size_limit_counts_bytes_after_decompression(web_for, tmp_path):
    packed = iter([gzip.compress(bytes(100_000))])
    response = httpx.Response(200, content=packed, headers={"Content-Encoding": "gzip"})
    (tmp_path / "X.csv").write_bytes(bytes(100_000))
    for web in web_for(Script(response), max_bytes=1000), Web(str(tmp_path), max_bytes=1000):
        with pytest.raises(SourceError, match="larger than the limit"):
            get(web)


@pytest.mark.parametrize("encoding", ["gzip, gzip", "br"])
def test_compression_that_could_expand_without_limit_is_refused(web_for, encoding):
    packed = iter([gzip.compress(gzip.compress(b"data"))])
    script = Script(httpx.Response(200, content=packed, headers={"Content-Encoding": encoding}))
    with pytest.raises(SourceError, match="asked for plain gzip"):
        get(web_for(script))
    assert script.requests[0].headers["Accept-Encoding"] == "gzip"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("https_proxy", "http://desk:MARKER/x@proxy.test"),
        ("https_proxy", "ftp://desk:MARKER@proxy.test"),
        ("SSL_CERT_FILE", "absent.pem"),
    ],
)
def test_an_unusable_proxy_or_certificate_is_named(slow_server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SourceError, match=name.upper()) as caught:
        get(Web(slow_server[0], timeout_seconds=5, attempts=1))
    assert "MARKER" not in "".join(traceback.format_exception(caught.value))


def test_a_mirror_folder_serves_only_its_own_files(tmp_path):
    (tmp_path / "mirror").mkdir()
    (tmp_path / "X.csv").write_text("outside")
    with pytest.raises(SourceError, match="no such file"):
        Web(str(tmp_path / "mirror")).get(URL, mirror_name="../X.csv", poll_state={})


def test_a_mirror_receives_its_credentials_and_the_poll_state_does_not(web_for):
    script = Script(ok(ETag='"1"'))
    reply = get(web_for(script, mirror="https://desk:MARKER@mirror.test/files/?token=MARKER"))
    assert script.requests[0].url.raw_path == b"/files/X.csv?token=MARKER"
    assert script.requests[0].headers["Authorization"].startswith("Basic ")
    assert "MARKER" not in json.dumps(reply.poll_state)


@pytest.mark.parametrize(
    "mirror",
    [
        "https://desk:MARKER@mirror.test/?token=MARKER",
        "https://mirror.test/?token=it'sMARKER",
        "https://desk:MARKER/x@mirror.test",
        "ftp://desk:MARKER@mirror.test",
    ],
)
@pytest.mark.parametrize("response", [httpx.Response(401), httpx.ReadTimeout("slow")])
def test_a_mirrors_credentials_are_in_no_error_or_log(web_for, caplog, mirror, response):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(SourceError) as caught:
        get(web_for(Script(response), mirror=mirror))
    assert caught.value.__context__ is None
    assert "MARKER" not in "".join(traceback.format_exception(caught.value)) + caplog.text
