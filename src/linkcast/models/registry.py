"""Every built-in model by name, and the `NAME:key=value,...` spelling of its settings."""

from collections.abc import Iterator
from dataclasses import fields
from importlib import import_module
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from linkcast.errors import LinkcastError, did_you_mean
from linkcast.models.base import Model
from linkcast.models.function import Function
from linkcast.models.neural import NEURAL_MODELS

# Where each model lives under linkcast.models. A module loads when its model is first asked for.
MODELS = {
    "auto": "auto.model:Auto",
    "common_neighbors": "heuristics.neighbors:CommonNeighbors",
    "adamic_adar": "heuristics.neighbors:AdamicAdar",
    "resource_allocation": "heuristics.neighbors:ResourceAllocation",
    "jaccard": "heuristics.neighbors:Jaccard",
    "salton": "heuristics.neighbors:Salton",
    "sorensen": "heuristics.neighbors:Sorensen",
    "hub_promoted": "heuristics.neighbors:HubPromoted",
    "hub_depressed": "heuristics.neighbors:HubDepressed",
    "leicht_holme_newman": "heuristics.neighbors:LeichtHolmeNewman",
    "l3": "heuristics.long_walks:L3",
    "katz": "heuristics.long_walks:Katz",
    "rooted_pagerank": "heuristics.pagerank:RootedPageRank",
    "shortest_path": "heuristics.distance:ShortestPath",
    "preferential_attachment": "heuristics.degrees:PreferentialAttachment",
    "total_neighbors": "heuristics.degrees:TotalNeighbors",
    "popularity": "heuristics.degrees:Popularity",
    "alternating_l3": "heuristics.directed:AlternatingL3",
    "undirected_l3": "heuristics.directed:UndirectedL3",
    "reciprocity": "heuristics.directed:Reciprocity",
    "fallback": "auto.fallback:HeuristicFallback",
    "logistic": "classifiers.geometric:Logistic",
    "svm": "classifiers.geometric:SupportVectorMachine",
    "knn": "classifiers.geometric:NearestNeighbors",
    "decision_tree": "classifiers.trees:DecisionTree",
    "random_forest": "classifiers.trees:RandomForest",
    "xgboost": "classifiers.trees:XGBoost",
    "srw": "srw:SRW",
    **NEURAL_MODELS,
}


def model_class(name: str) -> type[Model]:
    if name not in MODELS:
        advice = (
            " Give each model its own --model, and settings as in katz:beta=0.1."
            if set(name) & set(",=")
            else did_you_mean(name, MODELS)
        )
        raise LinkcastError(f"There is no model {name!r}.{advice} `linkcast models` lists them.")
    module, attribute = MODELS[name].split(":")
    return getattr(import_module(f"linkcast.models.{module}"), attribute)


def model_classes() -> Iterator[type[Model]]:
    return map(model_class, MODELS)


def resolve(model: Any) -> Model:
    """The model for a spelling such as 'katz:beta=0.01', a scoring function or a scikit-learn classifier.

    A `Model` passes through.
    """
    if isinstance(model, Model):
        return model
    if isinstance(model, type):
        raise LinkcastError(f"{model.__name__} is a class. Give an instance: {model.__name__}().")
    if hasattr(model, "get_params"):
        return import_module("linkcast.models.classifiers.custom").Classifier(model)
    if callable(model):
        return Function(model)
    if not isinstance(model, str):
        raise LinkcastError(f"{model!r} is not a model. Give a name such as 'katz', or a Model instance.")
    name, _, spelt = model.partition(":")
    kind = model_class(name.strip().lower().replace("-", "_"))
    hints = get_type_hints(kind)
    types = {field.name: hints[field.name] for field in fields(kind) if field.repr}
    settings = {}
    for setting in filter(str.strip, spelt.split(",")):
        key, _, text = (part.strip() for part in setting.partition("="))
        if key not in types:
            offer = f"Its settings are {', '.join(types)}." if types else "It takes none."
            raise LinkcastError(f"{kind.name} has no setting {key!r}. {offer}")
        try:
            settings[key] = _parse(text, types[key])
        except ValueError:
            raise LinkcastError(
                f"{kind.name}: {key} must be {_describe(types[key])}, not {text!r}."
            ) from None
    return kind(**settings)


def _parse(text: str, kind: Any) -> Any:
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        if NoneType in options and text.lower() == "none":
            return None
        return _parse(text, options[0])
    if origin is tuple:
        return tuple(_parse(part.strip(), options[0]) for part in text.split("+"))
    if origin is Literal:
        return options[list(map(str, options)).index(text.lower())]
    if kind is bool:
        return bool(["false", "true"].index(text.lower()))
    return kind(text)


def _describe(kind: Any) -> str:
    origin, options = get_origin(kind), get_args(kind)
    if origin is Literal:
        return f"one of {', '.join(map(str, options))}"
    if origin is tuple:
        return f"{_describe(options[0])}, or several joined with +"
    if origin:
        return _describe(options[0])
    return {bool: "true or false", int: "a whole number", float: "a number"}.get(kind, "text")
