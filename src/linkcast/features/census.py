"""One pass over every node's two-step surroundings, whose results several families share."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Csr, Singles, as_ids, offsets_of
from linkcast.features.peers import Peers, shades_of
from linkcast.features.terrain import SHADES, Terrain, inverse_root, lanes
from linkcast.kernels.lanes import Reach, spread
from linkcast.kernels.pool import cut, map_blocks
from linkcast.kernels.select import Best
from linkcast.kernels.surroundings import surroundings

_WALKS_PER_BLOCK = 2_000_000

TRIANGLES = np.concatenate([np.arange(64), np.geomspace(64, 20_000, SHADES - 64)]).astype(np.float32)
"""The count that each shade of `Census.triangles` stands for."""

AHEAD = np.array([0, 1, 0, 1], np.float32)
BEHIND = np.array([0, 0, 1, 1], np.float32)
"""For each shade of `Census.arrows`: whether a link leads from the node, and whether one leads to it."""


class Census(NamedTuple):
    triangles: Array
    """For each of the terrain's links, the common neighbours of its ends, as a shade."""
    arrows: Array
    """For each link, its directions, as a shade."""
    reach: Array
    """How many nodes are two steps from each node."""
    best_offer: Singles
    """Each node's highest resource allocation with a node that it is not linked to."""
    peers: Peers
    in_peers: Peers
    """Peers by incoming links alone."""


def take_census(terrain: Terrain, peers: int) -> Census:
    graph, size = terrain.graph, terrain.size
    arrows = np.full(len(terrain.heads), 3, np.uint8)
    if graph.directed:
        tails = terrain.links.entry_rows
        arrows[:] = graph.has_link(tails, terrain.heads) + 2 * graph.has_link(terrain.heads, tails)
    norms = np.stack([terrain.degree**-0.5, inverse_root(graph.predecessors.sizes)])
    # The lanes: common neighbours, resource allocation, the cosine, and the cosine of incoming links.
    first = terrain.step(lanes(1, 1, *norms), arrows, lanes(1, 1, 1, BEHIND))
    second = terrain.step(lanes(1, 1 / terrain.degree, 1, 1), arrows, lanes(1, 1, 1, AHEAD))
    shade_of_count = np.searchsorted(TRIANGLES[:-1], np.arange(terrain.cap + 1)).astype(np.uint8)

    def survey(block: slice) -> list[Array]:
        sources = as_ids(np.arange(block.start, block.stop))
        one = spread(Reach.start(sources), first, size)
        found = surroundings(sources, one, second, terrain.known, norms[: 1 + graph.directed], peers)
        columns: list[Array] = [shade_of_count[found.common], found.reach, found.offer]
        for lists, cosines in map(Best.filled, found.peers):
            columns += [lists.sizes, lists.indices, shades_of(cosines.astype(np.float32))]
        return columns

    work = 50 + terrain.links.sums(terrain.links.sizes.astype(np.float32)[terrain.heads])
    room = [len(terrain.heads), size, size, *[size, size * peers, size * peers] * (1 + graph.directed)]
    triangles, reach, best_offer, *rest = _joined(map_blocks(survey, cut(work, _WALKS_PER_BLOCK)), room)
    found = [Peers(Csr(offsets_of(rest[at]), rest[at + 1]), rest[at + 2]) for at in range(0, len(rest), 3)]
    return Census(triangles, arrows, reach, best_offer, found[0], found[-1])


def _joined(blocks: Iterable[list[Array]], room: list[int]) -> list[Array]:
    """Each column of the blocks end to end, without holding all the blocks first."""
    columns: list[Array] = []
    ends = [0] * len(room)
    for block in blocks:
        columns = columns or [np.empty(size, part.dtype) for size, part in zip(room, block, strict=True)]
        for at, part in enumerate(block):
            columns[at][ends[at] : ends[at] + len(part)] = part
            ends[at] += len(part)
    return [column[:end] for column, end in zip(columns, ends, strict=True)]
