"""How much `auto` spends: by a rule on the graph's size, never by the clock, so that results repeat."""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Array
from linkcast.features.survey import Plan
from linkcast.graph import Graph

_SOURCES_AT_FULL_DEPTH = 50_000
_TRAINING_SOURCES = 30_000
_MOST_SPLITS = 20
_TWO_STEP_WALKS = 4e8
_WALKS_PER_LINK = 200


@dataclass(frozen=True)
class Budget:
    plan: Plan
    depth: int
    """How many candidates a lead offers for a top ten."""
    splits: int
    sources: int
    """How many sources with hidden links to train on, over all splits."""


def budget_for(graph: Graph, groups: list[str], effort: float) -> Budget:
    """Up to `_SOURCES_AT_FULL_DEPTH` × effort sources each gets the full treatment; past that, ever less."""
    richness = min(effort * _SOURCES_AT_FULL_DEPTH / max(len(graph.sources), 1), max(effort, 1) ** 0.25)
    rich = richness**3
    unused = set() if rich > 0.5 else {"position"}
    if graph.rows.weight is None and len(graph.rows) < 1.02 * graph.link_count:
        unused.add("strength")
    if not graph.dated and graph.rows.weight is None and np.ptp(np.bincount(graph.link_of_row)) == 0:
        unused.add("strength")  # every link listed from both ends is no evidence
    walks = effort * max(_TWO_STEP_WALKS, _WALKS_PER_LINK * graph.link_count)
    plan = Plan(
        groups=tuple(group for group in groups if group not in unused),
        cap=_cap(graph.degree, int(64 + 1500 * rich), walks),
        peers=int(16 + 48 * rich),
        beam=int(12 + 40 * rich) * (2 if graph.bipartite else 1),
        four_steps=rich > 0.5,
        dimensions=128,
    )
    sources = int(effort * _TRAINING_SOURCES * min(max(richness, 0.5), 1)) + 1000
    per_fold = (1 - 0.9 ** graph.successors.sizes[graph.sources]).sum()
    splits = 8_000_000 * rich / graph.link_count if graph.dated else sources / max(per_fold, 1)
    most = max(_MOST_SPLITS * min(effort, 1) * max(effort, 1) ** 0.5, 3)
    return Budget(plan, int(10 + 20 * rich), int(np.clip(np.ceil(splits), 1, most)), sources)


def _cap(degree: Array, most: int, walks: float) -> int:
    """The highest cap, up to `most`, that leaves no more than so many walks of two steps."""
    cap = most
    while cap > 32 and np.square(np.minimum(degree, cap), dtype=float).sum() > walks:
        cap = int(cap * 0.9)
    return cap
