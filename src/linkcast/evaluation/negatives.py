"""The non-links that hidden links are ranked against."""

from dataclasses import replace

import numpy as np

from linkcast.arrays import (
    Ids,
    as_ids,
    csr_of,
    distinct,
    offsets_of,
    pack,
    run_starts,
)
from linkcast.errors import LinkcastError, counted
from linkcast.features.attributes import attribute_matrix
from linkcast.graph import Graph, Pairs, Scored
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


def reversed_graph(graph: Graph) -> Graph:
    """Every link turned round, so that what holds for sources can be asked of targets."""
    rows, sides = graph.rows, graph.nodes.on_target_side
    nodes = graph.nodes if sides is None else replace(graph.nodes, on_target_side=~sides)
    return replace(graph, nodes=nodes, rows=replace(rows, source=rows.target, target=rows.source))


def hard_non_links(
    whole: Graph, observed: Graph, sources: Ids, count: int, rng: np.random.Generator
) -> Pairs:
    """For each source, the `count` targets that some heuristic ranks best, none a link of `whole`.

    Random targets make up for what the heuristics do not reach. A source with fewer non-links gets them all.
    """
    close = "l3" if observed.bipartite else "resource_allocation"
    scorers = [resolve(name).fit(observed) for name in (close, "rooted_pagerank:tolerance=1e-5")]
    # A list must reach past the source's own links. In groups, so that one hub does not lengthen all.
    needed = count + 1 + whole.successors.sizes[sources]
    groups, parts = np.log2(needed / count).astype(int), []
    for group in distinct(groups):
        asked, depth = sources[groups == group], int(needed[groups == group].max())
        rankings = [top_targets(it, asked, depth, "Finding non-links").pairs for it in scorers]
        rankings += _most_alike(observed, asked, depth)
        size = min(depth, len(observed.targets))
        drawn = np.concatenate([rng.choice(observed.targets, size, replace=False) for _ in asked])
        rankings.append(Pairs(asked, np.arange(len(asked) + 1) * size, drawn))
        free = [it.where((it.ends[0] != it.targets) & ~whole.has_link(*it.ends)) for it in rankings]
        parts.append(_by_best_rank([it.where(it.places < count) for it in free], count, rng))
    return Pairs.concat(parts)


def _by_best_rank(rankings: list[Pairs], count: int, rng: np.random.Generator) -> Pairs:
    """Each source's `count` targets with the best rank in any ranking. The last ranking only fills up."""
    sources = rankings[0].sources
    keys = np.concatenate([pack(it.lists.entry_rows, it.targets) for it in rankings])
    rank = np.concatenate([it.places + count * (it is rankings[-1]) for it in rankings])
    order = np.argsort(keys)
    starts = np.flatnonzero(run_starts(keys[order]))
    best = np.minimum.reduceat(rank[order], starts) + rng.random(len(starts))
    return top_of(Scored(Pairs(sources, *csr_of(keys[order[starts]], len(sources))), -best), count).pairs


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
