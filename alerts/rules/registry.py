"""The name that `kind = "..."` gives each rule in the configuration."""

from alerts.rules.base import Rule
from alerts.rules.category import CategoryChange
from alerts.rules.health import Faults, Stale
from alerts.rules.level import Level
from alerts.rules.move import Move
from alerts.rules.shap_count import ShapCount

RULES: dict[str, type[Rule]] = {
    "level": Level,
    "move": Move,
    "category": CategoryChange,
    "shap_count": ShapCount,
    "stale": Stale,
    "faults": Faults,
}
