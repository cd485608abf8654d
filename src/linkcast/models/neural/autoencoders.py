"""Graph autoencoders: an embedding per node, and inner products as scores."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.autograd import Function

from linkcast.arrays import Floats, Ids, Singles
from linkcast.graph import Graph, Pairs, Scored, Split
from linkcast.kernels.products import inner_products, largest_products
from linkcast.kernels.select import Barred
from linkcast.models.base import Scorer, State, checked
from linkcast.models.neural import layers
from linkcast.models.neural.examples import Examples, hold_out, some_links
from linkcast.models.neural.inputs import NodeInputs, node_inputs
from linkcast.models.neural.settings import GAE
from linkcast.models.neural.sparse import Pattern, Sparse
from linkcast.models.neural.training import inference, restore, train

_LAYERS: dict[str, type[layers.GraphLayer]] = {"gcn": layers.GCN, "sage": layers.SAGE, "gat": layers.GAT}
_MOST_LOG_DEVIATION = 10
_SPARE_NOISE = 1 << 16
_ATTRIBUTE_DROPOUT, _OWN_DROPOUT = 0.5, 0.3
_VALIDATE_EVERY = 5


class Autoencoder(nn.Module):
    """On a directed graph each node has two embeddings side by side: as a source, and as a target."""

    def __init__(self, model: GAE, inputs: NodeInputs, directed: bool, rng: Generator) -> None:
        super().__init__()
        self.inputs, self.directed = Sparse.of_matrix(inputs.matrix), directed
        usual = _OWN_DROPOUT if inputs.own else _ATTRIBUTE_DROPOUT
        self.dropout = usual if model.dropout is None else model.dropout
        hidden, self.width = 2 * model.dimensions, model.dimensions * (2 if directed else 1)
        layer = _LAYERS[model.encoder]
        self.adjacency = layer.adjacency
        self.first = layer(inputs.columns, hidden, rng)
        # The mean and the log-deviation are two halves of one layer, which saves a pass over the links.
        self.second = layer(hidden, self.width * (2 if model.variational else 1), rng)
        # Embeddings cannot all point away from each other, so non-links need an offset to score below zero.
        self.offset = layers.parameter(np.zeros(()))

    def forward(self, adjacency: Sparse, rng: Generator | None = None) -> Tensor:
        hidden = self.first(layers.sparse_dropout(self.inputs, self.dropout, rng), adjacency)
        return self.second(hidden.relu_(), adjacency)

    def sides(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """The embeddings of sources and of targets."""
        if self.directed:
            return encoded[:, : self.width // 2], encoded[:, self.width // 2 : self.width]
        means = encoded[:, : self.width].contiguous()
        return means, means

    def decode(self, encoded: Tensor, examples: Examples) -> Tensor:
        pairs = Pattern(examples.source, examples.target, (len(encoded), len(encoded)))
        return pairs.dots(*self.sides(encoded)) + self.offset

    def loss(self, encoded: Tensor, examples: Examples, noise: Tensor | None) -> Tensor:
        """The mean cross-entropy of links plus that of non-links; with `noise`, the divergence too."""
        if noise is None:
            return 2 * examples.loss(self.decode(encoded, examples))
        drawn, divergence = _Draw.apply(encoded, noise)  # type: ignore[no-untyped-call]
        return 2 * examples.loss(self.decode(drawn, examples)) + divergence / len(encoded) ** 2


class _Draw(Function):
    """From means beside log-deviations: a draw, and the summed KL divergence from the standard normal.

    The gradient is written out, because autograd's makes many more passes over the embeddings.
    """

    @staticmethod
    def forward(context: Any, encoded: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        means, logs = encoded.chunk(2, 1)
        means, logs = means.contiguous(), logs.clamp(max=_MOST_LOG_DEVIATION)
        deviations = logs.exp()
        shift, excess = deviations * noise, deviations.square_().sub_(1)
        context.save_for_backward(means, shift, excess)
        return means + shift, (means.view(-1) @ means.view(-1) + excess.sum()) / 2 - logs.sum()

    @staticmethod
    def backward(context: Any, slope: Tensor, weight: Tensor) -> tuple[Tensor, None]:
        means, shift, excess = context.saved_tensors
        return torch.cat([(means * weight).add_(slope), (excess * weight).addcmul_(slope, shift)], 1), None


def _noises(height: int, width: int, rng: Generator, device: str) -> Iterator[Tensor]:
    """Normal noise for each step: a random window on one draw, since drawing costs as much as a layer."""
    count = height * width
    drawn = torch.from_numpy(rng.standard_normal(count + _SPARE_NOISE, np.float32)).to(device)
    while True:
        start = int(rng.integers(_SPARE_NOISE))
        yield drawn[start : start + count].view(height, width)


def _bytes_to_train(model: GAE, graph: Graph, inputs: NodeInputs) -> float:
    """Fitted to measured peaks. A weight is held with its gradient, two moments and its best value."""
    hidden, attends = 2 * model.dimensions, model.encoder == "gat"
    weights = inputs.columns * hidden * (1 + (model.encoder == "sage"))
    outputs = graph.size * (hidden + model.dimensions * (1 + graph.directed) * (1 + model.variational))
    return 20 * weights + (28 if attends else 17) * outputs + (170 if attends else 65) * graph.link_count


def learn(model: GAE, graph: Graph, seed: int, device: str) -> State:
    rng = np.random.default_rng(seed)
    inputs = node_inputs(graph.nodes, model.inputs)
    inputs.require_room(model.name, model.dimensions, _bytes_to_train(model, graph, inputs))
    observed, validation = hold_out(graph, rng, per_link=4)
    network = Autoencoder(model, inputs, graph.directed, rng).to(device)
    whole = network.adjacency(observed.neighbors).to(device)
    noises = _noises(graph.size, network.width, rng, device) if model.variational else repeat(None)

    def losses() -> Iterator[Tensor]:
        if model.masking:
            split = Split.at_random(observed, max(model.masking, 1 / observed.link_count), rng)
            links, adjacency = split.hidden_links, network.adjacency(split.observed.neighbors).to(device)
        else:
            links, adjacency = observed.links, whole
        examples = Examples.around(observed, some_links(links, model.links, rng), rng)
        yield network.loss(network(adjacency, rng), examples, next(noises))

    def validate() -> float:
        return validation.auc(network.decode(network(whole), validation))

    return train(model, network, losses, validate, every=_VALIDATE_EVERY).state


class EmbeddingScorer(Scorer):
    block_pairs = 1_000_000

    def __init__(self, model: GAE, graph: Graph, state: State) -> None:
        super().__init__(graph, state)
        inputs = node_inputs(graph.nodes, model.inputs)
        self.evidence = inputs.evidence
        with inference():
            network = Autoencoder(model, inputs, graph.directed, np.random.default_rng(0))
            restore(network, state)
            encoded = network(network.adjacency(graph.neighbors))
            self._left, self._right = (np.ascontiguousarray(side.numpy()) for side in network.sides(encoded))
        self._offset = float(network.offset)
        self._longest = float(checked(np.linalg.norm(self._right, axis=1)).max())
        self.block_sources = max(50_000_000 // graph.size, 8)

    @property
    def embeddings(self) -> dict[str, Singles]:
        """A row per node, under the prefix of its columns' names."""
        return {"out": self._left, "in": self._right} if self.graph.directed else {"z": self._left}

    def score(self, pairs: Pairs) -> Floats:
        return inner_products(self._left, self._right, *pairs.ends) + self._offset

    def top(self, sources: Ids, k: int) -> Scored:
        barred = Barred(self.graph.successors, self.graph.is_target)
        lists, scores = largest_products(self._left, self._right, self._longest, sources, barred, k)
        return Scored(Pairs(sources, *lists), scores + self._offset)
