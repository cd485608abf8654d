"""Heuristics on common neighbours.

N(x) is the neighbours of x, d(x) their number, and c = |N(u) ∩ N(v)|. On a directed graph a common
neighbour z lies on a path u → z → v, and d counts distinct neighbours in either direction.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from linkcast.arrays import Floats, Ids, Offsets
from linkcast.graph import Graph, Pairs, Scored
from linkcast.kernels.giants import giant_nodes
from linkcast.kernels.two_steps import Divisor, Ratio, TwoSteps, hubs_of, score_two_steps, top_two_steps
from linkcast.kernels.walks import Links
from linkcast.models.base import Evidence, Scorer, State
from linkcast.models.heuristics.long_walks import walk_scorer
from linkcast.models.heuristics.walks import WalkSum

_WALKS_PER_BLOCK = 4e6


@dataclass(frozen=True)
class _TwoStep(WalkSum):
    # Nodes of different sides share no neighbour, so every score would be zero.
    kinds = ("undirected", "directed")
    divisor: ClassVar[Divisor] = Divisor.ONE

    def scorer(self, graph: Graph, state: State) -> Scorer:
        forward, backward = self.links(graph)
        if len(forward.weights) and self.divisor == Divisor.ONE and len(giant_nodes(forward.lists, 1)):
            return walk_scorer(self, graph, 2)  # a hub's bit cannot hold a weight
        through = self.through(np.maximum(graph.degree, 1))
        ratio = Ratio(int(self.divisor), graph.neighbors, not graph.directed and not len(forward.weights))
        walks = TwoSteps(forward, through, ratio, hubs_of(forward, through, ratio))
        return _TwoStepScorer(graph, walks, backward)


class _TwoStepScorer(Scorer):
    evidence = Evidence.ARROWS
    block_pairs = 100_000

    def __init__(self, graph: Graph, walks: TwoSteps, backward: Links) -> None:
        super().__init__(graph)
        self._walks, self._backward = walks, backward
        # A dense graph has few sources, which must still make blocks for every thread.
        mean_degree = max(len(walks.forward.lists.indices) / graph.size, 1)
        self.block_sources = int(np.clip(_WALKS_PER_BLOCK / mean_degree**2, 100, 4000))

    def score(self, pairs: Pairs) -> Floats:
        return score_two_steps(self._walks, self._backward, pairs.sources, pairs.lists)

    def top(self, sources: Ids, k: int) -> Scored:
        lists, scores = top_two_steps(self._walks, sources, k)
        return Scored(Pairs(sources, *lists), scores)


class CommonNeighbors(_TwoStep):
    """The number of common neighbours, c (Newman 2001)."""

    name = "common_neighbors"


class AdamicAdar(_TwoStep):
    """The sum of 1 / ln d(z) over common neighbours z (Adamic and Adar 2003).

    On the path a - b - c, the pair (a, c) scores 1 / ln 2.
    """

    name = "adamic_adar"

    def through(self, degree: Offsets) -> Floats:
        return 1 / np.log(np.maximum(degree, 2))


class ResourceAllocation(_TwoStep):
    """The sum of 1 / d(z) over common neighbours z (Zhou, Lü and Zhang 2009)."""

    name = "resource_allocation"

    def through(self, degree: Offsets) -> Floats:
        return 1 / degree


class Jaccard(_TwoStep):
    """Common neighbours over all neighbours of either end, c / |N(u) ∪ N(v)|."""

    name = "jaccard"
    divisor = Divisor.UNION


class Salton(_TwoStep):
    """The cosine of the two neighbourhoods, c / √(d(u) d(v))."""

    name = "salton"
    divisor = Divisor.GEOMETRIC_MEAN


class Sorensen(_TwoStep):
    """Common neighbours over the mean degree, 2c / (d(u) + d(v))."""

    name = "sorensen"
    divisor = Divisor.MEAN


class HubPromoted(_TwoStep):
    """Common neighbours over the smaller degree (Ravasz et al. 2002)."""

    name = "hub_promoted"
    divisor = Divisor.MIN


class HubDepressed(_TwoStep):
    """Common neighbours over the larger degree (Zhou, Lü and Zhang 2009)."""

    name = "hub_depressed"
    divisor = Divisor.MAX


class LeichtHolmeNewman(_TwoStep):
    """Common neighbours over the product of the degrees (Leicht, Holme and Newman 2006)."""

    name = "leicht_holme_newman"
    divisor = Divisor.PRODUCT
