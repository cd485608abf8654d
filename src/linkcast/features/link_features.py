"""The 13 features of the path-score paper, and three optional ones. Each is the same from either end."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Ids, Singles, as_ids, distinct, pack, slices
from linkcast.errors import LinkcastError
from linkcast.graph import Graph, Pairs
from linkcast.kernels.lookup import find_entries
from linkcast.kernels.overlap import shared_sums
from linkcast.kernels.pagerank import Surfer, score_pagerank
from linkcast.kernels.pool import map_blocks

JOINT_PAPERS = "joint_papers"
OF_PAPERS = ("paper_sum", "keyword_sum", "shared_keywords", "keyword_jaccard")
OF_LINKS = (
    *("common_neighbors", "degree_sum", "jaccard", "adamic_adar", "secondary_neighbors"),
    *("preferential_attachment", "clustering_sum", "pagerank_sum"),
)
THIRTEEN = (JOINT_PAPERS, *OF_PAPERS, *OF_LINKS)
ROOTED = "rooted_pagerank"
OF_TIMES = ("link_age", "idle_time")
NAMES = (*THIRTEEN, ROOTED, *OF_TIMES)

_SHARES = ("keyword_jaccard", "jaccard", "clustering_sum", "secondary_neighbors", ROOTED, *OF_TIMES)
"""Those that are bounded, or logarithms already. The others are counts with long tails."""
_RESTART = 0.15
_PAGERANK_ROUNDS = 60
_ROOTED_TOLERANCE = 1e-3
_BLOCK = 50_000


def names_for(graph: Graph, *, rooted: bool = False, recency: bool = False) -> list[str]:
    """The features that this graph has. Without papers, a link's rows stand for its joint papers."""
    return [
        JOINT_PAPERS,
        *(OF_PAPERS if graph.papers is not None else ()),
        *OF_LINKS,
        *([ROOTED] if rooted else ()),
        *(OF_TIMES if recency and graph.dated else ()),
    ]


def checked_names(graph: Graph, stored: object) -> list[str]:
    """The names of features in a model's state, which may come from a file or another graph."""
    names = np.asarray(stored)
    if names.ndim != 1 or not len(names) or not set(names.tolist()) <= set(NAMES):
        raise LinkcastError("The model does not name the features that it was fitted to. Fit it again.")
    if lacking := set(names.tolist()) - set(names_for(graph, rooted=True, recency=True)):
        raise LinkcastError(f"The model needs {min(lacking)}, which this graph lacks. Fit it again.")
    return names.tolist()


class LinkFeatures:
    """The features of any pairs of one graph, linked or not. Directions are ignored."""

    def __init__(self, graph: Graph, names: Sequence[str] | None = None) -> None:
        self.graph, self.names = graph, list(names_for(graph) if names is None else names)
        degree = graph.degree.astype(np.float64)
        self._per_neighbor = np.column_stack([np.ones(graph.size), 1 / np.log(np.maximum(degree, 2)), degree])
        self._sums: dict[str, Array] = {"degree_sum": degree, "pagerank_sum": _pagerank(graph)}
        if graph.papers is not None and set(OF_PAPERS) & set(self.names):
            keywords = graph.papers.keywords(graph.size)
            self._keywords = Csr(keywords.indptr.astype(np.int64), as_ids(keywords.indices))
            self._per_word = np.ones((keywords.shape[1], 1))
            self._sums |= {"paper_sum": graph.papers.counts(graph.size), "keyword_sum": self._keywords.sizes}
        self._links = Pairs.of_keys(distinct(self._key_of(*graph.links)))
        self._blocks = slices(len(self._links), _BLOCK)
        overlaps = map_blocks(
            lambda part: self._overlap(self._links.span(part.start, part.stop)), self._blocks
        )
        self._link_overlap = np.concatenate([np.empty((0, 3)), *overlaps])
        closed = sum(np.bincount(end, self._link_overlap[:, 0], graph.size) for end in self._links.ends)
        self._sums["clustering_sum"] = closed / np.maximum(degree * (degree - 1), 1)
        entries = np.concatenate(graph.row_entries(graph.neighbors))
        # A last entry, which -1 finds, serves the pairs that are no link.
        self._rows = np.bincount(entries, minlength=len(graph.neighbors.indices) + 1)
        if (time := graph.rows.time) is not None and set(OF_TIMES) & set(self.names):
            self._ages, idle = np.ones(len(self._rows)), np.ones(graph.size)
            np.minimum.at(self._ages, entries, np.tile((time.max() - time) / (np.ptp(time) or 1), 2))
            np.minimum.at(idle, graph.neighbors.entry_rows, self._ages[:-1])
            self._sums["idle_time"] = idle

    def __call__(self, pairs: Pairs) -> Floats:
        """A row per pair and a column per name, none negative."""
        return self._measure(pairs, self._overlap(pairs))

    def standardised(self) -> Singles:
        """A row for each of `graph.links`, with counts as logarithms, and mean 0 and deviation 1."""
        table = np.empty((len(self._links), len(self.names)), np.float32)

        def fill(part: slice) -> None:
            table[part] = self._measure(self._links.span(part.start, part.stop), self._link_overlap[part])

        list(map_blocks(fill, self._blocks))
        table = table[np.searchsorted(self._links.keys, self._key_of(*self.graph.links))]
        for name, column in zip(self.names, table.T, strict=True):
            values = column.astype(np.float64) if name in _SHARES else np.log1p(column, dtype=np.float64)
            varies = len(values) and values.std() > 1e-6
            column[:] = (values - values.mean()) / values.std() if varies else 0
        return table

    def _measure(self, pairs: Pairs, overlap: Floats) -> Floats:
        (source, target), degree = pairs.ends, self._sums["degree_sum"]
        common, adamic_adar, secondary = overlap.T
        entries = find_entries(self.graph.neighbors, source, target)
        found = {name: values[source] + values[target] for name, values in self._sums.items()} | {
            JOINT_PAPERS: self._rows[entries],
            "common_neighbors": common,
            "adamic_adar": adamic_adar,
            "secondary_neighbors": np.log1p(secondary),
            "preferential_attachment": degree[source] * degree[target],
        }
        found["jaccard"] = common / np.maximum(found["degree_sum"] - common, 1)
        if "keyword_sum" in found:
            shared = shared_sums(self._keywords, self._per_word, pairs.sources, pairs.lists)[:, 0]
            found["shared_keywords"] = shared
            found["keyword_jaccard"] = shared / np.maximum(found["keyword_sum"] - shared, 1)
        if "idle_time" in found:
            found["link_age"] = self._ages[entries]
        if ROOTED in self.names:
            found[ROOTED] = score_pagerank(self._surfer, pairs.sources, pairs.lists)
        return np.column_stack([found[name] for name in self.names])

    def _overlap(self, pairs: Pairs) -> Floats:
        return shared_sums(self.graph.neighbors, self._per_neighbor, pairs.sources, pairs.lists)

    def _key_of(self, first: Ids, second: Ids) -> Array:
        """Each link from its busier end, whose neighbours are then marked once for all its links."""
        degree = self.graph.degree
        turn = pack(degree[first], first) < pack(degree[second], second)
        return pack(np.where(turn, second, first), np.where(turn, first, second))

    @cached_property
    def _surfer(self) -> Surfer:
        graph = self.graph
        return Surfer.of(graph.neighbors, np.empty(0), graph.is_target, _RESTART, _ROOTED_TOLERANCE, True)


def _pagerank(graph: Graph) -> Floats:
    """Global PageRank, times the number of nodes with links, so that its mean is 1 in any graph."""
    links, linked = graph.matrix(graph.neighbors, np.ones(len(graph.neighbors.indices))), graph.degree > 0
    rank, degree = linked.astype(np.float64), np.maximum(graph.degree, 1)
    for _ in range(_PAGERANK_ROUNDS):
        rank = _RESTART * linked + (1 - _RESTART) * (links @ (rank / degree))
    return rank


def links_of_entries(graph: Graph, *, backward: bool = False) -> Ids:
    """For each entry of `graph.successors` (or predecessors), the place of its link in `graph.links`."""
    lists = graph.predecessors if backward else graph.successors
    ends = (lists.indices, lists.entry_rows) if backward else (lists.entry_rows, lists.indices)
    return as_ids(np.searchsorted(graph.link_keys, graph.keys_of(*ends)))
