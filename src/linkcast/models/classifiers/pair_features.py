"""The columns that a classifier sees for a pair."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from linkcast.arrays import Array, Floats, Singles
from linkcast.features.attributes import attribute_blocks
from linkcast.features.link_features import LinkFeatures
from linkcast.graph import Graph, Pairs
from linkcast.models.registry import MODELS, model_class

if TYPE_CHECKING:
    from scipy.sparse import csr_array

HEURISTICS = tuple(name for name, home in MODELS.items() if home.startswith("heuristics."))
EMBEDDINGS = ("spectral", "node2vec")
AVERAGE, SIMILARITY = "attribute_average", "attribute_similarity"
LINK_FEATURES = "link_features"
FEATURES = ("heuristics", "degrees", LINK_FEATURES, *EMBEDDINGS, AVERAGE, SIMILARITY, *HEURISTICS)

OPERATORS: dict[str, Callable[[Singles, Singles], Array]] = {
    "hadamard": np.multiply,
    "mean": lambda u, v: (u + v) / 2,
    "l1": lambda u, v: np.abs(u - v),
    "l2": lambda u, v: np.square(u - v),
}

_USUAL_HEURISTICS = (
    "common_neighbors",
    "jaccard",
    "adamic_adar",
    "resource_allocation",
    "l3",
    "rooted_pagerank",
)


class PairFeatures:
    """Counts, which are never negative and span orders of magnitude, and then other numbers."""

    def __init__(
        self,
        graph: Graph,
        names: Sequence[str],
        operators: Sequence[str],
        vectors: Mapping[str, Singles],
        link_features: Sequence[str] | None = None,
    ) -> None:
        """`vectors` holds a row per node for each embedding in `names`, and for the attribute average."""
        self._graph = graph
        self._counts: list[Callable[[Pairs], Array]] = []
        self._others: list[Callable[[Pairs], Array]] = []
        usual = [
            it for it in _USUAL_HEURISTICS if "heuristics" in names and graph.kind in model_class(it).kinds
        ]
        for name in dict.fromkeys([*usual, *names]):
            if name in HEURISTICS:
                self._counts.append(model_class(name)().fit(graph).score)
            elif name == "degrees":
                self._counts.append(self._degrees)
            elif name == LINK_FEATURES:
                self._counts.append(LinkFeatures(graph, link_features))
            elif name == SIMILARITY:
                self._others += [
                    partial(_cosines, _unit_rows(it)) for it in attribute_blocks(graph.nodes).values()
                ]
            elif name in vectors:
                for operator in ["mean"] if name == AVERAGE else operators:
                    self._others.append(partial(_combined, OPERATORS[operator], vectors[name]))
        if graph.directed and "heuristics" in names:
            self._counts.append(lambda pairs: graph.has_link(*pairs.ends[::-1]))

    def __call__(self, pairs: Pairs) -> tuple[Floats, Singles]:
        counts = np.column_stack([np.empty((len(pairs), 0)), *(column(pairs) for column in self._counts)])
        others = np.column_stack([np.empty((len(pairs), 0), np.float32), *(it(pairs) for it in self._others)])
        return counts, others

    def _degrees(self, pairs: Pairs) -> Array:
        graph, ends = self._graph, np.column_stack(pairs.ends)
        if graph.directed:
            both_ways = graph.successors.indptr, graph.predecessors.indptr
            return np.hstack([indptr[ends + 1] - indptr[ends] for indptr in both_ways])
        return np.sort(graph.degree[ends], axis=1) if graph.mutual else graph.degree[ends]


def _combined(operator: Callable[[Singles, Singles], Array], vectors: Singles, pairs: Pairs) -> Array:
    source, target = pairs.ends
    return operator(vectors[source], vectors[target])


def _unit_rows(block: "csr_array") -> "csr_array":
    """With rare columns counting for more."""
    from sklearn.feature_extraction.text import TfidfTransformer

    return TfidfTransformer().fit_transform(block).astype(np.float32)


def _cosines(unit: "csr_array", pairs: Pairs) -> Array:
    source, target = pairs.ends
    return unit[source].multiply(unit[target]) @ np.ones(unit.shape[1], np.float32)
