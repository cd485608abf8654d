"""`auto`: its settings, and the steps of its training."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from linkcast import progress
from linkcast.arrays import Mask
from linkcast.features.profiles import Profiles, profiles_of
from linkcast.features.survey import GROUPS, Surveyor, possible_groups
from linkcast.graph import Graph, Split
from linkcast.kernels.pool import serial_blas
from linkcast.models.auto.budget import Budget, budget_for
from linkcast.models.auto.examples import Examples, draw_examples, past_periods, random_splits
from linkcast.models.auto.network import Scaling
from linkcast.models.auto.scorer import LearnedScorer, RuleOfThumb, state_of
from linkcast.models.auto.training import train
from linkcast.models.base import Model, Scorer, State

_FEWEST_LINKS = 150
_FEWEST_FOUND = 100
_FEWEST_FOUND_IN_TIME = 400


@dataclass(frozen=True)
class Auto(Model):
    """The default: a small network that learns, from links that it hides, which evidence counts in this graph.

    `effort` scales the examples, and on large graphs the work per node. `without` leaves groups of
    features out, by their names in `linkcast.features.survey.GROUPS`.
    """

    name = "auto"

    effort: float = 1.0
    without: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        self.require(0.01 <= self.effort <= 100, "effort", "from 0.01 to 100")
        self.require(set(self.without or ()) < set(GROUPS), "without", f"some of {', '.join(GROUPS)}")

    def learn(self, graph: Graph, seed: int) -> State:
        if graph.link_count < _FEWEST_LINKS:
            return {}
        rng = np.random.default_rng(seed)
        with serial_blas:
            profiles = profiles_of(graph)
            groups = [
                group for group in possible_groups(graph, profiles) if group not in (self.without or ())
            ]
            budget = budget_for(graph, groups, self.effort)
            periods = past_periods(graph, budget.splits)
            # Newcomers cannot be foreseen, but they are the one way to learn what attributes say of a node
            # without links.
            past = (Split.at_time(graph, *period) for period in periods)
            past = past if profiles else (split.without_newcomers() for split in past)
            gathered = _gather(past, len(periods), budget, profiles, rng, _FEWEST_FOUND_IN_TIME)
            if gathered is None:
                folds = random_splits(graph, budget.splits, rng)
                gathered = _gather(folds, budget.splits, budget, profiles, rng, _FEWEST_FOUND)
            if gathered is None:
                return {}
            examples, signed = gathered
            scaling = Scaling.fit(examples.features, signed)
            scaling.apply(examples.features)
            return state_of(budget, scaling, *train(examples, rng))

    def scorer(self, graph: Graph, state: State) -> Scorer:
        return LearnedScorer(graph, state) if state else RuleOfThumb(graph)


def _gather(
    splits: Iterable[Split],
    count: int,
    budget: Budget,
    profiles: Profiles | None,
    rng: np.random.Generator,
    fewest: int,
) -> tuple[Examples, Mask] | None:
    """The splits' examples and which features are signed; None if under `fewest` hidden links were offered."""
    parts: list[Examples] = []
    signed = None
    with progress.task("Rehearsing on hidden links", count) as advance:
        for split in splits:
            if len(split.hidden_keys) and split.observed.link_count:
                surveyor = Surveyor(split.observed, budget.plan, profiles)
                parts += draw_examples(split, surveyor, budget.depth, budget.sources // count, rng)
                signed = surveyor.columns()[1] if signed is None else signed
                del surveyor  # before the next is built
            advance(1)
    if signed is None or sum(int((part.is_link & part.offered).sum()) for part in parts) < fewest:
        return None
    return Examples.drain(parts), signed
