"""Series that share a request."""

import zipfile

import httpx
import pytest

from sources import fred_csv
from sources.base import SourceError
from sources.chicago_fed import ChicagoFed
from sources.fred import Fred
from sources.gsw import Gsw
from sources.ons import Ons
from sources.poll_state import digest
from sources.shared_requests import poll_together, shared_requests
from tests.sources import layouts
from tests.sources.loopback import FredCsvStandIn, Hang, Slow, zipped

LONG = layouts.series([1, 2, 3, 4, 5], "2024-01-01", "MS")
SHORT = layouts.series([7, 8], "2024-02-01", "MS")
QUARTERLY = layouts.series([10, 11, 12], "2023-07-01", "QS")


class Desk:
    """Polls a keyless FRED on loopback, and keeps the states of the polls that succeed."""

    def __init__(self, server, web):
        self.server, self.fred, self.web, self.states = server, server.handler, web, {}

    def poll(self, ids, **settings):
        self.server.requests.clear()
        sources = {id: Fred(url=self.server.url, **settings) for id in ids}
        results = poll_together(sources, self.web, self.states)
        for id, result in results.items():
            if not isinstance(result, SourceError):
                self.states[id] = result.poll_state
        return results

    def outcomes(self, ids):
        """One letter for each series: new, unchanged (-) or error."""
        letters = ""
        for result in self.poll(ids).values():
            if isinstance(result, SourceError):
                letters += "e"
            else:
                letters += "n" if result.download else "-"
        return letters

    @property
    def asked(self):
        return [request.url.params["id"] for request in self.server.requests]


@pytest.fixture
def desk(serve, paced_web):
    server = serve(FredCsvStandIn({"A": LONG, "B": SHORT, "C": LONG * 2, "Q": QUARTERLY}))
    return Desk(server, paced_web())


def test_keyless_series_go_eight_to_a_request_in_the_order_given(web_for):
    sources = {"N": ChicagoFed(), **{id: Fred() for id in "ABCD"}, "O": Ons(), "P": Ons()}
    sources |= {id: Fred() for id in "EFGHI"}
    sources |= {"M": ChicagoFed(), "Y": Gsw(), "Z": Fred(url="https://other.test/")}
    groups = shared_requests(sources, web_for(None))
    assert list(map("".join, groups)) == ["NM", "ABCDEFGH", "O", "P", "I", "Y", "Z"]


@pytest.mark.parametrize(
    ("settings", "url"),
    [
        ({"fred_api_key": "k" * 32}, "https://fred.test/"),
        ({"mirror": "https://mirror.test"}, "https://fred.test/"),
        ({}, "https://fred.test/?cosd=2000-01-01"),
    ],
)
def test_fred_series_go_alone_with_a_key_a_mirror_or_options(web_for, settings, url):
    sources = {"A": Fred(url=url), "B": Fred(url=url)}
    assert shared_requests(sources, web_for(None, **settings)) == [["A"], ["B"]]


@pytest.mark.parametrize("ids", ["AB", "BAQ"])
def test_one_request_gives_each_series_over_its_own_span(desk, ids):
    results = desk.poll(ids)
    assert desk.asked == [",".join(ids)]
    for id in ids:
        assert results[id].download.values.to_dict() == desk.fred.series[id].to_dict()


def test_two_series_may_read_one_id(desk):
    results = desk.poll("XY", id="B")
    assert desk.asked == ["B"]
    assert [poll.download.values.tolist() for poll in results.values()] == [[7, 8], [7, 8]]


def test_a_series_is_unchanged_whichever_batch_it_comes_in(desk):
    assert desk.outcomes("ABQ") == "nnn"
    for ids in "ABQ", "B", "BA", "QB", "A":
        assert desk.outcomes(ids) == "-" * len(ids)
        assert len(desk.asked) == 1
    assert desk.outcomes("AC") == "-n"


def test_series_that_appear_one_after_another_are_each_new_once(desk):
    desk.poll("ABQ")
    desk.fred.series["A"] = layouts.series([1, 2, 3, 4, 5, 6], "2024-01-01", "MS")
    assert desk.outcomes("ABQ") == "n--"
    desk.fred.series["B"] = SHORT + 0.001
    assert desk.outcomes("ABQ") == "-n-"
    assert desk.outcomes("ABQ") == "---"


@pytest.mark.parametrize("ids", ["AB", "ABQ"])
def test_an_unchanged_table_is_not_parsed(desk, monkeypatch, ids):
    desk.poll(ids)
    monkeypatch.setattr(fred_csv, "csv_column", lambda *args, **options: pytest.fail("parsed"))
    assert desk.outcomes(ids) == "-" * len(ids)


def test_a_state_from_the_first_version_makes_no_false_release_and_hides_no_true_one(desk):
    for id in "ABQ":
        body = desk.fred(httpx.Request("GET", f"{desk.server.url}?id={id}")).content
        desk.states[id] = {"sha256": digest(body), "address": "0" * 64}
    desk.fred.series["B"] = SHORT + 1
    assert desk.outcomes("ABQ") == "-n-"
    assert desk.outcomes("ABQ") == "---"
    assert desk.asked == ["A,B,Q"]


def test_the_user_agent_is_not_among_the_settings_that_a_poll_state_depends_on():
    assert Fred(user_agent="desk/1").model_dump().keys() == {"id", "url", "api_url", "vintages"}


@pytest.mark.parametrize("ids", ["ABC", "ABQ"])
def test_an_id_that_does_not_come_back_fails_alone(desk, ids):
    desk.fred.left_out = {"B"}
    assert desk.outcomes(ids) == "nen"
    assert "not B" in str(desk.poll(ids)["B"])
    desk.fred.left_out = set()
    assert desk.outcomes(ids) == "-n-"


def test_an_unknown_id_fails_alone_and_is_seldom_asked_for_again(desk, timer):
    assert desk.outcomes("AXBQ") == "nenn"
    assert "no series X" in str(desk.poll("AXBQ")["X"])
    rechecks = 0
    for _ in range(40):
        timer.sleep(15)
        assert desk.outcomes("AXBQ") == "-e--"
        assert desk.asked in (["A,B,Q"], ["A,B,Q", "X"])
        rechecks += "X" in desk.asked
    assert rechecks == 3
    desk.fred.series["X"] = LONG
    timer.sleep(3600)
    assert desk.outcomes("AXBQ") == "-n--"
    assert (desk.outcomes("AXBQ"), desk.asked) == ("----", ["A,X,B,Q"])


def test_after_a_restart_the_id_never_downloaded_is_suspected_first(desk, paced_web):
    desk.poll("AXBCQ")
    desk.web = paced_web()
    assert desk.outcomes("AXBCQ") == "-e---"
    assert desk.asked == ["A,X,B,C,Q", "A,B,C,Q", "X"]


@pytest.mark.parametrize(
    "fault",
    [
        httpx.Response(504),
        httpx.Response(429, headers={"Retry-After": "3"}),
        Slow(2, pieces_sent=1, hang_up=True),
    ],
)
def test_a_batch_survives_one_fault_and_is_not_split_by_two(desk, fault):
    desk.server.faults += [fault, fault]
    assert (desk.outcomes("ABQ"), desk.asked) == ("eee", ["A,B,Q"] * 2)
    assert desk.outcomes("AB") == "nn"
    desk.server.faults += [fault]
    assert desk.outcomes("ABQ") == "--n"


TABLES = {"monthly.csv": layouts.fred(LONG, "A"), "quarterly.csv": layouts.fred(QUARTERLY, "Q")}


def test_a_zip_cut_or_damaged_anywhere_never_gives_a_wrong_value(web_for):
    whole = zipped(TABLES)
    bodies = [whole[:length] for length in range(len(whole))]
    bodies += [whole[:at] + b"\xff" + whole[at + 1 :] for at in range(len(whole))]
    web = web_for(lambda request: httpx.Response(200, content=bodies.pop()))
    refused = 0
    while bodies:
        result = poll_together({"A": Fred(), "Q": Fred()}, web, {})["A"]
        if isinstance(result, SourceError):
            refused += 1
        else:
            assert result.download.values.tolist() == LONG.tolist()
    assert refused > len(whole)


@pytest.mark.parametrize(
    ("compression", "limit", "cause"),
    [(zipfile.ZIP_DEFLATED, 100, "unzips to over"), (zipfile.ZIP_BZIP2, 10**6, "other than")],
)
def test_a_zip_that_could_unpack_hugely_is_refused(desk, monkeypatch, compression, limit, cause):
    monkeypatch.setattr(fred_csv, "MAX_UNZIPPED_BYTES", limit)
    desk.server.faults += [httpx.Response(200, content=zipped(TABLES, compression))]
    assert cause in str(desk.poll("AQ")["A"])


def test_columns_of_one_file_share_its_download(serve, paced_web):
    def handler(request):
        if request.headers.get("If-None-Match") == '"1"':
            return httpx.Response(304)
        body = layouts.chicago_fed(LONG, "NFCI")
        return httpx.Response(200, content=body, headers={"ETag": '"1"'})

    server, web = serve(handler), paced_web()
    sources = dict.fromkeys(["NFCI", "Risk", "Typo"], ChicagoFed(url=server.url))
    states = {"NFCI": sources["NFCI"].poll("NFCI", web, {}).poll_state}
    results = poll_together(sources, web, states)
    assert results["NFCI"].download is None
    assert results["Risk"].download.values.tolist() == [0.5] * 5
    assert "not Typo" in str(results["Typo"])
    del sources["Typo"]
    results = poll_together(sources, web, {id: results[id].poll_state for id in sources})
    assert [poll.download for poll in results.values()] == [None, None]
    conditions = [request.headers.get("If-None-Match") for request in server.requests]
    assert conditions == [None, None, '"1"']


def test_keyless_fred_gets_httpxs_own_user_agent_unless_another_is_set(desk):
    desk.poll("AB")
    with httpx.Client() as client:
        assert desk.server.requests[0].headers["User-Agent"] == client.headers["User-Agent"]
    desk.poll("A", user_agent="desk/1")
    assert desk.server.requests[0].headers["User-Agent"] == "desk/1"


@pytest.mark.parametrize("fault", [Hang(), httpx.Response(403)])
def test_a_timeout_or_a_403_suggests_a_key_only_where_one_would_help(desk, paced_web, fault):
    def error(**settings):
        desk.web = paced_web(timeout_seconds=0.1, attempts=1, **settings)
        desk.server.faults[:] = [fault]
        return str(desk.poll("A", api_url=desk.server.url)["A"])

    assert "FRED_API_KEY" in error()
    assert "FRED_API_KEY" not in error(mirror=desk.server.url)
    assert "FRED_API_KEY" not in error(fred_api_key="k" * 32)


def test_every_series_behind_a_hung_request_gets_the_suggestion(desk, paced_web):
    desk.web = paced_web(timeout_seconds=0.05)
    desk.server.faults += [Hang()] * 9
    for ids in "AB", "CQ", "AQ":
        assert all("FRED_API_KEY" in str(error) for error in desk.poll(ids).values())
    assert desk.asked == []
