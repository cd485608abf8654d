"""`auto`: its settings, and the steps of its training."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from linkcast import progress
from linkcast.features.profiles import Profiles, profiles_of
from linkcast.features.survey import GROUPS, Surveyor, possible_groups
from linkcast.graph import Graph, Split
from linkcast.kernels.pool import serial_blas
from linkcast.memory import require_memory
from linkcast.models.auto.budget import Budget, budget_for
from linkcast.models.auto.examples import Examples, draw_examples, past_periods, random_splits
from linkcast.models.auto.fallback import HeuristicFallback, remark_on
from linkcast.models.auto.network import Scaling
from linkcast.models.auto.scorer import LearnedScorer, state_of
from linkcast.models.auto.training import train
from linkcast.models.base import Model, Scorer, State

_FEWEST_LINKS = 150
_FEWEST_FOUND = 100
_FEWEST_FOUND_IN_TIME = 400


@dataclass(frozen=True)
class Auto(Model):
    """The default: a small network that learns which evidence counts in this graph, from links it hides.

    `effort` scales the examples, and on large graphs the work per node. `without` leaves groups of
    features out, by their names in `linkcast.features.survey.GROUPS`.
    """

    name = "auto"

    effort: float = 1.0
    without: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        self.require(0.01 <= self.effort <= 100, "effort", "from 0.01 to 100")
        optional = [group for group in GROUPS if group != "standing"]
        self.require(set(self.without or ()) <= set(optional), "without", f"some of {', '.join(optional)}")

    def learn(self, graph: Graph, seed: int) -> State:
        if graph.link_count < _FEWEST_LINKS:
            return {}
        require_memory(
            self.bytes_to_fit(graph),
            f"Fitting auto to {graph.link_count:,} links",
            "Use a heuristic, such as --model resource_allocation.",
        )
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
                # Papers would betray links that were hidden at random.
                budget = budget_for(graph, [group for group in groups if group != "papers"], self.effort)
                folds = random_splits(graph, budget.splits, rng)
                gathered = _gather(folds, budget.splits, budget, profiles, rng, _FEWEST_FOUND)
            if gathered is None:
                return {}
            examples, scaling = gathered
            return state_of(budget, scaling, *train(examples, budget, rng))

    def bytes_to_fit(self, graph: Graph) -> int:
        """As measured on graphs of millions of links."""
        per_node = 460 + 560 * graph.directed + 2300 * graph.nodes.have_attributes
        per_row = 40 * (graph.dated or graph.rows.weight is not None)
        return 36 * graph.link_count + per_node * graph.size + per_row * len(graph.rows)

    def scorer(self, graph: Graph, state: State) -> Scorer:
        if state:
            return LearnedScorer(graph, state)
        scorer = HeuristicFallback().scorer(graph, state)
        scorer.remark = remark_on(graph)
        return scorer

    def chosen(self, state: State) -> Model:
        return self if state else HeuristicFallback()

    def scorer_beside(self, scorer: Scorer, state: State) -> Scorer:
        prepared = scorer.surveyor if isinstance(scorer, LearnedScorer) else None
        return LearnedScorer(scorer.graph, state, prepared) if state else self.scorer(scorer.graph, state)


def _gather(
    splits: Iterable[Split],
    count: int,
    budget: Budget,
    profiles: Profiles | None,
    rng: np.random.Generator,
    fewest: int,
) -> tuple[Examples, Scaling] | None:
    """The splits' examples, in the first one's scaling; None if under `fewest` links were offered."""
    parts: list[Examples] = []
    scaling = None
    with progress.task("Rehearsing on hidden links", count) as advance:
        for split in splits:
            if len(split.hidden_keys) and split.observed.link_count:
                surveyor = Surveyor(split.observed, budget.plan, profiles)
                drawn = draw_examples(split, surveyor, budget.depth, budget.sources // count, rng)
                scaling = scaling or Scaling.fit([part.features for part in drawn], surveyor.columns()[1])
                parts += [replace(part, features=scaling.compact(part.features)) for part in drawn]
                del surveyor, drawn  # before the next are built
            advance(1)
    if scaling is None or sum(int((part.is_link & part.offered).sum()) for part in parts) < fewest:
        return None
    return Examples.concat(parts), scaling
