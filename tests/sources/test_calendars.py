import io
import json
import subprocess
import sys
import traceback
from datetime import UTC, date, datetime
from urllib.parse import parse_qsl

import httpx
import pytest
import xlsxwriter
from pydantic import ValidationError

from sources.calendars import CALENDARS, ScheduledDate
from sources.calendars.base import MAX_BYTES
from sources.errors import SourceError
from sources.web import Web
from tests.standins import DROP, HANG, Publishers

KEY = "markerkey" + "0" * 23
Bea, File, Fred = CALENDARS["bea"], CALENDARS["file"], CALENDARS["fred"]


def on(text):
    return ScheduledDate(date.fromisoformat(text))


def at(text):
    moment = datetime.fromisoformat(text)
    return ScheduledDate(moment.date(), moment)


WINTER, SUMMER = at("2031-01-14 13:30"), at("2031-07-15 12:30")


class Recording(Publishers):
    def answer(self, url, body):
        self.query = dict(parse_qsl(url.query))
        return super().answer(url, body)


@pytest.fixture
def server():
    with Recording() as running:
        yield running


@pytest.fixture
def ask():
    def scheduled(calendar, **settings):
        settings = {"gap_seconds": 0, "backoff_seconds": 0, "attempts": 2, **settings}
        web = Web(clock=lambda: datetime(2031, 1, 1, tzinfo=UTC), **settings)
        try:
            return calendar.scheduled("WIDGETS", web)
        finally:
            web.close()

    return scheduled


@pytest.fixture
def read(tmp_path, ask):
    def read_file(content, name="Widgets", **settings):
        path = tmp_path / "calendar"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ask(File(path=path, name=name, **settings))

    return read_file


def as_json(value):
    return json.dumps(value).encode()


def fred_dates(*days, count=None):
    return as_json({"count": count or len(days), "release_dates": [{"date": d} for d in days]})


def test_the_settings_load_no_slow_library():
    code = "import sys, sources.calendars, models.release_dates; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"holidays", "icalendar", "pandas", "numpy", "httpx"} & set(loaded)


def test_fred_finds_the_release_and_asks_for_its_future_dates(server, ask):
    server.files["series/release"] = as_json({"releases": [{"id": 7}]})
    server.files["release/dates"] = fred_dates("2031-02-11", "2031-01-14")
    found = ask(Fred(api_url=server.url), fred_api_key=KEY)
    assert found == [on("2031-01-14"), on("2031-02-11")]
    assert server.query["release_id"] == "7"
    assert server.query["include_release_dates_with_no_data"] == "true"


def test_fred_needs_one_request_given_the_release(server, ask):
    server.files["release/dates"] = fred_dates("2031-01-14")
    assert ask(Fred(api_url=server.url, release_id=9), fred_api_key=KEY) == [on("2031-01-14")]
    assert len(server.requests) == 1


def test_fred_has_no_calendar_without_a_key_or_on_a_mirror(server, ask):
    assert ask(Fred(api_url=server.url)) is None
    assert ask(Fred(api_url=server.url), fred_api_key=KEY, mirror=server.url) is None
    assert not server.requests


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((400, as_json({"error_message": f"The api_key {KEY} is wrong."}), {}), "FRED_API_KEY"),
        ((429, as_json({"error_message": "Exceeded Rate Limit"}), {}), "429|Rate Limit"),
        ((504, b"<html>", {}), "504"),
        (b"<html>", "HTML page"),
        (fred_dates("2031-01-14")[:-9], "cut short"),
        (fred_dates("2031-01-14", count=5), "1 of 5 dates"),
        (fred_dates("soon"), "malformed"),
        (HANG, "timed out"),
        (DROP, "connection failed"),
    ],
)
def test_freds_faults_are_named_without_the_key(server, ask, answer, cause):
    server.files["release/dates"] = answer
    timeout_seconds = 0.1 if answer == HANG else 30
    with pytest.raises(SourceError, match=cause) as raised:
        ask(
            Fred(api_url=server.url, release_id=9),
            fred_api_key=KEY,
            timeout_seconds=timeout_seconds,
        )
    assert KEY not in "".join(traceback.format_exception(raised.value))


BEA = as_json(
    {
        "Widgets": {
            "release_dates": [
                "2031-07-15T12:30:00+00:00",
                "2031-01-14T13:30:00+00:00",
                "2031-01-14T13:30:00+00:00",
                "2031-04-15T12:30:00+00:00",
            ],
            "to_be_rescheduled": ["2031-04-15T12:30:00+00:00"],
        },
        "Widgets by State": {"release_dates": ["2031-02-03T15:00:00+00:00"]},
        "file_last_updated": "2030-12-01T10:00:00",
    }
)


def test_the_bea_gives_each_standing_date_once(server, ask):
    server.files["dates.json"] = BEA
    assert ask(Bea(name="widgets", url=f"{server.url}/dates.json")) == [WINTER, SUMMER]


def test_a_mirror_may_lack_the_beas_file_but_may_not_fail(server, ask, tmp_path):
    calendar = Bea(name="Widgets", url=f"{server.url}/gone.json")
    for mirror in (server.url, str(tmp_path)):
        assert ask(calendar, mirror=mirror) is None
    (tmp_path / "release_dates.json").write_bytes(BEA)
    assert ask(calendar, mirror=str(tmp_path)) == [WINTER, SUMMER]
    server.files["release_dates.json"] = (504, b"", {})
    with pytest.raises(SourceError, match="504"):
        ask(calendar, mirror=server.url)
    with pytest.raises(SourceError, match="404"):
        ask(calendar)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (BEA, "no release 'Gadgets'. Set name to one of 'Widgets', 'Widgets by State'.$"),
        (BEA[:-20], "cut short"),
        (b"[]", "not a JSON object"),
        (b"<html>", "HTML page"),
        (as_json({"Gadgets": {"release_dates": ["soon"]}}), "'soon' is not a date"),
    ],
)
def test_the_beas_faults_are_named(server, ask, body, cause):
    server.files["dates.json"] = body
    with pytest.raises(SourceError, match=cause):
        ask(Bea(name="Gadgets", url=f"{server.url}/dates.json"))


def ics(*events):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for event in events:
        title = [] if "SUMMARY" in event else ["SUMMARY:Widgets"]
        lines += ["BEGIN:VEVENT", *title, *event.split("|"), "END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("DTSTART;TZID=US-Eastern:20310114T083000", WINTER),
        ("DTSTART;TZID=US-Eastern:20310715T083000", SUMMER),
        ("DTSTART;TZID=Eastern Standard Time:20310715T083000", SUMMER),
        ("DTSTART;TZID=Europe/London:20310715T133000", SUMMER),
        ("DTSTART:20310715T123000Z", SUMMER),
        ("DTSTART:20310715T083000", SUMMER),
        ("DTSTART;VALUE=DATE:20310715", on("2031-07-15")),
    ],
)
def test_an_events_time_becomes_utc(read, start, expected):
    assert read("\ufeff" + ics(start)) == [expected]


def test_cancelled_replaced_and_other_events_are_left_out(read):
    found = read(
        ics(
            "UID:a|SEQUENCE:2|DTSTART:20310114T133000Z",
            "UID:a|SEQUENCE:1|DTSTART:20310113T133000Z",
            "UID:b|STATUS:CANCELLED|DTSTART:20310211T133000Z",
            "SUMMARY:Widgets of Veterans|DTSTART:20310311T133000Z",
            "SUMMARY:WIDGETS\\, June 2031|DTSTART:20310715T123000Z",
        )
    )
    assert found == [WINTER, SUMMER]


def test_a_repeating_event_keeps_its_local_time_and_its_exceptions(read):
    zone = ";TZID=America/New_York:"
    found = read(
        ics(
            f"UID:a|DTSTART{zone}20310227T083000|RRULE:FREQ=WEEKLY;UNTIL=20310327T123000Z"
            f"|EXDATE{zone}20310306T083000",
            f"UID:a|RECURRENCE-ID{zone}20310320T083000|DTSTART{zone}20310319T083000",
        )
    )
    times = ["2031-02-27 13:30", "2031-03-13 12:30", "2031-03-19 12:30", "2031-03-27 12:30"]
    assert found == list(map(at, times))


def test_an_endless_event_is_followed_for_two_years(read):
    found = read(ics("DTSTART;VALUE=DATE:20310116|RRULE:FREQ=MONTHLY;BYDAY=3TH"))
    assert (len(found), found[-1]) == (24, on("2032-12-16"))


@pytest.mark.parametrize(
    "table",
    [
        "release_date,release_time_et,source,release_name,reference_period\n"
        '2031-01-14,08:30,X,"Widgets, December 2030",2030-12-01\n'
        "2031-03-03,10:00,X,Widgets by State for 2030,2030-01-01\n"
        "2031-07-15,08:30,X,Widgets for June 2031,2031-06-01\n",
        "Release dates\n\nDate;Time;Release\n14.01.2031;8.30;Widgets\n;;\n15.07.2031;8.30;Widgets\nSource: us\n",
        "Subject,Start Date,Start Time,End Date,End Time\nWidgets,1/14/2031,8:30:00 AM,1/15/2031,9:00 AM\n"
        "Widgets,7/15/2031,8:30 a.m.,7/16/2031,9:00 AM\n",
        "Date\tTime\tRelease\nTuesday, January 14, 2031\t08:30 AM\tWidgets\nTue 15 Jul 2031\t08:30 ET\tWidgets\n",
        "date,time (UTC),name\n2031-01-14,13:30,Widgets\n2031-07-15,12:30 PM,Widgets\nTBD,,Widgets\n",
        "date,name\n2031-01-14 08:30,Widgets\n2031-07-15T14:30:00+02:00,Widgets\n",
        "date,time,time zone,name,status\n2031-01-14,13:30,Europe/London,Widgets,\n"
        "2031-02-11,08:30,ET,Widgets,Cancelled\n2031-07-15,07:30,CT,Widgets,\n",
        "2031-01-14,08:30,Widgets\n2031-07-15,08:30,Widgets\n",
    ],
)
def test_tables_are_read_as_people_save_them(read, table):
    assert read(table) == [WINTER, SUMMER]


@pytest.mark.parametrize("header", ["", "date\n"])
def test_a_list_of_dates_needs_no_name(read, header):
    found = read(header + "2031-07-15\n2031-01-14", name=None)
    assert found == [on("2031-01-14"), on("2031-07-15")]


def test_settings_settle_what_a_table_does_not_show(read):
    table = "date,time,name\n03/02/2031,07:00,Widgets\n".encode("utf-16")
    found = read(table, dates="dmy", encoding="utf-16", timezone="Europe/London")
    assert found == [at("2031-02-03 07:00")]


def test_a_workbook_is_read(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet().write(0, 0, "Notes")
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Date", "Time", "Name"])
        sheet.write_row(1, 0, [date(2031, 1, 14), "", "Widgets"])
        sheet.write(1, 1, 8.5 / 24, book.add_format({"num_format": "hh:mm"}))
        sheet.write_row(2, 0, [date(2031, 7, 15), "", "Widgets"])
    assert read(file.getvalue()) == [WINTER, on("2031-07-15")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("<html><body>", "web page"),
        (b"x" * (MAX_BYTES + 1), "over the limit of 2 MiB"),
        (ics("DTSTART:20310114T133000Z")[:-20], "cut short"),
        (ics("DTSTART:soon"), "malformed date|not a valid ICS"),
        (ics("UID:a"), "missing or malformed date"),
        (ics("DTSTART;TZID=Mars-Olympus:20310114T083000"), "'Mars-Olympus' and does not define"),
        (ics("DTSTART:20310114T133000Z|RRULE:FREQ=SECONDLY"), "more often than daily"),
        (ics("DTSTART:20310114T133000Z|RRULE:FREQ=DAILY;INTERVAL=0"), "malformed date"),
        (ics("DTSTART:19000114T133000Z|RRULE:FREQ=DAILY"), "over 20,000 dates"),
        (ics("SUMMARY:Gadgets for May|DTSTART:20310114T133000Z"), "one of 'Gadgets'"),
        (ics(), "no dates"),
        ("date,name\n03/02/2031,Widgets\n", "which is the day and which the month"),
        ("date,name\n2031-02-30,Widgets\n", "A2 .* is not a date"),
        ("date,name\n2031-01-14,Gadgets\n,Widgets\n2031-01-15,Widgets", "A3 .* is not a date"),
        ("date,name\nMay 2031,Widgets\n", "does not name a day"),
        ("date,time,name\n2031-01-14,25:00,Widgets\n", "B2 .* is not a time"),
        ("date,time\n2031-01-14,08:30\n", "no column of names"),
        ("date,other date,name\n2031-01-14,2031-01-15,Widgets\n", "Head one column"),
        ("date,name\n2031-01-14,\n", "have no names"),
        ("a,b\n1,2\n", "no column of dates"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(SourceError, match=f"^calendar: .*(?:{cause})"):
        read(content)


def test_a_file_of_several_releases_needs_a_name(read):
    with pytest.raises(SourceError, match="Set name to one of 'Gadgets', 'Widgets'"):
        read("date,name\n2031-01-14,Widgets\n2031-01-15,Gadgets\n", name=None)


def test_a_file_is_on_disk_or_at_an_address():
    with pytest.raises(ValidationError, match="either path or url"):
        File(name="Widgets")


def test_the_users_own_user_agent_is_sent(web_for):
    def publisher(request):
        if request.headers["User-Agent"] != "desk@example.org":
            return httpx.Response(403)
        return httpx.Response(200, text=ics("DTSTART:20310114T133000Z"))

    calendar = File(url="http://127.0.0.1/a.ics", user_agent="desk@example.org")
    assert calendar.scheduled("WIDGETS", web_for(publisher)) == [WINTER]
    with pytest.raises(SourceError, match=r"403.*user_agent"):
        File(url="http://127.0.0.1/a.ics").scheduled("WIDGETS", web_for(publisher))


@pytest.mark.parametrize("answer", [(404, b"", {}), b"<html>"])
def test_a_private_address_stays_out_of_errors(server, ask, answer):
    server.files["private-MARKER/MARKER.ics"] = answer
    calendar = File(url=f"{server.url}/private-MARKER/MARKER.ics?token=MARKER")
    with pytest.raises(SourceError, match=r"the calendar at 127\.0\.0\.1") as raised:
        ask(calendar)
    assert "MARKER" not in "".join(traceback.format_exception(raised.value))


def test_the_real_calendars(real_data, server, ask):
    folder = real_data / "calendar"
    jobs = ask(File(path=folder / "bls_2023_2024.ics", name="Employment Situation"))
    assert (len(jobs), jobs[0], jobs[3]) == (24, at("2023-01-06 13:30"), at("2023-04-07 12:30"))

    schedule = folder / "official_schedule_2026.csv"
    assert len(ask(File(path=schedule, name="GDP (Advance Estimate)"))) == 4
    assert len(ask(File(path=schedule, name="GDP"))) == 12
    production = ask(File(path=schedule, name="Industrial Production and Capacity Utilization"))
    assert production[0] == on("2026-01-16")

    server.files["release_dates.json"] = (folder / "bea_release_dates_trimmed.json").read_bytes()
    trade = "U.S. International Trade in Goods and Services"
    from_bea = ask(Bea(name=trade), mirror=server.url)
    assert set(ask(File(path=schedule, name=trade))) <= set(from_bea)

    reply = json.loads((real_data / "replies/fred/release_dates_50_jobs_desc.json").read_text())
    server.files["release/dates"] = as_json({**reply, "count": reply["limit"]})
    server.files["series/release"] = (
        real_data / "replies/fred/series_release_GDP.json"
    ).read_bytes()
    assert ask(Fred(api_url=server.url), fred_api_key=KEY)[-1] == on("2026-11-06")
    assert server.query["release_id"] == "53"
