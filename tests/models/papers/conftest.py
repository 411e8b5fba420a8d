import pandas as pd
import pytest

from models.base import Snapshot
from models.papers.single_vintage import SingleVintage, through


def ons(path, ids, pattern, dates):
    table = pd.read_csv(path, header=1, index_col=0, usecols=["CDID", *ids], dtype=str)
    table = table[table.index.str.fullmatch(pattern)].astype(float)
    return {id: table[id].set_axis(dates(table.index)).dropna() for id in ids}


def quarters(labels):
    return pd.PeriodIndex(labels.str.replace(" ", ""), freq="Q").to_timestamp()


class TwoVintages:
    """The latest data, and for earlier days GDP as it stood in February 2021."""

    def __init__(self, latest, gdp):
        self.latest, self.gdp, self.day = latest, gdp, latest.day

    def as_of(self, day):
        if day >= self.day:
            return self.latest
        cut = through(self.latest, pd.Period("2020Q4"))
        return Snapshot(day, {**cut.series, "ABMI": self.gdp}, cut.pseudo - {"ABMI"})


def uk_past(data):
    series = ons(
        data / "uk/ons_pn2_dataset_2024-11-15.csv",
        ["ABMI", "L2NC", "L2KX", "L2N8"],
        r"\d{4} Q\d",
        quarters,
    ) | ons(
        data / "uk/ons_mgdp_dataset_2024-04-12.csv",
        ["ECY2", "ECYC", "ECY6", "ECY9"],
        r"\d{4} [A-Z]{3}",
        lambda labels: pd.to_datetime(labels, format="%Y %b"),
    )
    old = pd.read_csv(data / "uk/ABMI_three_vintages.csv", index_col=0)["ABMI_2021-02"].dropna()
    latest = Snapshot(pd.Timestamp("2024-11-15"), series)
    return TwoVintages(latest, old.set_axis(quarters(old.index)))


def uzbekistan_past(data):
    table = pd.concat([pd.read_csv(path, index_col=0) for path in data.glob("uz/*.csv")], axis=1)
    table.index = pd.to_datetime(table.index.astype(str), format="%Y")
    series = {id: table[id].dropna().sort_index() for id in table}
    return SingleVintage(Snapshot(pd.Timestamp("2026-07-15"), series))


@pytest.fixture(scope="session")
def uk(real_data):
    return uk_past(real_data)


@pytest.fixture(scope="session")
def uzbekistan(real_data):
    return uzbekistan_past(real_data)
