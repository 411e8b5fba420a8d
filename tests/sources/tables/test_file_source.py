import httpx
import pytest
from pydantic import ValidationError

from monitor.clock import utc_now
from monitor.config.load import parse
from monitor.pipeline.intake import Intake
from sources.base import SourceError, digest
from sources.file import FileSource
from sources.web import Web
from storage.archive import Cache
from storage.store import Store

TEXT = "date,a,b\n2024-02,2,4\n2024-01,1,3\n"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "my data.csv").write_text(TEXT)
    return tmp_path / "my data.csv"


@pytest.fixture
def web(tmp_path):
    return Web(mirror=str(tmp_path))


def test_a_file_is_read_again_only_when_it_changes(path, web):
    source = FileSource(path=path, column="a")
    first = source.poll("X", web, {})
    assert list(first.download.values) == [1, 2]
    assert first.download.vintages is None
    assert source.poll("X", web, first.poll_state).download is None
    path.write_text(TEXT + "2024-03,5,6\n")
    assert list(source.poll("X", web, first.poll_state).download.values) == [1, 2, 5]


def test_the_same_bytes_are_read_again_under_other_settings(path, web, tmp_path):
    store = Store(tmp_path / "home")

    def poll(column):
        series = {"source": "file", "path": str(path), "column": column, "frequency": "monthly"}
        config = parse({"series": {"X": series}}, tmp_path)
        intake = Intake(config, store, web, utc_now, Cache())
        fetched = intake.fetch("X")
        intake.store([fetched])
        return fetched.poll.download

    assert list(poll("a").values) == [1, 2]
    assert poll("a") is None
    assert list(poll("b").values) == [3, 4]


def test_unchanged_bytes_are_not_parsed(path, web):
    source = FileSource(path=path, column="a")
    poll_state = {**source.poll("X", web, {}).poll_state, "sha256": digest(b"no table")}
    path.write_bytes(b"no table")
    assert source.poll("X", web, poll_state).download is None


def test_a_url_is_downloaded_or_found_on_the_mirror_by_its_last_part(path, web):
    source = FileSource(url="https://files.example/x/my%20data.csv?token=1", column="b")
    direct = Web(
        transport=httpx.MockTransport(lambda _: httpx.Response(200, text=TEXT)), gap_seconds=0
    )
    for each in (web, direct):
        poll = source.poll("X", each, {})
        assert list(poll.download.values) == [3, 4]
        assert source.poll("X", each, poll.poll_state).download is None


def test_vintage_columns_give_the_newest_values_and_each_change(path, web):
    path.write_text("year,x_20240101,x_20240201\n2020,1,\n2021,2,2\n2022,,3\n")
    download = FileSource(path=path).poll("X", web, {}).download
    assert list(download.values) == [2, 3]
    assert download.vintages.to_csv(index=False).split() == [
        "period,vintage,value",
        "2020-01-01,2024-01-01,1.0",
        "2020-01-01,2024-02-01,",
        "2021-01-01,2024-01-01,2.0",
        "2022-01-01,2024-02-01,3.0",
    ]


def test_a_missing_file_or_an_unmade_choice_is_named(path, web):
    with pytest.raises(SourceError, match=r"gone\.csv cannot be read"):
        FileSource(path=path.with_name("gone.csv")).poll("X", web, {})
    with pytest.raises(SourceError, match="--column: 'a', 'b'"):
        FileSource(path=path).poll("X", web, {})


@pytest.mark.parametrize("settings", [{}, {"path": "a.csv", "url": "https://files.example/a.csv"}])
def test_exactly_one_place_is_needed(settings):
    with pytest.raises(ValidationError, match="either path or url"):
        FileSource(**settings)
