"""Link prediction: which links are missing or will come next, why, and how often such a list is right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linkcast import datasets as datasets
    from linkcast import models as models
    from linkcast import synthetic as synthetic
    from linkcast.api.comparing import compare as compare
    from linkcast.api.comparison import Comparison as Comparison
    from linkcast.api.predictor import Predictor as Predictor
    from linkcast.api.predictor import fit as fit
    from linkcast.api.saving import load as load
    from linkcast.errors import LinkcastError as LinkcastError
    from linkcast.errors import LinkcastWarning as LinkcastWarning
    from linkcast.evaluation.tuning import Tuned as Tuned
    from linkcast.graph import Graph as Graph
    from linkcast.graph import Pairs as Pairs
    from linkcast.graph import Split as Split
    from linkcast.io.read import read as read
    from linkcast.kernels.pool import threads as threads
    from linkcast.models.neural.device import device as device

# Names load on first use, so that `linkcast --help` imports no numeric library.
_SUBMODULES = ("datasets", "models", "synthetic")
_HOMES = {
    "Comparison": "api.comparison",
    "Graph": "graph",
    "LinkcastError": "errors",
    "LinkcastWarning": "errors",
    "Pairs": "graph",
    "Predictor": "api.predictor",
    "Split": "graph",
    "compare": "api.comparing",
    "Tuned": "evaluation.tuning",
    "device": "models.neural.device",
    "fit": "api.predictor",
    "load": "api.saving",
    "read": "io",
    "threads": "kernels.pool",
}
__all__ = [*_SUBMODULES, *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"linkcast.{name}")
    if name in _HOMES:
        return getattr(import_module(f"linkcast.{_HOMES[name]}"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("linkcast")
    raise AttributeError(f"module 'linkcast' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
