"""Sums over walks of a few steps: L3 and Katz.

Mass is pushed from the source for all steps but the last. For given pairs the target then pulls it
from its neighbours; for the top k it is pushed once more, and the best totals are kept. Mass that
reaches one of the `giants` goes no further, since their table tells where it would end.
"""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Floats, Ids
from linkcast.kernels import scratch
from linkcast.kernels.giants import Giants, any_left, choose, part
from linkcast.kernels.integers import node_index, signed, unsigned
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.lookup import find
from linkcast.kernels.select import Barred, Best, admit, close

# Masses and weights stay within these bounds, so that their products neither vanish nor overflow.
SMALLEST, LARGEST = 1e-140, 1e140
_FLOOD = 8
"""A walk is a flood once it has touched one node in so many."""
_SEARCH_RATIO = 32
"""A giant's list is searched, not read, where it is so many times longer than the front."""


class Links(NamedTuple):
    lists: Csr
    weights: Floats
    """Empty when every link weighs 1."""


class Walks(NamedTuple):
    forward: Links
    through: Floats
    """What a walk is multiplied by at each node between its ends."""
    length: int
    shorter: float
    """If not 0, shorter walks count too, and every walk is multiplied by this."""
    giants: Giants
    """Each has a column for its walks of one step, then for those of two, and so on."""
    giant_size: int


class _Space(NamedTuple):
    mass: Floats
    totals: Floats
    front: Ids
    touched: Ids
    shares: Floats


def work_arrays(giants: Giants) -> tuple[Floats, Floats, Ids, Ids, Floats]:
    """Two totals and two lists of nodes, and room for the giants' shares."""
    size, shares = giants.table.shape
    totals = scratch.totals(size), scratch.totals(size, 1)
    return *totals, scratch.node_list(size), scratch.node_list(size, 1), np.zeros(shares)


def _space(walks: Walks) -> _Space:
    return _Space(*work_arrays(walks.giants))


@helper
def push(links: Links, node: int, mass: float, totals: Floats, touched: Ids, count: int) -> int:
    """Add mass to the totals along a node's links. `touched` lists `count` nodes; returns how many now.

    In a flood the listing stops, since it is cheaper for `list_touched` to look at every node afterwards.
    """
    (indptr, indices), weights = links
    entries = range(unsigned(indptr[node]), unsigned(indptr[node + 1]))
    if _FLOOD * count > len(indptr):
        for entry in entries:
            totals[node_index(indices[entry])] += mass * weights[entry] if len(weights) else mass
        return count
    listed = unsigned(count)
    for entry in entries:
        end = node_index(indices[entry])
        total = totals[end]
        # Writing always and counting only new nodes avoids a branch that cannot be predicted.
        touched[listed] = end
        listed += unsigned(total == 0)
        totals[end] = total + (mass * weights[entry] if len(weights) else mass)
    return signed(listed)


@helper
def list_touched(links: Links, totals: Floats, touched: Ids, count: int) -> int:
    """Complete the list after the last `push`."""
    if _FLOOD * count > len(links.lists.indptr):
        count = 0
        for node in range(len(links.lists.indptr) - 1):
            touched[count] = node
            count += totals[node] != 0
    return count


@helper
def pull(links: Links, node: int, mass: Floats) -> float:
    """The sum of the masses along a node's links."""
    (indptr, indices), weights = links
    total = 0.0
    for entry in range(unsigned(indptr[node]), unsigned(indptr[node + 1])):
        carried = mass[node_index(indices[entry])]
        total += carried * weights[entry] if len(weights) else carried
    return total


@helper
def weight_of(links: Links, node: int, end: int) -> float:
    """0 where there is no such link."""
    (indptr, indices), weights = links
    entry = find(indices, indptr[node], indptr[node + 1], end)
    return 0.0 if entry < 0 else weights[entry] if len(weights) else 1.0


@helper
def _advance(walks: Walks, space: _Space, source: int) -> int:
    """Leave in `mass` the walks that lack only their last step; returns the size of their front."""
    mass, totals, nodes, touched, shares = space
    for column in range(len(shares)):
        shares[column] = 0
    front = signed(0)
    for step in range(walks.length - 1):
        count = signed(0)
        if step == 0 or walks.shorter:
            count = push(walks.forward, source, walks.shorter or 1.0, totals, touched, count)
        for i in range(front):
            node = signed(nodes[i])
            count, mass[node] = push(walks.forward, node, mass[node], totals, touched, count), 0
        front = signed(0)
        for i in range(list_touched(walks.forward, totals, touched, count)):
            node = signed(touched[i])
            held, totals[node] = min(max(totals[node] * walks.through[node], SMALLEST), LARGEST), 0
            if len(shares) and walks.giants.rank[node] >= 0:
                shares[(walks.giants.rank[node] + 1) * (walks.length - 1) - 1 - step] = held
            else:
                mass[node], nodes[front] = held, node
                front += 1
    return front


@helper
def _finish(walks: Walks, backward: Links, space: _Space, front: int, target: int) -> float:
    """The sum of the walks that the last step takes to a target."""
    total = 0.0
    arriving = backward.lists.indptr[target + 1] - backward.lists.indptr[target]
    if arriving >= walks.giant_size and arriving > _SEARCH_RATIO * front:
        for i in range(front):
            total += space.mass[space.front[i]] * weight_of(backward, target, space.front[i])
    else:
        total = pull(backward, target, space.mass)
    return total + part(walks.giants.table, target, space.shares)


@kernel
def _score(walks: Walks, backward: Links, space: _Space, sources: Ids, targets: Csr, scores: Floats) -> None:
    for row in range(len(sources)):
        source = signed(sources[row])
        front = _advance(walks, space, source)
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            scores[pair] = _finish(walks, backward, space, front, signed(targets.indices[pair]))
            if walks.shorter:
                scores[pair] += walks.shorter * weight_of(walks.forward, source, targets.indices[pair])
        for i in range(front):
            space.mass[space.front[i]] = 0


@kernel
def _top(walks: Walks, backward: Links, space: _Space, barred: Barred, sources: Ids, best: Best) -> None:
    mass, totals, nodes, touched, shares = space
    for row in range(len(sources)):
        source = signed(sources[row])
        front, reached = _advance(walks, space, source), signed(0)
        for i in range(front):
            reached = push(walks.forward, signed(nodes[i]), mass[nodes[i]], totals, touched, reached)
        reached = list_touched(walks.forward, totals, touched, reached)
        for i in range(reached if any_left(shares) else 0):
            totals[touched[i]] += part(walks.giants.table, signed(touched[i]), shares)
        count = choose(walks.giants, shares, totals, touched, reached, barred, source, best, row)
        # Pushing adds in another order than pulling: give the winners the very scores that `_score` would.
        for place in range(count):
            winner = best.nodes[best.indptr[row] + place]
            admit(best, row, place, winner, _finish(walks, backward, space, front, signed(winner)))
        close(best, row, count)
        for i in range(front):
            mass[nodes[i]] = 0


@kernel
def _last_masses(walks: Walks, space: _Space, sources: Ids, masses: Floats) -> None:
    for row in range(len(sources)):
        for i in range(_advance(walks, space, signed(sources[row]))):
            node = space.front[i]
            masses[row, node], space.mass[node] = space.mass[node], 0


def last_masses(walks: Walks, sources: Ids) -> Floats:
    """For each source and every node, the walks that end there and lack only their last step."""
    masses = np.zeros((len(sources), len(walks.through)))
    _last_masses(walks, _space(walks), sources, masses)
    return masses


def score_walks(walks: Walks, backward: Links, sources: Ids, targets: Csr) -> Floats:
    scores = np.empty(len(targets.indices))
    _score(walks, backward, _space(walks), sources, targets, scores)
    return scores


def top_walks(walks: Walks, backward: Links, barred: Barred, sources: Ids, k: int) -> tuple[Csr, Floats]:
    """Each source's `k` best targets among those that a walk reaches, which may include itself."""
    best = Best.room(len(sources), k)
    _top(walks, backward, _space(walks), barred, sources, best)
    return best.filled()
