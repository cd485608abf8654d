"""The simple rules that a model has to beat: those that anyone with such a graph would try first."""

import numpy as np

from linkcast.graph import Graph
from linkcast.graph.split import last_time
from linkcast.models import Model, model_class, resolve

_ALWAYS = (
    "resource_allocation",
    "adamic_adar",
    "jaccard",
    "l3",
    "l3:power=1",
    "rooted_pagerank",
    "popularity",
)
_IF_DIRECTED = ("alternating_l3", "alternating_l3:power=1", "undirected_l3", "reciprocity")
_RECENT_SHARES = (0.02, 0.1, 0.4)
"""Each half-life is the time that this share of the rows, the latest, spans."""


def baselines(graph: Graph) -> list[Model]:
    """The heuristics for this kind of graph; with dates, also popularity and walks over recent links."""
    three_steps = "undirected_l3" if graph.directed else "l3"
    recent = ("popularity", "resource_allocation", three_steps)
    specs = [*_ALWAYS, *_IF_DIRECTED]
    specs += [f"{name}:half_life={life}" for name in recent for life in _half_lives(graph)]
    return [resolve(spec) for spec in specs if graph.kind in model_class(spec.partition(":")[0]).kinds]


def _half_lives(graph: Graph) -> list[str]:
    time = graph.rows.time
    if time is None or graph.clock is None or not len(time):
        return []
    ages = last_time(graph) - time
    if not (ages > 0).any():
        return []
    # On a coarse clock, the latest rows all have one time.
    spans = np.maximum(np.quantile(ages, _RECENT_SHARES), ages[ages > 0].min() / 2)
    return list(dict.fromkeys(map(graph.clock.spell_span, spans)))
