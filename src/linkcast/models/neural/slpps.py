"""The settings of `slpps`. Its network, which needs torch, is in `path_scores`."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from linkcast.arrays import Singles
from linkcast.graph import Graph
from linkcast.models.base import Scorer, State
from linkcast.models.lessons import Lesson
from linkcast.models.neural.base import NeuralModel
from linkcast.models.pairwise import Loss, PairwiseModel

_MOST_PATHS = 1_000_000


@dataclass(frozen=True)
class SLPPS(NeuralModel, PairwiseModel):
    """A network scores each short path from its links' features; a pair scores the sum over its paths.

    Zhou, Zhong and Yuan, "Supervised Link Prediction with Path Scores".
    """

    name = "slpps"
    margins: ClassVar[dict[Loss, float]] = {"hinge": 0.5, "huber": 0.5, "wmw": 0.5}

    penalty: float = 0.0
    epochs: int = 12
    patience: int | None = 4
    rate: float = 0.003
    max_length: Literal[2, 3] = 2
    encoder: Literal["mean", "product", "lstm"] = "mean"
    """The network reads the mean of a path's links, or each link alone, or a Bi-LSTM's summary of them."""
    positive: bool = True
    """Whether a path can only add to a score, so that a pair without paths, at 0, ranks last."""
    optimizer: Literal["adam", "sgd"] = "adam"
    batch: int = 10
    """Sources per step."""
    max_paths: int = 16
    """The most paths of each length per pair. Past it a seeded sample stands in, weighted to be unbiased."""
    negatives: int | None = 100
    """About how many of a source's other candidates an epoch draws; None takes them all."""

    def __post_init__(self) -> None:
        NeuralModel.__post_init__(self)
        PairwiseModel.__post_init__(self)
        self.require(self.max_length in (2, 3), "max_length", "2 or 3")
        self.require(self.batch >= 1, "batch", "at least 1")
        self.require(1 <= self.max_paths <= _MOST_PATHS, "max_paths", f"from 1 to {_MOST_PATHS:,}")
        self.require(self.negatives is None or self.negatives >= 1, "negatives", "at least 1, or none")

    def study(self, lesson: Lesson, features: Singles, rng: np.random.Generator) -> tuple[State, float]:
        from linkcast.models.neural import path_scores

        return path_scores.study(self, lesson, features, rng)

    def scorer(self, graph: Graph, state: State) -> Scorer:
        from linkcast.models.neural import path_scores

        return path_scores.PathScorer(self, graph, state)
