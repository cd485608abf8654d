"""Rooted PageRank by local pushes (Andersen, Chung and Lang 2006)."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Floats, Ids, Mask
from linkcast.kernels.giants import Giants, choose, giant_nodes, part, row_of
from linkcast.kernels.integers import signed
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.select import Barred, Best, close
from linkcast.kernels.walks import Links, list_touched, push, work_arrays

# Stands for no mass, since `push` takes a node with none for a new one.
_TOUCHED = 1e-300


class Surfer(NamedTuple):
    links: Csr
    weights: Floats
    """Empty when every link weighs 1; else none is below `walks.SMALLEST`."""
    strength: Floats
    """The summed weight of each node's links."""
    limit: Floats
    """A node passes its mass on once it holds more than this."""
    restart: float
    both_ways: bool
    """Add the walk from the target, which on an undirected graph follows from the source's."""
    giants: Giants
    """Each has two columns: its links' weights, and those over the strength of their far ends."""
    pressure: Floats
    """Per giant, the largest part of a node's limit that a share of 1 fills."""

    @classmethod
    def of(
        cls, links: Csr, weights: Floats, is_target: Mask, restart: float, tolerance: float, both_ways: bool
    ) -> "Surfer":
        sizes, nodes = links.sizes, giant_nodes(links, 2)
        strength = np.bincount(links.entry_rows, weights, len(sizes)) if len(weights) else sizes
        limit, rows = tolerance * np.maximum(sizes, 1), [row_of(links, weights, node) for node in nodes]
        columns = [it for row in rows for it in (row, row / np.where(strength > 0, strength, 1))]
        pressure = np.array([(row / limit).max() for row in rows], float)
        giants = Giants.of(nodes, columns, is_target)
        return cls(links, weights, strength.astype(float), limit, float(restart), both_ways, giants, pressure)


class _Space(NamedTuple):
    visits: Floats
    waiting: Floats
    touched: Ids
    queue: Ids
    shares: Floats


def _space(surfer: Surfer) -> _Space:
    return _Space(*work_arrays(surfer.giants))


@helper
def _share(surfer: Surfer, node: int, mass: float) -> float:
    """What goes on along each unit of a node's weight: never so little that the least weight makes it 0."""
    return max((1 - surfer.restart) * mass / surfer.strength[node], 1e-160)


@helper
def _surf(surfer: Surfer, space: _Space, source: int) -> int:
    """Leave the touched nodes' scores in `visits`, and return how many. The others' follow from `shares`.

    The source counts as visited only when the walk comes back, so the scores depend on its links alone.
    A giant among its neighbours keeps its mass as a share, if that alone would make no node pass mass on,
    and a node takes its part when the walk first touches it.
    """
    links, giants = Links(surfer.links, surfer.weights), surfer.giants
    visits, waiting, touched, queue, shares = space
    for column in range(len(shares)):
        shares[column] = 0
    count = push(links, source, _share(surfer, source, 1.0), waiting, touched, signed(0))
    rounds, lost, pressure = 0, 0.0, 0.0
    while True:
        count, queued = list_touched(links, waiting, touched, count), 0
        for i in range(count if pressure else 0):
            node = signed(touched[i])
            if rounds == 1 or not visits[node]:
                waiting[node] += part(giants.table, node, shares)
                visits[node] += _TOUCHED
        # The second step is taken in any case, or a hub and its neighbours would reach nobody.
        least = 1.0 if rounds else 0.0
        for i in range(count):
            queue[queued] = touched[i]
            queued += waiting[touched[i]] > least * surfer.limit[touched[i]]
        if not queued:
            break
        for i in range(queued):
            node = signed(queue[i])
            mass, waiting[node] = waiting[node], _TOUCHED
            visits[node] += mass
            if not surfer.strength[node]:
                lost += (1 - surfer.restart) * mass
                continue
            share, rank = _share(surfer, node, mass), -1 if rounds else giants.rank[node]
            if rank >= 0 and pressure + share * surfer.pressure[rank] <= 1:
                shares[2 * rank] = share
                pressure += share * surfer.pressure[rank]
            else:
                count = push(links, node, share, waiting, touched, count)
        rounds += 1
    # Restarting at dead ends repeats the same walk, so it only scales the result.
    scale = surfer.restart / (1 - lost)
    for i in range(count):
        node = signed(touched[i])
        back = surfer.strength[source] / surfer.strength[node] if surfer.both_ways else 0.0
        visits[node], waiting[node] = (visits[node] + waiting[node]) * scale * (1 + back), 0
    for column in range(0, len(shares), 2):
        shares[column] *= scale
        shares[column + 1] = shares[column] * surfer.strength[source] * surfer.both_ways
    return count


@kernel
def _score(surfer: Surfer, space: _Space, sources: Ids, targets: Csr, scores: Floats) -> None:
    for row in range(len(sources)):
        touched = _surf(surfer, space, signed(sources[row]))
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            target = signed(targets.indices[pair])
            scores[pair] = space.visits[target] or part(surfer.giants.table, target, space.shares)
        for i in range(touched):
            space.visits[space.touched[i]] = 0


@kernel
def _top(surfer: Surfer, space: _Space, barred: Barred, sources: Ids, best: Best) -> None:
    visits, _, touched, _, shares = space
    for row in range(len(sources)):
        source = signed(sources[row])
        reached = _surf(surfer, space, source)
        close(best, row, choose(surfer.giants, shares, visits, touched, reached, barred, source, best, row))


def score_pagerank(surfer: Surfer, sources: Ids, targets: Csr) -> Floats:
    scores = np.empty(len(targets.indices))
    _score(surfer, _space(surfer), sources, targets, scores)
    return scores


def top_pagerank(surfer: Surfer, barred: Barred, sources: Ids, k: int) -> tuple[Csr, Floats]:
    """Each source's `k` most visited targets, which may include itself."""
    best = Best.room(len(sources), k)
    _top(surfer, _space(surfer), barred, sources, best)
    return best.filled()
