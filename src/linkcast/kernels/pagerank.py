"""Rooted PageRank by local pushes (Andersen, Chung and Lang 2006)."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Floats, Ids
from linkcast.kernels import scratch
from linkcast.kernels.integers import signed
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.select import LEAST_SCORE, Barred, Best, admit, bar, close, fill_row
from linkcast.kernels.walks import Links, list_touched, push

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


class _Space(NamedTuple):
    visits: Floats
    waiting: Floats
    touched: Ids
    queue: Ids


def _space(size: int) -> _Space:
    return _Space(
        scratch.totals(size), scratch.totals(size, 1), scratch.node_list(size), scratch.node_list(size, 1)
    )


@helper
def _share(surfer: Surfer, node: int, mass: float) -> float:
    """What goes on along each unit of a node's weight: never so little that the least weight makes it 0."""
    return max((1 - surfer.restart) * mass / surfer.strength[node], 1e-160)


@helper
def _surf(surfer: Surfer, space: _Space, source: int) -> int:
    """Leave the source's score for every node in `visits`; returns how many nodes were touched.

    The source counts as visited only when the walk comes back, so the scores depend on its links alone.
    """
    links = Links(surfer.links, surfer.weights)
    visits, waiting, touched, queue = space
    count = push(links, source, _share(surfer, source, 1.0), waiting, touched, signed(0))
    least, lost = 0.0, 0.0
    while True:
        count, queued = list_touched(links, waiting, touched, count), 0
        for i in range(count):
            queue[queued] = node = touched[i]
            queued += waiting[node] > least * surfer.limit[node]
        if not queued:
            break
        least = 1.0  # the second step was taken in any case, or a hub and its neighbours would reach nobody
        for i in range(queued):
            node = signed(queue[i])
            mass, waiting[node] = waiting[node], _TOUCHED
            visits[node] += mass
            if surfer.strength[node]:
                count = push(links, node, _share(surfer, node, mass), waiting, touched, count)
            else:
                lost += (1 - surfer.restart) * mass
    # Restarting at dead ends repeats the same walk, so it only scales the result.
    scale = surfer.restart / (1 - lost)
    for i in range(count):
        node = touched[i]
        back = surfer.strength[source] / surfer.strength[node] if surfer.both_ways else 0.0
        visits[node], waiting[node] = (visits[node] + waiting[node]) * scale * (1 + back), 0
    return count


@kernel
def _score(surfer: Surfer, space: _Space, sources: Ids, targets: Csr, scores: Floats) -> None:
    for row in range(len(sources)):
        touched = _surf(surfer, space, signed(sources[row]))
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            scores[pair] = space.visits[targets.indices[pair]]
        for i in range(touched):
            space.visits[space.touched[i]] = 0


@kernel
def _top(surfer: Surfer, space: _Space, barred: Barred, sources: Ids, best: Best) -> None:
    for row in range(len(sources)):
        touched = _surf(surfer, space, signed(sources[row]))
        fill_row(barred.known, signed(sources[row]), space.visits, 0.0)
        count, floor = signed(0), LEAST_SCORE
        for i in range(touched):
            target = space.touched[i]
            score, space.visits[target] = space.visits[target], 0
            if score >= floor and barred.is_target[target]:
                count = admit(best, row, count, target, score)
                floor = bar(best, row, count, floor)
        close(best, row, count)


def score_pagerank(surfer: Surfer, sources: Ids, targets: Csr) -> Floats:
    scores = np.empty(len(targets.indices))
    _score(surfer, _space(len(surfer.limit)), sources, targets, scores)
    return scores


def top_pagerank(surfer: Surfer, barred: Barred, sources: Ids, k: int) -> tuple[Csr, Floats]:
    """Each source's `k` most visited targets, which may include itself."""
    best = Best.room(len(sources), k)
    _top(surfer, _space(len(surfer.limit)), barred, sources, best)
    return best.filled()
