"""The networks that score a path from the features of its links."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from linkcast.arrays import Ids, Singles
from linkcast.models.neural.layers import Linear
from linkcast.models.neural.slpps import SLPPS

_MEMORY = 32


class PathNetwork(nn.Module):
    """Two hidden layers of 128 and 64, behind one of the three encoders."""

    def __init__(self, model: SLPPS, inputs: int, rng: Generator) -> None:
        super().__init__()
        self.encoder, self.positive = model.encoder, model.positive
        if model.encoder == "lstm":
            self.onward, self.back = (Linear(inputs + _MEMORY, 4 * _MEMORY, rng) for _ in range(2))
            inputs = 2 * _MEMORY
        self.first, self.second, self.last = (
            Linear(inputs, 128, rng),
            Linear(128, 64, rng),
            Linear(64, 1, rng),
        )

    def forward(self, features: Singles, paths: Ids) -> Tensor:
        """A score per row of link numbers. `features` ends in a row of zeros, which the padding -1 picks."""
        if self.encoder == "product":
            # Paths share most of their links, so each is scored once.
            links, places = np.unique(paths, return_inverse=True)
            scores = self._score(torch.from_numpy(features[links])).where(torch.from_numpy(links >= 0), 1)
            return scores[torch.from_numpy(places.reshape(paths.shape))].prod(1)
        steps, real = features.take(paths.T, axis=0), paths.T >= 0
        if self.encoder == "mean":
            return self._score(torch.from_numpy(steps.sum(0) / real.sum(0, np.float32)[:, None]))
        read = list(zip(torch.from_numpy(steps), torch.from_numpy(real[..., None]), strict=True))
        return self._score(torch.cat([_recall(self.onward, read), _recall(self.back, read[::-1])], 1))

    def _score(self, inputs: Tensor) -> Tensor:
        raw = self.last(self.second(self.first(inputs).relu_()).relu_())[:, 0]
        # Like softplus, but without exponentials, whose rounding can depend on a row's place in its batch.
        return (raw + (raw * raw + 4).sqrt()) / 2 if self.positive else raw


def _recall(gates: Linear, steps: list[tuple[Tensor, Tensor]]) -> Tensor:
    """An LSTM's last output, passing over padding. torch's own rounds a row by the batch around it."""
    output = cell = torch.zeros(len(steps[0][0]), _MEMORY, dtype=torch.float32)
    for inputs, real in steps:
        admit, keep, fresh, show = gates(torch.cat([inputs, output], 1)).chunk(4, 1)
        cell = (keep.sigmoid() * cell + admit.sigmoid() * fresh.tanh()).where(real, cell)
        output = (show.sigmoid() * cell.tanh()).where(real, output)
    return output
