"""Sums over common neighbours, exactly, without walking through the largest hubs.

Most two-step walks pass through a few hubs, so each node has a bit for each hub that links to it. Mass is
pushed through a source's other neighbours, and the bits add the hubs' share to the nodes so reached. The
nodes that only hubs reach can have that share at most, so a hub's list is read only while it could still win.

Every sum is taken in one order, other nodes by number and then hubs by rank, so that a pair's score
is the same to the last bit whichever end or function asks.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from linkcast.arrays import Array, Csr, Floats, Ids, Offsets, pack, run_starts
from linkcast.kernels import scratch
from linkcast.kernels.integers import node_id, node_index, signed
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.lookup import count_common
from linkcast.kernels.prefetch import fetch_ends
from linkcast.kernels.select import LEAST_SCORE, Best, admit, bar, close, fill_row, would_admit
from linkcast.kernels.walks import LARGEST, SMALLEST, Links, list_touched, pull, push, weight_of

_MOST_HUBS = 63
_FEWEST_HUB_LINKS = 64
_ROUNDING = 1 - 1e-9


class Divisor(IntEnum):
    """What a sum is divided by, from the degrees of the two ends."""

    ONE = 0
    UNION = 1
    GEOMETRIC_MEAN = 2
    MEAN = 3
    MIN = 4
    MAX = 5
    PRODUCT = 6


class Ratio(NamedTuple):
    divisor: int
    neighbors: Csr
    sum_is_common: bool
    """Whether a sum is the number of common neighbours, which then need no counting."""


class Hubs(NamedTuple):
    """Ranked from the fewest links to the most."""

    rank: Array
    """Per node; -1 if it is no hub."""
    mass: Floats
    """Per hub, what a walk through it counts."""
    bits: Offsets
    """Per node, the hubs that link to it."""
    runs: Csr
    """The hubs' lists, cut into runs of nodes that one sum would score alike, the best run first."""
    first_run: Offsets


class TwoSteps(NamedTuple):
    forward: Links
    through: Floats
    """What a walk is multiplied by at its middle node."""
    ratio: Ratio
    hubs: Hubs


def hubs_of(forward: Links, through: Floats, ratio: Ratio) -> Hubs:
    """None where links have weights, which a bit cannot hold."""
    lists, size = forward.lists, len(through)
    nodes = np.flatnonzero((lists.sizes >= _FEWEST_HUB_LINKS) & (not len(forward.weights)))
    nodes = nodes[np.argsort(lists.sizes[nodes], kind="stable")[-_MOST_HUBS:]]
    rank, bits = np.full(size, -1, np.int8), np.zeros(size, np.int64)
    for place, node in enumerate(nodes.tolist()):
        rank[node] = place
        bits[lists.row(node)] |= 1 << place
    entries = lists.entries(nodes)
    members = lists.indices[entries.indices]
    degree = np.zeros_like(members) if ratio.divisor == Divisor.ONE else ratio.neighbors.sizes[members]
    keys = pack(entries.entry_rows, degree)
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(run_starts(keys[order]))
    runs = Csr(np.append(starts, len(order)), members[order])
    return Hubs(rank, through[nodes], bits, runs, np.searchsorted(starts, entries.indptr))


@helper
def _degree(ratio: Ratio, node: int) -> float:
    return float(ratio.neighbors.indptr[node + 1] - ratio.neighbors.indptr[node])


@helper
def _over(divisor: int, total: float, first: float, second: float, common: float) -> float:
    """Whatever the divisor, this never rises with a degree, nor falls with `total` or `common`."""
    if divisor == Divisor.ONE:
        return total
    if divisor == Divisor.UNION:
        return total / (first + second - common)
    if divisor == Divisor.GEOMETRIC_MEAN:
        return total / (first * second) ** 0.5
    if divisor == Divisor.MEAN:
        return 2 * total / (first + second)
    if divisor == Divisor.MIN:
        return total / min(first, second)
    return total / (max(first, second) if divisor == Divisor.MAX else first * second)


@helper
def _divided(ratio: Ratio, source: int, target: int, total: float) -> float:
    if ratio.divisor == Divisor.ONE or total == 0:
        return total
    common = total
    if ratio.divisor == Divisor.UNION and not ratio.sum_is_common:
        common = count_common(ratio.neighbors, source, target)
    return _over(ratio.divisor, total, _degree(ratio, source), _degree(ratio, target), common)


@helper
def _with_hubs(total: float, mass: Floats, bits: int) -> float:
    while bits:
        total += mass[trailing_zeros(bits)]
        bits &= bits - 1
    return total


@helper
def _first_step(through: float, weights: Floats, entry: int) -> float:
    return min(max(through * weights[entry], SMALLEST), LARGEST) if len(weights) else through


@kernel
def _score(
    walks: TwoSteps, backward: Links, mass: Floats, sources: Ids, targets: Csr, scores: Floats
) -> None:
    (indptr, indices), weights = walks.forward
    hubs = walks.hubs
    for row in range(len(sources)):
        source, skipped = signed(sources[row]), signed(0)
        start, stop = indptr[source], indptr[source + 1]
        for entry in range(start, stop):
            node = indices[entry]
            if hubs.rank[node] < 0:
                mass[node] = _first_step(walks.through[node], weights, entry)
            else:
                skipped |= 1 << hubs.rank[node]
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            target, total = signed(targets.indices[pair]), 0.0
            if backward.lists.indptr[target + 1] - backward.lists.indptr[target] > 16 * (stop - start):
                for entry in range(start, stop):  # a long list: search it for the source's few neighbours
                    if mass[indices[entry]]:
                        total += mass[indices[entry]] * weight_of(backward, target, indices[entry])
            else:
                total = pull(backward, target, mass)
            total = _with_hubs(total, hubs.mass, skipped & hubs.bits[target])
            scores[pair] = _divided(walks.ratio, source, target, total)
        fill_row(walks.forward.lists, source, mass, 0.0)


@kernel
def _top(walks: TwoSteps, totals: Floats, touched: Ids, sources: Ids, best: Best) -> None:
    (indptr, indices), weights = walks.forward
    ratio, hubs = walks.ratio, walks.hubs
    for row in range(len(sources)):
        source, skipped, reached = signed(sources[row]), signed(0), signed(0)
        for entry in range(indptr[source], indptr[source + 1]):
            fetch_ends(indptr, indices, indices, entry, totals)
            node = signed(indices[entry])
            if hubs.rank[node] < 0:
                mass = _first_step(walks.through[node], weights, entry)
                reached = push(walks.forward, node, mass, totals, touched, reached)
            else:
                skipped |= 1 << hubs.rank[node]
        reached = list_touched(walks.forward, totals, touched, reached)
        totals[source] = 0
        fill_row(walks.forward.lists, source, totals, 0.0)

        degree, spare = _degree(ratio, source), _with_hubs(0.0, hubs.mass, skipped)
        least_divisor = _ROUNDING / _over(ratio.divisor, 1.0, degree, 1.0, 1.0)
        count, floor, needed = signed(0), LEAST_SCORE, LEAST_SCORE
        for i in range(reached):
            target = node_index(touched[i])
            total, totals[target] = totals[target], 0
            if total >= needed:
                total = _with_hubs(total, hubs.mass, skipped & hubs.bits[target])
                score = _divided(ratio, source, signed(target), total)
                if score >= floor:
                    count = admit(best, row, count, node_id(target), score)
                    floor = bar(best, row, count, floor)
                    needed = max(floor * least_divisor - spare, LEAST_SCORE)

        if spare >= floor * least_divisor and skipped:
            # A total of 1 now marks a node not to offer. One that lost above would only lose again.
            touched[0], reached = source, signed(1)
            for place in range(count):
                touched[reached] = best.nodes[best.indptr[row] + place]
                reached += 1
            for i in range(reached):
                totals[touched[i]] = 1
            fill_row(walks.forward.lists, source, totals, 1.0)
            unread = skipped
            while unread:
                hub, most = trailing_zeros(unread), _with_hubs(0.0, hubs.mass, unread)
                unread &= unread - 1
                for run in range(hubs.first_run[hub], hubs.first_run[hub + 1]):
                    other = _degree(ratio, signed(hubs.runs.indices[hubs.runs.indptr[run]]))
                    common = most if ratio.sum_is_common else min(degree, other)
                    bound = _over(ratio.divisor, most, degree, other, common)
                    if bound < bar(best, row, count, 0.0):
                        break
                    for entry in range(hubs.runs.indptr[run], hubs.runs.indptr[run + 1]):
                        member = hubs.runs.indices[entry]
                        if not would_admit(best, row, count, member, bound):
                            break
                        if not totals[member]:
                            totals[member], touched[reached] = 1, member
                            reached += 1
                            total = _with_hubs(0.0, hubs.mass, skipped & hubs.bits[member])
                            score = _divided(ratio, source, signed(member), total)
                            count = admit(best, row, count, member, score)
            for i in range(reached):
                totals[touched[i]] = 0
            fill_row(walks.forward.lists, source, totals, 0.0)
        close(best, row, count)


def score_two_steps(walks: TwoSteps, backward: Links, sources: Ids, targets: Csr) -> Floats:
    scores = np.empty(len(targets.indices))
    _score(walks, backward, scratch.totals(len(walks.through)), sources, targets, scores)
    return scores


def top_two_steps(walks: TwoSteps, sources: Ids, k: int) -> tuple[Csr, Floats]:
    """Each source's `k` best targets among those two steps away."""
    best, size = Best.room(len(sources), k), len(walks.through)
    _top(walks, scratch.totals(size), scratch.node_list(size), sources, best)
    return best.filled()
