"""What the heuristics that sum over walks have in common."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from linkcast.arrays import Floats, Ids, Offsets
from linkcast.features.weights import link_weights, reversed_weights
from linkcast.graph import Graph, Pairs, Scored
from linkcast.kernels.select import Barred
from linkcast.kernels.walks import Divisor, Walks, score_walks, top_walks
from linkcast.models.base import Evidence, Model, Scorer, State


@dataclass(frozen=True)
class Weighable(Model):
    """A heuristic in which a path can count for the product of its links' weights."""

    weighted: bool = field(default=False, kw_only=True)
    half_life: str | float | None = field(default=None, kw_only=True)

    def weights(self, graph: Graph) -> Floats:
        return link_weights(graph, self.weighted, self.half_life)


@dataclass(frozen=True)
class WalkSum(Weighable):
    """A sum over the walks from source to target; by default the number of two-step ones."""

    symmetric = True
    divisor: ClassVar[Divisor] = Divisor.ONE

    def through(self, degree: Offsets) -> Floats:
        """What a walk is multiplied by at a node between its ends."""
        return np.ones(len(degree))

    def lengths(self) -> tuple[int, float]:
        """The longest walk's steps and, if shorter walks count too, a factor for every walk."""
        return 2, 0.0

    def scorer(self, graph: Graph, state: State) -> Scorer:
        weights = self.weights(graph)
        length, shorter = self.lengths()
        walks = Walks(
            forward=graph.successors,
            backward=graph.predecessors,
            forward_weights=weights,
            backward_weights=reversed_weights(graph, weights),
            through=self.through(np.maximum(graph.degree, 1)),
            length=int(length),
            shorter=float(shorter),
            divisor=int(self.divisor),
            neighbors=graph.neighbors,
            degree=graph.degree,
            sum_is_common=not graph.directed and not len(weights),
        )
        return _WalkScorer(graph, walks)


class _WalkScorer(Scorer):
    evidence = Evidence.ARROWS

    def __init__(self, graph: Graph, walks: Walks) -> None:
        super().__init__(graph)
        self._walks = walks
        if walks.length <= 2:
            self.block_pairs, self.block_sources = 100_000, 2000
        else:
            self.block_pairs = 2000

    def score(self, pairs: Pairs) -> Floats:
        return score_walks(self._walks, pairs.sources, pairs.lists)

    def top(self, sources: Ids, k: int) -> Scored:
        lists, scores = top_walks(
            self._walks, Barred(self.graph.successors, self.graph.is_target), sources, k
        )
        return Scored(Pairs(sources, *lists), scores)
