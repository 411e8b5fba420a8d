"""The name that `kind = "..."` gives each model in the configuration."""

from models.base import Model
from models.growth.arima import Arima
from models.growth.dynamic_factor import DynamicFactor
from models.growth.gdp.nowcast import GdpNowcast
from models.growth.gdp.pooled import PooledGdp
from models.growth.gdp.simple import SimpleGdp
from models.growth.lstm import Lstm
from models.growth.monthly_nowcast import MonthlyNowcast
from models.growth.regression import Regression
from models.growth.sax_vsm import SaxVsm
from models.growth.var import Var
from models.inflation.nowcast import InflationNowcast
from models.recession.average import ProbitAverage
from models.recession.network import Network
from models.recession.pool import RecessionPool
from models.recession.probit import Probit
from models.recession.sahm import Sahm

MODELS: dict[str, type[Model]] = {
    "probit": Probit,
    "network": Network,
    "probit_average": ProbitAverage,
    "pooled_recession": RecessionPool,
    "sahm": Sahm,
    "gdp_nowcast": GdpNowcast,
    "pooled_gdp": PooledGdp,
    "simple_gdp": SimpleGdp,
    "monthly_nowcast": MonthlyNowcast,
    "inflation": InflationNowcast,
    "dynamic_factor": DynamicFactor,
    "regression": Regression,
    "var": Var,
    "arima": Arima,
    "sax_vsm": SaxVsm,
    "lstm": Lstm,
}
