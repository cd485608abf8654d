"""How much `auto` spends: by a rule on the graph's size, never by the clock, so that results repeat."""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Array
from linkcast.features.survey import Plan
from linkcast.graph import Graph

_SOURCES_AT_FULL_DEPTH = 50_000
_TRAINING_SOURCES = 30_000
_MOST_SPLITS = 20
_MANY_LINKS = 100_000
_FEW_SOURCES = 10_000
_LINKS_IN_PERIODS = 3_000_000
_TWO_STEP_WALKS = 4e8
_WALKS_IN_FOLDS = 8e8
_WALKS_PER_LINK = 200


@dataclass(frozen=True)
class Budget:
    plan: Plan
    depth: int
    """How many candidates a lead offers for a top ten."""
    splits: int
    sources: int
    """How many sources with hidden links to train on, over all splits."""
    epochs: int
    members: int
    """How many networks to average."""
    hedge: float
    """The share of the score that a linear model gives."""
    noise: float
    """Added to the features in training where links are few, so that none is learned by heart."""


def budget_for(graph: Graph, groups: list[str], effort: float) -> Budget:
    """Up to `_SOURCES_AT_FULL_DEPTH` × effort sources each get the full treatment; past that, ever less."""
    rich = min((effort * _SOURCES_AT_FULL_DEPTH / max(len(graph.sources), 1)) ** 3, max(effort, 1) ** 0.5)
    ample = rich > 0.5
    # The whole graph's shape changes with time, so what it taught of the past would mislead.
    unused = set() if ample and not graph.dated else {"position", "diffusion"}
    if not _has_strengths(graph):
        unused.add("strength")
    plan = Plan(
        groups=tuple(group for group in groups if group not in unused),
        cap=_cap(
            graph.degree,
            int(64 + 1500 * rich),
            effort * max(_TWO_STEP_WALKS, _WALKS_PER_LINK * graph.link_count),
        ),
        peers=int(16 + 48 * rich),
        beam=int(12 + 40 * rich) * (3 if graph.bipartite else 1),
        four_steps=ample,
        dimensions=128,
        # Long walks tell nodes apart only where links are few.
        scales=2 + sum(2 * graph.link_count < degree * graph.size for degree in (4, 8)),
    )
    sources = int(effort * _TRAINING_SOURCES * (1 if ample else 0.5)) + 1000
    if graph.dated:
        splits, hedge = (
            _LINKS_IN_PERIODS * effort / graph.link_count,
            0.5 * min(30_000 / graph.link_count, 1) ** 0.5,
        )
    else:
        sources_per_fold = (1 - 0.9 ** graph.successors.sizes[graph.sources]).sum()
        splits, hedge = sources / max(sources_per_fold, 1), 0.25 * (graph.link_count < 10_000)
        # On a dense graph every fold costs much, and every source has many links to learn from.
        splits = min(splits, effort * _WALKS_IN_FOLDS // _two_step_walks(graph.degree, plan.cap))
    return Budget(
        plan,
        depth=int(
            (10 + 20 * rich) * (1.5 if graph.dated or len(graph.sources) < effort * _FEW_SOURCES else 1)
        ),
        splits=int(np.clip(np.ceil(splits), 1, max(_MOST_SPLITS * min(effort, effort**0.5), 3))),
        sources=sources,
        # With fewer links, or a future unlike the past, more passes only learn the examples by heart.
        epochs=8 if ample and graph.link_count > _MANY_LINKS and not graph.dated else 4,
        members=2 if ample else 1,
        hedge=hedge,
        noise=0.25 if hedge > 0.2 else 0.0,
    )


def _has_strengths(graph: Graph) -> bool:
    """Whether links differ in weight or repeats. Listing every link from both ends is no difference."""
    if graph.rows.weight is not None or graph.papers is not None:
        return True
    return len(graph.rows) > 1.02 * graph.link_count and bool(np.ptp(np.bincount(graph.link_of_row)))


def _two_step_walks(degree: Array, cap: int) -> float:
    return float(np.square(np.minimum(degree, cap), dtype=float).sum())


def _cap(degree: Array, most: int, walks: float) -> int:
    """The highest cap, up to `most`, that leaves no more than so many walks of two steps."""
    cap = most
    while cap > 32 and _two_step_walks(degree, cap) > walks:
        cap = int(cap * 0.9)
    return cap
