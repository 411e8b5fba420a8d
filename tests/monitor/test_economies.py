"""The packaged examples on the real values, served in the services' own formats."""

from datetime import datetime

import pandas as pd

from monitor import environment
from sources.tables import ReadOptions, read_table
from tests.desk import Desk
from tests.sources import layouts


def example(name, folder, now):
    desk = Desk(folder, environment.packaged(f"examples/{name}.toml").read_text())
    desk.now = now
    return desk


def column(path, id, frequency):
    rows = read_table(
        path.read_bytes(), path.name, ReadOptions(column=id, frequency=frequency)
    ).rows
    return rows.set_index("period")["value"]


def serve_ons(desk, id, values, released):
    def label(day):
        return f"{day:%Y %b}".upper() if id.startswith("ECY") else f"{day.year} Q{day.quarter}"

    (desk.mirror / f"{id}.csv").write_bytes(layouts.ons(values, id, released, label))


def test_februarys_monthly_gdp_moves_the_uk_nowcast_and_sends_one_explained_post(
    real_data, tmp_path
):
    desk, monthly = example("uk", tmp_path, datetime(2024, 3, 28, 8)), {}
    for id, settings in desk.config.series_settings.items():
        if settings.frequency == "monthly":
            monthly[id] = column(real_data / "uk/ons_mgdp_dataset_2024-04-12.csv", id, "monthly")
            serve_ons(desk, id, monthly[id].loc[:"2024-01"], "13-03-2024")
        else:
            quarterly = column(real_data / "uk/ons_pn2_dataset_2024-11-15.csv", id, "quarterly")
            serve_ons(desk, id, quarterly.loc[:"2023-12"], "28-03-2024")
    (summary,) = desk.poll()
    assert "2024Q1 GDP nowcast +0.4% quarter on quarter" in summary and "Recession" not in summary

    serve_ons(desk, "ECY2", monthly["ECY2"], "12-04-2024")
    (post,) = desk.poll(days=15)
    assert "Cause: ECY2 update" in post and "Monthly GDP" in post
    before, after = desk.rows(
        "SELECT value FROM forecasts WHERE model = 'gdp' AND nearest ORDER BY id"
    )
    assert before != after
    assert (
        desk.one(
            "SELECT count(*) FROM contributions WHERE model = 'gdp' AND input = 'ECY2' AND cause = 'new_data'"
        )
        > 0
    )
    desk.work()
    assert desk.rows("SELECT model, error FROM models WHERE error IS NOT NULL") == []


def test_uzbekistan_gets_a_forecast_of_the_first_unpublished_year(real_data, tmp_path):
    desk = example("uzbekistan", tmp_path, datetime(2026, 11, 2))
    table = pd.concat(
        [pd.read_csv(path, index_col="year") for path in (real_data / "uz").iterdir()], axis=1
    )
    table.index = pd.to_datetime(table.index.astype(str), format="%Y")
    for id in desk.config.series:
        (desk.mirror / f"UZB_{id}.json").write_bytes(
            layouts.world_bank(table[id].dropna().sort_index(), id)
        )
    (summary,) = desk.poll()
    desk.work()
    assert "2026 GDP forecast +" in summary and "year on year" in summary
    assert desk.rows("SELECT DISTINCT target FROM forecasts WHERE nearest") == [("2026",)]
    assert desk.rows("SELECT model, error FROM models WHERE error IS NOT NULL") == []
