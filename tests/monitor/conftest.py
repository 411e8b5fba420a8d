import pytest

from tests.desk import Desk
from tests.standins import Slack


@pytest.fixture
def desk(tmp_path):
    """After its first pass."""
    desk = Desk(tmp_path)
    desk.poll()
    return desk


@pytest.fixture
def slack():
    with Slack() as server:
        yield server
