"""Sums over walks of a few steps: common neighbours and its relatives, L3 and Katz.

Mass is pushed from the source for all steps but the last. For given pairs the target then pulls it
from its neighbours; for the top k it is pushed once more, and the best totals are kept.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Floats, Ids, Offsets
from linkcast.kernels import scratch
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.lookup import count_common, find
from linkcast.kernels.select import Barred, Best, admit, bar, clear_barred, close

# Masses and weights stay within these bounds, so that their products neither vanish nor overflow.
SMALLEST, LARGEST = 1e-140, 1e140


class Divisor(IntEnum):
    """What a sum is divided by, from the degrees of the two ends."""

    ONE = 0
    UNION = 1
    GEOMETRIC_MEAN = 2
    MEAN = 3
    MIN = 4
    MAX = 5
    PRODUCT = 6


class Walks(NamedTuple):
    forward: Csr
    backward: Csr
    forward_weights: Floats
    """Empty when every link weighs 1, as is `backward_weights`."""
    backward_weights: Floats
    through: Floats
    """What a walk is multiplied by at each node between its ends."""
    length: int
    shorter: float
    """If not 0, shorter walks count too, and every walk is multiplied by this."""
    divisor: int
    neighbors: Csr
    degree: Offsets
    sum_is_common: bool
    """Whether a sum is the number of common neighbours, which then need no counting."""


class _Space(NamedTuple):
    mass: Floats
    front: Ids
    totals: Floats
    touched: Ids


def _space(walks: Walks) -> _Space:
    size = len(walks.degree)
    return _Space(
        scratch.totals(size), scratch.node_list(size), scratch.totals(size, 1), scratch.node_list(size, 1)
    )


@helper
def _push(walks: Walks, space: _Space, front: int) -> int:
    """Add the front's mass to its successors' totals; returns how many were touched."""
    indptr, indices = walks.forward
    weights, totals, touched = walks.forward_weights, space.totals, space.touched
    count = np.uint64(0)
    for i in range(front):
        node = space.front[i]
        mass = space.mass[node]
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            end = np.uint32(indices[entry])
            total = totals[end]
            # Writing always and counting only new nodes avoids a branch that cannot be predicted.
            touched[count] = end
            count += np.uint64(total == 0)
            totals[end] = total + (mass * weights[entry] if len(weights) else mass)
    return int(np.int64(count))


@helper
def _clear(space: _Space, front: int) -> None:
    for i in range(front):
        space.mass[space.front[i]] = 0


@helper
def _advance(walks: Walks, space: _Space, source: int) -> int:
    """Leave in `mass` the walks that lack only their last step; returns the size of their front."""
    space.front[0], space.mass[source], front = source, walks.shorter or 1.0, np.int64(1)
    for _ in range(walks.length - 1):
        touched = _push(walks, space, front)
        _clear(space, front)
        for i in range(touched):
            space.front[i] = node = space.touched[i]
            space.mass[node] = min(max(space.totals[node] * walks.through[node], SMALLEST), LARGEST)
            space.totals[node] = 0
        front = touched
        if walks.shorter:
            space.front[front] = source
            front += space.mass[source] == 0
            space.mass[source] += walks.shorter
    return int(front)


@helper
def _pull(walks: Walks, space: _Space, front: int, target: int) -> float:
    indptr, indices = walks.backward
    weights, start, stop = walks.backward_weights, indptr[target], indptr[target + 1]
    total = 0.0
    if walks.length == 2 and not walks.shorter and stop - start > 16 * front:
        # A hub: search it for the few nodes of the front, which are in the same order.
        for i in range(front):
            place = find(indices, start, stop, space.front[i])
            if place >= 0:
                total += space.mass[space.front[i]] * (weights[place] if len(weights) else 1.0)
        return total
    for entry in range(np.uint64(start), np.uint64(stop)):
        mass = space.mass[np.uint32(indices[entry])]
        total += mass * weights[entry] if len(weights) else mass
    return total


@helper
def _divided(walks: Walks, source: int, target: int, total: float) -> float:
    if walks.divisor == Divisor.ONE or total == 0:
        return total
    first, second = float(walks.degree[source]), float(walks.degree[target])
    if walks.divisor == Divisor.UNION:
        common = total if walks.sum_is_common else count_common(walks.neighbors, source, target)
        return total / (first + second - common)
    if walks.divisor == Divisor.GEOMETRIC_MEAN:
        return total / (first * second) ** 0.5
    if walks.divisor == Divisor.MEAN:
        return 2 * total / (first + second)
    if walks.divisor == Divisor.MIN:
        return total / min(first, second)
    return total / (max(first, second) if walks.divisor == Divisor.MAX else first * second)


@kernel
def _score(walks: Walks, space: _Space, sources: Ids, targets: Csr, scores: Floats) -> None:
    for row in range(len(sources)):
        source = np.int64(sources[row])
        front = _advance(walks, space, source)
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            target = np.int64(targets.indices[pair])
            scores[pair] = _divided(walks, source, target, _pull(walks, space, front, target))
        _clear(space, front)


@kernel
def _top(walks: Walks, space: _Space, barred: Barred, sources: Ids, best: Best) -> None:
    for row in range(len(sources)):
        source = np.int64(sources[row])
        front = _advance(walks, space, source)
        touched = _push(walks, space, front)
        clear_barred(barred, source, space.totals)
        count, floor = np.int64(0), 5e-324
        for i in range(touched):
            target = np.uint32(space.touched[i])
            total, space.totals[target] = space.totals[target], 0
            # No divisor is under 1, so a low total needs no dividing.
            if total >= floor and barred.is_target[target]:
                score = _divided(walks, source, np.int64(target), total)
                if score >= floor:
                    count = admit(best, row, count, np.int32(target), score)
                    floor = bar(best, row, count, floor)
        if walks.length > 2 or walks.shorter:
            # Pushing adds in another order than pulling: give the winners the very scores that `_score` would.
            for place in range(count):
                winner = best.nodes[best.indptr[row] + place]
                admit(best, row, place, winner, _pull(walks, space, front, np.int64(winner)))
        close(best, row, count)
        _clear(space, front)


def score_walks(walks: Walks, sources: Ids, targets: Csr) -> Floats:
    scores = np.empty(len(targets.indices))
    _score(walks, _space(walks), sources, targets, scores)
    return scores


def top_walks(walks: Walks, barred: Barred, sources: Ids, k: int) -> tuple[Csr, Floats]:
    """Each source's `k` best targets among those that a walk reaches."""
    best = Best.room(len(sources), k)
    _top(walks, _space(walks), barred, sources, best)
    return best.filled()
