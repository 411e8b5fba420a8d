"""Measure an xlsx file before calamine, which holds a sheet's whole rectangle, opens it."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from xlsxwriter.utility import xl_cell_to_rowcol

from sources.base import SourceError
from sources.tables import limits

# A cell that closes itself holds only a format, and takes no room.
_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)??r=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>/]*>""")


def check_xlsx(data: bytes, max_expanded_bytes: int) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            limits.check_size(size, max_expanded_bytes, "its unpacked content")
            if "xl/workbook.xml" not in archive.namelist():
                raise SourceError("it is a zip but no xlsx workbook. Unpack it, or save as xlsx.")
            # Reading every member also catches one that understates its size.
            for member in members:
                with archive.open(member) as stream:
                    _check_extent(stream)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise SourceError("the workbook is damaged or cut short. Save it again.") from error


def _check_extent(stream: IO[bytes]) -> None:
    """Cells written without an address are left to calamine's own, far higher, limit."""
    height = width = 0
    for xml in _whole_rows(stream):
        if cells := _CELL.findall(xml):
            letters = max({column for column, _ in cells}, key=lambda name: (len(name), name))
            height = max(height, *map(int, {row for _, row in cells}))
            width = max(width, _column_number(letters))
        limits.check_cells(height * width)


def _column_number(letters: bytes) -> int:
    if len(letters) > 3:
        raise ValueError("no sheet has such a column")
    return int(xl_cell_to_rowcol(letters.decode().upper() + "1")[1]) + 1


def _whole_rows(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := stream.read(4 * 2**20):
        done, end, rest = (rest + block).rpartition(b"row>")
        yield done + end
    yield rest
