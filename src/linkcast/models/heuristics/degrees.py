"""Heuristics that favour well-connected nodes, near or far."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Ids
from linkcast.candidates import descending, leading
from linkcast.features.weights import recency
from linkcast.graph import Graph, Pairs, Scored
from linkcast.kernels.paths import shared_neighbors
from linkcast.kernels.walks import SMALLEST, Links
from linkcast.models.base import Evidence, Model, Scorer, State, top_of
from linkcast.models.heuristics.twins import top_by_twins


@dataclass(frozen=True)
class Popularity(Model):
    """The target's degree, whoever asks: the baseline that every method should beat.

    With `half_life` it counts the target's rows instead, each halved for every such span of its age.
    """

    name = "popularity"

    half_life: str | float | None = None

    def scorer(self, graph: Graph, state: State) -> Scorer:
        if self.half_life is None:
            return _DegreeScorer(graph, lambda source, target: target)
        weights = np.maximum(recency(graph, self.half_life), SMALLEST)
        ends = [graph.rows.target, *[graph.rows.source] * graph.mutual]
        activity = np.sum([np.bincount(end, weights, graph.size) for end in ends], axis=0)
        scorer = _DegreeScorer(graph, lambda source, target: target, activity)
        scorer.evidence = Evidence.DATES
        return scorer


class PreferentialAttachment(Model):
    """The product of the two degrees (Barabási et al. 2002)."""

    name = "preferential_attachment"
    symmetric = True

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return _DegreeScorer(graph, np.multiply)


class TotalNeighbors(Model):
    """The number of nodes linked to either end, |N(u) ∪ N(v)|."""

    name = "total_neighbors"
    symmetric = True

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return _UnionScorer(graph, np.add)


class _DegreeScorer(Scorer):
    """A score that rises with the target's degree, so the best targets lead the list by degree."""

    evidence = Evidence.DEGREES
    block_pairs = 200_000
    block_sources = 2000

    def __init__(
        self, graph: Graph, combine: Callable[[Array, Array], Array], degree: Array | None = None
    ) -> None:
        super().__init__(graph)
        self._combine = combine
        self._degree = graph.degree if degree is None else degree
        self._order = descending(graph, self._degree)

    def score(self, pairs: Pairs) -> Floats:
        source, target = pairs.ends
        return self._combine(self._degree[source], self._degree[target]).astype(np.float64)

    def top(self, sources: Ids, k: int) -> Scored:
        return self._best(self._contenders(sources, k), k)

    def _best(self, pairs: Pairs, k: int) -> Scored:
        scored = Scored(pairs, self.score(pairs))
        return top_of(scored.where(scored.scores > 0), k)

    def _contenders(self, sources: Ids, k: int) -> Pairs:
        """The list as far down as a source's best `k` can be: past itself and its known links."""
        return leading(self.graph, self._order, sources, k + 1 + self.graph.degree[sources])


class _UnionScorer(_DegreeScorer):
    block_pairs = 50_000
    block_sources = 100

    def score(self, pairs: Pairs) -> Floats:
        lists = self.graph.neighbors
        common, _ = shared_neighbors(lists, lists, self.graph.degree, pairs.sources, pairs.lists)
        return super().score(pairs) - common

    def top(self, sources: Ids, k: int) -> Scored:
        if self.graph.directed:  # where the same neighbours need not mean the same known links
            return super().top(sources, k)
        return top_by_twins(Links(self.graph.neighbors, np.empty(0)), self._top_with_self, sources, k)

    def _top_with_self(self, sources: Ids, k: int) -> tuple[Csr, Floats]:
        indptr, others = self._contenders(sources, k).lists
        pairs = Pairs(sources, indptr + np.arange(len(indptr)), np.insert(others, indptr[:-1], sources))
        best = self._best(pairs.where(self.graph.is_target[pairs.targets]), k)
        return best.pairs.lists, best.scores

    def _contenders(self, sources: Ids, k: int) -> Pairs:
        """Overlap lets a later target overtake, if its degree would reach the k-th score without any.

        Only the targets within two steps have overlap, so no more than that many are overtaken.
        """
        first, degree = self._best(super()._contenders(sources, k), k), self.graph.degree[sources]
        floor, full = np.zeros(len(sources), np.int64), first.pairs.sizes == k
        floor[full] = first.scores[first.pairs.indptr[1:][full] - 1]
        overtaking = np.searchsorted(self._negated_degrees, degree - floor, "right")
        depth = np.minimum(overtaking, k + 1 + degree + self._two_step_walks[sources])
        return leading(self.graph, self._order, sources, depth)

    @cached_property
    def _negated_degrees(self) -> Array:
        return -self.graph.degree[self._order]

    @cached_property
    def _two_step_walks(self) -> Array:
        return (self.graph.matrix(self.graph.neighbors) @ self.graph.degree).astype(np.int64)
