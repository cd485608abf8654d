"""A graph made ready for bounded walks: its links with hubs thinned, and the interface of a feature family."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Ids, Singles, offsets_of, pack
from linkcast.graph import Graph, Pairs
from linkcast.kernels.lanes import LANES, Lanes, entries_of
from linkcast.kernels.select import Barred


class Terrain:
    """The neighbour lists that features walk on. A node keeps at most `cap` of its links.

    A hub would otherwise cost each of its neighbours its whole degree, which is quadratic in all.
    """

    def __init__(self, graph: Graph, cap: int) -> None:
        self.graph, self.size, self.cap = graph, graph.size, cap
        self.degree: Singles = np.maximum(graph.degree, 1).astype(np.float32)
        self._kept = _thinned(graph.neighbors, cap)
        self.links = Csr(offsets_of(np.minimum(graph.degree, cap)), graph.neighbors.indices[self._kept])
        self.tails, self.heads = self.links.entry_rows, self.links.indices
        """The node that each link leaves, and the one it reaches."""
        self.known = Barred(graph.successors, graph.is_target)
        self.only_itself = Barred(
            Csr(np.zeros(self.size + 1, np.int64), self.heads[:0]), np.ones(self.size, bool)
        )
        self._row_entries: tuple[Array, Array] | None = None

    def lanes(self, *columns: Array | float, lists: Csr | None = None) -> Lanes:
        """The links (or other lists), with up to eight weights for each."""
        lists = self.links if lists is None else lists
        values = np.zeros((len(lists.indices), LANES), np.float32)
        for start in range(0, len(values), 8192):  # pieces that stay in cache while their lanes are filled
            piece = slice(start, start + 8192)
            for lane, column in enumerate(columns):
                values[piece, lane] = column[piece] if isinstance(column, np.ndarray) else column
        return Lanes(*lists, values)

    def across(self, per_node: Array) -> Singles:
        """For each link, the product of its two ends' values."""
        return (per_node[self.tails] * per_node[self.heads]).astype(np.float32, copy=False)

    def node_sums(self, per_link: Array) -> Floats:
        """The sum over each node's links, scaled up where they were thinned."""
        return np.bincount(self.tails, per_link, self.size) * np.maximum(self.degree / self.cap, 1)

    def row_sums(self, per_row: Array | None = None) -> tuple[Singles, Singles]:
        """For each link, the sum over its rows that run its own way, and over those that run against it."""
        if self._row_entries is None:
            self._row_entries = self.graph.row_entries(self.graph.neighbors)
        entries = len(self.graph.neighbors.indices)
        along, against = (
            np.bincount(it, per_row, entries)[self._kept].astype(np.float32) for it in self._row_entries
        )
        return along, against


def _thinned(lists: Csr, cap: int) -> Array:
    """A mask of at most `cap` entries per row, picked by a hash of the link."""
    keep = np.ones(len(lists.indices), bool)
    hubs = np.flatnonzero(lists.sizes > cap)
    crowded = entries_of(lists, hubs)
    hub = crowded.entry_rows
    mixed = pack(hubs[hub], lists.indices[crowded.indices]).view(np.uint64)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> 32)) * np.uint64(0x9E3779B97F4A7C15)
    order = np.argsort(pack(hub, (mixed >> 33).astype(np.int32)), kind="stable")
    keep[crowded.indices[order[np.arange(len(hub)) - crowded.indptr[hub] >= cap]]] = False
    return keep


class Lead(NamedTuple):
    """A ranking that a family offers for finding candidates: one lane of what its sources reach."""

    reach: Lanes
    lane: int
    share: float = 1.0
    """How long a list it deserves, beside the others."""


class View(NamedTuple):
    """What a family sees from a block of sources."""

    measure: Callable[[Pairs], Sequence[Singles]]
    """Columns, or blocks of columns, with a row per pair. The pairs' sources are the block's."""
    leads: Sequence[Lead] = ()


class Family(ABC):
    """Related features of a pair, which share their work. A pair's values never depend on other pairs."""

    signed: ClassVar[bool] = False
    """Whether the values are of a modest range around zero, and not counts that want a logarithm."""

    @abstractmethod
    def view(self, sources: Ids) -> View: ...


class PerNode(Family):
    """Measures of single nodes, taken from both ends."""

    def __init__(self, *columns: Array) -> None:
        self.table = np.column_stack([column.astype(np.float32) for column in columns])

    def view(self, sources: Ids) -> View:
        return View(lambda pairs: [self.table.take(end, 0) for end in pairs.ends])
