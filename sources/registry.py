"""The name that `source = "..."` gives each source in the configuration."""

from sources.ads import Ads
from sources.base import Source
from sources.chicago_fed import ChicagoFed
from sources.file import FileSource
from sources.fred import Fred
from sources.gsw import Gsw
from sources.ons import Ons
from sources.world_bank import WorldBank

SOURCES: dict[str, type[Source]] = {
    "ads": Ads,
    "chicago_fed": ChicagoFed,
    "file": FileSource,
    "fred": Fred,
    "gsw": Gsw,
    "ons": Ons,
    "world_bank": WorldBank,
}
