"""Neural common neighbours: one pass over the graph, then a classifier on a pair and what it shares."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from linkcast.arrays import Csr, Floats, Ids, slices
from linkcast.graph import Graph, Pairs, Split
from linkcast.kernels.overlap import common_neighbors
from linkcast.models.base import Scorer, State
from linkcast.models.neural.examples import Examples, hold_out
from linkcast.models.neural.inputs import NodeInputs, node_inputs
from linkcast.models.neural.layers import GCN, Linear, sparse_dropout
from linkcast.models.neural.settings import NCN
from linkcast.models.neural.sparse import Sparse
from linkcast.models.neural.training import Descent, inference, restore, train

_STEPS = 4
_HIDDEN = 64
_AVERAGING = 0.95
_PAIRS_AT_ONCE = 512
# Width and dropout. A vector per node is soon learned by heart, and needs much memory.
_ON_ATTRIBUTES, _ON_OWN_VECTORS = (256, 0.7), (64, 0.2)


def _width_and_dropout(model: NCN, inputs: NodeInputs) -> tuple[int, float]:
    width, dropout = _ON_OWN_VECTORS if inputs.own else _ON_ATTRIBUTES
    return model.dimensions or width, dropout if model.dropout is None else model.dropout


class Network(nn.Module):
    def __init__(self, model: NCN, inputs: NodeInputs, rng: Generator) -> None:
        super().__init__()
        width, self.dropout = _width_and_dropout(model, inputs)
        self.inputs = Sparse.of_matrix(inputs.matrix)
        self.encoder = GCN(inputs.columns, width, rng)
        self.norm = nn.LayerNorm(width, dtype=torch.float32)
        self.ends, self.shared = Linear(width, _HIDDEN, rng), Linear(width, _HIDDEN, rng)
        self.joint, self.last = Linear(_HIDDEN, _HIDDEN, rng), Linear(_HIDDEN, 1, rng)

    def encode(self, neighbors: Csr, rng: Generator | None = None) -> Tensor:
        return self.norm(
            self.encoder(sparse_dropout(self.inputs, self.dropout, rng), GCN.adjacency(neighbors))
        )

    def forward(self, encoded: Tensor, neighbors: Csr, source: Ids, target: Ids) -> Tensor:
        size = len(encoded)
        ends = (Sparse.picking(source, size) @ encoded) * (Sparse.picking(target, size) @ encoded)
        shared = Sparse.of_lists(common_neighbors(neighbors, source, target), size) @ encoded
        hidden = self.ends(ends).relu_() + self.shared(shared).relu_()
        return self.last(self.joint(hidden).relu_())[:, 0]


def _bytes_to_train(model: NCN, graph: Graph, inputs: NodeInputs, width: int) -> float:
    """Fitted to measured peaks: rows for weights, nodes and a step's pairs, and those pairs' neighbours."""
    pairs = 2 * min(graph.link_count, model.links) / _STEPS
    shared = pairs * graph.degree.mean() ** 2 / graph.size
    return 24 * width * (inputs.columns + graph.size + pairs) + 130 * graph.link_count + 55 * shared


def learn(model: NCN, graph: Graph, seed: int, device: str) -> State:
    rng = np.random.default_rng(seed)
    inputs = node_inputs(graph.nodes, model.inputs)
    width, _ = _width_and_dropout(model, inputs)
    inputs.require_room(model.name, width, _bytes_to_train(model, graph, inputs, width))
    observed, validation = hold_out(graph, rng, per_link=4)
    network = Network(model, inputs, rng).to(device)
    folds = max(_STEPS, math.ceil(_STEPS * observed.link_count / model.links))

    def losses() -> Iterator[Tensor]:
        # A step's links leave the graph, as the links to be found will have.
        for split in islice(Split.folds(observed, folds, rng), _STEPS):
            examples, neighbors = Examples.around(observed, split.hidden_links, rng), split.observed.neighbors
            encoded = network.encode(neighbors, rng)
            yield examples.loss(network(encoded, neighbors, examples.source, examples.target))

    def validate() -> float:
        encoded = network.encode(observed.neighbors)
        return validation.auc(network(encoded, observed.neighbors, validation.source, validation.target))

    return train(model, network, losses, validate, descent=Descent(averaging=_AVERAGING)).state


class NCNScorer(Scorer):
    def __init__(self, model: NCN, graph: Graph, state: State) -> None:
        super().__init__(graph, state)
        inputs = node_inputs(graph.nodes, model.inputs)
        self.evidence = inputs.evidence
        with inference():
            self._network = Network(model, inputs, np.random.default_rng(0))
            restore(self._network, state)
            self._encoded = self._network.encode(graph.neighbors)

    def score(self, pairs: Pairs) -> Floats:
        (source, target), scores = pairs.ends, np.empty(len(pairs))
        with inference():
            for part in slices(len(pairs), _PAIRS_AT_ONCE):
                found = self._network(self._encoded, self.graph.neighbors, source[part], target[part])
                scores[part] = found.numpy()
        return scores
