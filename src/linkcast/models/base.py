"""What a model and a fitted model are."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from enum import Flag, auto
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from linkcast.arrays import Floats, Ids, Singles
from linkcast.candidates import structural_candidates
from linkcast.errors import LinkcastError
from linkcast.graph import Graph, Pairs, Scored
from linkcast.graph.labels import Labels
from linkcast.kernels.select import best_of_each

State = Mapping[str, Any]
"""All that a model learned. Built-in models keep NumPy arrays only, so that saving needs no pickle."""

SECONDS_TO_BEST = "seconds to best"
"""Where a state may hold the time that training took to reach it. Unlike the rest, it is not saved."""


class Evidence(Flag):
    """What a score rests on, and so what a reason may cite."""

    DEGREES = auto()
    ARROWS = auto()
    """Paths that follow the direction of links."""
    PATHS = auto()
    """Paths in any direction, a link in reverse among them."""
    ATTRIBUTES = auto()
    DATES = auto()


class Scorer(ABC):
    """A model fitted to a graph: immutable and thread-safe.

    Its methods do one block of work on the calling thread; `linkcast.ranking` runs the blocks.
    """

    evidence: Evidence = Evidence.PATHS | Evidence.DEGREES
    block_pairs: int = 20_000
    """About how many pairs `score` gets through in a tenth of a second."""
    block_sources: int = 100
    """About how many sources `top` gets through in that time."""
    remark: str = ""
    """What the user should know about this fit, in a sentence."""

    def __init__(self, graph: Graph, state: State | None = None) -> None:
        self.graph = graph
        self.state: State = state or {}

    @abstractmethod
    def score(self, pairs: Pairs) -> Floats:
        """A finite score per pair, which does not depend on the other pairs."""

    def top(self, sources: Ids, k: int) -> Scored:
        """Up to `k` legal targets per source, best first; of equals, the lower number first.

        This is the plain path: candidates, scores, top k. A scorer may fuse the three.
        """
        pairs = self._candidates(sources, k)
        return top_of(Scored(pairs, self.score(pairs)), k)

    def contributions(self, pairs: Pairs) -> Mapping[str, Singles]:
        """How far each named kind of evidence moved each pair's score, where the model can tell."""
        return {}

    def best_paths(self, source: int, target: int, most: int) -> Mapping[tuple[int, ...], float]:
        """The pair's top-scoring paths as nodes, best first, where the model scores paths."""
        return {}

    @property
    def weights(self) -> Mapping[str, float]:
        """What was learned, by feature name, where the model has one weight for each."""
        return {}

    @property
    def history(self) -> Mapping[str, Floats]:
        """Named curves with a value per epoch, which a learner keeps in its state as 'history/NAME'."""
        prefix = "history/"
        return {
            key.removeprefix(prefix): curve for key, curve in self.state.items() if key.startswith(prefix)
        }

    @cached_property
    def _candidates(self) -> Callable[[Ids, int], Pairs]:
        return structural_candidates(self.graph)


@dataclass(frozen=True)
class Model(ABC):
    """The settings of a method. Subclass it as a frozen dataclass, with `scorer` and, to train, `learn`."""

    name: ClassVar[str] = "custom"
    kinds: ClassVar[tuple[str, ...]] = ("undirected", "directed", "bipartite")
    symmetric: ClassVar[bool] = False
    """Whether (u, v) and (v, u) score the same on undirected graphs."""
    transfers: ClassVar[bool] = True
    """Whether what it learned holds for a graph of other nodes."""
    takes_labels: ClassVar[bool] = False
    """Whether it has `learn_from`, and so can be trained on same-period labels."""

    def fit(self, graph: Graph, seed: int = 0, labels: Labels | None = None) -> Scorer:
        """`labels` are the one way for a model to learn of a link that `graph` lacks."""
        self.check(graph)
        state = self.learn(graph, seed) if labels is None else self.learn_from(graph, labels, seed)
        return self.scorer(graph, state)

    def learn_from(self, graph: Graph, labels: Labels, seed: int) -> State:
        """Train on the given labels, with features from all of `graph`."""
        raise LinkcastError(f"{self.name} makes its own training labels, and takes no others.")

    def learn(self, graph: Graph, seed: int) -> State:
        """Train, on splits of `graph` of its own making."""
        return {}

    @abstractmethod
    def scorer(self, graph: Graph, state: State) -> Scorer:
        """Score on `graph` with what was learned.

        The graph is the one given to `learn`, or that one `with_strangers`, or any if the model transfers.
        """

    def scorer_beside(self, scorer: Scorer, state: State) -> Scorer:
        """Score on another scorer's graph. A model may share what that one prepared."""
        return self.scorer(scorer.graph, state)

    def chosen(self, state: State) -> "Model":
        """The model that a fit with this state amounts to, which is another if this one fell back on it."""
        return self

    def check(self, graph: Graph) -> None:
        """Refuse a graph that this model cannot take."""
        if graph.kind not in self.kinds:
            other = "l3" if graph.bipartite else "katz"
            raise LinkcastError(f"{self.name} cannot score {graph.kind} graphs. Use {other} or auto.")

    def bytes_to_fit(self, graph: Graph) -> int:
        """About how much memory a fit adds to the graph's own, where the model can tell beforehand."""
        return 0

    def require(self, holds: bool, setting: str, rule: str) -> None:
        """Refuse a bad setting; for `__post_init__`."""
        if not holds:
            raise LinkcastError(f"{self.name}: {setting} must be {rule}, not {getattr(self, setting)!r}.")

    @property
    def spec(self) -> str:
        """The model as `--model` spells it, without the settings left at their defaults."""
        changed = [
            f"{field.name}={spell(value)}"
            for field in fields(self)
            if field.repr and (value := getattr(self, field.name)) != field.default
        ]
        return f"{self.name}:{','.join(changed)}" if changed else self.name


def spell(value: object) -> str:
    """A setting's value as `--model` spells it."""
    if isinstance(value, tuple | list):
        return "+".join(map(spell, value))
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def top_of(scored: Scored, k: int) -> Scored:
    """Each source's `k` best pairs, best first."""
    lists, scores = best_of_each(scored.pairs.lists, checked(scored.scores), k)
    return Scored(Pairs(scored.pairs.sources, *lists), scores)


def checked(scores: Floats) -> Floats:
    """A NaN would sort anywhere, and could pass for a perfect result."""
    if not np.isfinite(scores).all():
        raise LinkcastError("The model gave a NaN or infinite score. Check its settings and the weights.")
    return np.require(scores, np.float64, ["C", "W"])
