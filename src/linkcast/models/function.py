"""A user's own scoring function as a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import numpy as np

from linkcast.arrays import Floats, Ids
from linkcast.candidates import leading
from linkcast.errors import LinkcastError
from linkcast.graph import Graph, Pairs, Scored
from linkcast.models.base import Model, Scorer, State, top_of

_MOST_TARGETS = 3000


@dataclass(frozen=True)
class Function(Model):
    """`function(graph, source, target)` takes two arrays of node numbers and returns a score per pair."""

    name = "function"

    function: Callable[[Graph, Ids, Ids], Any] = field(repr=False)

    @property
    def spec(self) -> str:
        return getattr(self.function, "__name__", self.name).strip("<>")

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return _FunctionScorer(graph, self)


class _FunctionScorer(Scorer):
    def __init__(self, graph: Graph, model: Function) -> None:
        super().__init__(graph)
        self._model = model
        self._one_at_a_time = Lock()  # nobody promised that the function is thread-safe
        if len(graph.targets) > _MOST_TARGETS:
            self.remark = (
                f"With over {_MOST_TARGETS:,} targets, the function ranks a shortlist for each source."
            )

    def score(self, pairs: Pairs) -> Floats:
        source, target = pairs.ends
        if not len(source):
            return np.empty(0)
        with self._one_at_a_time:
            scores = np.asarray(self._model.function(self.graph, source, target.copy()), np.float64)
        if scores.size != len(source):
            raise LinkcastError(
                f"{self._model.spec} returned {scores.size:,} scores for {len(source):,} pairs. "
                "It is given arrays of sources and targets, and must return a score for each pair."
            )
        return scores.ravel()

    def top(self, sources: Ids, k: int) -> Scored:
        """Every target where that is affordable, since a shortlist would lend the function its own skill."""
        if self.remark:
            return super().top(sources, k)
        pairs = leading(self.graph, self.graph.targets, sources, np.full(len(sources), self.graph.size))
        return top_of(Scored(pairs, self.score(pairs)), k)
