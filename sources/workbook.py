"""Open an xlsx or xls file, once it is known to fit in memory.

calamine holds a sheet's whole rectangle, so one far-away cell in a tiny file could take gigabytes.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineWorkbook

from sources import limits
from sources.base import SourceError

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # The bytes that each format starts with.

# A cell that closes itself holds only a format, and takes no room.
_XLSX_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)??r=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>/]*>""")
_BEYOND_Z99999 = re.compile(rb"""r=["'][A-Za-z](?:[A-Za-z]{1,6}\d|\d{6})""")
# Each record opens with its type and length. Those of a number or a text go on to row and column.
_XLS_SHEET = b"\x09\x08\x10\x00\x00\x06\x10\x00"
_XLS_CELL = re.compile(rb"(?s)(?:\x03\x02\x0e|\x7e\x02\x0a|\xfd\x00\x0a)\x00(..)(.)\x00")


@contextmanager
def open_workbook(data: bytes, max_expanded_bytes: int) -> Iterator[CalamineWorkbook]:
    """Measure a workbook and open it. Cells that the measuring misses meet calamine's limit."""
    if data.startswith(XLS):
        _measure_xls(data)
    else:
        _measure_xlsx(data, max_expanded_bytes)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            yield book
    except CalamineError as error:
        raise SourceError(f"it is damaged, locked or too large ({error}). Resave it.") from error


def _measure_xls(data: bytes) -> None:
    for sheet in data.split(_XLS_SHEET)[1:]:
        height = width = 0
        for cell in _XLS_CELL.finditer(sheet):
            height = max(height, int.from_bytes(cell[1], "little") + 1)
            width = max(width, ord(cell[2]) + 1)
        limits.check_cells(height * width)


def _measure_xlsx(data: bytes, max_expanded_bytes: int) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.check_size(size, max_expanded_bytes, "its unpacked content")
            if "xl/workbook.xml" not in archive.namelist():
                raise SourceError("it is a zip but no xlsx workbook. Unpack it, or save as xlsx.")
            # Reading every member also catches one that understates its size.
            for member in archive.infolist():
                # A1:Z99999 is within the limit, and this search is far quicker than measuring.
                if any(map(_BEYOND_Z99999.search, _whole_rows(archive, member))):
                    _measure_sheet(_whole_rows(archive, member))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise SourceError("the workbook is damaged or cut short. Save it again.") from error


def _measure_sheet(blocks: Iterator[bytes]) -> None:
    height = width = 0
    for xml in blocks:
        if cells := _XLSX_CELL.findall(xml):
            rows, columns = {row for _, row in cells}, {column for column, _ in cells}
            height, width = max(height, *map(int, rows)), max(width, *map(_column_number, columns))
        limits.check_cells(height * width)


def _column_number(letters: bytes) -> int:
    return sum((int(chr(letter), 36) - 9) * 26**place for place, letter in enumerate(letters[::-1]))


def _whole_rows(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    rest = b""
    with archive.open(member) as stream:
        while block := stream.read(4 * 2**20):
            done, end, rest = (rest + block).rpartition(b"row>")
            yield done + end
    yield rest
