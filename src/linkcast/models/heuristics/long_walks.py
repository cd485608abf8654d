"""Heuristics on walks of more than two steps."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Ids, Offsets
from linkcast.errors import LinkcastError
from linkcast.graph import Graph
from linkcast.kernels.floods import FEWEST_SOURCES, Flood, is_flooded
from linkcast.kernels.giants import Giants, giant_nodes, giant_size, row_of
from linkcast.kernels.select import Barred
from linkcast.kernels.walks import LARGEST, SMALLEST, Links, Walks, score_walks, top_walks
from linkcast.models.base import Scorer, State
from linkcast.models.heuristics.twins import WalkScorer
from linkcast.models.heuristics.walks import WalkSum

_FLOOD_BLOCK = 300
"""Enough sources that few of a flood's passes are partly empty."""


def walk_scorer(model: WalkSum, graph: Graph, length: int, shorter: float = 0.0) -> Scorer:
    """Sums the walks of `length` steps; unless `shorter` is 0, shorter ones too, and all times that."""
    (forward, backward), through = model.links(graph), model.through(np.maximum(graph.degree, 1))
    giants = _giants(graph, forward, through, length)
    walks = Walks(forward, through, int(length), float(shorter), giants, giant_size(forward.lists))
    flood = Flood.of(walks, backward) if is_flooded(walks, backward) else None

    def top(barred: Barred, sources: Ids, k: int) -> tuple[Csr, Floats]:
        if flood is not None and len(sources) >= FEWEST_SOURCES:
            return flood.top(barred, sources, k)
        return top_walks(walks, backward, barred, sources, k)

    scorer = WalkScorer(graph, forward, partial(score_walks, walks, backward), top, block_pairs=2000)
    if flood is not None:
        scorer.block_sources = _FLOOD_BLOCK
    return scorer


def _worth_a_table(links: Csr, length: int) -> Array:
    """The giants on which a source spends more than on its other walks, whose ends must each be looked up."""
    nodes, sizes = giant_nodes(links, length - 1), links.sizes.astype(float)
    mean, others = sizes.mean(), sizes[sizes < giant_size(links)]
    onward = np.square(others).sum() / max(others.sum(), 1)
    elsewhere = min(mean * onward ** (length - 1), sizes.sum())
    return nodes[sizes[nodes] ** 2 / len(sizes) * mean ** (length - 2) >= elsewhere]


def _giants(graph: Graph, forward: Links, through: Floats, length: int) -> Giants:
    def held(sums: Floats) -> Floats:
        return np.clip(sums, SMALLEST, LARGEST) * (sums > 0)

    nodes, columns = _worth_a_table(forward.lists, length), []
    for node in nodes:
        columns.append(row_of(*forward, node))
        for _ in range(length - 2):
            steps = graph.matrix(values=forward.weights if len(forward.weights) else None)
            columns.append(held(held(columns[-1] * through) @ steps))
    return Giants.of(nodes, columns, graph.is_target)


@dataclass(frozen=True)
class Katz(WalkSum):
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

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return walk_scorer(self, graph, self.max_length, self.beta)


@dataclass(frozen=True)
class L3(WalkSum):
    """The sum of 1 / √(d(x) d(y)) over paths u - x - y - v (Kovács et al. 2019).

    It suits graphs where like does not link to like: proteins, people and products. `power` takes the
    place of the root's 1/2. At 1, a source's targets come in the order of a three-step random walk.
    """

    name = "l3"

    power: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.power <= 2:
            raise LinkcastError(f"{self.name}'s power must be from 0 to 2, not {self.power}.")

    def through(self, degree: Offsets) -> Floats:
        return degree.astype(np.float64) ** -self.power

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return walk_scorer(self, graph, 3)
