"""What lies two steps from each source, summed up at once instead of being kept as a `Reach`."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Ids, Singles
from linkcast.kernels import scratch
from linkcast.kernels.integers import node_index, signed, unsigned
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.lanes import Reach, Step, lane_sums, push_row
from linkcast.kernels.select import Barred, Best, admit, bar, close
from linkcast.kernels.simd import LANES, splat, store

_COUNT, _OFFER, _FIRST_LIKENESS = range(3)
_LEAST = 1e-45


class Surroundings(NamedTuple):
    common: Ids
    """For each first step, lane 0 at the node that it led to."""
    reach: Ids
    """For each source, how many nodes are two steps away."""
    offer: Singles
    """For each source, the most that lane 1 holds at a legal target."""
    peers: tuple[Best, ...]
    """For each lane from 2 on, the other nodes that are highest in it."""


@helper
def _pick_peers(
    best: Best, row: int, lane: int, norms: Singles, reached: int, nodes: Ids, sums: Singles
) -> None:
    count, floor = signed(0), _LEAST
    # In a loop without branches, the lookups need not wait for one another.
    for slot in range(unsigned(1), unsigned(reached + 1)):
        sums[slot, lane] *= norms[node_index(nodes[slot])]
    for slot in range(unsigned(1), unsigned(reached + 1)):
        if sums[slot, lane] >= floor:
            count = admit(best, row, count, nodes[slot], np.float64(sums[slot, lane]))
            floor = bar(best, row, count, floor)
    close(best, row, count)


@kernel
def _survey(
    sources: Ids,
    one: Reach,
    step: Step,
    barred: Barred,
    norms: Singles,
    slots: Ids,
    nodes: Ids,
    sums: Singles,
    found: Surroundings,
) -> None:
    zero, known = splat(0.0), barred.known
    for row in range(len(sources)):
        source, reached = sources[row], signed(push_row(one, row, step, slots, nodes, sums))
        found.reach[row] = reached
        for entry in range(one.indptr[row], one.indptr[row + 1]):
            found.common[entry] = sums[slots[one.indices[entry]], _COUNT]
        store(sums, slots[source], zero)
        for at in range(len(norms)):
            _pick_peers(found.peers[at], row, _FIRST_LIKENESS + at, norms[at], reached, nodes, sums)
        for entry in range(known.indptr[source], known.indptr[source + 1]):
            sums[slots[known.indices[entry]], _OFFER] = 0
        offer = np.float32(0)
        for slot in range(unsigned(1), unsigned(reached + 1)):
            if sums[slot, _OFFER] > offer and barred.is_target[nodes[slot]]:
                offer = sums[slot, _OFFER]
            slots[node_index(nodes[slot])] = 0
            store(sums, slot, zero)
        found.offer[row] = offer


def surroundings(
    sources: Ids, one: Reach, step: Step, barred: Barred, norms: Singles, k: int
) -> Surroundings:
    """One more step from `one`. `norms` has one or two rows, each a factor per node for a lane of peers."""
    size, rows = len(barred.is_target), len(sources)
    peers = tuple(Best.room(rows, k * (at < len(norms))) for at in range(2))
    found = Surroundings(
        np.empty(len(one.indices), np.int32), np.empty(rows, np.int32), np.empty(rows, np.float32), peers
    )
    room = scratch.marks(size), scratch.node_list(size), lane_sums(size).reshape(-1, LANES)
    _survey(sources, one, step, barred, norms, *room, found)
    return found._replace(peers=peers[: len(norms)])
