"""The output of `import`."""

from collections.abc import Sequence

from alerts import formatting
from monitor.display import Table, Text
from monitor.pipeline.importing import describe
from monitor.service.stored_data import UserFile
from storage.records import SeriesUpdate

MOST_SERIES = 40


def understood(file: UserFile) -> Text:
    """Return a row for each series that was found in a file, and the reader's notes."""
    summary, rows = describe(file.table), []
    for id, row in summary.head(MOST_SERIES).iterrows():
        frequency, first, last = file.table.frequencies[id], row["first"], row["last"]
        span = f"{first.date()} to {last.date()}"
        if frequency not in ("daily", "weekly"):
            span = " to ".join(formatting.period(day, frequency, day) for day in (first, last))
        value, vintages = f"{row['value']:.15g}", row["vintages"] or "undated"
        rows.append([id, frequency, span, row["count"], value, vintages])
    headers = ["Series", "Frequency", "Span", "Values", "Last value", "Vintages"]
    text: Text = [Table(headers, rows, right=[3, 4, 5])]
    if len(summary) > len(rows):
        text.append(f"And {len(summary) - len(rows):,} more series.")
    return [*text, *file.table.notes]


def imported(updates: Sequence[SeriesUpdate], dry_run: bool) -> str:
    if not updates:
        return "Nothing new: the store already holds all of this."
    added = revised = withdrawn = 0
    for update in updates:
        added += update.added
        revised += update.revised
        withdrawn += update.withdrawn
    counts, batch = (
        f"{added:,} added, {revised:,} revised, {withdrawn:,} withdrawn",
        updates[0].batch,
    )
    if dry_run:
        return f"Dry run: nothing was stored. Latest values that would change: {counts}."
    return f"Stored as import {batch}. Latest values: {counts}. To undo it: nowcast retract {batch}"
