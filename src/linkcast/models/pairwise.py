"""What `srw` and `slpps` share: their features, their lessons, and the three losses."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from linkcast.arrays import Array, Singles
from linkcast.features.link_features import LinkFeatures, checked_names, names_for
from linkcast.graph import Graph
from linkcast.graph.labels import Labelled, Labels
from linkcast.kernels.pairwise import RankingLoss
from linkcast.kernels.pool import serial_blas
from linkcast.kernels.stopwatch import working_seconds
from linkcast.models.base import SECONDS_TO_BEST, Model, State
from linkcast.models.lessons import Lesson, link_counts

Loss = Literal["hinge", "huber", "wmw"]


@dataclass(frozen=True)
class PairwiseModel(Model):
    """Learns, from the features of links, to rank a source's new links above its other candidates."""

    kinds = ("undirected", "directed")
    takes_labels = True
    margins: ClassVar[dict[Loss, float]]
    """The default margin of each loss, on the scale of this model's scores."""

    loss: Loss = "wmw"
    """The squared hinge; the same turning linear past `width`; or a sigmoid of the gap over `margin`."""
    margin: float | None = None
    width: float | None = None
    """By default the margin."""
    penalty: float = 1.0
    """The λ of λ‖weights‖²."""
    balance: bool = True
    """Whether a source's loss is the mean over its pairs. The paper's sum lets hubs decide."""
    recency: bool = True
    """On a dated graph, add two features: the link's age, and how long its ends have been idle."""
    rooted: bool = False
    """Add rooted PageRank between a link's ends as a feature."""
    sources: int = 4000
    """The most sources to learn from. A quarter of them validate."""

    def __post_init__(self) -> None:
        for setting in ("margin", "width"):
            value = getattr(self, setting)
            self.require(value is None or 0 < value < math.inf, setting, "above 0")
        self.require(0 <= self.penalty < math.inf, "penalty", "0 or more")
        self.require(self.sources >= 2, "sources", "at least 2")

    def learn(self, graph: Graph, seed: int) -> State:
        return self.learn_from(graph, None, seed)

    def learn_from(self, graph: Graph, labels: Labels | None, seed: int) -> State:
        start, rng = working_seconds(), np.random.default_rng(seed)
        if labels is None:
            lesson = Lesson.from_past(graph, self.sources, rng)
        else:
            lesson = Lesson.given(graph, labels, self.sources, rng)
        names = names_for(lesson.graph, rooted=self.rooted, recency=self.recency)
        features = LinkFeatures(lesson.graph, names).standardised()
        preparing = working_seconds() - start
        with serial_blas:
            state, seconds = self.study(lesson, features, rng)
        return {**state, "features": np.array(names), SECONDS_TO_BEST: np.array(preparing + seconds)}

    @abstractmethod
    def study(self, lesson: Lesson, features: Singles, rng: np.random.Generator) -> tuple[State, float]:
        """The state that validation chose, and the seconds until it was reached."""

    def ranking_loss(self, labelled: Labelled, kept: Array | float = 1.0) -> RankingLoss:
        """`kept` is the share of each source's non-links that `labelled` holds."""
        margin, links = self.margin or self.margins[self.loss], link_counts(labelled)
        width = {"hinge": math.inf, "huber": self.width or margin, "wmw": 0.0}[self.loss]
        couples = np.maximum(links * (labelled.pairs.sizes - links), 1)
        weights = 1 / couples if self.balance else np.ones(len(links)) / kept
        return RankingLoss(labelled.is_link, labelled.pairs.indptr, weights, float(margin), float(width))


def learned_features(graph: Graph, state: State) -> tuple[list[str], Singles]:
    """The names of the features that a state was learned on, and those features of this graph's links."""
    names = checked_names(graph, state.get("features"))
    return names, LinkFeatures(graph, names).standardised()
