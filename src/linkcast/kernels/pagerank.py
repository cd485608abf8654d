"""Rooted PageRank by local pushes (Andersen, Chung and Lang 2006)."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Floats, Ids
from linkcast.kernels import scratch
from linkcast.kernels.integers import node_index, signed, unsigned
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.select import LEAST_SCORE, Barred, Best, admit, bar, close, fill_row


class Surfer(NamedTuple):
    links: Csr
    weights: Floats
    """Empty when every link weighs 1."""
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
def _surf(surfer: Surfer, space: _Space, source: int) -> int:
    """Leave the source's score for every node in `visits`; returns how many nodes were touched.

    The source counts as visited only when the walk comes back, so the scores depend on its links alone.
    """
    indptr, indices = surfer.links
    visits, waiting, touched, queue = space
    queue[0], waiting[source] = source, 1.0
    queued, count, rounds, lost = 1, 0, 0, 0.0
    while queued:
        for i in range(queued):
            node = queue[i]
            onward, waiting[node] = (1 - surfer.restart) * waiting[node], 0
            if indptr[node] == indptr[node + 1]:
                lost += onward
                continue
            share = onward / surfer.strength[node]
            for entry in range(unsigned(indptr[node]), unsigned(indptr[node + 1])):
                end = node_index(indices[entry])
                mass = max(share * surfer.weights[entry] if len(surfer.weights) else share, 1e-300)
                touched[count] = end
                count += visits[end] == 0
                visits[end] += mass
                waiting[end] += mass
        queued, rounds = 0, rounds + 1
        for i in range(count):
            # The first two steps are always taken, or a hub and its neighbours would reach nobody.
            queue[queued] = node = touched[i]
            queued += waiting[node] > (surfer.limit[node] if rounds > 1 else 0.0)
    # Restarting at dead ends repeats the same walk, so it only scales the result.
    scale = surfer.restart / (1 - lost)
    for i in range(count):
        node = touched[i]
        back = surfer.strength[source] / surfer.strength[node] if surfer.both_ways else 0.0
        visits[node] *= scale * (1 + back)
        waiting[node] = 0
    return count


@kernel
def _score(surfer: Surfer, space: _Space, sources: Ids, targets: Csr, scores: Floats) -> None:
    for row in range(len(sources)):
        touched = _surf(surfer, space, sources[row])
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            scores[pair] = space.visits[targets.indices[pair]]
        for i in range(touched):
            space.visits[space.touched[i]] = 0


@kernel
def _top(surfer: Surfer, space: _Space, barred: Barred, sources: Ids, best: Best) -> None:
    for row in range(len(sources)):
        touched = _surf(surfer, space, sources[row])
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
