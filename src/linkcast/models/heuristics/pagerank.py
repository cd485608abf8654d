"""Rooted PageRank."""

from dataclasses import dataclass
from functools import partial

from linkcast.graph import Graph
from linkcast.kernels.pagerank import Surfer, score_pagerank, top_pagerank
from linkcast.kernels.walks import Links
from linkcast.models.base import Scorer, State
from linkcast.models.heuristics.twins import WalkScorer
from linkcast.models.heuristics.walks import Weighable


@dataclass(frozen=True)
class RootedPageRank(Weighable):
    """The time that a restarting walk from either end spends at the other (Liben-Nowell and Kleinberg 2007).

    The score is π_u(v) + π_v(u), or π_u(v) alone on a directed graph, where a dead end restarts the walk.
    On an undirected graph without weights π_u(v) falls short by at most tolerance × d(v), so the score
    is symmetric only that far.
    """

    name = "rooted_pagerank"

    restart: float = 0.15
    tolerance: float = 1e-4

    def __post_init__(self) -> None:
        self.require(0.001 <= self.restart < 1, "restart", "from 0.001 to below 1")
        self.require(1e-15 <= self.tolerance < 1, "tolerance", "from 1e-15 to below 1")

    def scorer(self, graph: Graph, state: State) -> Scorer:
        links, weights = graph.successors, self.weights(graph)
        surfer = Surfer.of(links, weights, graph.is_target, self.restart, self.tolerance, not graph.directed)
        score, top = partial(score_pagerank, surfer), partial(top_pagerank, surfer)
        return WalkScorer(graph, Links(links, weights), score, top, block_pairs=1000)
