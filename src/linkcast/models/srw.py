"""Supervised Random Walks."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from linkcast import progress
from linkcast.arrays import Floats, Singles
from linkcast.errors import LinkcastError
from linkcast.features.link_features import links_of_entries
from linkcast.graph import Graph, Pairs
from linkcast.graph.labels import Labelled
from linkcast.kernels.biased_walk import Walk, loss_and_slopes, visit_shares
from linkcast.kernels.pool import map_blocks
from linkcast.kernels.stopwatch import working_seconds
from linkcast.models.base import Evidence, Scorer, State
from linkcast.models.lessons import Examiner, Lesson, some_sources
from linkcast.models.pairwise import Loss, PairwiseModel, learned_features
from linkcast.models.stored import stored

_LOGIT_LIMIT = 100.0
_SOURCES_PER_BLOCK = 200


@dataclass(frozen=True)
class SRW(PairwiseModel):
    """A restarting walk that learns, from their features, which links to favour.

    A target scores its visits over those of all the nodes two steps from the source.
    Backstrom and Leskovec, "Supervised Random Walks", 2011.
    """

    name = "srw"
    margins: ClassVar[dict[Loss, float]] = {"hinge": 0.01, "huber": 0.01, "wmw": 0.001}

    sources: int = 2000
    strength: Literal["logistic", "exponential"] = "logistic"
    restart: float = 0.3
    tolerance: float = 1e-5
    """Past the second step, the walk goes on from a node only with more than this per link."""
    optimizer: Literal["lbfgs", "descent"] = "lbfgs"
    rate: float = 0.1
    """The step of batch descent."""
    epochs: int = 20
    """The most steps, each over all sources."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0.01 <= self.restart < 1, "restart", "from 0.01 to below 1")
        self.require(1e-15 <= self.tolerance < 1, "tolerance", "from 1e-15 to below 1")
        self.require(0 < self.rate < math.inf, "rate", "above 0")
        self.require(self.epochs >= 1, "epochs", "at least 1")

    def study(self, lesson: Lesson, features: Singles, rng: np.random.Generator) -> tuple[State, float]:
        objective, start = Objective(self, lesson.graph, features, lesson.training), working_seconds()
        examiner = Examiner(lesson)
        steps: list[tuple[float, float, float, Floats]] = []
        with progress.task("Training srw", self.epochs) as advance:

            def record(weights: Floats, loss: float) -> None:
                score = examiner.merit(objective.scoring(weights))
                steps.append((loss, score, working_seconds() - start, weights.copy()))
                advance(1)

            self._descend(objective, np.zeros(features.shape[1] + 1), record)
        losses, scores, seconds, weights = map(np.array, zip(*steps, strict=True))
        best = int(np.argmax(scores))
        return {"weights": weights[best], "history/training loss": losses, **examiner.curves}, seconds[best]

    def _descend(
        self, objective: "Objective", weights: Floats, record: Callable[[Floats, float], None]
    ) -> None:
        from scipy.optimize import minimize

        first, slopes = objective(weights)
        record(weights, first)
        if self.optimizer == "descent":
            for _ in range(self.epochs):
                weights = weights - self.rate * slopes
                loss, slopes = objective(weights)
                if not np.isfinite(loss):
                    raise LinkcastError(
                        f"srw diverged. Try a lower rate, such as srw:rate={self.rate / 10:g}."
                    )
                record(weights, loss)
            return
        # The losses differ in size by many orders, and the optimizer's tolerances are absolute.
        scale = first or 1.0
        minimize(
            lambda weights: tuple(part / scale for part in objective(weights)),
            weights,
            method="L-BFGS-B",
            jac=True,
            callback=lambda intermediate_result: record(
                intermediate_result.x, intermediate_result.fun * scale
            ),
            options={"maxiter": self.epochs, "maxfun": 2 * self.epochs, "maxls": 5, "ftol": 1e-5},
        )

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return _BiasedWalkScorer(self, graph, state)


class _Walker:
    """From weights, of which the last is a constant's, to a walk; and slopes the way back."""

    def __init__(self, model: SRW, graph: Graph, features: Singles) -> None:
        self._model, self._lists = model, graph.successors
        self._features = np.asfortranarray(features, np.float64)
        self._links, self._rows = links_of_entries(graph), self._lists.entry_rows

    def walk(self, weights: Floats) -> Walk:
        strength = self._strengths(weights)[0][self._links]
        chances = (1 - self._model.restart) * strength / np.bincount(self._rows, strength)[self._rows]
        return Walk.of(self._lists, chances, self._model.restart, self._model.tolerance)

    def slopes(self, weights: Floats, walk: Walk, by_chance: Floats) -> Floats:
        own = walk.chances * by_chance
        by_log = own - walk.chances * np.bincount(self._rows, own)[self._rows] / (1 - self._model.restart)
        by_logit = np.bincount(self._links, by_log, len(self._features)) * self._strengths(weights)[1]
        return np.append(by_logit @ self._features, by_logit.sum())

    def _strengths(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each link's strength, and the slope of its logarithm in the link's logit."""
        logits = np.full(len(self._features), weights[-1])
        for column, weight in zip(self._features.T, weights, strict=False):  # BLAS would round by its threads
            logits += weight * column
        odds, free = np.exp(np.clip(logits, -_LOGIT_LIMIT, _LOGIT_LIMIT)), np.abs(logits) < _LOGIT_LIMIT
        if self._model.strength == "exponential":
            return odds, free * 1.0
        return odds / (1 + odds), free / (1 + odds)


class Objective:
    """The penalty and the sources' losses, over the number of sources; called, with its gradient."""

    def __init__(self, model: SRW, graph: Graph, features: Singles, training: Labelled) -> None:
        self._model, self._walker = model, _Walker(model, graph, features)
        self._count = len(training.pairs.sources)
        rows = np.array_split(np.arange(self._count), -(-self._count // _SOURCES_PER_BLOCK))
        self._blocks = [some_sources(training, part) for part in rows]

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        model, walk = self._model, self._walker.walk(weights)

        def learn(block: Labelled) -> tuple[float, Floats]:
            return loss_and_slopes(walk, block.pairs.sources, block.pairs.lists, model.ranking_loss(block))

        total, by_chance = model.penalty * float(weights @ weights), np.zeros(len(walk.chances))
        for loss, slopes in map_blocks(learn, self._blocks):
            total += loss
            by_chance += slopes
        slopes = self._walker.slopes(weights, walk, by_chance) + 2 * model.penalty * weights
        return total / self._count, slopes / self._count

    def scoring(self, weights: Floats) -> Callable[[Pairs], Floats]:
        walk = self._walker.walk(weights)
        return lambda pairs: visit_shares(walk, pairs.sources, pairs.lists)


class _BiasedWalkScorer(Scorer):
    evidence = Evidence.ARROWS
    block_pairs = 5000

    def __init__(self, model: SRW, graph: Graph, state: State) -> None:
        super().__init__(graph, state)
        names, features = learned_features(graph, state)
        weights = stored(state, "weights", np.floating, len(names) + 1)
        self._weights = dict(zip([*names, "constant"], weights.tolist(), strict=True))
        self._walk = _Walker(model, graph, features).walk(weights.astype(np.float64))

    @property
    def weights(self) -> Mapping[str, float]:
        return dict(self._weights)

    def score(self, pairs: Pairs) -> Floats:
        return visit_shares(self._walk, pairs.sources, pairs.lists)
