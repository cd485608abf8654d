"""A graph made ready for bounded walks: its links, with those of hubs thinned."""

from typing import TYPE_CHECKING

import numpy as np

from linkcast.arrays import Array, Csr, Singles, offsets_of, pack
from linkcast.graph import Graph
from linkcast.kernels.lanes import ONES, Step
from linkcast.kernels.select import Barred
from linkcast.kernels.simd import LANES

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SHADES = 256
"""How many kinds of link a step can tell apart."""


def lanes(*columns: Array | float) -> Singles:
    """Up to eight columns side by side. A number stands for a whole column."""
    table = np.zeros((max(map(np.size, columns)), LANES), np.float32)
    for lane, column in enumerate(columns):
        table[:, lane] = column
    return table


def inverse_root(values: Array) -> Singles:
    """1 / √x, and 0 for 0."""
    return np.where(values > 0, np.maximum(values, 1e-12) ** -0.5, 0).astype(np.float32)


class Terrain:
    """The neighbour lists that features walk on. A node keeps at most `cap` of its links.

    A hub would otherwise cost each of its neighbours its whole degree, which is quadratic in all.
    """

    def __init__(self, graph: Graph, cap: int) -> None:
        self.graph, self.size, self.cap = graph, graph.size, cap
        self.degree: Singles = np.maximum(graph.degree, 1).astype(np.float32)
        self._kept = _thinned(graph.neighbors, cap)
        self.links = Csr(offsets_of(np.minimum(graph.degree, cap)), graph.neighbors.indices[self._kept])
        self.heads = self.links.indices
        """The node that each link leads to."""
        self.known = Barred(graph.successors, graph.is_target)
        no_links = Csr(np.zeros(self.size + 1, np.int64), self.heads[:0])
        self.only_itself = Barred(no_links, np.ones(self.size, bool))
        self._one_shade = np.zeros(len(self.heads), np.uint8)

    def step(self, leaving: Singles = ONES, shades: Array | None = None, palette: Singles = ONES) -> Step:
        """A step along the links; by default they all weigh 1."""
        return Step(*self.links, self._one_shade if shades is None else shades, palette, leaving)

    def smoother(self, loops: int) -> "csr_array":
        """Every link over the roots of its ends' degrees, as if each node had so many loops too."""
        lists, root = self.graph.neighbors, (self.degree + loops) ** -0.5
        return self.graph.matrix(lists, root[lists.entry_rows] * root[lists.indices])

    def node_sums(self, per_link: Array) -> Singles:
        """The sum over each node's links, scaled up where they were thinned."""
        return self.links.sums(per_link) * np.maximum(self.degree / self.cap, 1)

    def per_link(self, combine: np.ufunc, per_row: Array, start: float) -> Singles:
        """For each link, the values of its rows combined, whichever way they run."""
        values = np.full(len(self._kept), start, np.float32)
        for entries in self.graph.row_entries(self.graph.neighbors):
            combine.at(values, entries, per_row.astype(np.float32))
        return values[self._kept]


def _thinned(lists: Csr, cap: int) -> Array:
    """A mask of at most `cap` entries per row, picked by a hash of the link."""
    keep = np.ones(len(lists.indices), bool)
    hubs = np.flatnonzero(lists.sizes > cap)
    crowded = lists.entries(hubs)
    hub = crowded.entry_rows
    mixed = pack(hubs[hub], lists.indices[crowded.indices]).view(np.uint64)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> 32)) * np.uint64(0x9E3779B97F4A7C15)
    order = np.argsort(pack(hub, (mixed >> 33).astype(np.int32)), kind="stable")
    keep[crowded.indices[order[np.arange(len(hub)) - crowded.indptr[hub] >= cap]]] = False
    return keep
