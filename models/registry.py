"""The name that `kind = "..."` gives each model in the configuration."""

from models.base import Model
from models.gdp.nowcast import GdpNowcast
from models.gdp.simple import SimpleGdp
from models.recession.network import Network
from models.recession.probit import Probit

MODELS: dict[str, type[Model]] = {
    "probit": Probit,
    "network": Network,
    "gdp_nowcast": GdpNowcast,
    "simple_gdp": SimpleGdp,
}
