"""What `auto` does on a graph that it cannot learn from."""

import numpy as np

from linkcast.arrays import Floats
from linkcast.features.family import Walks
from linkcast.features.terrain import Terrain, lanes
from linkcast.graph import Graph, Pairs
from linkcast.models.base import Model, Scorer, State

_CAP = 200
_SMALL = 1000


class HeuristicFallback(Model):
    """Resource allocation; where that is silent, L3; and where both are, popularity. Direction is ignored.

    `auto` chooses it for a graph that it cannot learn from.
    """

    name = "fallback"

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return _FallbackScorer(graph)


def remark_on(graph: Graph) -> str:
    fault = "is too small" if graph.link_count < _SMALL else "has too little structure"
    first = "l3" if graph.bipartite else "resource_allocation"
    return f"The graph {fault} to learn from, so a simple rule ranks in place of auto: mainly {first}."


class _FallbackScorer(Scorer):
    block_pairs = 2000
    block_sources = 500

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        terrain = Terrain(graph, _CAP)
        onward = terrain.step(lanes(1 / terrain.degree, terrain.degree**-0.5))
        self._walks = Walks(terrain, terrain.step(), onward, onward)

    def score(self, pairs: Pairs) -> Floats:
        two, three = (it.astype(np.float64) for it in self._walks.view(pairs.sources).measure(pairs))
        return two[:, 0] + 1e-3 * three[:, 1] + 1e-7 * np.log1p(self.graph.degree[pairs.targets])
