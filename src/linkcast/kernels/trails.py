"""The loop-free paths of up to three links between pairs: all of them, or an unbiased sample."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Ids, Offsets, Singles
from linkcast.kernels import scratch
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.lookup import find_entries


class Roads(NamedTuple):
    """A graph's lists, with the number of the link that each entry stands for."""

    forward: Csr
    forward_links: Ids
    backward: Csr
    backward_links: Ids


class Trails(NamedTuple):
    links: Ids
    """A row per path: its links from the source on, padded with -1."""
    pair: Offsets
    """The pair that each path joins."""
    weight: Singles
    """How many paths each stands for."""


class _Openings(NamedTuple):
    """The walks of one or two links from a source, grouped by the node where they end."""

    sizes: Ids
    stop: Ids
    ends: Ids
    links: Ids
    """A row per walk: its first link, its last link, and the first node that it reaches."""


@helper
def _open(roads: Roads, source: int, steps: int, openings: _Openings) -> int:
    """Fill `openings` by a counting sort, and return how many ends it has."""
    (indptr, indices), (sizes, stop, ends, links) = roads.forward, openings
    found = 0
    for filling in range(2):
        for first in range(indptr[source], indptr[source + 1]):
            middle = indices[first]
            for last in range(indptr[middle], indptr[middle + 1]) if steps == 2 else range(first, first + 1):
                end = indices[last]
                if end == source:
                    continue
                if filling:
                    links[stop[end], 0] = roads.forward_links[first]
                    links[stop[end], 1] = roads.forward_links[last]
                    links[stop[end], 2] = middle
                    stop[end] += 1
                else:
                    ends[found] = end
                    found += sizes[end] == 0
                    sizes[end] += 1
        place = 0
        for i in range(0 if filling else found):
            stop[ends[i]] = place
            place += sizes[ends[i]]
    return found


@helper
def _chance(seed: int, source: int, target: int) -> float:
    """A number in [0, 1) that depends on nothing else, so that a pair has one score in any batch."""
    mixed = (np.uint64(source) << np.uint64(32) | np.uint64(target)) ^ np.uint64(seed)
    for _ in range(3):
        mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return np.float64(mixed >> np.uint64(32)) / 2.0**32


@kernel
def _trace(
    roads: Roads,
    openings: _Openings,
    sources: Ids,
    targets: Csr,
    steps: int,
    cap: int,
    seed: int,
    out: Trails,
) -> int:
    """Write the paths of `steps` + 1 links as far as `out` has room, and return how many there are."""
    indptr, indices = roads.backward
    written = 0
    for row in range(len(sources)):
        found = _open(roads, sources[row], steps, openings)
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            target, total = targets.indices[pair], 0
            if target == sources[row]:
                continue
            for entry in range(indptr[target], indptr[target + 1]):
                total += openings.sizes[indices[entry]]
            # Evenly spaced picks from a random start give every path the same chance.
            taken = min(total, cap)
            shift = int(_chance(seed, sources[row], target) * total) if total > cap else 0
            entry, passed = indptr[target] - 1, 0
            for pick in range(taken):
                place = (pick * total + shift) // taken
                while passed <= place:
                    entry += 1
                    passed += openings.sizes[indices[entry]]
                opening = openings.stop[indices[entry]] - (passed - place)
                if openings.links[opening, 2] == target:
                    continue
                if written < len(out.pair):
                    for step in range(steps):
                        out.links[written, step] = openings.links[opening, step]
                    out.links[written, steps] = roads.backward_links[entry]
                    out.pair[written], out.weight[written] = pair, total / taken
                written += 1
        for i in range(found):
            openings.sizes[openings.ends[i]] = 0
    return written


def _room(count: int, length: int) -> Trails:
    return Trails(
        np.full((count, length), -1, np.int32), np.empty(count, np.int64), np.ones(count, np.float32)
    )


def trails(roads: Roads, sources: Ids, targets: Csr, max_length: int, cap: int, seed: int) -> Trails:
    """Each pair's paths, of which at most `cap` of each length are kept."""
    (indptr, indices), size = roads.forward, len(roads.forward.indptr)
    entries = find_entries(roads.forward, np.repeat(sources, targets.sizes), targets.indices)
    direct = _room(int((entries >= 0).sum()), max_length)
    direct.pair[:], direct.links[:, 0] = (
        np.flatnonzero(entries >= 0),
        roads.forward_links[entries[entries >= 0]],
    )
    near = roads.forward.entries(sources)
    walks = np.maximum(indptr[indices[near.indices] + 1] - indptr[indices[near.indices]], 1)
    most = int(np.diff(np.append(0, np.cumsum(walks))[near.indptr]).max(initial=0))
    links = scratch.scratch("openings", 3 * most, np.int32)[: 3 * most].reshape(-1, 3)
    openings = _Openings(scratch.marks(size), scratch.node_list(size), scratch.node_list(size, 1), links)
    parts = [direct]
    for steps in range(1, max_length):
        part = _room(min(cap, 4**steps) * len(entries), max_length)
        count = _trace(roads, openings, sources, targets, steps, cap, seed, part)
        if count > len(part.pair):
            _trace(roads, openings, sources, targets, steps, cap, seed, part := _room(count, max_length))
        parts.append(Trails(part.links[:count], part.pair[:count], part.weight[:count]))
    return Trails(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))
