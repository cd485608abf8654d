"""Heuristics for directed graphs that also go against the arrows."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkcast.arrays import Floats, Ids, as_ids
from linkcast.graph import Graph, Nodes, Pairs, Scored
from linkcast.models.base import Evidence, Model, Scorer, State, top_of
from linkcast.models.heuristics.long_walks import L3


@dataclass(frozen=True)
class AlternatingL3(L3):
    """L3 on paths u → x ← y → v: where those who link as u does link too.

    A path counts for 1 / √(in-degree of x × out-degree of y).
    """

    name = "alternating_l3"
    kinds = ("directed",)
    symmetric = False

    def scorer(self, graph: Graph, state: State) -> Scorer:
        # With a second copy of each node for its incoming links, these are the paths of a two-sided graph.
        on_target_side = np.repeat([False, True], graph.size)
        nodes = Nodes(pl.int_range(2 * graph.size, eager=True), np.tile(graph.present, 2), on_target_side)
        rows = replace(graph.rows, target=as_ids(graph.rows.target + graph.size))
        return _OnTwoSides(graph, super().scorer(Graph(nodes, rows, clock=graph.clock), state))


@dataclass(frozen=True)
class UndirectedL3(L3):
    """L3 on a directed graph, along its links in either direction."""

    name = "undirected_l3"
    kinds = ("directed",)
    symmetric = False

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return _WithoutDirection(graph, super().scorer(replace(graph, directed=False), state))


class _OnAnotherGraph(Scorer):
    def __init__(self, graph: Graph, inner: Scorer) -> None:
        super().__init__(graph)
        self._inner = inner
        self.block_pairs, self.block_sources = inner.block_pairs, inner.block_sources


class _OnTwoSides(_OnAnotherGraph):
    def score(self, pairs: Pairs) -> Floats:
        return self._inner.score(replace(pairs, targets=as_ids(pairs.targets + self.graph.size)))

    def top(self, sources: Ids, k: int) -> Scored:
        best = self._inner.top(sources, k + 1)  # a source's own second copy may be among them
        pairs = replace(best.pairs, targets=as_ids(best.pairs.targets - self.graph.size))
        return top_of(Scored(pairs, best.scores).where(pairs.ends[0] != pairs.targets), k)


class _WithoutDirection(_OnAnotherGraph):
    def score(self, pairs: Pairs) -> Floats:
        return self._inner.score(pairs)

    def top(self, sources: Ids, k: int) -> Scored:
        # Without direction, a link that is yet to be returned looks like a known one, and is not offered.
        best, back = self._inner.top(sources, k), _unreturned(self.graph, sources)
        owners = np.concatenate([np.repeat(np.arange(len(sources)), it.sizes) for it in (best.pairs, back)])
        targets = np.concatenate([best.pairs.targets, back.targets])
        order = np.lexsort((targets, owners))
        scores = np.concatenate([best.scores, self.score(back)])[order]
        both = Scored(Pairs(sources, best.pairs.indptr + back.indptr, targets[order]), scores)
        return top_of(both.where(scores > 0), k)


class Reciprocity(Model):
    """Whether the target links to the source; of such targets, the one most often linked back comes first.

    The score is (1 + the target's mutual links) / (2 + its links), or 0 without the link in reverse.
    """

    name = "reciprocity"
    kinds = ("directed",)

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return _ReciprocityScorer(graph)


class _ReciprocityScorer(Scorer):
    evidence = Evidence.PATHS
    block_pairs = 200_000
    block_sources = 2000

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        returned = graph.successors.sizes + graph.predecessors.sizes - graph.degree
        self._rate = (1 + returned) / (2 + graph.successors.sizes)

    def score(self, pairs: Pairs) -> Floats:
        source, target = pairs.ends
        return self.graph.has_link(target, source) * self._rate[target]

    def top(self, sources: Ids, k: int) -> Scored:
        pairs = _unreturned(self.graph, sources)
        return top_of(Scored(pairs, self.score(pairs)), k)


def _unreturned(graph: Graph, sources: Ids) -> Pairs:
    """Each source with the nodes that link to it, and that it does not link to."""
    indptr, entries = graph.predecessors.entries(sources)
    pairs = Pairs(sources, indptr, graph.predecessors.indices[entries])
    return pairs.where(graph.is_legal(*pairs.ends))
