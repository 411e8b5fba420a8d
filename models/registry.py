"""The name that `kind = "..."` gives each model in the configuration."""

from models.base import Model
from models.gdp.nowcast import GdpNowcast
from models.gdp.simple import SimpleGdp
from models.recession.average import ProbitAverage
from models.recession.network import Network
from models.recession.probit import Probit
from models.recession.sahm import Sahm

MODELS: dict[str, type[Model]] = {
    "probit": Probit,
    "network": Network,
    "probit_average": ProbitAverage,
    "sahm": Sahm,
    "gdp_nowcast": GdpNowcast,
    "simple_gdp": SimpleGdp,
}
