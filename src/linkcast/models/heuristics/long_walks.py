"""Heuristics on walks of more than two steps."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np

from linkcast.arrays import Floats, Offsets
from linkcast.errors import LinkcastError
from linkcast.graph import Graph
from linkcast.kernels.walks import Walks, score_walks, top_walks
from linkcast.models.base import Scorer, State
from linkcast.models.heuristics.twins import WalkScorer
from linkcast.models.heuristics.walks import WalkSum


@dataclass(frozen=True)
class _LongWalks(WalkSum):
    @abstractmethod
    def lengths(self) -> tuple[int, float]:
        """The longest walk's steps and, if shorter walks count too, a factor for every walk."""

    def scorer(self, graph: Graph, state: State) -> Scorer:
        (forward, backward), (length, shorter) = self.links(graph), self.lengths()
        walks = Walks(forward, self.through(np.maximum(graph.degree, 1)), int(length), float(shorter))
        return WalkScorer(
            graph,
            forward,
            partial(score_walks, walks, backward),
            partial(top_walks, walks, backward),
            block_pairs=2000,
        )


@dataclass(frozen=True)
class Katz(_LongWalks):
    """The number of walks of each length l up to max_length, times beta^l (Katz 1953).

    At beta 0.1, one walk of two steps and two of three give 0.01 + 2 × 0.001 = 0.012.
    """

    name = "katz"

    beta: float = 0.05
    max_length: int = 3

    def __post_init__(self) -> None:
        self.require(0 < self.beta <= 1, "beta", "above 0 and at most 1")
        self.require(2 <= self.max_length <= 20, "max_length", "from 2 to 20")

    def check(self, graph: Graph) -> None:
        if graph.bipartite and self.max_length < 3:
            raise LinkcastError("katz needs max_length=3 or more to cross a bipartite graph. Or use l3.")

    def through(self, degree: Offsets) -> Floats:
        return np.full(len(degree), float(self.beta))

    def lengths(self) -> tuple[int, float]:
        return self.max_length, self.beta


class L3(_LongWalks):
    """The sum of 1 / √(d(x) d(y)) over paths u - x - y - v (Kovács et al. 2019).

    It suits graphs where like does not link to like: proteins, people and products.
    """

    name = "l3"

    def through(self, degree: Offsets) -> Floats:
        return degree.astype(np.float64) ** -0.5

    def lengths(self) -> tuple[int, float]:
        return 3, 0.0
