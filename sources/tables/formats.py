"""Bytes become grids: delimited text, workbooks and Parquet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sources import limits
from sources.base import SourceError
from sources.read_options import ReadOptions
from sources.tables.cells import listing, quote
from sources.tables.grid import Grid
from sources.tables.numbers import EXACT
from sources.workbook import open_workbook

_ZIP, _XLS, _PARQUET, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b"


def read_grids(data: bytes, options: ReadOptions) -> dict[str, Grid]:
    """Each sheet by name; a file without sheets has one, named "". The bytes tell the format."""
    limits.check_size(len(data), limits.MAX_BYTES, "the file")
    if data.startswith((_ZIP, _XLS)):
        return dict(_workbook(data, options.sheet))
    if options.sheet:
        raise SourceError("it is not a workbook, so it has no sheets. Leave out --sheet.")
    if data.startswith(_GZIP):
        raise SourceError("it is compressed. Unpack it first.")
    return {"": _parquet(data) if data.startswith(_PARQUET) else _text(data, options.encoding)}


def _text(data: bytes, encoding: str | None) -> Grid:
    try:
        with io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8-sig", newline="") as stream:
            delimiter = _delimiter(stream.read(500_000))
            limits.check_cells(max(data.count(delimiter.encode()), data.count(b"\n")))
            stream.seek(0)
            return _delimited(stream, delimiter)
    except UnicodeError as error:
        raise SourceError(
            f"it is not {encoding or 'UTF-8'} text. Name its encoding, such as --encoding cp1252 "
            "(Excel's CSV on Windows) or --encoding utf-16 (Excel's Unicode text)."
        ) from error
    except LookupError as error:
        raise SourceError(f"--encoding {quote(encoding or '')} is not a text encoding.") from error


def _delimiter(sample: str) -> str:
    if not sample.strip():
        raise SourceError("it is empty.")
    if re.match(r"\s*(<[!?a-zA-Z]|[{\[]\s*[{\[\"])", sample):
        raise SourceError("it is a web page, XML or JSON, not a table. Save it as CSV or xlsx.")
    lines = re.sub(r'"[^"]*"', "", sample).splitlines()
    split = {mark: sum(mark in line for line in lines) for mark in "\t;|,"}
    if not any(split.values()):
        raise SourceError("it has no columns separated by commas, semicolons, tabs or bars.")
    # Commas come last because they also turn up inside numbers and labels.
    return next(mark for mark, count in split.items() if 2 * count > max(split.values()))


def _delimited(lines: Iterable[str], delimiter: str) -> Grid:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    chunks, counts, widest = [pa.array([""])], list[int](), 0
    try:
        while batch := list(islice(reader, 500)):
            counts.extend(map(len, batch))
            widest = max(widest, *map(len, batch))
            limits.check_cells(len(counts) * max(widest, 1))
            chunks.append(pa.array(list(chain.from_iterable(batch)), pa.string()))
    except csv.Error as error:
        raise SourceError(
            f"line {reader.line_num} cannot be split into fields ({error}). "
            "Look for an unmatched quotation mark on or before it."
        ) from error
    widths = np.array(counts, np.int32)
    codes = np.zeros((len(widths), widest), np.int32)
    codes[np.arange(widest) < widths[:, None]] = np.arange(1, widths.sum() + 1, dtype=np.int32)
    return replace(Grid.of(codes, pa.chunked_array(chunks)), delimiter=delimiter, widths=widths)


def _workbook(data: bytes, wanted: str | None) -> Iterator[tuple[str, Grid]]:
    with open_workbook(data, limits.MAX_EXPANDED_BYTES) as book:
        cells = 0
        for name in _sheet_names(book, wanted):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.end is not None:
                cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
                limits.check_cells(cells)
                rows = np.array(sheet.to_python(skip_empty_area=False), dtype=object)
                yield name, _typed(list(rows.T))


def _sheet_names(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    found = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    if not found:
        raise SourceError(f"it has no sheet {quote(wanted)}. Set --sheet to {listing(names)}.")
    return found


def _parquet(data: bytes) -> Grid:
    try:
        meta = pq.read_metadata(pa.BufferReader(data))
        limits.check_cells(meta.num_rows * meta.num_columns)
        size = sum(meta.row_group(n).total_byte_size for n in range(meta.num_row_groups))
        limits.check_size(size, limits.MAX_EXPANDED_BYTES, "its unpacked content")
        schema = meta.schema.to_arrow_schema()
        if nested := [field.name for field in schema if pa.types.is_nested(field.type)]:
            raise SourceError(f"it has lists or records in {listing(nested)}. Drop those columns.")
        # As dictionaries, a long text that repeats is held once.
        frame = pd.read_parquet(io.BytesIO(data), read_dictionary=schema.names)
        if frame.index.names != [None] or frame.index.dtype.kind != "i":
            frame = frame.reset_index(allow_duplicates=True)
        return _typed([column for _, column in frame.items()], [str(name) for name in frame])
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise SourceError(f"the Parquet file is damaged ({error}). Export it again.") from error


def _typed(columns: list[np.ndarray], header: list[str] | None = None) -> Grid:
    """A grid from columns of numbers, dates and texts."""
    if not columns:
        raise SourceError("it is empty.")
    chunks, coded, count = [pa.array(["", *(header or [])])], [], 1 + len(header or [])
    for column in columns:
        codes, distinct = pd.factorize(column)
        coded.append(np.where(codes < 0, 0, codes + count).astype(np.int32))
        chunks.append(_spell(distinct))
        count += len(distinct)
    body = np.column_stack(coded)
    top = [np.arange(1, len(header) + 1, dtype=np.int32)] if header else []
    return Grid.of(np.vstack([*top, body]), pa.chunked_array(chunks))


def _spell(values: np.ndarray) -> pa.Array:
    if values.dtype.kind not in "iuf":
        texts = [_spell_one(value) for value in values]
        return pa.array(texts, pa.string())
    spelled = pa.array(values).cast(pa.string())
    fraction = pc.and_not(pc.match_substring(spelled, "."), pc.match_substring(spelled, "e"))
    return pc.binary_join_element_wise(spelled, pc.if_else(fraction, EXACT, ""), "")


def _spell_one(value: object) -> str:
    text = str(value)
    if not isinstance(value, float) or "e" in text:
        return text
    return text.removesuffix(".0") if value.is_integer() else text + EXACT
