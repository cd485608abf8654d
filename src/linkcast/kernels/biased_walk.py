"""A restarting walk with learned step chances, by local pushes, and its adjoint.

The pushes are recorded. Running through them backwards once gives the slope of a loss in every step's
chance, at the cost of the walk itself, however many weights stand behind those chances.
"""

import math
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Floats, Ids
from linkcast.kernels import scratch
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.pairwise import RankingLoss, add_loss


class Walk(NamedTuple):
    links: Csr
    chances: Floats
    """For each entry, the chance of taking it rather than another link or a restart."""
    limit: Floats
    """A node passes its mass on once it holds more than this."""
    most_pushes: int

    @classmethod
    def of(cls, links: Csr, chances: Floats, restart: float, tolerance: float) -> "Walk":
        size = len(links.indptr)
        # A push ends the walk of `restart` of its mass, and a sweep over all nodes that of all the mass.
        pushes = min(1 / tolerance, size * (2 - math.log(tolerance))) / restart
        return cls(links, chances, tolerance * np.maximum(links.sizes, 1), int(pushes) + 2 * size)


class _Space(NamedTuple):
    visits: Floats
    waiting: Floats
    touched: Ids
    pushed: Ids
    masses: Floats


def _space(walk: Walk) -> _Space:
    size = len(walk.limit)
    tape = scratch.scratch("pushed", walk.most_pushes + 1, np.int32)
    masses = scratch.scratch("masses", walk.most_pushes + 1, np.float64)
    return _Space(scratch.totals(size), scratch.totals(size, 1), scratch.node_list(size), tape, masses)


@helper
def _push(walk: Walk, space: _Space, source: int) -> tuple[int, int, int, int]:
    """Leave the walk's visits in `space`, and no mass waiting.

    Returns the number of pushes and of touched nodes, and the range of those that are two steps away.
    """
    indptr, indices = walk.links
    visits, waiting, touched, pushed, masses = space
    degree = indptr[source + 1] - indptr[source]
    visits[source] = waiting[source] = 1.0
    touched[0] = pushed[0] = source
    head, tail, count, within_two = 0, 1, 1, 1
    while head < tail:
        node = pushed[head]
        masses[head] = mass = waiting[node]
        waiting[node] = 0
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            end = np.uint32(indices[entry])
            passed, before = max(mass * walk.chances[entry], 1e-300), waiting[end]
            # The source's neighbours always push, so that every candidate is reached.
            limit = walk.limit[end] if head else 0.0
            touched[count] = pushed[tail] = end
            count += visits[end] == 0
            tail = min(tail + ((before <= limit) & (before + passed > limit)), walk.most_pushes)
            visits[end] += passed
            waiting[end] = before + passed
        if head == degree:
            within_two = count
        head += 1
    for i in range(count):
        waiting[touched[i]] = 0
    return tail, count, 1 + degree, within_two


@helper
def _share_out(space: _Space, start: int, stop: int, targets: Csr, row: int, shares: Floats) -> float:
    """Give a row's targets their visits over those of a range of touched nodes, and return the latter."""
    total = 0.0
    for i in range(start, stop):
        total += space.visits[space.touched[i]]
    total = total if total > 0 else 1.0
    for pair in range(targets.indptr[row], targets.indptr[row + 1]):
        shares[pair] = space.visits[targets.indices[pair]] / total
    return total


@kernel
def _shares(walk: Walk, space: _Space, sources: Ids, targets: Csr, shares: Floats) -> None:
    for row in range(len(sources)):
        _, count, start, stop = _push(walk, space, sources[row])
        _share_out(space, start, stop, targets, row, shares)
        for i in range(count):
            space.visits[space.touched[i]] = 0


@kernel
def _learn(
    walk: Walk, space: _Space, sources: Ids, targets: Csr, terms: RankingLoss, room: Floats, by_chance: Floats
) -> float:
    shares, by_share, loss = room[0], room[1], 0.0
    indptr, indices = walk.links
    # Once the walk is over, its two arrays hold the loss's slopes in a visit, and in that plus a wait.
    by_visit, by_arrival, touched, pushed, masses = space
    for row in range(len(sources)):
        pushes, count, start, stop = _push(walk, space, sources[row])
        total, by_total = _share_out(space, start, stop, targets, row, shares), 0.0
        loss = add_loss(terms, row, shares, by_share, loss)
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            by_total -= by_share[pair] * space.visits[targets.indices[pair]] / (total * total)
        for i in range(count):
            by_visit[touched[i]] = by_total if start <= i < stop else 0.0
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            by_visit[targets.indices[pair]] += by_share[pair] / total
        for i in range(count):
            by_arrival[touched[i]] = by_visit[touched[i]]
        for push in range(pushes - 1, -1, -1):
            node, by_mass = pushed[push], 0.0
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                slope = by_arrival[np.uint32(indices[entry])]
                by_chance[entry] += masses[push] * slope
                by_mass += walk.chances[entry] * slope
            by_arrival[node] = by_visit[node] + by_mass
        for i in range(count):
            by_visit[touched[i]] = by_arrival[touched[i]] = 0
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            by_visit[targets.indices[pair]] = 0
    return loss


def visit_shares(walk: Walk, sources: Ids, targets: Csr) -> Floats:
    """Each target's visits over those of all the nodes exactly two steps from its source."""
    shares = np.empty(len(targets.indices))
    _shares(walk, _space(walk), sources, targets, shares)
    return shares


def loss_and_slopes(walk: Walk, sources: Ids, targets: Csr, terms: RankingLoss) -> tuple[float, Floats]:
    """The loss of `visit_shares`, and its slope in each of `walk.chances`, from one walk per source."""
    room, by_chance = np.zeros((2, len(targets.indices))), np.zeros(len(walk.chances))
    return _learn(walk, _space(walk), sources, targets, terms, room, by_chance), by_chance
