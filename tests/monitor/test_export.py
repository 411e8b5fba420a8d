"""`nowcast export`: the workbook, the charts, and the folder that they go into."""

import shutil
import zipfile
from datetime import date, datetime, time
from pathlib import Path

import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from alerts import chart_png
from monitor.cli import app
from monitor.environment import SIMULATED
from monitor.errors import UsageError
from monitor.report.export import pictures, workbook
from monitor.service import coming, export, forecast, status
from tests.desk import CONFIG as WITH_ODDS
from tests.desk import Desk
from tests.monitor import test_coming_prints
from tests.monitor.test_coming_prints import MONDAY, MORNING, at, publish_print

FORMULA = "=SUM(1,$2$)"
CONFIG = test_coming_prints.OLD.replace('title = "Payrolls"', f'title = "{FORMULA}"')


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A GDP nowcast that began on Monday, and was moved on Thursday by June's retail sales."""
    desk = Desk(tmp_path_factory.mktemp("gdp"), CONFIG)
    desk.now = MONDAY
    desk.publish()
    desk.poll()
    publish_print(desk, "RSAFS", growth=3)
    at(desk, MORNING)
    return desk


@pytest.fixture(scope="module")
def exported(desk):
    return export.write(desk.home, desk.config, desk.home.parent / "note", desk.now)


@pytest.fixture
def one_small_chart(monkeypatch):
    monkeypatch.setattr(pictures, "every", lambda contents: {"chart": b"drawn"})


def table(path, sheet):
    """A sheet's rows, each by its headers up to any comma."""
    cells = (
        CalamineWorkbook.from_path(path)
        .get_sheet_by_name(sheet, load_merged_cells=False)
        .to_python()
    )
    headers = [header.split(",")[0] for header in cells[workbook.HEADER_ROW]]
    rows = []
    for row in cells[workbook.HEADER_ROW + 1 :]:
        if not any(row):
            break
        rows.append(dict(zip(headers, row, strict=True)))
    return rows


def figures(desk, monkeypatch, as_of=None):
    monkeypatch.setattr(chart_png, "as_png", lambda figure: figure)
    return pictures.every(export.gather(desk.home, desk.config, desk.now, as_of))


def words(figure):
    return " ".join(" ".join(text.get_text() for text in figure.texts).split())


def test_it_writes_one_workbook_and_the_charts(exported):
    names = ["outlook.xlsx", "gdp-path.png", "gdp-components.png", "gdp-move.png"]
    assert [path.name for path in exported] == [f"2021-07-15-{name}" for name in names]
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in exported[1:])


def test_the_outlook_and_the_gdp_table_hold_the_numbers_of_status(desk, exported):
    said = status.read(desk.home, desk.now).outlook.current("gdp")
    first = table(exported[0], "Outlook")[0]
    assert (first["Period"], first["Unit"], first["Was on"]) == (
        "2021Q2",
        "% annualised",
        MONDAY.date(),
    )
    assert first["Value"] == pytest.approx(said.value)
    parts = [row["Contribution"] for row in table(exported[0], "GDP")[:7]]
    assert sum(parts) == pytest.approx(said.value)


def test_the_path_names_the_release_behind_each_move_and_adds_up(exported):
    first, *moves = table(exported[0], "GDP path")
    (retail,) = [row for row in moves if row["Release"] == "Retail sales"]
    assert retail["Time"] == datetime(2021, 7, 15, 8, 45) and retail["New data"] > 0
    assert (retail["Period printed"], retail["Unit of the print"]) == (date(2021, 6, 1), "% m/m")
    assert retail["Print"] == pytest.approx(3)
    total = first["Nowcast after"] + sum(row["Move"] for row in moves)
    assert total == pytest.approx(moves[-1]["Nowcast after"])


def test_the_coming_prints_are_those_of_next(desk, exported):
    starts = coming.releases(desk.home, desk.config, desk.now, 7).releases[0]
    row = table(exported[0], "Coming releases")[0]
    assert (row["Date"], row["Release"], row["Unit"]) == (
        starts.entry.day,
        "June starts",
        "m annualised",
    )
    assert row["We expect"] == pytest.approx(starts.prints[0].expectation.expected)


def test_a_past_day_knows_nothing_of_what_came_later(desk, tmp_path, one_small_chart):
    book, _ = export.write(desk.home, desk.config, tmp_path, desk.now, date(2021, 7, 13))
    then = forecast.as_of(desk.home, desk.config, datetime(2021, 7, 13, 23, 59)).current("gdp")
    assert book.name == "2021-07-13-outlook.xlsx"
    assert table(book, "Outlook")[0]["Value"] == pytest.approx(then.value)
    path = table(book, "GDP path")
    assert path[-1]["Nowcast after"] == pytest.approx(then.value)
    assert max(row["Time"] for row in path).time() >= time(23, 59)
    assert {row["Said at the time"] for row in path} == {"no"}
    first = table(book, "Coming releases")[0]
    assert (first["Release"], first["Date"]) == ("June retail sales", date(2021, 7, 15))
    sources = {row["Series"]: row["Source"] for row in table(book, "Inputs")}
    assert sources["RSAFS"] == "FRED" and "balance" not in sources


def test_the_odds_add_up_from_their_shap_values(tmp_path, monkeypatch):
    desk = Desk(
        tmp_path,
        WITH_ODDS.replace('"probit"\ninputs', '"probit"\nhistory_from = 2021-01-01\ninputs'),
    )
    desk.poll()
    desk.work()
    odds = status.read(desk.home, desk.now).outlook.headline("recession").current.value
    assert "Recession odds are" in words(figures(desk, monkeypatch)["odds-history"])
    monkeypatch.undo()
    book = export.write(desk.home, desk.config, tmp_path / "note", desk.now)[0]
    *parts, total = [row["SHAP value"] for row in table(book, "Odds")]
    assert sum(parts) == pytest.approx(total) == pytest.approx(100 * odds)
    history = table(book, "Odds history")
    assert [history[end]["Said at the time"] for end in (0, -1)] == ["no", "yes"]


def test_inflation_has_a_sheet_and_a_chart_whatever_its_group_is_called(tmp_path):
    config = """
    headline.groups."../Record" = ["cpi"]
    models.cpi = { kind = "inflation", title = "CPI nowcast", series = "CPIAUCSL" }
    series.CPIAUCSL = { source = "fred", frequency = "monthly", lag_days = 12 }
    """
    desk = Desk(tmp_path, config)
    desk.poll()
    book, chart = export.write(desk.home, desk.config, tmp_path / "note", desk.now)
    assert chart == tmp_path / "note/2021-06-09-record-nowcasts.png"
    said = status.read(desk.home, desk.now).outlook.current("cpi")
    first = table(book, "Record")[0]
    assert (first["Forecast"], first["Period"]) == ("CPI nowcast", date(2021, 5, 1))
    assert (first["Change"], first["On the year"]) == pytest.approx(
        (said.value, said.measures["yearly"])
    )
    assert table(book, "Record 2") == []


def test_text_never_becomes_a_formula_a_link_or_markup(exported, tmp_path):
    assert FORMULA in [row["Input"] for row in table(exported[0], "Inputs")]
    texts = ["=1+1", "{=1+1}", "+1", "@A1", "007", "https://example.org", "<r><t>x</t></r>"]
    sheet = workbook.Sheet("S", "=T", [workbook.Column("=H")], [[text] for text in texts], "=S")
    path = tmp_path / "texts.xlsx"
    path.write_bytes(workbook.as_xlsx([sheet], date(2021, 7, 15)))
    assert [row["=H"].strip() for row in table(path, "S")] == texts
    written = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in written and b"hyperlink" not in written


def test_each_chart_has_its_finding_its_date_and_its_source_within_the_picture(desk, monkeypatch):
    drawn = figures(desk, monkeypatch)
    assert "since Monday" in words(drawn["gdp-move"]) and "up from" in words(drawn["gdp-path"])
    assert "raised most by" in words(drawn["gdp-components"])
    assert any("Retail sales" in text.get_text() for text in drawn["gdp-path"].axes[0].texts)
    for figure in drawn.values():
        assert "As of 15 July 2021. Source: nowcast's models, on data from FRED." in words(figure)
        for text in [*figure.texts, *figure.axes[0].texts]:
            box = text.get_window_extent()
            assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)


def test_stale_and_simulated_figures_say_so_on_every_chart(desk, tmp_path, monkeypatch):
    later = Desk(tmp_path, CONFIG)
    shutil.copytree(desk.home, later.home, dirs_exist_ok=True)
    (later.home / SIMULATED).touch()
    later.now = datetime(2021, 10, 1)
    drawn = figures(later, monkeypatch)
    assert drawn
    for figure in drawn.values():
        assert "Not current: stale inputs. Simulated economy" in words(figure)


def test_nothing_in_the_folder_is_replaced(desk, tmp_path, one_small_chart):
    mine = {tmp_path / "2021-07-15-outlook.xlsx": b"edited", tmp_path / "note.docx": b"draft"}
    for path, content in mine.items():
        path.write_bytes(content)
    (tmp_path / "2021-07-15-2-chart.png").symlink_to(tmp_path / "nowhere")
    written = export.write(desk.home, desk.config, tmp_path, desk.now)
    assert [path.name for path in written] == [
        "2021-07-15-3-outlook.xlsx",
        "2021-07-15-3-chart.png",
    ]
    assert {path: path.read_bytes() for path in mine} == mine


def test_a_failed_export_leaves_no_file(desk, tmp_path, one_small_chart, monkeypatch):
    real_open = Path.open

    def disk_fills(path, *arguments, **options):
        if path.suffix == ".png":
            raise OSError("no space left")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", disk_fills)
    with pytest.raises(OSError, match="no space"):
        export.write(desk.home, desk.config, tmp_path, desk.now)
    assert list(tmp_path.iterdir()) == []


def test_the_command_prints_the_paths_and_names_what_is_wrong(desk, tmp_path, one_small_chart):
    def run(out, *options):
        where = ["--home", desk.home, "--config", desk.config_file, "--out", out]
        return CliRunner().invoke(app, ["export", *map(str, where), *options])

    assert (
        run(tmp_path / "a/b").stdout.split()
        == sorted(map(str, tmp_path.glob("a/b/*")), reverse=True)
        != []
    )
    for done, cause in (
        (run(desk.config_file), "it is a file"),
        (run(tmp_path / "c", "--as-of", "2999-01-01"), "in the future"),
        (run(tmp_path / "c", "--as-of", "1900-01-01"), "nothing to export: gdp: "),
    ):
        assert isinstance(done.exception, UsageError) and cause in str(done.exception)
    assert not (tmp_path / "c").exists()
