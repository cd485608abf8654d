"""Shortest paths and shared neighbours: who stands between two nodes."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Floats, Ids, Mask, Offsets
from linkcast.kernels import scratch
from linkcast.kernels.integers import signed
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.overlap import list_shared
from linkcast.kernels.select import Barred, Best, admit, close, fill_row


class _Search(NamedTuple):
    """One side of a breadth-first search."""

    links: Csr
    parent: Ids
    """One more than the node that each was reached from; 0 if not reached."""
    queue: Ids


def _search(links: Csr, number: int) -> _Search:
    size = len(links.indptr) - 1
    return _Search(links, scratch.marks(size, number), scratch.node_list(size, number))


@helper
def _widen(search: _Search, other: _Search, head: int, tail: int) -> tuple[int, int, int]:
    """Reach the next level. Returns its end, its links, and a node that `other` has reached too, or -1."""
    indptr, indices = search.links
    work = 0
    for i in range(head, tail):
        node = search.queue[i]
        for entry in range(indptr[node], indptr[node + 1]):
            end = indices[entry]
            if not search.parent[end]:
                search.parent[end], search.queue[tail] = node + 1, end
                tail += 1
                if other.parent[end]:
                    return tail, work, signed(end)
                work += indptr[end + 1] - indptr[end]
    return tail, work, -1


@helper
def _begin(search: _Search, node: int) -> tuple[int, int, int]:
    search.parent[node], search.queue[0] = node + 1, node
    return 0, 1, search.links.indptr[node + 1] - search.links.indptr[node]


@helper
def _forget(search: _Search, tail: int) -> None:
    for i in range(tail):
        search.parent[search.queue[i]] = 0


@kernel
def _shortest(
    out: _Search, back: _Search, source: Ids, target: Ids, limit: int, steps: Ids, inner: Ids
) -> None:
    for pair in range(len(source)):
        if source[pair] == target[pair]:
            continue
        out_head, out_tail, out_work = _begin(out, source[pair])
        back_head, back_tail, back_work = _begin(back, target[pair])
        out_steps, back_steps, meeting = 0, 0, -1
        while (
            meeting < 0 and out_head < out_tail and back_head < back_tail and out_steps + back_steps < limit
        ):
            if out_work <= back_work:
                out_head, (out_tail, out_work, meeting) = out_tail, _widen(out, back, out_head, out_tail)
                out_steps += 1
            else:
                back_head, (back_tail, back_work, meeting) = (
                    back_tail,
                    _widen(back, out, back_head, back_tail),
                )
                back_steps += 1
        if meeting >= 0:
            steps[pair] = length = out_steps + back_steps
            if length - 1 <= inner.shape[1]:
                node = meeting
                for place in range(out_steps, 0, -1):
                    if place < length:
                        inner[pair, place - 1] = node
                    node = out.parent[node] - 1
                for place in range(out_steps + 1, length):
                    meeting = back.parent[meeting] - 1
                    inner[pair, place - 1] = meeting
        _forget(out, out_tail)
        _forget(back, back_tail)


def shortest_paths(
    forward: Csr, backward: Csr, source: Ids, target: Ids, limit: int = 2**31, named: int = 0
) -> tuple[Ids, Ids]:
    """The steps from each source to its target, searching from both ends, and the nodes in between.

    The steps are 0 where no path of at most `limit` exists. The nodes are a row per pair, padded with
    -1, and given only where they number at most `named`.
    """
    steps, inner = np.zeros(len(source), np.int32), np.full((len(source), named), -1, np.int32)
    _shortest(_search(forward, 0), _search(backward, 1), source, target, limit, steps, inner)
    return steps, inner


@helper
def _cross(links: Csr, marks: Ids, source: int, targets: Ids, best: Best, row: int) -> bool:
    """On a two-sided graph, try to fill a row with the first targets that are three steps away.

    Asking them in turn spares the walk through a hub's list. It gives up at the cost of that walk.
    """
    indptr, indices = links
    budget, count = 0, signed(0)
    for entry in range(indptr[source], indptr[source + 1]):
        budget += indptr[indices[entry] + 1] - indptr[indices[entry]]
    fill_row(links, source, marks, 1)
    for target in targets:
        entry, reached = indptr[target], False
        while not (reached or marks[target]) and entry < indptr[target + 1] and budget > 0:
            for last in range(indptr[indices[entry]], indptr[indices[entry] + 1]):
                reached |= marks[indices[last]] != 0
                budget -= 1
            entry += 1
        if reached:
            count = admit(best, row, count, target, 1 / 3)
        budget -= 1
        if count == best.k or budget <= 0:
            break
    fill_row(links, source, marks, 0)
    return count == best.k


@kernel
def _nearest(out: _Search, is_target: Mask, far_side: Ids, sources: Ids, best: Best) -> None:
    indptr, indices = out.links
    for row in range(len(sources)):
        if len(far_side) and _cross(out.links, out.parent, signed(sources[row]), far_side, best, row):
            close(best, row, best.k)
            continue
        head, tail, _ = _begin(out, sources[row])
        count, steps = signed(0), 0
        while head < tail and count < best.k:
            level, head, steps = range(head, tail), tail, steps + 1
            for i in level:
                node, offered = out.queue[i], 0
                for entry in range(indptr[node], indptr[node + 1]):
                    end = indices[entry]
                    if not out.parent[end]:
                        out.parent[end], out.queue[tail] = node + 1, end
                        tail += 1
                        if steps > 1 and is_target[end]:
                            count, offered = admit(best, row, count, end, 1 / steps), offered + 1
                            if offered == best.k:  # the rest of a hub's list would lose the tie
                                break
        close(best, row, count)
        _forget(out, tail)


def nearest(barred: Barred, far_side: Ids, sources: Ids, k: int) -> tuple[Csr, Floats]:
    """The `k` nearest targets beyond each source's known links, scored by one over their distance.

    `far_side` is the targets of a two-sided graph, in order, and otherwise empty.
    """
    best = Best.room(len(sources), k)
    _nearest(_search(barred.known, 0), barred.is_target, far_side, sources, best)
    return best.filled()


@kernel
def _shared(
    forward: Csr,
    backward: Csr,
    degree: Offsets,
    marks: Ids,
    shared: Ids,
    sources: Ids,
    targets: Csr,
    counts: Ids,
    named: Ids,
) -> None:
    width = named.shape[1]
    for row in range(len(sources)):
        source = signed(sources[row])
        fill_row(forward, source, marks, 1)
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            counts[pair] = list_shared(
                forward, source, marks, backward, signed(targets.indices[pair]), shared
            )
            for i in range(counts[pair] if width else 0):
                node, place = shared[i], min(i, width)
                while place and degree[named[pair, place - 1]] > degree[node]:
                    if place < width:
                        named[pair, place] = named[pair, place - 1]
                    place -= 1
                if place < width:
                    named[pair, place] = node
        fill_row(forward, source, marks, 0)


def shared_neighbors(
    forward: Csr, backward: Csr, degree: Offsets, sources: Ids, targets: Csr, named: int = 0
) -> tuple[Ids, Ids]:
    """How many nodes each pair shares, and the `named` of least degree, the most telling, padded with -1."""
    size = len(targets.indices)
    counts, nodes = np.zeros(size, np.int32), np.full((size, named), -1, np.int32)
    marks, shared = scratch.marks(len(degree)), scratch.node_list(len(degree))
    _shared(forward, backward, degree, marks, shared, sources, targets, counts, nodes)
    return counts, nodes
