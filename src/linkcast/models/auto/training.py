"""Fitting the network to its examples."""

import numpy as np

from linkcast import progress
from linkcast.arrays import Array, Csr, Floats, Singles, offsets_of
from linkcast.models.auto.examples import Examples
from linkcast.models.auto.network import Network

_EPOCHS = 4
_BATCH = 64
_RATE = 0.006
_DECAY = 0.1
_WARM_UP = 0.1
_LOGISTIC = 0.2

_TAIL = 0.2


class _Loss:
    """Three losses that all have the true log-odds as their optimum, so that one score serves every use.

    A softmax over each source's candidates orders the top ten. A logistic loss on the candidates makes
    scores comparable between sources. A balanced logistic loss orders the pairs that are never offered.
    Those stay out of the softmax: a few random pairs estimate their mass so badly that it learns to
    favour whatever is not a candidate.
    """

    def __init__(self, examples: Examples) -> None:
        link, offered, count = examples.is_link, examples.offered, len(examples.sizes)
        self.rows = Csr(offsets_of(examples.sizes), np.empty(0, np.int32))
        self._is_link = link
        self._mass = examples.weights * offered + np.float32(1e-12)
        # Recall is a mean over sources, so each source's links share one vote.
        due = np.repeat(self.rows.sums(examples.weights * link), examples.sizes)
        votes = examples.weights * (link & offered) / np.maximum(due, 1)
        self._votes = votes * np.float32(count / votes.sum())

        weights = examples.weights * np.repeat(examples.source_weights, examples.sizes)
        near_links, near_rest, far_links, far_rest = (
            1 + weights[(offered == near) & (link == linked)].sum(dtype=float)
            for near in (True, False)
            for linked in (True, False)
        )
        self.prior = np.log(near_links / near_rest)
        far = _TAIL / (near_links + far_links) * np.where(link, 1, far_links / far_rest)
        self._weights = (count * weights * np.where(offered, _LOGISTIC / near_links, far)).astype(np.float32)
        self._shifts = np.where(offered, 0, np.log(far_links / far_rest)).astype(np.float32)

    def slopes(self, batch: Csr, logits: Singles) -> tuple[Singles, float]:
        """The loss's slope at each of the batch's rows, and the softmax loss summed over its sources."""
        rows, starts, sizes = batch.indices, batch.indptr[:-1], batch.sizes
        shares = self._mass[rows] * np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes))
        shares /= np.repeat(np.add.reduceat(shares, starts), sizes)
        votes = self._votes[rows]
        chance = 0.5 + 0.5 * np.tanh(0.5 * (logits - self._shifts[rows]))
        slopes = shares * np.repeat(np.add.reduceat(votes, starts), sizes) - votes
        slopes += self._weights[rows] * (chance - self._is_link[rows])
        return slopes, -float(votes @ np.log(shares + np.float32(1e-30)))


def train(examples: Examples, rng: np.random.Generator) -> tuple[Network, Floats]:
    """AdamW on batches of sources, from scaled features. Also returns each epoch's mean softmax loss."""
    loss, sources = _Loss(examples), len(examples.sizes)
    weights, network = Network.start(examples.features.shape[1], rng)
    network.bias[:] = loss.prior
    decay = np.full_like(weights, _DECAY)
    decay[-1] = 0  # the bias holds the base rate, which is far from zero
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    epochs = [np.array_split(rng.permutation(sources), max(sources // _BATCH, 16)) for _ in range(_EPOCHS)]
    batches = [(epoch, batch) for epoch, split in enumerate(epochs) for batch in split if len(batch)]
    history = np.zeros(_EPOCHS)
    with progress.task("Training", len(batches)) as advance:
        for step, (epoch, chosen) in enumerate(batches, 1):
            gradient, value = _gradient(network, loss, examples.features, chosen)
            history[epoch] += value / sources
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            done = step / (len(batches) + 1)
            rate = _RATE * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            weights -= rate * (
                mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + decay * weights
            )
            advance(1)
    return network, history


def _gradient(network: Network, loss: _Loss, features: Singles, sources: Array) -> tuple[Singles, float]:
    batch = loss.rows.entries(sources)
    logits, trace = network.forward(features.take(batch.indices, 0))
    slopes, value = loss.slopes(batch, logits)
    gradient, _ = network.backward(trace, slopes / len(sources))
    return np.concatenate([part.ravel() for part in gradient]), value
