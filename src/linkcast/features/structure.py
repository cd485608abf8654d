"""The features that every graph has: of its nodes, its paths and its similar nodes."""

import numpy as np

from linkcast.arrays import Array, Ids, Singles
from linkcast.features.census import Census, Peers
from linkcast.features.terrain import Family, PerNode, Terrain, View
from linkcast.features.walks import Walks
from linkcast.graph import Graph, Pairs
from linkcast.kernels.lanes import Lanes
from linkcast.kernels.paths import shortest_paths

_FURTHEST = 24


def components(graph: Graph) -> Array:
    """A label per node, equal within a connected component."""
    from scipy.sparse.csgraph import connected_components

    # The matrix is symmetric, so its strong components are its components, found without a transpose.
    return connected_components(graph.matrix(graph.neighbors), connection="strong")[1]


def standing(terrain: Terrain, census: Census) -> Family:
    """How well connected each end is, and how tight its surroundings are."""
    degree, lists = terrain.degree, census.peers.lists
    triangles = terrain.node_sums(census.triangles)
    peer = lists.entry_rows
    return PerNode(
        terrain.graph.degree,
        terrain.graph.degree == 0,
        np.maximum(degree / terrain.cap - 1, 0),
        terrain.node_sums(degree[terrain.heads]) / degree,
        terrain.node_sums(1 / degree[terrain.heads]),
        triangles / np.maximum(degree * (degree - 1), 1),
        terrain.node_sums(census.triangles == 0),
        census.reach,
        census.best_offer,
        np.append(census.peers.cosine, 0)[lists.indptr[:-1]] * (lists.sizes > 0),
        np.bincount(peer, census.peers.cosine**2, terrain.size),
    )


def paths(terrain: Terrain, census: Census, beam: int, onward: int) -> Family:
    """Walks whose links are discounted by the degrees of their ends, or weighed by their triangles."""
    degree, triangles = terrain.degree, census.triangles
    walk = terrain.across(degree**-0.5)
    embedded = (triangles + 1) * terrain.across((degree + 1) ** -0.5)
    links = terrain.lanes(
        1.0,
        terrain.across(np.log1p(degree) ** -0.5),
        terrain.across(degree**-0.25),
        walk,
        embedded,
        embedded * terrain.across(terrain.node_sums(embedded).clip(1e-9) ** -0.5),
        1 / (triangles + 1),
        walk / (triangles + 1),
    )
    two_step_leads = {} if terrain.graph.bipartite else {2: 0.7, 3: 1.0, 5: 0.5}
    return Walks(terrain, links, links, links, (), two_step_leads, {2: 1.0, 3: 0.7}, onward, beam, guide=3)


def similar_sources(terrain: Terrain, beam: int) -> Family:
    """How like the source the target's neighbours are: people like you chose this."""
    degree, tails, heads = terrain.degree, terrain.tails, terrain.heads
    root = degree**-0.5
    rarity = 1 / np.sqrt(degree)
    rare_root = terrain.node_sums(rarity[heads]).clip(1e-9) ** -0.5
    plain, rare = root[tails], rare_root[tails] * rarity[heads]
    first = terrain.lanes(plain, plain, plain, plain, rare, rare, plain**2, 1.0)
    plain, rare = root[heads], rare_root[heads]
    second = terrain.lanes(plain, plain, plain, plain, rare, rare, 1.0, plain**2)
    last = terrain.lanes(1.0, 1.0, 1.0, plain, 1.0, 1.0, 1.0, 1.0)
    return Walks(terrain, first, second, last, (1, 2, 3, 1, 1, 2, 1, 1), {}, {0: 0.7}, 0, beam, third=last)


def peer_lanes(terrain: Terrain, peers: Peers) -> Lanes:
    """Each node's peers, weighed by powers of their cosine, plain and as shares of either end's total."""
    cosine, owner, peer = peers.cosine, peers.lists.entry_rows, peers.lists.indices
    square = cosine**2
    share = (1 / np.bincount(owner, square, terrain.size).clip(1e-9)).astype(np.float32)
    place = np.arange(len(cosine)) - peers.lists.indptr[owner]
    return terrain.lanes(
        cosine,
        square,
        square**2,
        square**4,
        square * share[owner],
        square * share[peer],
        1 / (place + 2),
        square * terrain.degree[owner] ** -0.5,
        lists=peers.lists,
    )


def similar_targets(terrain: Terrain, peers: Lanes) -> Family:
    """How like the target the source's neighbours are: you chose things like this."""
    return Walks(terrain, terrain.lanes(*[1.0] * 8), peers, peers, two_step_leads={1: 1.0})


class Distance(Family):
    """The steps between the ends, and the sizes of their components."""

    def __init__(self, terrain: Terrain) -> None:
        self._links = terrain.graph.neighbors
        self._component = components(terrain.graph)
        self._size = np.bincount(self._component)[self._component].astype(np.float32)

    def view(self, sources: Ids) -> View:
        return View(self._measure)

    def _measure(self, pairs: Pairs) -> list[Singles]:
        source, target = pairs.ends
        joined = self._component[source] == self._component[target]
        steps = np.zeros(len(pairs), np.float32)
        found, _ = shortest_paths(self._links, self._links, source[joined], target[joined], _FURTHEST)
        steps[joined] = np.where(found, found, _FURTHEST + 1)
        sizes = self._size[source], self._size[target]
        return [steps, ~joined, np.minimum(*sizes), np.maximum(*sizes)]
