from contextlib import ExitStack, closing

import httpx
import pytest

from sources.web import Web
from tests.sources.loopback import LoopbackPublisher


class SimulatedTimer:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def timer():
    return SimulatedTimer()


@pytest.fixture
def web_for():
    """Make a `Web` whose every request goes to `handler`, with no pauses."""
    opened = []

    def make(handler, **settings):
        settings = {"gap_seconds": 0, "backoff_seconds": 0, **settings}
        opened.append(Web(transport=httpx.MockTransport(handler), **settings))
        return opened[-1]

    yield make
    for web in opened:
        web.close()


@pytest.fixture
def poll_body(web_for):
    def poll(source, body, series="X", poll_state=None):
        web = web_for(lambda request: httpx.Response(200, content=body))
        return source.poll(series, web, poll_state or {})

    return poll


@pytest.fixture
def serve():
    """Start a publisher on loopback."""
    with ExitStack() as stack:
        yield lambda handler: stack.enter_context(closing(LoopbackPublisher(handler)))


@pytest.fixture
def paced_web(timer):
    """Make a `Web` with the default pacing and back-off, in simulated time."""
    with ExitStack() as stack:

        def make(**settings):
            web = Web(**{"attempts": 2, "timer": timer, **settings})
            return stack.enter_context(closing(web))

        yield make
