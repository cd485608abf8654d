"""The candidates of the path-score paper: the nodes exactly two steps away."""

from collections.abc import Iterator

import numpy as np

from linkcast.arrays import Ids, as_ids
from linkcast.graph.graph import Graph
from linkcast.graph.pairs import Pairs
from linkcast.kernels.pool import cut, map_blocks

_PAIRS_PER_BLOCK = 2_000_000


def two_hops(graph: Graph, sources: Ids) -> Iterator[Pairs]:
    """The nodes exactly two steps from each source, in blocks."""
    links = graph.matrix()

    def reach(block: slice) -> Pairs:
        walks = links[sources[block]] @ links
        walks.sort_indices()
        pairs = Pairs(sources[block], walks.indptr.astype(np.int64), as_ids(walks.indices))
        source, target = pairs.ends
        return pairs.where((source != target) & ~graph.has_link(source, target))

    return map_blocks(reach, cut((links @ graph.successors.sizes)[sources], _PAIRS_PER_BLOCK))
