import io
import zipfile

import pandas as pd
import pytest

from sources import limits
from sources.base import SourceError
from sources.tables import read_bytes

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def edited(workbook):
    def edited(extra_xml):
        buffer = io.BytesIO()
        with (
            zipfile.ZipFile(io.BytesIO(workbook(A=[["year", "x"], [2020, 1]]))) as old,
            zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as new,
        ):
            for name in old.namelist():
                new.writestr(
                    name, old.read(name).replace(b"</sheetData>", extra_xml + b"</sheetData>")
                )
        return buffer.getvalue()

    return edited


@pytest.mark.parametrize(
    "row",
    [
        b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        b"<row r='1048576'><c s='0' r='XFD1048576'><v>1</v></c></row>",
        b'<row r="1048576">' + b"<c><v>1</v></c>" * 5000 + b"</row>",
        b'<row r="1048576">' + b"<c/>" * 5000 + b"<c><v>1</v></c></row>",
        b'<row r="3"><c r="XFD3"><v>1</v></c></row><row r="999"><c r="A999"><v>1</v></c></row>',
        b'<row r="1048576"><c r="Z1048576"><v>1</v></c></row>',
    ],
    ids=["plain", "other quotes", "no addresses", "after blanks", "right", "down"],
)
def test_a_far_away_cell_is_refused(read, edited, row):
    with pytest.raises(SourceError, match=r"[Ll]imit"):
        read(edited(row))


@pytest.mark.parametrize("cell", [1, 0.123456789, "x"])
def test_a_far_away_xls_cell_is_refused_before_loading(read, old_workbook, monkeypatch, cell):
    monkeypatch.delattr("sources.workbook.CalamineWorkbook")
    with pytest.raises(SourceError, match="16,777,216 cells"):
        read(old_workbook(A=[["year", "x"], *[[]] * 65_534, [None] * 255 + [cell]]))


def test_each_xls_sheet_is_measured_alone(read, old_workbook):
    tall, wide = [["year", "x"], [2020, 1], *[[]] * 60_000, ["end"]], [["note"] * 250]
    assert len(read(old_workbook(A=tall, B=wide)).rows) == 1


def test_a_far_away_format_takes_no_room(read, edited):
    assert len(read(edited(b'<row r="1048576"><c r="XFD1048576" s="0"/></row>')).rows) == 1


def test_a_workbook_that_expands_hugely_is_refused(read, edited, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 2**20)
    with pytest.raises(SourceError, match="unpacked content is over the limit of 1 MiB"):
        read(edited(b" " * 2**20))


def test_one_long_line_among_many_is_refused(read):
    with pytest.raises(SourceError, match="cells"):
        read("," * 20_000 + "\n2020,1" * 1000)


def test_parquet_is_measured_before_it_is_read(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    with pytest.raises(SourceError, match="12 cells"):
        read(pd.DataFrame({"year": range(2000, 2006), "x": 1}).to_parquet())


def test_too_many_bytes_are_refused(read, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    path = tmp_path / "big.csv"
    path.write_text("year,x\n2020,1\n")
    with pytest.raises(SourceError, match="over the limit"):
        read_bytes(path)
    with pytest.raises(SourceError, match="over the limit"):
        read(path.read_bytes())


def test_a_file_cut_short_is_refused(read, workbook):
    parquet = pd.DataFrame({"year": [2020], "x": [1]}).to_parquet()
    for data in (workbook(A=[["year", "x"], [2020, 1]]), parquet, b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(SourceError, match="damaged"):
            read(data[:-100])
