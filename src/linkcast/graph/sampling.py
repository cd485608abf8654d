"""Random targets that stand for all the pairs that nobody has time to score."""

import numpy as np

from linkcast.arrays import Floats, Ids, csr_of, distinct, pack
from linkcast.graph.graph import Graph
from linkcast.graph.pairs import Pairs


def random_targets(
    graph: Graph, pool: Ids, sources: Ids, count: int, rng: np.random.Generator
) -> tuple[Pairs, Floats]:
    """About `count` distinct nodes of `pool` per source, other than itself and its links.

    Also how many pairs each stands for: one over its chance of being drawn.
    """
    rows = np.repeat(np.arange(len(sources)), count)
    drawn = csr_of(distinct(pack(rows, rng.choice(pool, len(rows)))), len(sources))
    pairs = Pairs(sources, *drawn)
    source, target = pairs.ends
    pairs = pairs.where((source != target) & ~graph.has_link(source, target))
    return pairs, np.full(len(pairs), 1 / (1 - (1 - 1 / len(pool)) ** count))
