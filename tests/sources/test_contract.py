"""What every source in the registry must do."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd
import pytest
from pydantic import ValidationError

from sources.base import SourceError
from sources.registry import SOURCES
from sources.web import Web
from tests.sources import layouts

VALUES = layouts.series([1.25, -2.5, 3.75, 4.125])


@dataclass(frozen=True)
class Case:
    render: Callable[..., bytes]
    mirror_name: str
    settings: dict = field(default_factory=dict)


CASES = {
    "ads": Case(layouts.ads, "ADS_Index_Most_Current_Vintage.xlsx"),
    "chicago_fed": Case(layouts.chicago_fed, "nfci-data-series-csv.csv"),
    "file": Case(layouts.fred, "mine.csv", {"url": "https://desk.test/mine.csv"}),
    "fred": Case(layouts.fred, "X.csv"),
    "gsw": Case(layouts.gsw, "feds200628.csv"),
    "ons": Case(layouts.ons, "X.csv", {"paths": ["/topic/timeseries/x/set"]}),
    "world_bank": Case(layouts.world_bank, "UZB_X.json", {"country": "UZB"}),
}
every_source = pytest.mark.parametrize("name", SOURCES)
every_publisher = pytest.mark.parametrize("name", sorted(SOURCES.keys() - {"file"}))


def make(name, **settings):
    return SOURCES[name](**CASES[name].settings, **settings)


def test_the_registry_imports_no_slow_library():
    code = "import sys, sources.registry; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "sources.fred" in loaded
    slow = {"pandas", "numpy", "pyarrow", "httpx", "tenacity", "fredapi", "python_calamine"}
    assert not slow & loaded


@every_source
def test_a_first_poll_gives_a_tidy_series_and_a_storable_poll_state(name, poll_body):
    poll = poll_body(make(name), CASES[name].render(VALUES[::-1]))
    assert isinstance(poll.download.values.index, pd.DatetimeIndex)
    assert list(poll.download.values.items()) == list(VALUES.items())
    assert len(poll.download.sha256) == 64
    assert poll.warning is None
    assert all(isinstance(text, str) for text in json.loads(json.dumps(poll.poll_state)).values())


@every_source
def test_only_a_change_is_a_download(name, poll_body):
    source, body = make(name), CASES[name].render(VALUES)
    first = poll_body(source, body)
    second = poll_body(source, body, poll_state=first.poll_state)
    third = poll_body(source, body, poll_state=second.poll_state)
    assert (second.download, third.download) == (None, None)
    changed = poll_body(source, CASES[name].render(VALUES + 1), poll_state=third.poll_state)
    assert changed.download.values.iloc[0] == 2.25


@every_source
def test_a_mirror_stands_in_for_the_publisher_even_with_a_key(name, tmp_path, web_for):
    (tmp_path / CASES[name].mirror_name).write_bytes(CASES[name].render(VALUES))
    requests = []
    web = web_for(requests.append, mirror=str(tmp_path), fred_api_key="k" * 32)
    assert make(name).poll("X", web, {}).download.values.tolist() == VALUES.tolist()
    assert requests == []


@every_source
def test_a_file_missing_from_the_mirror_is_named(name, tmp_path):
    with pytest.raises(SourceError, match=CASES[name].mirror_name):
        make(name).poll("X", Web(str(tmp_path)), {})


@every_source
@pytest.mark.parametrize(
    "body", [b"", b"<!DOCTYPE html><html><body>Busy</body></html>", bytes(range(256)), b"[]"]
)
def test_what_is_not_data_is_refused(name, body, poll_body):
    with pytest.raises(SourceError):
        poll_body(make(name), body)


@every_source
def test_an_unknown_setting_is_refused(name):
    with pytest.raises(ValidationError, match="colour"):
        make(name, colour="red")


@every_publisher
def test_a_file_cut_anywhere_never_gives_a_wrong_value(name, poll_body):
    body = CASES[name].render(VALUES)
    refused = 0
    for length in range(len(body) - 1, 0, -1 if len(body) < 250 else -97):
        try:
            values = poll_body(make(name), body[:length]).download.values
        except SourceError:
            refused += 1
        else:
            assert values.tolist() == VALUES[values.index].tolist()
    assert refused


@every_publisher
def test_another_series_is_refused_by_name(name, poll_body):
    with pytest.raises(SourceError, match="OTHER"):
        poll_body(make(name), CASES[name].render(VALUES, "OTHER"))


@every_publisher
def test_id_gives_the_publishers_name(name, poll_body):
    body = CASES[name].render(VALUES, "THEIRS")
    poll = poll_body(make(name, id="THEIRS"), body)
    assert poll.download.values.tolist() == VALUES.tolist()
    with pytest.raises(SourceError, match="THEIRS"):
        poll_body(make(name, id="OURS"), body)


@every_publisher
@pytest.mark.parametrize(
    ("day", "cause"), [("2001-01-01", "more than once"), ("2904-01-01", "not a plausible date")]
)
def test_repeated_and_absurd_dates_are_refused(name, day, cause, poll_body):
    values = pd.concat([VALUES, layouts.series([9], day)])
    with pytest.raises(SourceError, match=cause):
        poll_body(make(name), CASES[name].render(values))
