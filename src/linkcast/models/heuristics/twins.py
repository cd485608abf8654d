"""Sources with the same links, such as a hub's leaves, share one walk instead of each crossing the hub."""

from collections.abc import Callable
from functools import partial

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Ids
from linkcast.graph import Graph, Pairs, Scored
from linkcast.kernels.select import Barred
from linkcast.kernels.walks import Links
from linkcast.models.base import Evidence, Scorer

_MOST_LINKS = 4
"""Nodes with more are seldom twins."""


class WalkScorer(Scorer):
    """Runs kernels that see a source only through its `links`."""

    evidence = Evidence.ARROWS

    def __init__(
        self,
        graph: Graph,
        links: Links,
        score: Callable[[Ids, Csr], Floats],
        top: Callable[[Barred, Ids, int], tuple[Csr, Floats]],
        block_pairs: int,
    ) -> None:
        super().__init__(graph)
        self._links, self._score, self.block_pairs = links, score, block_pairs
        self._top = partial(top, Barred(graph.successors, graph.is_target))

    def score(self, pairs: Pairs) -> Floats:
        leaders, leader_of = _twins(self._links, pairs.sources)
        led, order = Pairs.group(np.repeat(leaders[leader_of], pairs.sizes), pairs.targets)
        scores = np.empty(len(pairs))
        scores[order] = self._score(led.sources, led.lists)
        return scores

    def top(self, sources: Ids, k: int) -> Scored:
        return top_by_twins(self._links, self._top, sources, k)


def top_by_twins(links: Links, top: Callable[[Ids, int], tuple[Csr, Floats]], sources: Ids, k: int) -> Scored:
    """`top`, which must see a source only through its links, and so may offer it to itself."""
    leaders, leader_of = _twins(links, sources)
    lists, scores = top(leaders, k + 1)
    indptr, entries = lists.entries(leader_of)
    best = Scored(Pairs(sources, indptr, lists.indices[entries]), scores[entries])
    best = best.where(np.not_equal(*best.pairs.ends))
    return best.where(best.pairs.places < k)


def _twins(links: Links, sources: Ids) -> tuple[Ids, Array]:
    """One source of each set of twins, and each source's place among those."""
    (indptr, indices), weights = links
    entries = indptr[sources, None] + np.arange(_MOST_LINKS + 1)
    exists = entries < indptr[sources + 1, None]
    keys = np.full((2, *entries.shape), -1.0)
    keys[0, exists] = indices[entries[exists]]
    keys[0, exists[:, -1], -1] = sources[exists[:, -1]]  # one link too many: it has no twin
    if len(weights):
        keys[1, exists] = weights[entries[exists]]
    rows = np.hstack(list(keys))
    rows = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, first, places = np.unique(rows, return_index=True, return_inverse=True)
    return sources[first], places
