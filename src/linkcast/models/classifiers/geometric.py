"""Classifiers that work on where a pair lies among the features."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from linkcast.arrays import Floats, Mask, Singles, slices
from linkcast.kernels.dense import WIDTH, affine
from linkcast.models.base import State
from linkcast.models.classifiers.base import Decide, PairClassifier, log_odds
from linkcast.models.stored import require_sound, stored

_ROWS_AT_ONCE = 256


def _linear(state: State, width: int) -> Decide:
    weights, bias = stored(state, "weights", np.float64, width), stored(state, "bias", np.float64, 1)
    # A matrix product would round a row differently in batches of different sizes.
    return lambda rows: (rows * weights).sum(axis=1) + bias


@dataclass(frozen=True, kw_only=True)
class Logistic(PairClassifier):
    """Logistic regression on pair features; `c` is the inverse of the penalty on large weights."""

    name = "logistic"
    libraries = (*PairClassifier.libraries, "sklearn.linear_model")

    c: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0 < self.c < np.inf, "c", "above 0")

    def train(self, inputs: Singles, is_link: Mask, weights: Floats, seed: int) -> State:
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(C=self.c, solver="newton-cholesky").fit(
            inputs.astype(float), is_link, weights
        )
        return {"weights": fitted.coef_[0], "bias": fitted.intercept_}

    def decider(self, state: State, width: int) -> Decide:
        return _linear(state, width)


@dataclass(frozen=True, kw_only=True)
class SupportVectorMachine(PairClassifier):
    """A support vector machine on pair features (Cortes and Vapnik 1995), from up to 1,000 links."""

    name = "svm"
    libraries = (*PairClassifier.libraries, "sklearn.svm")
    most_links = 1000
    odds = 10
    odds_of_labels = 1  # where the classes overlap, any more and the margin gives up on the links

    kernel: Literal["rbf", "linear"] = "rbf"
    c: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.kernel in ("rbf", "linear"), "kernel", "rbf or linear")
        self.require(0 < self.c <= 1000, "c", "above 0 and at most 1000")

    def train(self, inputs: Singles, is_link: Mask, weights: Floats, seed: int) -> State:
        from sklearn.svm import SVC

        machine = SVC(C=self.c, kernel=self.kernel, gamma=_gamma(inputs.shape[1]))
        fitted = machine.fit(inputs, is_link, weights)
        if self.kernel == "linear":
            return {"weights": np.array(fitted.coef_[0]), "bias": fitted.intercept_}
        support = fitted.support_vectors_.astype(np.float32)
        return {"support": support, "weights": fitted.dual_coef_[0], "bias": fitted.intercept_}

    def decider(self, state: State, width: int) -> Decide:
        if self.kernel == "linear":
            return _linear(state, width)
        support, gamma = stored(state, "support", np.float32, None, width), _gamma(width)
        padding = (0, -len(support) % WIDTH)
        weights = np.pad(stored(state, "weights", np.float64, len(support)), padding).astype(np.float32)
        bias, support = stored(state, "bias", np.float64, 1), np.pad(support, (padding, (0, 0)))
        # -|x - s|² = 2 x · s - |s|² - |x|²
        slopes, offsets = (
            np.ascontiguousarray(2 * gamma * support.T, np.float32),
            -gamma * np.square(support).sum(axis=1),
        )

        def decide(rows: Singles) -> Floats:
            near = affine(rows, slopes, offsets)
            near -= gamma * np.square(rows).sum(axis=1, keepdims=True)
            np.exp(near, out=near)
            near *= weights
            return near.sum(axis=1) + bias

        return lambda rows: np.concatenate([decide(rows[part]) for part in slices(len(rows), _ROWS_AT_ONCE)])


def _gamma(width: int) -> float:
    """Wide enough that the score does not fall again for pairs that are more extreme than any example."""
    return 0.1 / width


@dataclass(frozen=True, kw_only=True)
class NearestNeighbors(PairClassifier):
    """The weighted share of links among the `k` examples whose pair features are nearest."""

    name = "knn"
    most_links = 4000

    k: int = 50

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(1 <= self.k <= 1000, "k", "from 1 to 1000")

    def train(self, inputs: Singles, is_link: Mask, weights: Floats, seed: int) -> State:
        """Equal rows become one example, or the order of the rows would pick which of them vote."""
        examples, same = np.unique(inputs, axis=0, return_inverse=True)
        return {
            "examples": examples,
            "links": np.bincount(same, weights * is_link),
            "pairs": np.bincount(same, weights),
        }

    def decider(self, state: State, width: int) -> Decide:
        from scipy.spatial import KDTree

        examples = stored(state, "examples", np.float32, None, width)
        links, pairs = (stored(state, key, np.float64, len(examples)) for key in ("links", "pairs"))
        require_sound(
            len(pairs) > 0 and bool(((links >= 0) & (links <= pairs) & (pairs > 0)).all()), "examples"
        )
        tree, ranks = KDTree(examples, leafsize=32), list(range(1, min(self.k, len(examples)) + 1))

        def decide(rows: Singles) -> Floats:
            distance, nearest = tree.query(rows, ranks)
            say = 1 / (distance + 0.1)
            return log_odds((say * links[nearest]).sum(axis=1) / (say * pairs[nearest]).sum(axis=1))

        return decide
