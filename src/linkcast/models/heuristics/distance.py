"""Closeness by the shortest path."""

from functools import partial

import numpy as np

from linkcast.arrays import Floats, Ids
from linkcast.graph import Graph, Pairs, Scored
from linkcast.kernels.paths import nearest, shortest_paths
from linkcast.kernels.select import Barred
from linkcast.kernels.walks import Links
from linkcast.models.base import Evidence, Model, Scorer, State
from linkcast.models.heuristics.twins import top_by_twins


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
        graph = self.graph
        barred = Barred(graph.successors, graph.is_target)
        if graph.bipartite:  # where no source is a target, so twins have the same lists
            links = Links(graph.successors, np.empty(0))
            return top_by_twins(links, partial(nearest, barred, graph.targets), sources, k)
        lists, scores = nearest(barred, graph.targets[:0], sources, k)
        return Scored(Pairs(sources, *lists), scores)
