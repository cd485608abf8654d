"""Sparse matrices whose entries hold eight floats, so that one traversal weighs links in eight ways."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Csr, Ids, Mask, Offsets, Singles, offsets_of
from linkcast.kernels import scratch
from linkcast.kernels.jit import kernel
from linkcast.kernels.select import Barred, Best, admit, bar, close
from linkcast.kernels.simd import LANES, load, multiply_add, splat, store


class Lanes(NamedTuple):
    """As `Csr`, with a row of `values` per entry."""

    indptr: Offsets
    indices: Ids
    values: Singles

    @property
    def lists(self) -> Csr:
        return Csr(self.indptr, self.indices)

    def entries(self, chosen: Csr) -> "Lanes":
        """Only the entries that `chosen` lists."""
        return Lanes(chosen.indptr, self.indices.take(chosen.indices), self.values.take(chosen.indices, 0))

    def rows(self, chosen: Ids) -> "Lanes":
        return self.entries(entries_of(self.lists, chosen))


def entries_of(lists: Csr, rows: Ids) -> Csr:
    """The entries of each of these rows."""
    starts = lists.indptr[rows]
    sizes = lists.indptr[rows + 1] - starts
    indptr = offsets_of(sizes)
    return Csr(indptr, np.repeat(starts - indptr[:-1], sizes) + np.arange(indptr[-1]))


def _buffer(size: int) -> Array:
    return scratch.scratch("lanes", (size + 1) * LANES, np.float32)


@kernel
def _spread(front: Lanes, links: Lanes, slots: Ids, nodes: Ids, sums: Singles, reach: Lanes) -> None:
    for row in range(len(front.indptr) - 1):
        count = np.uint32(0)
        for step in range(front.indptr[row], front.indptr[row + 1]):
            node, mass = front.indices[step], load(front.values, step)
            for entry in range(np.uint64(links.indptr[node]), np.uint64(links.indptr[node + 1])):
                end = np.uint32(links.indices[entry])
                slot = np.uint32(slots[end])
                count = np.uint32(count + (slot == 0))
                slot = slot if slot else count
                slots[end], nodes[slot] = slot, end
                store(sums, slot, multiply_add(mass, load(links.values, entry), load(sums, slot)))
        start = reach.indptr[row]
        for i in range(count):
            reach.indices[start + i], slots[nodes[i + 1]] = nodes[i + 1], 0
            store(reach.values, start + i, load(sums, i + 1))
            store(sums, i + 1, splat(0.0))
        reach.indptr[row + 1] = start + count


def spread(front: Lanes, links: Lanes, size: int) -> Lanes:
    """The product `front @ links` in each lane, `links` having `size` columns. Rows come out unsorted."""
    work = offsets_of(links.indptr[front.indices + 1] - links.indptr[front.indices])
    room = int(np.minimum(np.diff(work[front.indptr]), size).sum())
    reach = Lanes(np.zeros_like(front.indptr), np.empty(room, np.int32), np.empty((room, LANES), np.float32))
    _spread(front, links, scratch.marks(size), scratch.node_list(size), _buffer(size), reach)
    return Lanes(reach.indptr, reach.indices[: reach.indptr[-1]], reach.values[: reach.indptr[-1]])


@kernel
def _meet(reach: Lanes, links: Lanes, targets: Csr, slots: Ids, held: Singles, found: Singles) -> None:
    for row in range(len(reach.indptr) - 1):
        start, count = reach.indptr[row], reach.indptr[row + 1] - reach.indptr[row]
        for i in range(count):
            slots[np.uint32(reach.indices[start + i])] = i + 1
            store(held, i + 1, load(reach.values, start + i))
        # Slot 0 holds zeros, so a node out of reach needs no branch.
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            target = targets.indices[pair]
            if len(links.indptr):
                total = splat(0.0)
                for entry in range(np.uint64(links.indptr[target]), np.uint64(links.indptr[target + 1])):
                    mass = load(held, slots[np.uint32(links.indices[entry])])
                    total = multiply_add(mass, load(links.values, entry), total)
                store(found, pair, total)
            else:
                store(found, pair, load(held, slots[target]))
        for i in range(count):
            slots[np.uint32(reach.indices[start + i])] = 0
            store(held, i + 1, splat(0.0))


_NO_STEP = Lanes(np.empty(0, np.int64), np.empty(0, np.int32), np.empty((0, LANES), np.float32))


def meet(reach: Lanes, targets: Csr, size: int, links: Lanes = _NO_STEP) -> Singles:
    """Each row of `reach` at its targets; with `links`, one step further, which the targets take backwards."""
    found = np.empty((len(targets.indices), LANES), np.float32)
    _meet(reach, links, targets, scratch.marks(size), _buffer(size), found)
    return found


@kernel
def _sharpen(values: Singles, rounds: Singles, others: Singles) -> None:
    zero = splat(0.0)
    for entry in range(len(values)):
        value = load(values, entry)
        for round_ in range(len(rounds)):
            value = multiply_add(value, multiply_add(value, load(rounds, round_), load(others, round_)), zero)
        store(values, entry, value)


def sharpen(values: Singles, squarings: Array) -> None:
    """Square each lane in place, that many times."""
    rounds = (np.arange(max(squarings))[:, None] < squarings).astype(np.float32)
    _sharpen(values, rounds, 1 - rounds)


@kernel
def _strongest(
    reach: Lanes, lane: int, sources: Ids, barred: Csr, is_target: Mask, slots: Ids, best: Best, places: Ids
) -> None:
    for row in range(len(sources)):
        first, last = barred.indptr[sources[row]], barred.indptr[sources[row] + 1]
        for entry in range(first, last):
            slots[barred.indices[entry]] = -1
        slots[sources[row]] = -1
        count, floor = np.int64(0), 1e-45
        for entry in range(np.uint64(reach.indptr[row]), np.uint64(reach.indptr[row + 1])):
            if reach.values[entry, lane] >= floor:
                node = reach.indices[entry]
                if slots[node] >= 0 and is_target[node]:
                    places[node] = entry
                    count = admit(best, row, count, node, np.float64(reach.values[entry, lane]))
                    floor = bar(best, row, count, floor)
        close(best, row, count)
        for place in range(best.indptr[row], best.indptr[row + 1]):
            best.nodes[place] = places[best.nodes[place]]
        for entry in range(first, last):
            slots[barred.indices[entry]] = 0
        slots[sources[row]] = 0


def strongest(reach: Lanes, lane: int, k: int, sources: Ids, barred: Barred) -> Csr:
    """The entries of each row's `k` highest positive values in a lane, best first, but for barred nodes."""
    size = len(barred.is_target)
    best = Best.room(len(sources), k, len(reach.indices))
    _strongest(reach, lane, sources, *barred, scratch.marks(size), best, scratch.node_list(size))
    return best.filled()[0]
