import json
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from sources.download_checks import suspect
from sources.registry import SOURCES
from tests.sources.fred_stand_in import FredStandIn

ADS = "ADS_Index_Most_Current_Vintage.xlsx"


@pytest.fixture
def read(real_data, poll_body):
    def download(source, series, path):
        return poll_body(SOURCES[source](), (real_data / path).read_bytes(), series).download

    return download


@pytest.mark.parametrize(
    ("source", "series", "earlier", "latest", "end"),
    [
        ("ads", "ADS", "ADS_2019-02-01.xlsx", ADS, "2026-04-25"),
        ("ads", "ADS", "ADS_2025-10-23.xlsx", ADS, "2026-04-25"),
        ("fred", "DGS10", "DGS10_2024-10.csv", "DGS10.csv", "2026-06-24"),
        ("fred", "GDPC1", "GDPC1_2025-08.csv", "GDPC1.csv", "2026-01-01"),
        ("fred", "GDPC1", "GDPC1_2026-06-09.csv", "GDPC1.csv", "2026-01-01"),
        ("fred", "NFCI", "NFCI_2025-07.csv", "NFCI.csv", "2026-05-15"),
        ("gsw", "DGS1", "feds200628_first_lines.csv", "feds200628.csv", "2025-05-16"),
        (
            "chicago_fed",
            "NFCI",
            "nfci-data-series-csv_2023-09.csv",
            "nfci-data-series-csv.csv",
            "2026-02-06",
        ),
    ],
)
def test_real_releases_are_read_and_get_through(read, source, series, earlier, latest, end):
    new = read(source, series, f"mirror/{latest}").values
    assert new.index[-1] == pd.Timestamp(end)
    assert suspect(read(source, series, f"earlier/{earlier}").values, new) is None


def test_nominal_gdp_does_not_pass_for_real(read):
    real, nominal = (read("fred", code, f"mirror/{code}.csv").values for code in ("GDPC1", "GDP"))
    assert "another series" in suspect(real, nominal)


def test_real_ons_releases_are_read_and_get_through(read):
    old = read("ons", "ABMI", "uk/ons_ABMI_pn2_2022-02-11.csv")
    new = read("ons", "ABMI", "uk/ons_ABMI_qna_2024-12-23.csv")
    assert (new.values.index[-1], new.published) == (
        datetime(2024, 7, 1),
        datetime(2024, 12, 23, 7),
    )
    assert suspect(old.values, new.values) is None


def test_real_vintages_are_set_aside_only_for_a_true_loss_or_change_of_unit(real_data):
    refused = set()
    for path in (real_data / "vintages").glob("*.parquet"):
        table = pd.read_parquet(path).fillna({"value": np.inf})
        table["period"] = pd.to_datetime(table["period"])
        for name, rows in table.groupby("series"):
            wide = rows.pivot(index="vintage", columns="period", values="value").ffill()
            for (_, old), (day, new) in pairwise(wide.replace(np.inf, np.nan).iterrows()):
                if suspect(old, new):
                    refused.add(f"{name} {day:%Y-%m}")
    most_history_gone = {"CBIC1 1999-11", "PNFIC1 1999-11", "PRFIC1 1999-11", "W875RX1 1999-11"}
    most_history_gone |= {"PCEPI 2003-12", "W875RX1 2003-12", "CMRMTSPLx 2015-08"}
    last_quarter_gone, thousandfold = "GDPC1 2003-12", "CLAIMSx 2015-01"
    assert refused == {*most_history_gone, last_quarter_gone, thousandfold}


def test_alfreds_record_of_gdp_is_rebuilt_on_every_vintage_date(real_data, web_for):
    reply = json.loads((real_data / "replies/fred/observations_GDP_all_vintages.json").read_text())
    fields = ("date", "realtime_start", "realtime_end", "value")
    spells = [tuple(row[field] for field in fields) for row in reply["observations"]]
    now = datetime(2030, 1, 1, tzinfo=UTC)
    web = web_for(FredStandIn(spells, "2029-12-31", 1000), fred_api_key="k", clock=lambda: now)
    source = SOURCES["fred"]()
    rows = source.poll("GDP", web, source.poll("GDP", web, {}).poll_state).download.vintages
    for day in {spell[1] for spell in spells}:
        known = rows[rows["vintage"] <= day].drop_duplicates("period", keep="last").dropna()
        true = [
            float(v) for _, first, last, v in sorted(spells) if first <= day <= last and v != "."
        ]
        assert known.sort_values("period")["value"].tolist() == true


def test_a_recorded_world_bank_reply_with_gaps_is_read(real_data, poll_body):
    body = (real_data / "replies/worldbank/nulls_gini_BRA.json").read_bytes()
    given = {int(row["date"]): row["value"] for row in json.loads(body)[1] if row["value"]}
    poll = poll_body(SOURCES["world_bank"](country="BRA"), body, "SI.POV.GINI")
    assert {day.year: value for day, value in poll.download.values.items()} == given
