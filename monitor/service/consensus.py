"""Recording the consensus for coming prints, from the command line or a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from alerts import formatting
from alerts.coming_releases import ComingPrint
from alerts.outlook import Outlook, load_outlook
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.unstored_outlook import unstored_outlook
from monitor.releases.expectations import Expectations
from monitor.releases.levels import recent_levels
from monitor.releases.typed_prints import TypedPrint, read_parts, read_print
from monitor.report import page
from sources.errors import SourceError
from sources.read_options import ReadOptions
from sources.tables.file_formats import read_sheets
from storage import history, prints
from storage.archive import Archive
from storage.print_records import Consensus
from storage.rows import Connection
from storage.store import Store

RECENT_VALUES = 120
MOST_TIMES_A_LEVEL = 30
"""Claims have risen elevenfold in a week. A slip of unit is a thousandfold."""
MOST_TIMES_BY_A_CHANGE = 1.5
LARGEST_FILE_BYTES = 20_000
COLUMNS = "series, value and, if you like, period"


@dataclass(frozen=True)
class Standing:
    """The consensus for some prints that are yet to come out, each beside our expectation."""

    outlook: Outlook
    prints: Sequence[ComingPrint]


def record(
    home: Path, config: Config, now: datetime, texts: Sequence[str], file: Path | None
) -> Standing:
    """Store each figure, or none of them if any is refused."""
    with history.read(home) as db:
        data = _data(config, db, now)
        recorded = [_as_consensus(read_print(text, data), data) for text in texts]
        recorded += _read_file(file, data) if file else []
    keys = [(each.series, each.period, each.unit) for each in recorded]
    for key in keys:
        if keys.count(key) > 1:
            raise UsageError(f"{key[0]} is given twice for one period; keep one")
    store = Store(home)
    with store.transaction() as db:
        prints.add_consensus(db, recorded)
    page.publish(store, now)
    return standing(home, config, now, keys)


def standing(
    home: Path, config: Config, now: datetime, only: Sequence[prints.PrintKey] = ()
) -> Standing:
    """Return the consensus for each print that is yet to come out, or for some of them."""
    with history.read(home) as db:
        data, found = _data(config, db, now), []
        expectations = Expectations.in_outlook(data, load_outlook(db, now))
        recorded = prints.consensus(db, now)
        for series, period, unit in only or sorted(recorded):
            is_quoted_so = series in config.series and config.unit_of(series).name == unit
            values = data.values(series) if is_quoted_so else None
            if values is not None and period > values.index[-1].date():
                ours = expectations.of(series)
                if ours and ours.period != period:
                    ours = None
                found.append(ComingPrint(series, period, ours, recorded[series, period, unit]))
    return Standing(unstored_outlook(config, now), found)


def _data(config: Config, db: Connection, now: datetime) -> DataAsOf:
    return DataAsOf(config, Archive(db, settings=config.series_settings), (), now)


def _as_consensus(typed: TypedPrint, data: DataAsOf) -> Consensus:
    series, settings = typed.series, data.config.series_settings[typed.series]
    if settings.unit is None:
        raise UsageError(f"{series} has no `unit` in the config: give it one under [series] first")
    if typed.unit.name != settings.unit:
        raise UsageError(f"give the consensus for {series} in its unit, which is {settings.unit}")
    if typed.is_published:
        period = formatting.period(typed.period, settings.frequency, data.moment.date())
        raise UsageError(f"{series} for {period} is already out, so it is too late for a consensus")
    _refuse_a_slip(typed, data)
    return Consensus(series, typed.period, typed.unit.name, data.moment, typed.value)


def _refuse_a_slip(typed: TypedPrint, data: DataAsOf) -> None:
    """Refuse a figure in the wrong unit or of the wrong sign, as a consensus is never rewritten."""
    values = data.values(typed.series)
    assert values is not None
    levels = recent_levels(values)
    level = typed.unit.level_of(levels, max(levels), typed.value)
    keeps_its_sign = values.tail(RECENT_VALUES).min() * values.tail(RECENT_VALUES).max() > 0
    if level is None or not keeps_its_sign or typed.unit.name == "index":
        return
    most = MOST_TIMES_A_LEVEL if typed.unit.kind == "level" else MOST_TIMES_BY_A_CHANGE
    if not 1 / most < level / values.iloc[-1] < most:
        last = typed.unit.print_of(levels, max(levels))
        raise UsageError(
            f"{typed.unit.brief(typed.value)} cannot be the consensus for {typed.series}, which "
            f"last printed {typed.unit.brief(last or 0)}. Check its unit and its sign."
        )


def _read_file(path: Path, data: DataAsOf) -> list[Consensus]:
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise UsageError(f"{path} is over {LARGEST_FILE_BYTES:,} bytes, too large for a consensus")
    header, rows = _table(path)
    recorded = []
    for line, row in rows.items():
        try:
            recorded.append(_read_row(header, row, data))
        except UsageError as error:
            raise UsageError(f"{path}, line {line}: {error}") from None
    if not recorded:
        raise UsageError(f"{path} has no rows under its header")
    return recorded


def _table(path: Path) -> tuple[list[str], dict[int, list[str]]]:
    """Return the header, wherever it is, and the rows below it that are not empty, by line."""
    try:
        sheets = list(read_sheets(path.read_bytes(), ReadOptions()))
    except SourceError as error:
        raise UsageError(f"{path}: {error}") from None
    for _, sheet in sheets:
        header: list[str] = []
        rows = {}
        for position, cells in enumerate(sheet.texts.tolist()):
            row = cells if sheet.widths is None else cells[: sheet.widths[position]]
            names = [cell.strip().lower() for cell in row]
            if header and any(names):
                rows[position + 1] = row
            elif {"series", "value"} <= set(names):
                header = names
        if header:
            return header, rows
    raise UsageError(f"{path} needs a row that names the columns {COLUMNS}")


def _read_row(header: Sequence[str], row: Sequence[str], data: DataAsOf) -> Consensus:
    if len(row) != len(header):
        raise UsageError(f"it has {len(row)} cells, and the header has {len(header)}")
    cells = dict(zip(header, map(str.strip, row), strict=True))
    typed = read_parts(cells["series"], cells.get("period") or None, cells["value"], data)
    return _as_consensus(typed, data)
