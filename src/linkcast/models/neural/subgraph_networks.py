"""Networks that give each subgraph of a batch one score."""

from itertools import islice, pairwise

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from linkcast.arrays import Csr
from linkcast.kernels.select import best_of_each
from linkcast.models.neural.enclosure import Batch
from linkcast.models.neural.layers import GCN, Linear, dropout, parameter
from linkcast.models.neural.sparse import Sparse

_WIDTH = 32
FEWEST_POOLED = 10
"""The fewest nodes that DGCNN's two convolutions leave anything of."""


class DGCNN(nn.Module):
    """Sorts nodes by their last channel, and convolves the first `pooled` (Zhang et al. 2018)."""

    def __init__(self, columns: int, pooled: int, rng: Generator) -> None:
        super().__init__()
        self.pooled = pooled
        widths = (columns, _WIDTH, _WIDTH, _WIDTH, 1)
        self.layers = nn.ModuleList(GCN(inputs, outputs, rng) for inputs, outputs in pairwise(widths))
        # Both convolutions are linear layers: over one node, then over five places in a row.
        self.per_node, self.per_window = Linear(sum(widths[1:]), 16, rng), Linear(16 * 5, 32, rng)
        self.hidden, self.last = Linear((pooled // 2 - 4) * 32, 128, rng), Linear(128, 1, rng)

    def forward(self, batch: Batch, rng: Generator | None = None) -> Tensor:
        channels = [self.layers[0](batch.inputs, batch.adjacency).tanh_()]
        for layer in islice(self.layers, 1, None):
            channels.append(layer(channels[-1], batch.adjacency).tanh_())
        count, pooling = len(batch.offsets) - 1, self._sort_pooling(batch, channels[-1])
        nodes = self.per_node(torch.cat([pooling @ it for it in channels], 1)).relu_()
        halved = (
            nodes.reshape(count, self.pooled, 16)[:, : self.pooled // 2 * 2].unflatten(1, (-1, 2)).amax(2)
        )
        windows = self.per_window(halved.unfold(1, 5, 1).reshape(-1, 16 * 5)).relu_()
        return self.last(dropout(self.hidden(windows.reshape(count, -1)).relu_(), 0.5, rng))[:, 0]

    def _sort_pooling(self, batch: Batch, key: Tensor) -> Sparse:
        """The matrix that picks `pooled` rows per subgraph, highest key first; rows of zeros fill up."""
        nodes = Csr(batch.offsets, np.arange(len(key), dtype=np.int32))
        best, _ = best_of_each(nodes, key.detach().cpu().numpy()[:, 0].astype(np.float64), self.pooled)
        count = len(best.sizes)
        rows = np.arange(len(best.indices)) + np.repeat(
            self.pooled * np.arange(count) - best.indptr[:-1], best.sizes
        )
        return Sparse.of(rows, best.indices, np.ones(len(rows)), (count * self.pooled, len(key)))


class EndsGCN(nn.Module):
    """Reads the pair's two ends after each of three graph layers."""

    def __init__(self, columns: int, rng: Generator) -> None:
        super().__init__()
        self.embedding = parameter(rng.normal(0, 0.3, (columns, _WIDTH)))
        self.layers = nn.ModuleList(GCN(_WIDTH, _WIDTH, rng) for _ in range(3))
        self.hidden, self.last = Linear(2 * 4 * _WIDTH, 64, rng), Linear(64, 1, rng)

    def forward(self, batch: Batch, rng: Generator | None = None) -> Tensor:
        first = batch.offsets[:-1]
        ends = Sparse.picking(np.concatenate([first, first + 1]), batch.offsets[-1])
        nodes = batch.inputs @ self.embedding
        read = [ends @ nodes]
        for layer in self.layers:
            nodes = layer(nodes, batch.adjacency).relu_()
            read.append(ends @ nodes)
        source, target = torch.cat(read, 1).split(len(first))
        return self.last(self.hidden(torch.cat([source * target, source + target], 1)).relu_())[:, 0]
