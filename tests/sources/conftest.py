import httpx
import pytest

from sources.web import Web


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
