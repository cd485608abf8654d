"""Walks that carry eight masses at once, so that one traversal weighs links in eight ways.

A link holds one byte that picks its eight weights from a palette, which keeps a step at five bytes a link.
"""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Csr, Ids, Mask, Offsets, Singles, offsets_of
from linkcast.kernels import scratch
from linkcast.kernels.integers import signed
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.prefetch import fetch_ends, fetch_lists, prefetch
from linkcast.kernels.select import Barred, Best, admit, bar, close
from linkcast.kernels.simd import LANES, load, multiply_add, splat, store


class Reach(NamedTuple):
    """A row per source of the nodes that it reaches, in no order, with eight masses for each."""

    indptr: Offsets
    indices: Ids
    masses: Singles

    @classmethod
    def start(cls, sources: Ids) -> "Reach":
        return cls(np.arange(len(sources) + 1), sources, np.ones((len(sources), LANES), np.float32))

    @property
    def lists(self) -> Csr:
        return Csr(self.indptr, self.indices)

    def only(self, entries: Csr) -> "Reach":
        return Reach(entries.indptr, self.indices.take(entries.indices), self.masses.take(entries.indices, 0))


class Step(NamedTuple):
    """Mass that leaves node x by a link of shade s is multiplied by `leaving[x] * palette[s]`."""

    indptr: Offsets
    indices: Ids
    shades: Array
    palette: Singles
    leaving: Singles
    """A row per node, or a single row for all."""


def lane_sums(size: int) -> Singles:
    """Eight zeros for each node, after eight that stay zero. Leave them as you found them."""
    return scratch.scratch("lanes", (size + 1) * LANES, np.float32)


@helper
def _fetch_weights(step: Step, nodes: Ids, at: int) -> None:
    node = nodes[min(at + 4, len(nodes) - 1)]
    prefetch(step.leaving, node * LANES * (len(step.leaving) > 1))
    prefetch(step.shades, step.indptr[node])


@helper
def push_row(front: Reach, row: int, step: Step, slots: Ids, nodes: Ids, sums: Singles) -> int:
    """Take a row one step on, and count the nodes reached. Each gets a slot from 1 in `nodes` and `sums`."""
    zero, each, count = splat(0.0), len(step.leaving) > 1, np.uint32(0)
    for at in range(front.indptr[row], front.indptr[row + 1]):
        fetch_ends(step.indptr, step.indices, front.indices, at, slots)
        _fetch_weights(step, front.indices, at)
        node = front.indices[at]
        mass = multiply_add(load(front.masses, at), load(step.leaving, node * each), zero)
        for entry in range(np.uint64(step.indptr[node]), np.uint64(step.indptr[node + 1])):
            end = np.uint32(step.indices[entry])
            slot = np.uint32(slots[end])
            count = np.uint32(count + (slot == 0))
            slot = slot if slot else count
            slots[end], nodes[slot] = slot, end
            weight = load(step.palette, step.shades[entry])
            store(sums, slot, multiply_add(mass, weight, load(sums, slot)))
    return int(count)


@kernel
def _spread(front: Reach, step: Step, slots: Ids, nodes: Ids, sums: Singles, reach: Reach) -> None:
    zero = splat(0.0)
    for row in range(len(front.indptr) - 1):
        count = push_row(front, row, step, slots, nodes, sums)
        start = reach.indptr[row]
        for i in range(count):
            reach.indices[start + i], slots[np.uint32(nodes[i + 1])] = nodes[i + 1], 0
            store(reach.masses, start + i, load(sums, i + 1))
            store(sums, i + 1, zero)
        reach.indptr[row + 1] = start + count


def spread(front: Reach, step: Step, size: int) -> Reach:
    """Where one more step leads, among `size` nodes."""
    work = offsets_of(step.indptr[front.indices + 1] - step.indptr[front.indices])
    room = int(np.minimum(np.diff(work[front.indptr]), size).sum())
    reach = Reach(np.zeros_like(front.indptr), np.empty(room, np.int32), np.empty((room, LANES), np.float32))
    _spread(front, step, scratch.marks(size), scratch.node_list(size), lane_sums(size), reach)
    return Reach(reach.indptr, reach.indices[: reach.indptr[-1]], reach.masses[: reach.indptr[-1]])


@kernel
def _meet(reach: Reach, step: Step, targets: Csr, slots: Ids, held: Singles, found: Singles) -> None:
    zero, each = splat(0.0), len(step.leaving) > 1
    for row in range(len(reach.indptr) - 1):
        start, count = reach.indptr[row], reach.indptr[row + 1] - reach.indptr[row]
        for i in range(count):
            node = np.uint32(reach.indices[start + i])
            later = reach.indices[start + min(i + 16, count - 1)]
            prefetch(slots, later)
            prefetch(step.leaving, later * LANES * each)
            slots[node] = i + 1
            store(
                held,
                i + 1,
                multiply_add(load(reach.masses, start + i), load(step.leaving, node * each), zero),
            )
        # Slot 0 holds zeros, so a node out of reach needs no branch.
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            target = targets.indices[pair]
            if not len(step.indptr):
                store(found, pair, load(held, slots[target]))
                continue
            fetch_lists(step.indptr, step.indices, targets.indices, pair)
            _fetch_weights(step, targets.indices, pair)
            # Two sums in turn, so that neither waits for the addition before it.
            total, other = zero, zero
            for entry in range(np.uint64(step.indptr[target]), np.uint64(step.indptr[target + 1])):
                mass = load(held, np.uint32(slots[np.uint32(step.indices[entry])]))
                total, other = other, multiply_add(mass, load(step.palette, step.shades[entry]), total)
            store(found, pair, multiply_add(total, splat(1.0), other))
        for i in range(count):
            slots[np.uint32(reach.indices[start + i])] = 0
            store(held, i + 1, zero)


ONES = np.ones((1, LANES), np.float32)
_STAY = Step(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.uint8), ONES, ONES)


def meet(reach: Reach, targets: Csr, size: int, step: Step = _STAY) -> Singles:
    """Each row's masses at its targets; with `step`, one step on, which targets take by their own links."""
    found = np.empty((len(targets.indices), LANES), np.float32)
    _meet(reach, step, targets, scratch.marks(size), lane_sums(size), found)
    return found


@kernel
def _sharpen(reach: Reach, factors: Singles, rounds: Singles, others: Singles) -> None:
    zero = splat(0.0)
    for entry in range(len(reach.indices)):
        prefetch(factors, reach.indices[min(entry + 16, len(reach.indices) - 1)] * LANES)
        mass = multiply_add(load(reach.masses, entry), load(factors, reach.indices[entry]), zero)
        for round_ in range(len(rounds)):
            factor = multiply_add(mass, load(rounds, round_), load(others, round_))
            mass = multiply_add(mass, factor, zero)
        store(reach.masses, entry, mass)


def sharpen(reach: Reach, factors: Singles, squarings: tuple[int, ...] = ()) -> None:
    """In place, multiply each mass by its node's row of `factors`, then square each lane so many times."""
    rounds = (np.arange(max(squarings, default=0))[:, None] < np.resize(squarings, LANES)).astype(np.float32)
    _sharpen(reach, factors, rounds, 1 - rounds)


@kernel
def _strongest(
    reach: Reach, lane: int, sources: Ids, barred: Csr, is_target: Mask, slots: Ids, best: Best, places: Ids
) -> None:
    for row in range(len(sources)):
        first, last = barred.indptr[sources[row]], barred.indptr[sources[row] + 1]
        for entry in range(first, last):
            slots[barred.indices[entry]] = -1
        slots[sources[row]] = -1
        count, floor = signed(0), 1e-45
        for entry in range(np.uint64(reach.indptr[row]), np.uint64(reach.indptr[row + 1])):
            if reach.masses[entry, lane] >= floor:
                node = reach.indices[entry]
                if slots[node] >= 0 and is_target[node]:
                    places[node] = entry
                    count = admit(best, row, count, node, np.float64(reach.masses[entry, lane]))
                    floor = bar(best, row, count, floor)
        close(best, row, count)
        for place in range(best.indptr[row], best.indptr[row + 1]):
            best.nodes[place] = places[best.nodes[place]]
        for entry in range(first, last):
            slots[barred.indices[entry]] = 0
        slots[sources[row]] = 0


def strongest(reach: Reach, lane: int, k: int, sources: Ids, barred: Barred) -> Reach:
    """Each row's `k` heaviest nodes in a lane, heaviest first, but for the barred and the weightless."""
    size = len(barred.is_target)
    best = Best.room(len(sources), k, len(reach.indices))
    _strongest(reach, lane, sources, *barred, scratch.marks(size), best, scratch.node_list(size))
    return reach.only(best.filled()[0])
