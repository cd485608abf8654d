"""The graph: the only owner of links, their evidence, and what a legal pair is."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from linkcast.arrays import (
    Array,
    Csr,
    Floats,
    Ids,
    Mask,
    Offsets,
    as_ids,
    both_ways,
    csr_of,
    distinct,
    pack,
    run_starts,
    unpack,
)
from linkcast.errors import counted
from linkcast.graph.clock import Clock
from linkcast.graph.nodes import Nodes
from linkcast.graph.papers import Papers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEW_ONE_WAY = 0.05


@dataclass(frozen=True, eq=False)
class Rows:
    """The evidence for links, one item per input row. Rows may repeat; none is a self-loop."""

    source: Ids
    target: Ids
    weight: Floats | None = None
    time: Floats | None = None
    undated: Mask | None = None
    """Rows whose time is unknown. They have the earliest one, and belong to neither side of a cut in time."""
    relation: Ids | None = None
    """Each row's type of link, as a place in `Graph.relations`."""

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, keep: Array) -> "Rows":
        columns = (getattr(self, it.name) for it in fields(self))
        return Rows(*(None if column is None else column[keep] for column in columns))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Reading:
    """How the input became a graph, for summaries. Models never look at it."""

    skipped: Mapping[str, int] = field(default_factory=dict)
    """Rows that gave no link, counted by cause."""
    decisions: tuple[str, ...] = ()
    """What the reader took the layout to be, a sentence each. They are for people alone."""
    end_columns: tuple[str, ...] = ()
    """The names of the source's and the target's column, if the input was a table with a header."""
    unreduced: Any = field(default=None, repr=False, compare=False, metadata={"saved": False})
    """If nodes were left out: the whole graph and the `Reduction`, which a test applies to its own past."""


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable graph. Sorted neighbour lists are derived from its rows on first use.

    Links of a two-sided graph have no direction; their rows run from the source side to the target side.
    """

    nodes: Nodes
    rows: Rows
    directed: bool = False
    clock: Clock | None = None
    """The unit of `rows.time`; None exactly when the rows have no times."""
    reading: Reading = field(default_factory=Reading)
    papers: Papers | None = None
    """Set where the rows are the co-authorships of a dated bibliography, or of a span of its time."""
    relations: tuple[str, ...] = ()
    """The names of the types of link, if the input gave any."""

    def __post_init__(self) -> None:
        # However a graph comes by fewer rows, its papers then tell nothing that those do not.
        if self.papers is not None:
            object.__setattr__(self, "papers", self.papers.behind(self.rows.time))

    def __repr__(self) -> str:
        traits = [self.kind, *(["dated"] if self.dated else [])]
        return (
            f"<Graph: {counted(self.size, 'node')}, {counted(self.link_count, 'link')}, {', '.join(traits)}>"
        )

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    @property
    def link_count(self) -> int:
        return len(self.link_keys)

    @property
    def bipartite(self) -> bool:
        return self.nodes.on_target_side is not None

    @property
    def dated(self) -> bool:
        return self.rows.time is not None

    @property
    def kind(self) -> str:
        return "bipartite" if self.bipartite else "directed" if self.directed else "undirected"

    @property
    def mutual(self) -> bool:
        """Whether (u, v) and (v, u) are both legal pairs, and the same link."""
        return self.kind == "undirected"

    def keys_of(self, source: Array, target: Array) -> Offsets:
        """A key per pair, equal for pairs that are the same link."""
        if self.mutual:
            return pack(np.minimum(source, target), np.maximum(source, target))
        return pack(source, target)

    @cached_property
    def link_keys(self) -> Offsets:
        """The sorted keys of the distinct links."""
        return distinct(self.keys_of(self.rows.source, self.rows.target))

    @property
    def links(self) -> tuple[Ids, Ids]:
        """The two ends of each distinct link, once."""
        return unpack(self.link_keys)

    @cached_property
    def link_of_row(self) -> Array:
        """For each row, the place of its link in `links`."""
        source, target = unpack(self.keys_of(self.rows.source, self.rows.target))
        places = _find(csr_of(self.link_keys, self.size), source, target)
        return as_ids(places) if self.link_count < 2**31 else places

    @cached_property
    def mirrors(self) -> Array | None:
        """The place in `links` of each link's reverse, or its own where it has none.

        None unless the graph is directed and next to no link is one-way. In such a graph a link gives its
        reverse away, so the two are hidden together.
        """
        if not self.directed:
            return None
        source, target = self.links
        places = _find(self.successors, target, source)
        if np.count_nonzero(places < 0) > _FEW_ONE_WAY * self.link_count:
            return None
        return np.where(places < 0, np.arange(self.link_count), places)

    @cached_property
    def neighbors(self) -> Csr:
        """Each node's distinct neighbours, in either direction."""
        keys = both_ways(self.link_keys)
        return csr_of(keys[run_starts(keys)] if self.directed else keys, self.size)

    @cached_property
    def successors(self) -> Csr:
        """Where each node's links lead; its neighbours unless the graph is directed."""
        return csr_of(self.link_keys, self.size) if self.directed else self.neighbors

    @cached_property
    def predecessors(self) -> Csr:
        """Where each node's links come from; its neighbours unless the graph is directed."""
        source, target = self.links
        return csr_of(np.sort(pack(target, source)), self.size) if self.directed else self.neighbors

    @cached_property
    def degree(self) -> Offsets:
        return self.neighbors.sizes

    @cached_property
    def last_seen(self) -> Floats:
        """The time of each node's latest row; minus infinity where there is none."""
        latest = np.full(self.size, -np.inf)
        if self.rows.time is not None:
            for end in self.rows.source, self.rows.target:
                np.maximum.at(latest, end, self.rows.time)
        return latest

    @cached_property
    def present(self) -> Mask:
        """Nodes known to exist. One that only hidden links mention keeps its number, but is absent."""
        return self.nodes.listed | (self.degree > 0)

    @cached_property
    def sources(self) -> Ids:
        """The nodes that get suggestions."""
        return as_ids(np.flatnonzero(self.present & self.nodes.on("source")))

    @cached_property
    def is_target(self) -> Mask:
        """Whether a node may be suggested."""
        return self.present & self.nodes.on("target")

    @cached_property
    def targets(self) -> Ids:
        return as_ids(np.flatnonzero(self.is_target))

    def has_link(self, source: Array, target: Array) -> Mask:
        return _find(self.successors, source, target) >= 0

    def is_legal(self, source: Array, target: Array) -> Mask:
        """Whether `target` could be suggested to `source`: another node, on the right side, unlinked."""
        return self.is_target[target] & (source != target) & ~self.has_link(source, target)

    def option_counts(self, sources: Array) -> Offsets:
        """How many legal targets each of these sources has."""
        return len(self.targets) - self.successors.sizes[sources] - self.is_target[sources]

    def row_entries(self, lists: Csr) -> tuple[Offsets, Offsets]:
        """Each row's entry in `lists` as (source, target), and as (target, source); -1 where it has none."""
        return _find(lists, self.rows.source, self.rows.target), _find(
            lists, self.rows.target, self.rows.source
        )

    def link_totals(self, per_row: Floats) -> Floats:
        """A value per row, summed over the rows of each entry of `successors`."""
        forward, backward = self.row_entries(self.successors)
        entries = len(self.successors.indices)
        totals = np.bincount(forward, per_row, entries).astype(np.float64)
        return totals if self.directed else totals + np.bincount(backward, per_row, entries)

    def matrix(self, lists: Csr | None = None, values: Array | None = None) -> "csr_array":
        """`lists` (by default `successors`) as a SciPy matrix of `values` (by default ones)."""
        from scipy.sparse import csr_array

        indptr, indices = self.successors if lists is None else lists
        data = np.ones(len(indices), np.float32) if values is None else values
        # With offsets of the indices' own width, SciPy shares the indices instead of widening them.
        narrow = indptr.astype(np.int32) if len(indices) < 2**31 else indptr
        return csr_array((data, indices, narrow), shape=(self.size, self.size))

    def with_strangers(self) -> "Graph":
        """This graph and two more nodes without links, which stand in for names that it lacks."""
        return replace(self, nodes=self.nodes.with_strangers())


def _find(lists: Csr, rows: Array, values: Array) -> Offsets:
    from linkcast.kernels.lookup import find_entries  # reading a graph need not load Numba

    return find_entries(lists, as_ids(rows), as_ids(values))
