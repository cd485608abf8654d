"""One pass over every node's two-step surroundings, whose results several families share."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Csr, Singles, as_ids, offsets_of
from linkcast.features.terrain import Terrain
from linkcast.kernels.lanes import Lanes, meet, spread, strongest
from linkcast.kernels.pool import cut, map_blocks

_COUNT, _ALLOCATION, _COSINE, _IN_COSINE = range(4)


class Peers(NamedTuple):
    """Each node's most similar nodes, best first, and the cosine to each."""

    lists: Csr
    cosine: Singles


class Census(NamedTuple):
    triangles: Singles
    """For each of the terrain's links, the common neighbours of its ends."""
    reach: Array
    """How many nodes are two steps from each node."""
    best_offer: Singles
    """Each node's highest resource allocation with a node that it is not linked to."""
    peers: Peers
    in_peers: Peers | None
    """Peers by incoming links alone, on a directed graph."""


def take_census(terrain: Terrain, peers: int) -> Census:
    graph, tails, heads = terrain.graph, terrain.tails, terrain.heads
    root = terrain.degree**-0.5
    first: list[Array | float] = [1.0, 1.0, root[tails]]
    second: list[Array | float] = [1.0, 1 / terrain.degree[tails], root[heads]]
    if graph.directed:
        in_root = np.maximum(graph.predecessors.sizes, 1) ** -0.5
        first.append(graph.has_link(heads, tails) * in_root[tails])
        second.append(graph.has_link(tails, heads) * in_root[heads])
    first_step, second_step = terrain.lanes(*first), terrain.lanes(*second)
    peer_lanes = [_COSINE, _IN_COSINE] if graph.directed else [_COSINE]

    def survey(block: slice) -> list[Array]:
        sources = as_ids(np.arange(block.start, block.stop))
        front = first_step.rows(sources)
        reach = spread(front, second_step, terrain.size)
        offer = reach.entries(strongest(reach, _ALLOCATION, 1, sources, terrain.known))
        columns = [
            meet(reach, front.lists, terrain.size)[:, _COUNT].copy(),
            reach.lists.sizes,
            np.bincount(offer.lists.entry_rows, offer.values[:, _ALLOCATION], len(sources)),
        ]
        for lane in peer_lanes:
            best: Lanes = reach.entries(strongest(reach, lane, peers, sources, terrain.only_itself))
            columns += [best.lists.sizes, best.indices, best.values[:, lane].copy()]
        return columns

    work = 50 + np.bincount(tails, terrain.links.sizes[heads], terrain.size)
    triangles, reach, best_offer, *rest = map(
        np.concatenate, zip(*map_blocks(survey, cut(work, 5e5)), strict=True)
    )
    found = [Peers(Csr(offsets_of(rest[at]), rest[at + 1]), rest[at + 2]) for at in range(0, len(rest), 3)]
    return Census(triangles, reach, best_offer, found[0], found[1] if graph.directed else None)
