"""A made-up economy with business cycles, the last of which has just ended."""

from datetime import date

import numpy as np
import pandas as pd

from models.base import Floats

YEARS = 36
FUEL_YEARS = 12
LAST_RECESSION = (-11, -5)
"""The last recession's start and end, in months before the end of the simulation."""
SHARES = {"PCECC96": 68, "PNFIC1": 13, "PRFIC1": 4, "EXPGSC1": 11, "IMPGSC1": -14, "GCEC1": 18}


class Economy:
    """The simulation. `series` holds true values by FRED id, whether or not they are out yet."""

    def __init__(self, end: date, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._months = pd.date_range(end=end, periods=12 * YEARS, freq="MS")
        self._days = pd.date_range(self._months[0], end)
        starts = self._recession_starts()
        self._slump = self._bumps(starts, 0, 6)
        self._activity = 0.25 - 2.0 * self._slump + self._wander(0.6, 0.28)
        self._prices = 0.2 + self._wander(0.7, 0.05)
        self.series = self._markets(starts) | self._indicators()
        government = self._level(1, np.full(len(self._months), 0.15), 0.15)
        self.series |= self._accounts(government)
        self.series |= self._details(government) | {"GDPNOW": self._peer()}
        self.series |= self._lens_inputs(starts)
        self.series |= self._price_details()

    def _recession_starts(self) -> list[int]:
        starts = [len(self._months) + LAST_RECESSION[0]]
        while (earlier := starts[-1] - int(self._random.integers(55, 85))) > 18:
            starts.append(earlier)
        return starts

    def _markets(self, starts: list[int]) -> dict[str, pd.Series]:
        false_alarms = [start - 36 for start in starts[1::2] if start > 50]
        inversion = self._bumps(starts, -8, 1) + 0.8 * self._bumps(false_alarms, -8, 1)
        spread = 1.7 - 2.0 * inversion + self._wander(0.8, 0.25)
        bill = 3 + self._wander(0.97, 0.12) + inversion
        stress = -0.45 + 1.1 * self._bumps(starts, -2, 5) + self._wander(0.8, 0.12)
        weekdays, fridays = self._days.day_of_week < 5, self._days.day_of_week == 4
        recession = np.zeros(len(self._months))
        for start in starts:
            recession[start : start + LAST_RECESSION[1] - LAST_RECESSION[0]] = 1
        return {
            "ADS": self._daily(self._activity, 0),
            "NFCI": self._daily(stress, 0.01)[fridays].round(3),
            "DTB3": self._daily(bill, 0.02)[weekdays].round(2),
            "DGS10": self._daily(bill + spread, 0.02)[weekdays].round(2),
            "USRECM": pd.Series(recession, self._months),
        }

    def _indicators(self) -> dict[str, pd.Series]:
        # Level, monthly trend, response to activity, noise, and whether it is in current prices.
        shapes = {
            "PAYEMS": (110_000, 0.1, 0.12, 0.04, 0),
            "INDPRO": (60, 0.15, 0.5, 0.3, 0),
            "PCEC96": (7000, 0.2, 0.2, 0.15, 0),
            "RSAFS": (150_000, 0.2, 0.4, 0.4, 1),
            "HOUST": (1200, 0.05, 1.5, 2.0, 0),
            "AMDMVS": (100_000, 0.2, 0.7, 0.6, 1),
            "TTLCONS": (500_000, 0.15, 0.6, 0.5, 1),
            "BOPTEXP": (50_000, 0.3, 0.5, 0.7, 1),
            "BOPTIMP": (60_000, 0.3, 0.7, 0.7, 1),
            "BUSINV": (800_000, 0.18, 0.15, 0.12, 1),
            **dict.fromkeys(["CPIAUCSL", "CPILFESL", "IR", "IQ"], (100, 0, 0, 0.05, 1)),
        }
        made = {
            id: self._level(start, trend + beta * self._activity + nominal * self._prices, noise)
            for id, (start, trend, beta, noise, nominal) in shapes.items()
        }
        survey = 8 + 14 * self._activity + self._wander(0, 4)
        return made | {"GACDFSA066MSFRBPHI": pd.Series(survey, self._months).round(1)}

    def _accounts(self, government: pd.Series) -> dict[str, pd.Series]:
        prices = self.series["CPILFESL"]
        sources = {
            "PNFIC1": "AMDMVS",
            "PRFIC1": "TTLCONS",
            "EXPGSC1": "BOPTEXP",
            "IMPGSC1": "BOPTIMP",
        }
        monthly = {id: self.series[source] / prices for id, source in sources.items()}
        monthly |= {"PCECC96": self.series["PCEC96"], "GCEC1": government}
        parts = {}
        for id, values in monthly.items():
            quarters = values.resample("QS").mean()
            mismeasured = np.exp(self._random.normal(0, 0.001, len(quarters)).cumsum())
            parts[id] = 200 * abs(SHARES[id]) * quarters / quarters.iloc[-20] * mismeasured
        stock = (self.series["BUSINV"] / prices).resample("QS").last()
        parts["CBIC1"] = (4 * 2000 * stock.diff() / stock.iloc[-20]).bfill()
        gdp = sum(values * (-1 if id == "IMPGSC1" else 1) for id, values in parts.items())
        return {id: values.round(3) for id, values in {**parts, "GDPC1": gdp}.items()}

    def _details(self, government: pd.Series) -> dict[str, pd.Series]:
        """Return the indicators that follow a broader series, each with noise of its own."""
        # The series followed, the size against it, and the noise in percent.
        shapes = {
            "USGOVT": (government, 15_000, 0.1),
            "PERMIT": (self.series["HOUST"], 1.05, 2.0),
            "HSN1F": (self.series["HOUST"], 0.5, 4.0),
            "NEWORDER": (self.series["AMDMVS"], 0.3, 1.0),
            "AMDMTI": (self.series["BUSINV"], 0.22, 0.1),
            "WHLSLRIMSA": (self.series["BUSINV"], 0.35, 0.1),
        }
        details = {}
        for id, (broader, size, noise) in shapes.items():
            details[id] = (size * broader * np.exp(self._wander(0.5, noise) / 100)).round(4)
        return details

    def _lens_inputs(self, starts: list[int]) -> dict[str, pd.Series]:
        """Return the series that only the credit and labour lenses read."""
        premium = -0.2 + 0.9 * self._bumps(starts, -3, 5) + self._wander(0.8, 0.15)
        layoffs = 0.4 * self._bumps(starts, -1, 8) + self._wander(0.8, 0.04)
        jobless = 4.5 + 2 * self._bumps(starts, 2, 16) + self._wander(0.9, 0.1)
        claims = 250_000 * np.exp(self._daily(layoffs, 0.02))
        return {
            "EBP": pd.Series(premium, self._months).round(4),
            "ICSA": claims[self._days.day_of_week == 5].round(-3),
            "UNRATE": pd.Series(jobless, self._months).round(1),
        }

    def _price_details(self) -> dict[str, pd.Series]:
        """Return oil, pump prices and the price indices that only the inflation models read."""
        oil = 70 * np.exp(self._daily(self._wander(0.95, 0.04), 0.01))
        pump = 1.3 + oil.rolling(21, min_periods=1).mean() / 42
        monthly_pump = pump.resample("MS").mean()
        cpi, core = self.series["CPIAUCSL"], self.series["CPILFESL"]
        # The series followed, and the noise in percent.
        shapes = {
            "CPIUFDSL": (cpi, 0.15),
            "CUSR0000SAH1": (core, 0.05),
            "CUSR0000SETA02": (core, 0.8),
            "CUSR0000SETB01": (100 * monthly_pump, 0.2),
            "PPIFIS": (cpi, 0.2),
            "PCEPI": (cpi**0.85, 0.03),
            "PCEPILFE": (core**0.85, 0.03),
        }
        made = {
            "DCOILBRENTEU": oil[self._days.day_of_week < 5].tail(FUEL_YEARS * 260).round(2),
            "GASREGW": pump[self._days.day_of_week == 0].tail(FUEL_YEARS * 52).round(3),
        }
        for id, (followed, noise) in shapes.items():
            made[id] = (followed * np.exp(self._wander(0.9, noise) / 100)).round(3)
        return made

    def _peer(self) -> pd.Series:
        """Return another forecaster's call of each quarter's annualised growth."""
        gdp = self.series["GDPC1"]
        growth = 100 * ((gdp / gdp.shift()) ** 4 - 1).dropna()
        return (growth + self._random.normal(0, 0.8, len(growth))).round(2)

    def _bumps(self, starts: list[int], first: int, last: int) -> Floats:
        """Return 1 from `first` to `last` months after each start, with soft edges."""
        on = np.zeros(len(self._months))
        for start in starts:
            on[max(0, start + first) : start + last] = 1
        return np.convolve(on, [0.1, 0.25, 0.3, 0.25, 0.1], "same")

    def _wander(self, memory: float, noise: float) -> Floats:
        path = self._random.normal(0, noise, len(self._months))
        for month in range(1, len(path)):
            path[month] += memory * path[month - 1]
        return path

    def _daily(self, monthly: Floats, noise: float) -> pd.Series:
        middles = (self._months - self._days[0]).days + 14
        values = np.interp(np.arange(len(self._days)), middles, monthly)
        return pd.Series(values + self._random.normal(0, noise, len(values)), self._days)

    def _level(self, start: float, growth: Floats, noise: float) -> pd.Series:
        logs = (growth + self._wander(0, noise)).cumsum() / 100
        return pd.Series(start * np.exp(logs), self._months).round(4)
