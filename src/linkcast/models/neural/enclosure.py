"""Pairs become what SEAL's networks read: their enclosing subgraphs, as one graph per batch."""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Array, Ids, Offsets, slices
from linkcast.graph import Graph
from linkcast.kernels.lookup import find_entries
from linkcast.kernels.subgraphs import Subgraphs, enclosing_subgraphs
from linkcast.models.neural.inputs import node_inputs
from linkcast.models.neural.layers import GCN
from linkcast.models.neural.settings import SEAL
from linkcast.models.neural.sparse import Sparse

# A node is a few marks, each a column of the input: its label, its role and its degree.
_LABELS, _ROLES, _DEGREES = 64, 20, 48
MARKS = _LABELS + _ROLES + _DEGREES
# Few enough that a batch's activations stay in the processor's cache.
_NODES_AT_ONCE, _FEWEST_AT_ONCE = 8192, 16


@dataclass(frozen=True, eq=False)
class Batch:
    offsets: Offsets
    """Where each subgraph's nodes start, its pair first; then where the last ends."""
    inputs: Sparse
    adjacency: Sparse


class Encloser:
    def __init__(self, model: SEAL, graph: Graph) -> None:
        self._model, self._graph = model, graph
        self._attributes = node_inputs(graph.nodes, "attributes").matrix if model.attributes else None
        self.columns = MARKS + (0 if self._attributes is None else self._attributes.shape[1])

    def parts(self, count: int) -> list[slice]:
        """That many pairs in batches of bounded size, for work that takes no steps."""
        return slices(count, max(_NODES_AT_ONCE // self._model.max_nodes, _FEWEST_AT_ONCE))

    def subgraphs(self, source: Ids, target: Ids, seed: int) -> Subgraphs:
        if self._graph.mutual:
            source, target = np.minimum(source, target), np.maximum(source, target)
        hops, most = self._model.hops, self._model.max_nodes
        return enclosing_subgraphs(self._graph.neighbors, source, target, hops, most, seed)

    def batch(self, source: Ids, target: Ids, seed: int) -> Batch:
        subgraphs = self.subgraphs(source, target, seed)
        marks = [np.minimum(subgraphs.labels, _LABELS - 1)]
        if not self._graph.mutual:
            marks.append(_LABELS + self._roles(subgraphs))
        if self._model.degrees:
            marks.append(_LABELS + _ROLES + self._degree_classes(subgraphs))
        count = len(subgraphs.nodes)
        rows, columns = np.tile(np.arange(count, dtype=np.int32), len(marks)), np.concatenate(marks)
        values = np.ones(len(rows), np.float32)
        if self._attributes is not None:
            more = self._attributes[subgraphs.nodes].tocoo()
            rows, columns = np.append(rows, more.row), np.append(columns, MARKS + more.col)
            values = np.append(values, more.data)
        inputs = Sparse.of(rows, columns, values, (count, self.columns))
        return Batch(subgraphs.offsets, inputs, GCN.adjacency(subgraphs.links))

    def _degree_classes(self, subgraphs: Subgraphs) -> Ids:
        """Degrees in the whole graph, which a subgraph's edge hides, without the pair's own link."""
        nodes, first = subgraphs.nodes, subgraphs.offsets[:-1]
        degree = self._graph.degree[nodes]
        joined = first[find_entries(self._graph.neighbors, nodes[first], nodes[first + 1]) >= 0]
        degree[joined] -= 1
        degree[joined + 1] -= 1
        return np.minimum(3 * np.log2(1 + degree), _DEGREES - 1).astype(np.int32)

    def _roles(self, subgraphs: Subgraphs) -> Array:
        """What undirected links do not tell: a node's side, or which way it links with each end."""
        graph, nodes, first = self._graph, subgraphs.nodes, subgraphs.offsets[:-1]
        if graph.bipartite:
            return graph.nodes.on("target")[nodes]
        source, target = (np.repeat(nodes[at], np.diff(subgraphs.offsets)) for at in (first, first + 1))
        roles = np.zeros(len(nodes), np.int32)
        for tail, head in (source, nodes), (nodes, source), (target, nodes), (nodes, target):
            roles = 2 * roles + graph.has_link(tail, head)
        back = graph.has_link(nodes[first + 1], nodes[first])
        roles[first], roles[first + 1] = 16 + back, 18 + back
        return roles
