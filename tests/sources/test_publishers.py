"""What is particular to each publisher's layout and service."""

import io
import math
import zipfile
from datetime import date, datetime

import httpx
import pytest

from sources.ads import Ads
from sources.base import SourceError
from sources.chicago_fed import ChicagoFed
from sources.fred import Fred
from sources.gsw import Gsw
from sources.ons import Ons
from sources.world_bank import WorldBank
from tests.sources import layouts

VALUES = layouts.series([1, 2, 3])


@pytest.mark.parametrize(("header", "blank"), [("DATE", "."), ("\ufeffobservation_date", "")])
def test_freds_old_and_new_csv_are_the_same_series(poll_body, header, blank):
    body = f"{header},X\r\n2025-09-01,4.4\r\n2025-10-01,{blank}\r\n2025-11-01,4.5\r\n".encode()
    values = poll_body(Fred(), body).download.values
    assert {day.month: value for day, value in values.items()} == {9: 4.4, 11: 4.5}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2052-03-01,1\n", "not a plausible date"),
        ("2025-02-30,1\n", "not a date"),
        ("2025-03-01,inf\n", "not a finite number"),
        ("2025-03-01,1x\n", "not a number"),
        ("2025-03-01,1", "cut short"),
    ],
)
def test_a_bad_last_row_is_refused_with_its_cause(poll_body, row, cause):
    body = layouts.fred(layouts.series([1] * 14, "2024-01-01", "MS")) + row.encode()
    with pytest.raises(SourceError, match=cause):
        poll_body(Fred(), body)


def test_the_2019_ads_layout_has_date_cells_and_dated_blank_rows(poll_body):
    body = layouts.workbook([["", "ADS_Index"], [date(2019, 1, 1), 0.5], [date(2019, 1, 2)]])
    assert poll_body(Ads(), body).download.values.to_dict() == {datetime(2019, 1, 1): 0.5}


def test_a_workbook_that_unzips_hugely_is_refused(poll_body):
    buffer = io.BytesIO(layouts.ads(VALUES))
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr("xl/padding.xml", b"")
        archive.getinfo("xl/padding.xml").file_size = 10**9
    with pytest.raises(SourceError, match="over the limit"):
        poll_body(Ads(), buffer.getvalue())


@pytest.mark.parametrize(
    ("source", "series", "body"),
    [
        (ChicagoFed(), "NFCI", layouts.chicago_fed(VALUES, "NFCI")),
        (ChicagoFed(column="Credit"), "NFCI", layouts.chicago_fed(VALUES, "Credit")),
        (Gsw(), "DGS10", layouts.gsw(VALUES, "SVENY10")),
        (Gsw(), "DGS2", layouts.gsw(VALUES, "SVENY02")),
        (Gsw(column="SVENPY10"), "DGS10", layouts.gsw(VALUES, "SVENPY10")),
    ],
)
def test_the_column_follows_the_series_name_unless_given(poll_body, source, series, body):
    assert poll_body(source, body, series).download.values.tolist() == [1, 2, 3]


def test_the_curves_mark_of_an_absent_parameter_is_not_a_value(poll_body):
    body = layouts.gsw(layouts.series([-999.99, 2.5]), "TAU2")
    assert poll_body(Gsw(), body, "TAU2").download.values.tolist() == [2.5]


def test_ons_rows_are_the_finest_unless_others_are_asked_for(poll_body):
    body = layouts.ons(VALUES, "ECY2") + b'"2003 Q2","4"\n"2003 MAY","5"\n"2003 JUN",""\n'

    def read(**settings):
        return poll_body(Ons(**settings), body, "ECY2").download.values.to_dict()

    assert read() == {datetime(2003, 5, 1): 5}
    assert read(periods="quarters") == {datetime(2003, 4, 1): 4}
    assert read(periods="years") == VALUES.to_dict()


@pytest.fixture
def poll_abmi(web_for):
    def poll(poll_state, **data_sets):
        def handler(request):
            release = data_sets[request.url.params["uri"].rpartition("/")[2]]
            if release is None:
                return httpx.Response(404)
            return httpx.Response(200, content=layouts.ons(VALUES * release[1], "ABMI", release[0]))

        return Ons().poll("ABMI", web_for(handler), poll_state)

    return poll


MAY, JUNE, AUGUST = ("15-05-2025", 1), ("30-06-2025", 2), ("14-08-2025", 3)


def test_abmis_data_sets_take_turns(poll_abmi):
    first = poll_abmi({}, pn2=MAY, qna=JUNE)
    assert (first.download.values.iloc[0], first.download.published) == (
        2,
        datetime(2025, 6, 30, 6),
    )
    assert poll_abmi(first.poll_state, pn2=AUGUST, qna=JUNE).download.values.iloc[0] == 3


@pytest.mark.parametrize("sector", ["L2NC", "L2N8"])
def test_a_sector_comes_with_the_first_estimate(serve, paced_web, sector):
    releases = {"pn2": MAY, "qna": JUNE, "ukea": JUNE}

    def handler(request):
        *_, code, data_set = request.url.params["uri"].split("/")
        day, scale = releases[data_set]
        return httpx.Response(200, content=layouts.ons(VALUES * scale, code.upper(), day))

    server, web = serve(handler), paced_web()
    source = Ons(url=server.url)
    june = source.poll(sector, web, {})
    releases["pn2"] = AUGUST
    server.faults += [httpx.Response(429, headers={"Retry-After": "5"})]
    august = source.poll(sector, web, june.poll_state).download
    assert (august.values.iloc[0], august.published) == (3, datetime(2025, 8, 14, 6))


def test_a_change_to_the_older_data_set_never_displaces_the_newer(poll_abmi):
    poll_state = poll_abmi({}, pn2=MAY, qna=JUNE).poll_state
    assert poll_abmi(poll_state, pn2=(MAY[0], 9), qna=JUNE).download is None
    without_newer = poll_abmi(poll_state, pn2=(MAY[0], 9), qna=None)
    assert without_newer.download is None
    assert "qna" in without_newer.warning


def test_a_correction_is_not_backdated_to_its_release(poll_abmi):
    poll_state = poll_abmi({}, pn2=MAY, qna=JUNE).poll_state
    correction = poll_abmi(poll_state, pn2=MAY, qna=(JUNE[0], 9)).download
    assert (correction.values.iloc[0], correction.published) == (9, None)


def test_an_unknown_ons_path_is_searched_for_once(web_for):
    searches = []

    def handler(request):
        if "cdids" in request.url.params:
            searches.append(request.url.params["cdids"])
            return httpx.Response(200, json={"items": [{"uri": "/a/timeseries/l2kx/pn2"}]})
        assert request.url.params["uri"] == "/a/timeseries/l2kx/pn2"
        return httpx.Response(200, content=layouts.ons(VALUES, "L2KX"))

    web = web_for(handler)
    assert Ons().poll("L2KX", web, Ons().poll("L2KX", web, {}).poll_state).download is None
    assert searches == ["L2KX"]
    with pytest.raises(SourceError, match="found no series ZZZZ"):
        Ons().poll("ZZZZ", web, {})


def test_world_bank_pages_are_joined_and_nulls_left_out(web_for):
    values = layouts.series([1, 2, 3, math.nan])

    def handler(request):
        page = int(request.url.params["page"])
        part = values[2:] if page == 1 else values[:2]
        return httpx.Response(200, content=layouts.world_bank(part, page=page, pages="2", total=4))

    download = WorldBank(country="uz").poll("X", web_for(handler), {}).download
    assert (download.values.tolist(), download.published) == ([1, 2, 3], datetime(2025, 7, 1))


@pytest.mark.parametrize(
    ("country", "body", "cause"),
    [
        ("UZB", b'[{"message":[{"id":"120","key":"Bad","value":"No"}]}]', "error 120.*`country`"),
        ("UZB", b'[{"page":0,"pages":0,"total":0},null]', "no values"),
        ("UZB", layouts.world_bank(VALUES, total=9), "3 of 9 rows"),
        ("KAZ", layouts.world_bank(VALUES), "not X for KAZ"),
    ],
)
def test_world_bank_faults_sent_with_status_200_are_refused(poll_body, country, body, cause):
    with pytest.raises(SourceError, match=cause):
        poll_body(WorldBank(country=country), body)
