"""Bytes become sheets: delimited text, workbooks and Parquet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sources import lazy, limits
from sources.base import SourceError, listing, quote
from sources.read_options import ReadOptions
from sources.tables.cell_patterns import EXACT
from sources.tables.sheet import Array, Sheet
from sources.workbook import XLS, XLSX, open_workbook

_OTHER_FORMATS = {
    "a Stata file": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "an SPSS file": rb"\$FL[23]",
    "a SAS file": rb"\x00{12}\xc2\xea\x81|HEADER RECORD\*{7}",
    "an R data file": rb"RD[AX][23]\n|X\n\x00\x00\x00",
}
_ENCODINGS = {
    "cp1252": "Excel's CSV on Windows",
    "utf-16": "Excel's Unicode text",
    "utf-16-le": "UTF-16 with no byte-order mark, as the IMF writes it",
    "cp932": "Japanese",
}


def read_sheets(data: bytes, options: ReadOptions) -> Iterable[tuple[str, Sheet]]:
    """Return each sheet with its title, "" outside a workbook. The bytes tell the format."""
    limits.check_size(len(data), limits.MAX_BYTES, "the file")
    if data.startswith((XLSX, XLS)):
        return _workbook(data, options.sheet)
    if options.sheet:
        raise SourceError("it is not a workbook, so it has no sheets. Leave out --sheet.")
    if data.startswith(b"\x1f\x8b"):
        raise SourceError("it is compressed. Unpack it first.")
    for what, start in _OTHER_FORMATS.items():
        if re.match(start, data):
            raise SourceError(f"it is {what}. Save it as CSV or xlsx.")
    if data.startswith(b"PAR1"):
        return [("", _parquet(data))]
    return [("", _text(data, options.encoding))]


def _text(data: bytes, encoding: str | None) -> Sheet:
    try:
        with io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8-sig", newline="") as stream:
            sample = stream.read(500_000)
            if "\0" in sample[:100]:  # Zero bytes decode, but no text holds them.
                raise UnicodeError
            delimiter = _delimiter(sample)
            limits.check_cells(max(map(data.count, (delimiter.encode(), b"\n", b"\r"))))
            stream.seek(0)
            if b'"' in data:
                return _delimited(_quoted_records(stream.readlines(), delimiter), delimiter)
            return _delimited((line.split(delimiter) for line in stream), delimiter)
    except UnicodeError as error:
        others = [f"--encoding {key} ({use})" for key, use in _ENCODINGS.items() if key != encoding]
        advice = f"Name its encoding, such as {', '.join(others)}."
        raise SourceError(f"it is not {encoding or 'UTF-8'} text. {advice}") from error
    except LookupError as error:
        raise SourceError(f"--encoding {quote(encoding)} is not a text encoding.") from error


def _delimiter(sample: str) -> str:
    if not sample.strip():
        raise SourceError("it is empty.")
    if re.match(r"\s*(<[!?a-zA-Z]|[{\[]\s*[{\[\"])", sample):
        raise SourceError("it is a web page, XML or JSON, not a table. Save it as CSV or xlsx.")
    lines = re.sub(r'"[^"\n]*"', "", sample).splitlines()[:1000]
    split = {mark: sum(mark in line for line in lines) for mark in "\t;|,"}
    if not any(split.values()):
        raise SourceError("it has no columns separated by commas, semicolons, tabs or bars.")
    # Commas come last because they also turn up inside numbers and labels.
    return next(mark for mark, count in split.items() if 2 * count > max(split.values()))


def _quoted_records(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    """Yield each record's fields. A stray quotation mark affects only the field that holds it."""
    mark = re.escape(delimiter)
    field = re.compile(rf' *(?:"((?:[^"]*(?<!{mark})"){{0,40}}?[^"]*)" *|([^{mark}]*)){mark}')
    # Two stray marks can pair up, so that the lines of figures between them seem one field.
    swallowed_row = re.compile(rf"(?m)\n.*{mark}-?\d[\d.,]*(?:{mark}|\r?$)")
    done = 0
    while done < len(lines):
        start, rest = done, map(lines.__getitem__, range(done, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            for record in reader:
                end = start + reader.line_num
                if end > done + 1 and any(map(swallowed_row.search, record)):
                    break
                yield record
                done = end
        if done < len(lines):
            yield list(map("".join, field.findall(lines[done].rstrip("\r\n") + delimiter)))
            done += 1


def _delimited(records: Iterator[list[str]], delimiter: str) -> Sheet:
    fields, counts, widest = [pa.array([""])], list[int](), 1
    while rows := list(islice(records, 500)):
        counts += map(len, rows)
        widest = max(widest, *map(len, rows))
        limits.check_cells(len(counts) * widest)
        fields.append(pa.array(list(chain.from_iterable(rows)), pa.string()))
    widths = np.array(counts)
    codes = np.zeros((len(widths), widest), np.int32)  # Short lines end in the blank first field.
    codes[np.arange(widest) < widths[:, None]] = np.arange(1, widths.sum() + 1, dtype=np.int32)
    return replace(Sheet.of(codes, pa.chunked_array(fields)), delimiter=delimiter, widths=widths)


def _workbook(data: bytes, wanted: str | None) -> Iterator[tuple[str, Sheet]]:
    with open_workbook(data, limits.MAX_EXPANDED_BYTES) as book:
        cells = 0
        for title in _titles(book, wanted):
            found = book.get_sheet_by_name(title, load_merged_cells=False)
            if found.end is not None:
                cells += (found.end[0] + 1) * (found.end[1] + 1)
                limits.check_cells(cells)
                rows = np.array(found.to_python(skip_empty_area=False), dtype=object)
                yield title, _written_out(rows.T)


def _titles(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    """Return the title that was asked for, or else those of the visible worksheets."""
    every, chosen = [], []
    for tab in book.sheets_metadata:
        if tab.typ == SheetTypeEnum.WorkSheet:
            every.append(tab.name)
            is_asked_for = wanted and tab.name.strip().casefold() == wanted.strip().casefold()
            if is_asked_for or (not wanted and tab.visible == SheetVisibleEnum.Visible):
                chosen.append(tab.name)
    if wanted and not chosen:
        raise SourceError(f"it has no sheet {quote(wanted)}. Set --sheet to {listing(every)}.")
    return chosen


def _parquet(data: bytes) -> Sheet:
    try:
        meta = lazy.parquet.read_metadata(pa.BufferReader(data))
        limits.check_cells(meta.num_rows * meta.num_columns)
        size = sum(meta.row_group(n).total_byte_size for n in range(meta.num_row_groups))
        limits.check_size(size, limits.MAX_EXPANDED_BYTES, "its unpacked content")
        schema = meta.schema.to_arrow_schema()
        nested = [field.name for field in schema if pa.types.is_nested(field.type)]
        if nested:
            raise SourceError(f"it has lists or records in {listing(nested)}. Drop those columns.")
        # As dictionaries, a long text that repeats is held once.
        frame = pd.read_parquet(io.BytesIO(data), read_dictionary=schema.names)
        if frame.index.names != [None] or frame.index.dtype.kind != "i":
            frame = frame.reset_index(allow_duplicates=True)
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise SourceError(f"the Parquet file is damaged ({error}). Export it again.") from error
    if frame.empty:
        raise SourceError("it is empty.")
    return _written_out((column for _, column in frame.items()), list(map(str, frame)))


def _written_out(columns: Iterable[Array], header: Sequence[str] = ()) -> Sheet:
    """Turn stored numbers and dates into texts, so that every format is read alike."""
    texts, coded = [pa.array(["", *header])], []
    for n, column in enumerate(columns, 1):
        codes, distinct = pd.factorize(column)
        codes = np.where(codes < 0, 0, codes + sum(map(len, texts)))
        if header:
            codes = np.insert(codes, 0, n)
        coded.append(codes)
        texts.append(_as_texts(np.asarray(distinct)))
    return Sheet.of(np.column_stack(coded), pa.chunked_array(texts))


def _as_texts(values: Array) -> pa.Array:
    if values.dtype.kind == "f":  # Arrow is several times faster than `str` at this.
        texts, numbers = pa.array(values).cast("string"), np.ones(len(values), bool)
    else:
        numbers = np.array([isinstance(value, float) for value in values], bool)
        written = (str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values)
        texts = pa.array(written, "string")
    fractions = pc.and_not(pc.match_substring(texts, "."), pc.match_substring(texts, "e"))
    marked = pc.binary_join_element_wise(texts, EXACT, "")
    return pc.if_else(pc.and_(numbers, fractions), marked, texts)
