"""The subgraphs that enclose pairs of nodes, labelled for SEAL."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Floats, Ids, Offsets
from linkcast.kernels import scratch
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.lookup import find
from linkcast.kernels.select import Best, admit

_FIRST, _SECOND, _BOTH = 1, 2, 3
# A node that both ends reach lies on a short path between them, which counts for more than any weight.
_BRIDGE = 1e12
# Searching a list for each member beats reading it when it is this many times longer.
_SEARCH_RATIO = 16
# A list this many times the cap overfills a subgraph anyway, so evenly spaced entries stand for it.
_SKIM_RATIO = 4


class Subgraphs(NamedTuple):
    """Subgraphs laid end to end as one graph. The first two nodes of each are its pair."""

    offsets: Offsets
    """Where each subgraph's nodes start, then where the last ends."""
    nodes: Ids
    labels: Ids
    """Double-radius labels: 1 for the pair, 0 for a node that one of them cannot reach."""
    links: Csr
    """Each node's neighbours within its subgraph, as places in `nodes`."""


class _Work(NamedTuple):
    place: Ids
    """Per node of the graph, one more than its place in `members`, or 0. The rest are per member."""
    members: Ids
    weight: Floats
    """The chance that a walk from an end comes by."""
    sides: Ids
    kept: Best


@helper
def _chance(seed: int, node: int) -> float:
    """A number in (0, 1] that the seed and the node alone decide, by SplitMix64's mixer."""
    bits = np.uint64(seed) + np.uint64(node) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (np.int64(bits >> np.uint64(32)) + 1) / 2.0**32


@helper
def _entry(graph: Csr, node: int, neighbor: int) -> int:
    return find(graph.indices, graph.indptr[node], graph.indptr[node + 1], neighbor)


@helper
def _list_of(graph: Csr, members: Ids, member: int) -> tuple[int, int, int]:
    """A member's first entry, its degree without the pair's own link, and that link's entry or the end."""
    first, last = graph.indptr[members[member]], graph.indptr[members[member] + 1]
    own = _entry(graph, members[member], members[1 - member]) if member < 2 else -1
    return (first, last - first, last) if own < 0 else (first, last - first - 1, own)


@helper
def _expand(graph: Csr, work: _Work, start: int, stop: int, most: int, seed: int) -> int:
    """Add the new neighbours of members `start` to `stop`; returns how many members there are now."""
    place, members, weight, sides, _ = work
    count = stop
    for member in range(start, stop):
        first, degree, own = _list_of(graph, members, member)
        step = 1 + degree // (_SKIM_RATIO * most)
        skip = int(_chance(seed, members[member]) * step) % step if step > 1 else 0
        share = weight[member] * step / degree
        side = sides[member] % _BOTH  # what hangs off a bridge is no bridge for that
        for entry in range(first + skip, first + degree, step):
            neighbor = graph.indices[entry + (entry >= own)]
            at = place[neighbor] - 1
            if at < 0:
                members[count], weight[count], sides[count] = neighbor, share, side
                count += 1
                place[neighbor] = count
            elif at >= stop:
                weight[at] += share
                sides[at] |= side
    return count


@helper
def _recover_bridges(graph: Csr, work: _Work, count: int, most: int) -> None:
    """After the first hop, mark the common neighbours that skimming an end's list passed over."""
    for end in range(2):
        if _list_of(graph, work.members, end)[1] >= _SKIM_RATIO * most:
            for member in range(2, count):
                if (
                    work.sides[member] != work.sides[end]
                    and _entry(graph, work.members[end], work.members[member]) >= 0
                ):
                    work.sides[member] = _BOTH


@helper
def _thin(work: _Work, start: int, stop: int, most: int, seed: int) -> None:
    """Cut the last hop, `start` to `stop`, down to a sample by weight that leaves `most` members."""
    place, members, weight, sides, room = work
    kept, count = Best(most - start, room.indptr, room.nodes, room.scores), 0
    for member in range(start, stop):
        node = members[member]
        place[node] = 0
        priority = weight[member] / _chance(seed, node) * (_BRIDGE if sides[member] == _BOTH else 1.0)
        count = admit(kept, 0, count, node, priority)
    for member in range(start, most):
        members[member] = kept.nodes[member - start]
        place[members[member]] = member + 1


@helper
def _gather(graph: Csr, work: _Work, first: int, second: int, hops: int, most: int, seed: int) -> int:
    """Choose a pair's members; returns how many."""
    for member, (node, side) in enumerate(((first, _FIRST), (second, _SECOND))):
        work.members[member], work.weight[member], work.sides[member] = node, 1.0, side
        work.place[node] = member + 1
    start, stop = 0, 2
    for hop in range(hops):
        start, stop = stop, _expand(graph, work, start, stop, most, seed)
        if hop == 0:
            _recover_bridges(graph, work, stop, most)
        if stop > most:
            _thin(work, start, stop, most, seed)
        if stop >= most or stop == start:
            break
    return min(stop, most)


@helper
def _connect(graph: Csr, work: _Work, size: int, base: int, links: Csr) -> None:
    """Write the links among the members, but for the pair's own, as rows `base` and on."""
    at = links.indptr[base]
    for member in range(size):
        node, barred = work.members[member], 2 if member < 2 else 0
        # Writing every candidate and moving on only past true ones spares a branch that cannot be foreseen.
        if _list_of(graph, work.members, member)[1] > _SEARCH_RATIO * size:
            for other in range(barred, size):
                links.indices[at] = base + other
                at += _entry(graph, node, work.members[other]) >= 0
        else:
            for entry in range(np.uint64(graph.indptr[node]), np.uint64(graph.indptr[node + 1])):
                place = work.place[np.uint32(graph.indices[entry])]
                links.indices[np.uint64(at)] = base + place - 1
                at += place > barred
        links.indptr[base + member + 1] = at


@helper
def _measure(links: Csr, base: int, size: int, end: int, queue: Ids, distance: Ids) -> None:
    """Each member's distance from one end on paths that avoid the other; -1 where there is none."""
    for member in range(size):
        distance[member] = 0 if member < 2 else -1
    queue[0], head, tail = end, 0, 1
    while head < tail < size - 1:
        member = queue[head]
        head += 1
        for entry in range(links.indptr[base + member], links.indptr[base + member + 1]):
            other = np.uint64(links.indices[np.uint64(entry)] - base)
            if distance[other] < 0:
                distance[other], queue[tail] = distance[member] + 1, other
                tail += 1


@kernel
def _extract(
    graph: Csr, first: Ids, second: Ids, hops: int, most: int, seed: int, work: _Work, out: Subgraphs
) -> bool:
    """Fill `out`, or return False if its links need more room."""
    for pair in range(len(first)):
        own_seed = seed + first[pair] * 0x2545F491 + second[pair] * 0x4F6CDD1D
        size = _gather(graph, work, first[pair], second[pair], hops, most, own_seed)
        base, needed = out.offsets[pair], 1
        for member in range(size):
            node = out.nodes[base + member] = work.members[member]
            needed += min(graph.indptr[node + 1] - graph.indptr[node], size)
        fits = out.links.indptr[base] + needed <= len(out.links.indices)
        if fits:
            _connect(graph, work, size, base, out.links)
        for member in range(size):
            work.place[work.members[member]] = 0
        if not fits:
            return False
        near, far = out.labels[base:], work.sides
        _measure(out.links, base, size, 0, work.members, near)
        _measure(out.links, base, size, 1, work.members, far)
        for member in range(size):
            a, b = near[member], far[member]
            half, odd = (a + b) >> 1, (a + b) & 1
            near[member] = 1 + min(a, b) + half * (half + odd - 1) if min(a, b) >= 0 else 0
        out.offsets[pair + 1] = base + size
    return True


def enclosing_subgraphs(graph: Csr, first: Ids, second: Ids, hops: int, most: int, seed: int) -> Subgraphs:
    """For each pair, the nodes within `hops` of either end and their links, without the pair's own.

    The hop that would pass `most` nodes is the last, and is sampled: nodes that both ends reach come first,
    then the others by the chance that a walk from an end comes by. The work per pair is bounded by `most`,
    however large the hubs.
    """
    size = len(graph.indptr) - 1
    most = max(min(most, size + 1), 3)
    work = _Work(
        scratch.marks(size),
        scratch.node_list(size),
        scratch.scratch("subgraph weights", size + 1, np.float64),
        scratch.node_list(size, 1),
        Best.room(1, most),
    )
    nodes = entries = len(first) * most + 1
    while True:
        indptr = scratch.scratch("subgraph rows", nodes, np.int64)
        indices = scratch.scratch("subgraph links", entries, np.int32)
        offsets = np.zeros(len(first) + 1, np.int64)
        out = Subgraphs(offsets, np.empty(nodes, np.int32), np.empty(nodes, np.int32), Csr(indptr, indices))
        if _extract(graph, first, second, hops, most, seed, work, out):
            count = offsets[-1]
            links = Csr(indptr[: count + 1].copy(), indices[: indptr[count]].copy())
            return Subgraphs(offsets, out.nodes[:count], out.labels[:count], links)
        entries = 4 * len(indices)
