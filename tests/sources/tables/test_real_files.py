import pandas as pd
import pytest

from sources.tables import ReadOptions, read_table


def load(path, **options):
    return read_table(path.read_bytes(), path.name, ReadOptions(**options))


@pytest.mark.parametrize(
    ("name", "column", "count", "period", "value"),
    [
        ("fred_GDPC1.xlsx", None, 314, "2020-04", 19077.992),
        ("destatis_*", "Lkw-Maut-Fahrleistungsindex", 105, "2020-04", 97.7),
        ("destatis_*", "Produktionsindex Verarbeitendes Gewerbe", 104, "2020-04", 71.2),
        ("worldbank_*", "UZB", 37, "2019", 139318963458689),
        ("worldbank_*", "Uzbekistan", 37, "2019", 139318963458689),
        ("eurostat_*", "M,MCBY,DE", 550, "2020-03", -0.54),
        ("eurostat_*", "DE", 550, "2020-03", -0.54),
        ("FRED-MD_*", "UNRATE", 806, "2020-04", 14.8),
    ],
)
def test_an_export_gives_its_known_reading(real_data, name, column, count, period, value):
    rows = load(next((real_data / "files").glob(name)), column=column).rows
    assert len(rows) == count
    assert rows.set_index("period")["value"][pd.Timestamp(period)] == value


def test_the_real_time_data_set_is_dated_no_earlier_than_it_was_known(real_data):
    rows = load(real_data / "files" / "ROUTPUTQvQd.xlsx").rows
    first = rows.drop_duplicates("period").set_index("period")
    assert first.loc["2020-04-01", "value"] == 17205.8
    assert first.loc["2018-10-01", "vintage"] >= pd.Timestamp("2019-02-28")
    assert rows["vintage"].min().year == 1965


@pytest.mark.parametrize("folder", ["uk", "uz", "earlier", "mirror"])
def test_every_original_imports(real_data, folder):
    paths = list((real_data / folder).iterdir())
    assert paths
    for path in paths:
        assert load(path).rows["value"].notna().all(), path.name


def test_the_vintage_tables_come_through_unchanged(real_data):
    for path in (real_data / "vintages").iterdir():
        expected = pd.read_parquet(path).astype({"period": "M8[us]", "vintage": "M8[us]"})
        pd.testing.assert_frame_equal(load(path).rows, expected)
