"""Closeness by the shortest path."""

import numpy as np

from linkcast.arrays import Floats, Ids
from linkcast.graph import Graph, Pairs, Scored
from linkcast.kernels.paths import nearest, shortest_paths
from linkcast.kernels.select import Barred
from linkcast.models.base import Evidence, Model, Scorer, State


class ShortestPath(Model):
    """One over the number of steps from source to target, or 0 where no path leads there."""

    name = "shortest_path"
    symmetric = True

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return _DistanceScorer(graph)


class _DistanceScorer(Scorer):
    evidence = Evidence.ARROWS
    block_pairs = 2000
    block_sources = 500

    def score(self, pairs: Pairs) -> Floats:
        steps, _ = shortest_paths(self.graph.successors, self.graph.predecessors, *pairs.ends)
        return (steps > 0) / np.maximum(steps, 1)

    def top(self, sources: Ids, k: int) -> Scored:
        lists, scores = nearest(Barred(self.graph.successors, self.graph.is_target), sources, k)
        return Scored(Pairs(sources, *lists), scores)
