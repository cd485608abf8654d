"""The methods. Each class is available here by name: `lc.models.Katz(beta=0.01)`."""

from importlib import import_module

from linkcast.models.base import Evidence, Model, Scorer, State
from linkcast.models.registry import MODELS, model_class, model_classes, resolve

__all__ = ["MODELS", "Evidence", "Model", "Scorer", "State", "model_class", "model_classes", "resolve"]

_NAME_OF_CLASS = {home.split(":")[1]: name for name, home in MODELS.items()}


def __getattr__(attribute: str) -> type[Model]:
    if attribute == "Classifier":  # it has no name to spell, since it wraps an object
        return import_module("linkcast.models.classifiers.custom").Classifier
    if attribute not in _NAME_OF_CLASS:
        raise AttributeError(f"module 'linkcast.models' has no attribute {attribute!r}")
    return model_class(_NAME_OF_CLASS[attribute])


def __dir__() -> list[str]:
    return [*__all__, "Classifier", *_NAME_OF_CLASS]
