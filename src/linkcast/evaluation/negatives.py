"""The non-links that hidden links are ranked against."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linkcast.arrays import (
    Array,
    Ids,
    as_ids,
    csr_of,
    offsets_of,
    pack,
    run_starts,
)
from linkcast.errors import LinkcastError, counted
from linkcast.features.attributes import attribute_matrix
from linkcast.graph import Graph, Pairs, Rows, Scored
from linkcast.kernels.pool import cut, map_blocks
from linkcast.models import resolve
from linkcast.models.base import top_of
from linkcast.ranking.blocks import top_targets

_PAIRS_PER_BLOCK = 2_000_000


def uniform_non_links(
    graph: Graph, sources: Ids, targets: Ids, count: int, rng: np.random.Generator
) -> tuple[Ids, Ids]:
    """`count` distinct pairs of these nodes, none a link of `graph`, each as likely as any, in random order.

    The free pairs are numbered and the numbers drawn, so nothing is rejected and no loop can run on.
    """
    row_of, column_of = np.full(graph.size, -1), np.full(graph.size, -1)
    row_of[sources], column_of[targets] = np.arange(len(sources)), np.arange(len(targets))
    first = np.arange(1, len(sources) + 1) if graph.mutual else np.zeros(len(sources), np.int64)
    starts = offsets_of(len(targets) - first)
    source, target = graph.links
    row, column = row_of[source], column_of[target]
    taken = ((starts[:-1] - first)[row] + column)[(row >= 0) & (column >= 0)]
    if graph.directed:
        taken = np.sort(np.concatenate([taken, starts[:-1] + np.arange(len(sources))]))
    free = int(starts[-1]) - len(taken)
    if count > free:
        raise LinkcastError(
            f"The test needs {counted(count, 'non-link')}, but the graph is so dense that only {free:,} "
            "exist. Use --protocol ranking, or hide fewer links with --test-share."
        )
    drawn = np.sort(rng.choice(free, count, replace=False, shuffle=False))
    drawn += np.searchsorted(taken - np.arange(len(taken)), drawn, "right")
    row = np.searchsorted(starts, drawn, "right") - 1
    order = rng.permutation(count)
    return sources[row][order], targets[drawn - starts[row] + first[row]][order]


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


def reversed_graph(graph: Graph) -> Graph:
    """Every link turned round, so that what holds for sources can be asked of targets."""
    rows, sides = graph.rows, graph.nodes.on_target_side
    nodes = graph.nodes if sides is None else replace(graph.nodes, on_target_side=~sides)
    return replace(graph, nodes=nodes, rows=Rows(rows.target, rows.source, rows.weight, rows.time))


def hard_non_links(
    whole: Graph, observed: Graph, sources: Ids, count: int, rng: np.random.Generator
) -> Pairs:
    """For each source, the `count` targets that some heuristic ranks best, none a link of `whole`.

    Random targets make up for what the heuristics do not reach. A source with fewer non-links gets them all.
    """
    spare = whole.successors.sizes[sources] + 1
    close = "l3" if observed.bipartite else "resource_allocation"
    scorers = [resolve(name).fit(observed) for name in (close, "rooted_pagerank:tolerance=1e-5")]
    unseen = spare - observed.successors.sizes[sources]
    rankings = [
        top_targets(it, sources, count + int(unseen.max()), "Finding non-links").pairs for it in scorers
    ]
    rankings += _most_alike(observed, sources, count + int(spare.max()))
    pool = observed.targets
    drawn = [pool[rng.choice(len(pool), min(count + it, len(pool)), replace=False)] for it in spare]
    rankings.append(Pairs(sources, offsets_of(np.array([len(it) for it in drawn])), np.concatenate(drawn)))

    rankings = [it.where((it.ends[0] != it.targets) & ~whole.has_link(*it.ends)) for it in rankings]
    ranks: list[Array] = [it.places for it in rankings]
    ranks[-1] += whole.size
    keys, rank = (
        np.concatenate([pack(it.lists.entry_rows, it.targets) for it in rankings]),
        np.concatenate(ranks),
    )
    order = np.lexsort((rank, keys))
    best = order[run_starts(keys[order])]
    keys = keys[best[np.lexsort((rng.random(len(best)), rank[best], keys[best] >> 32))]]
    ranked = Pairs(sources, *csr_of(keys, len(sources)))
    return ranked.where(ranked.places < count)


def _most_alike(graph: Graph, sources: Ids, count: int) -> list[Pairs]:
    """The targets whose attributes have the highest cosine to each source's, if there are attributes."""
    if (attributes := attribute_matrix(graph.nodes)) is None:
        return []
    from sklearn.preprocessing import normalize

    unit = normalize(attributes)
    columns = unit.T.tocsr()

    def best(block: slice) -> Pairs:
        cosines = unit[sources[block]] @ columns
        pairs = Pairs(sources[block], cosines.indptr.astype(np.int64), as_ids(cosines.indices))
        return top_of(Scored(pairs, cosines.data).where(graph.is_target[pairs.targets]), count).pairs

    return [Pairs.concat(map_blocks(best, cut(np.full(len(sources), graph.size), _PAIRS_PER_BLOCK)))]
