"""Whatever the layout, a table with known values is read exactly right or refused."""

import csv
import io
import random
from dataclasses import dataclass

import pandas as pd
from babel.dates import get_month_names

from sources.base import SourceError

NAMES = ["Food shops", "Fuel, all kinds", "Cafes", "Rents"]
SECTIONS = ["Not adjusted", "Adjusted"]
LANGUAGES = ["en", "pt", "de", "fr", "it", "pl"]


@dataclass
class Sample:
    rows: list
    figures: dict
    """Each series' values by period, under the labels that its name must hold."""


def draw_values(rng, count):
    """Most kinds are chosen to be mistaken for dates."""
    kind = rng.choice(["decimal", "decimal", "years", "steady years", "month codes"])
    if kind == "decimal":
        return [rng.randint(-9999, 99999) / 4 + 0.01 for _ in range(count)]
    if kind == "steady years":
        first = rng.randint(1800, 1950)
        return list(range(first, first + count))
    if kind == "years":
        return [rng.randint(1800, 2100) for _ in range(count)]
    return [rng.randint(1900, 1950) * 100 + rng.randint(1, 12) for _ in range(count)]


def draw_periods(rng):
    """Return periods, how each is written whole, and how it is written without its year."""
    code = rng.choice("MMQY")
    start = f"{rng.randint(1990, 2024)}-{rng.randint(1, 12)}"
    periods = pd.period_range(start, periods=rng.choice([1, 2, 3, 7, 14]), freq=code)
    if code == "Y":
        return periods, list(periods.year), None
    if code == "Q":
        names = rng.choice([["Q1", "Q2", "Q3", "Q4"], ["1- 3.", "4- 6.", "7- 9.", "10-12."]])
        parts = [names[each.quarter - 1] for each in periods]
        form = "{year}/ {part}"
    else:
        names = get_month_names(rng.choice(["wide", "abbreviated"]), locale=rng.choice(LANGUAGES))
        parts = [names[each.month] for each in periods]
        form = rng.choice(["{part} {year}", "{part}/{year}", "{year} {part}"])
    whole = [form.format(year=y, part=part) for y, part in zip(periods.year, parts, strict=True)]
    return periods, whole, parts


def time_across(rng, whole, figures):
    coded, noted = rng.random() < 0.5, rng.random() < 0.3
    totals = rng.choice([[], ["TOTAL"], ["CY CUM", "PY CUM"]])
    rows, heading = [["Code"] * coded + ["Kind"] + ["Notes"] * noted + whole + totals], None
    for labels, values in figures.items():
        if labels[:-1] not in ((), heading):
            heading = labels[:-1]
            rows.append([""] * coded + [*heading])
        code = ["", 441, 2011, 722][NAMES.index(labels[-1])]
        left = [code] * coded + [labels[-1]] + [f"See note {len(rows)}"] * noted
        rows.append(left + values + draw_values(rng, len(totals)))
    return rows


def time_down(rng, periods, whole, parts, figures):
    style = rng.choice(["whole", "coded", "carried", "split"] if parts else ["whole"])
    header = {"coded": ["199001 *M", "date"], "split": ["year", "period"]}.get(style, ["date"])
    rows = [header + [" ".join(labels) for labels in figures]]
    for n, period in enumerate(periods):
        left = [whole[n]]
        if style == "coded":
            left = [period.year * 100 + period.month, whole[n]]
        elif style == "split":
            left = [period.year, parts[n]]
        elif style == "carried" and n and period.year == periods[n - 1].year:
            left = [parts[n]]
        rows.append(left + [values[n] for values in figures.values()])
    if rng.random() < 0.3:
        rows.append([""] * (len(header) - 1) + ["Total", *draw_values(rng, len(figures))])
    return rows


def long_table(rng, whole, figures):
    rows = []
    for labels, values in figures.items():
        rows += [[" ".join(labels), *pair] for pair in zip(whole, values, strict=True)]
    if rng.random() < 0.5:
        rng.shuffle(rows)
    if rng.random() < 0.3:
        rows.append(["Other", "2021 S01", 5.5])
    return [["series", "date", "value"], *rows]


def draw_sample(rng):
    periods, whole, parts = draw_periods(rng)
    if rng.random() < 0.15:
        mistyped = rng.randrange(len(whole))
        whole[mistyped] = f"Xq{whole[mistyped]}".replace(" ", "")
    names = NAMES[: rng.randint(1, 4)]
    keys = [(name,) for name in names]
    if rng.random() < 0.3:
        keys = [(section, name) for section in SECTIONS for name in names]
    figures = {key: draw_values(rng, len(periods)) for key in keys}
    layout = rng.choice(["across", "across", "down", "down", "long"])
    if layout == "across":
        rows = time_across(rng, whole, figures)
    elif layout == "down":
        rows = time_down(rng, periods, whole, parts, figures)
    else:
        rows = long_table(rng, whole, figures)
    if rng.random() < 0.5:
        rows = [["Made-up sales"], ["Released", "2025-01-16"], [], *rows, [], [1, "Made up."]]
    days = periods.to_timestamp()
    return Sample(rows, {key: dict(zip(days, figures[key], strict=True)) for key in keys})


def as_text(rng, rows):
    out = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(out, delimiter=rng.choice(",\t"), quoting=quoting).writerows(rows)
    title = rng.choice(["", '"Sales" \n', '"Sales of 12" pipes"\n', '"Sales\n'])
    return title + out.getvalue()


def found_figures(table):
    found = {}
    for name, own in table.rows.groupby("series"):
        labels = tuple(label for label in SECTIONS + NAMES if label in name)
        assert name in (" ".join(labels), ",".join(labels))
        found[labels] = dict(zip(own["period"], own["value"], strict=True))
    return found


def test_a_generated_table_is_read_exactly_or_refused(read, workbook):
    refused = 0
    for seed in range(300):
        rng = random.Random(seed)
        sample = draw_sample(rng)
        data = workbook(Data=sample.rows) if rng.random() < 0.2 else as_text(rng, sample.rows)
        try:
            table = read(data)
        except SourceError:
            refused += 1
        else:
            assert found_figures(table) == sample.figures, f"seed {seed}"
    assert refused < 75, "refusing every file would pass too"
