"""Fitting the network to its examples."""

from functools import partial

import numpy as np

from linkcast import progress
from linkcast.arrays import Array, Csr, Floats, Singles, offsets_of
from linkcast.kernels.pool import map_blocks
from linkcast.models.auto.budget import Budget
from linkcast.models.auto.examples import Examples
from linkcast.models.auto.network import Line, Network, Scaling

_BATCH = 64
_FEWEST_BATCHES = 16
_LEG = 50
_NOISE_ROWS = 4096
_RATE = 0.006
_DECAY = 0.1
_WARM_UP = 0.1
_LOGISTIC = 0.2

_TAIL = 2.0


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
        far = _TAIL / np.where(link, far_links, far_rest)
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


def train(examples: Examples, budget: Budget, rng: np.random.Generator) -> tuple[Network, Floats]:
    """The mean of several networks as one, and each epoch's softmax loss. The features must be compact.

    A share of the score comes from a linear model trained apart, which cannot learn single
    nodes by heart and so holds up when the future differs from the past.
    """
    members, hedge = budget.members, budget.hedge
    loss, inputs = _Loss(examples), examples.features.shape[1]
    networks = [Network.start(inputs, rng) for _ in range(members)]
    line = Line.start(inputs)
    starts: list[tuple[Singles, Network | Line]] = [*networks, line] if hedge else [*networks]
    learners = [_Learner(*start, loss, budget, rng.spawn(1)[0]) for start in starts]
    # Short legs keep the threads evenly busy, the bar moving and an interrupt prompt.
    steps = budget.epochs * learners[0].batches_per_epoch
    with progress.task("Training", steps) as advance:
        for start in range(0, steps, _LEG):
            leg = range(start, min(start + _LEG, steps))
            list(map_blocks(partial(_Learner.run, features=examples.features, steps=leg), learners))
            advance(len(leg))
    mean = Network.mean([network for _, network in networks], line[1], hedge)
    return mean, np.mean([learner.losses for learner in learners[:members]], 0)


class _Learner:
    """AdamW on batches of sources, for one model whose parts are views of `weights`."""

    def __init__(
        self, weights: Singles, model: Network | Line, loss: _Loss, budget: Budget, rng: np.random.Generator
    ) -> None:
        self._weights, self._model, self._loss = weights, model, loss
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)
        model.bias[:] = loss.prior
        self._sources = len(loss.rows.indptr) - 1
        self.batches_per_epoch = min(max(self._sources // _BATCH, _FEWEST_BATCHES), self._sources)
        orders = (rng.permutation(self._sources) for _ in range(budget.epochs))
        self._batches = [batch for order in orders for batch in np.array_split(order, self.batches_per_epoch)]
        self._rng, noise = rng, budget.noise
        self._noise = (
            rng.normal(0, noise, (_NOISE_ROWS, len(model.direct))).astype(np.float32) if noise else None
        )
        self.losses = np.zeros(budget.epochs)

    def run(self, features: Array, steps: range) -> None:
        for step in steps:
            sources = self._batches[step]
            batch = self._loss.rows.entries(sources)
            inputs = Scaling.expand(features.take(batch.indices, 0))
            if self._noise is not None:
                inputs += self._noise.take(self._rng.integers(_NOISE_ROWS, size=len(inputs)), 0)
            logits, trace = self._model.forward(inputs)
            slopes, value = self._loss.slopes(batch, logits)
            self.losses[step // self.batches_per_epoch] += value / self._sources
            gradient, _ = self._model.backward(trace, slopes / np.float32(len(sources)))
            self._descend(np.concatenate([part.ravel() for part in gradient]), step + 1)

    def _descend(self, gradient: Singles, step: int) -> None:
        done = step / (len(self._batches) + 1)
        rate = _RATE * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient * gradient - self._square)
        self._weights[:-1] *= 1 - rate * _DECAY  # all but the bias, which holds the base rate
        self._weights -= (
            rate / (1 - 0.9**step) * self._mean / (np.sqrt(self._square / (1 - 0.99**step)) + 1e-8)
        )
