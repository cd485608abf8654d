"""Layers over sparse matrices. All chance comes from the generator given, never from torch's global one."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from linkcast.arrays import Csr, Mask
from linkcast.kernels.dense import affine
from linkcast.kernels.sparse import normalised_adjacency, widened
from linkcast.models.neural.sparse import Sparse, on_host


def parameter(values: np.ndarray) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(values.astype(np.float32)))


def glorot(inputs: int, outputs: int, rng: Generator) -> nn.Parameter:
    bound = np.sqrt(6 / (inputs + outputs))
    return parameter(rng.uniform(-bound, bound, (inputs, outputs)))


def _survivors(count: int, share: float, rng: Generator) -> tuple[Mask, np.float32]:
    """Who outlives a dropout of `share`, in steps of 1/256, and the factor that makes up for the others."""
    cut = int(share * 256)
    # A byte of chance per value is several times cheaper than a float.
    chance = rng.bit_generator.random_raw(-(-count // 8)).view(np.uint8)[:count]
    return chance >= cut, np.float32(256 / (256 - cut))


def dropout(values: Tensor, share: float, rng: Generator | None) -> Tensor:
    """Zero a random `share` of the values, and scale up the rest. Without `rng`, do nothing."""
    if rng is None:
        return values
    kept, factor = _survivors(values.numel(), share, rng)
    return values * torch.from_numpy(kept * factor).to(values.device).view(values.shape)


def sparse_dropout(matrix: Sparse, share: float, rng: Generator | None) -> Sparse:
    """As `dropout`, for a matrix on the CPU. The entries go, and so does the work on them."""
    if rng is None or not share:
        return matrix
    kept, factor = _survivors(len(matrix.values), share, rng)
    pattern, entries = matrix.pattern, np.flatnonzero(kept)
    rows, columns, values = (
        it.take(entries) for it in (pattern.rows, pattern.columns, matrix.values.numpy())
    )
    return Sparse.of(rows, columns, values * factor, pattern.shape)


def project(inputs: Tensor | Sparse, weight: Tensor) -> Tensor:
    """`inputs @ weight`. Outside training it is not BLAS's, which rounds a row by the batch around it."""
    if isinstance(inputs, Sparse) or torch.is_grad_enabled() or not on_host(inputs):
        return inputs @ weight
    wide = widened(weight.detach().numpy())
    outputs = affine(np.ascontiguousarray(inputs.numpy()), wide, np.zeros(wide.shape[1], np.float32))
    return torch.from_numpy(outputs[:, : weight.shape[1]])


class Linear(nn.Module):
    def __init__(self, inputs: int, outputs: int, rng: Generator) -> None:
        super().__init__()
        self.weight, self.bias = glorot(inputs, outputs, rng), parameter(np.zeros(outputs))

    def forward(self, inputs: Tensor | Sparse) -> Tensor:
        return project(inputs, self.weight).add_(self.bias)


class GraphLayer(nn.Module):
    """Mixes each node's inputs with its neighbours', along the matrix that `adjacency` makes of a graph."""

    def __init__(self, inputs: int, outputs: int, rng: Generator) -> None:
        super().__init__()
        self.weight, self.bias = glorot(inputs, outputs, rng), parameter(np.zeros(outputs))

    @staticmethod
    def adjacency(neighbors: Csr) -> Sparse:
        size = len(neighbors.indptr) - 1
        return Sparse.of(*normalised_adjacency(neighbors), (size, size))


class GCN(GraphLayer):
    """The sum over a node and its neighbours, normalised by both degrees (Kipf and Welling 2017)."""

    def forward(self, inputs: Tensor | Sparse, adjacency: Sparse) -> Tensor:
        return (adjacency @ project(inputs, self.weight)).add_(self.bias)


class SAGE(GCN):
    """The mean of the neighbours, plus the node through weights of its own (Hamilton et al. 2017)."""

    def __init__(self, inputs: int, outputs: int, rng: Generator) -> None:
        super().__init__(inputs, outputs, rng)
        self.own = glorot(inputs, outputs, rng)

    @staticmethod
    def adjacency(neighbors: Csr) -> Sparse:
        sizes = neighbors.sizes
        return Sparse.of_lists(neighbors, len(sizes), np.repeat(1 / np.maximum(sizes, 1), sizes))

    def forward(self, inputs: Tensor | Sparse, adjacency: Sparse) -> Tensor:
        return super().forward(inputs, adjacency) + project(inputs, self.own)


class GAT(GraphLayer):
    """A mean over a node and its neighbours, weighted by one head of attention (Veličković et al. 2018)."""

    def __init__(self, inputs: int, outputs: int, rng: Generator) -> None:
        super().__init__(inputs, outputs, rng)
        self.attention = glorot(outputs, 2, rng)

    def forward(self, inputs: Tensor | Sparse, adjacency: Sparse) -> Tensor:
        messages = project(inputs, self.weight)
        listener, speaker = adjacency.pattern.places(messages.device)
        listening, speaking = project(messages, self.attention).unbind(1)
        interest = leaky_relu(listening.index_select(0, listener) + speaking.index_select(0, speaker), 0.2)
        zeros = torch.zeros_like(listening)
        peak = zeros.scatter_reduce(0, listener, interest.detach(), "amax", include_self=False)
        share = (interest - peak[listener]).exp()
        total = zeros.index_add(0, listener, share)
        return adjacency.pattern.times(share, messages) / total[:, None] + self.bias
