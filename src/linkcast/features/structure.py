"""The features that every graph has. Below, d is a node's degree and c the triangles on a link."""

import numpy as np

from linkcast.arrays import Array, Ids
from linkcast.features.census import TRIANGLES, Census
from linkcast.features.family import Family, PerPair, View, Walks, per_node
from linkcast.features.terrain import Terrain, inverse_root, lanes
from linkcast.graph import Pairs
from linkcast.kernels.lanes import ONES, Reach, meet, spread
from linkcast.kernels.paths import shared_neighbors, shortest_paths

_FURTHEST = 24


def standing(terrain: Terrain, census: Census) -> list[Family]:
    """How well connected each end is, and how tight its surroundings are."""
    d, heads, sums = terrain.degree, terrain.heads, terrain.node_sums
    # Arrays of a value per link outweigh the graph, so none is kept for longer than its sum takes.
    return [
        per_node(
            terrain.graph.degree,
            terrain.graph.degree == 0,
            np.maximum(d / terrain.cap - 1, 0),
            sums(d[heads]) / d,
            np.exp(sums(np.log(d)[heads]) / d),
            sums((1 / d)[heads]),
            sums(TRIANGLES[census.triangles]) / np.maximum(d * (d - 1), 1),
            sums(TRIANGLES[census.triangles] / d[heads]) / d,
            sums(census.triangles == 0),
            census.reach,
            census.best_offer,
            census.peers.totals(2),
            census.peers.totals(8) ** 0.25,
            census.peers.votes(),
        )
    ]


def paths(terrain: Terrain, census: Census, beam: int, four_steps: bool) -> list[Family]:
    """Walks discounted by the degrees that they pass, and weighed by their links' triangles."""
    d, c, one_sided = terrain.degree, TRIANGLES, not terrain.graph.bipartite
    if one_sided:
        embedded = terrain.node_sums((c + 1)[census.triangles]).clip(1)
        palette = lanes(1, 1, 1, 1, c + 1, c + 1, 1 / (c + 1), 1 / (c + 1))
        discounts = lanes(1, 1 / np.log1p(d), d**-0.5, 1 / d, 1 / (d + 1), 1 / embedded, 1, 1 / d)
        first = terrain.step(ONES, census.triangles, palette)
        second = last = terrain.step(discounts, census.triangles, palette)
    else:
        # Without triangles, the lanes are better spent on discounting the two sides differently.
        discounts = lanes(*(d**-power for power in (0, 0.25, 0.5, 1, 0, 1, 0.5, 1)))
        first, second = terrain.step(), terrain.step(discounts)
        last = terrain.step(lanes(*(d**-power for power in (0, 0.25, 0.5, 1, 1, 0, 1, 0.5))))
    walks = Walks(
        terrain,
        first,
        second,
        last,
        two_steps=one_sided,
        discount_ends=True,
        two_step_leads={1: 0.7, 3: 1.0, 5: 0.5},
        three_step_leads={2: 0.7, 3: 1.0},
        beam=beam,
        guide=3,
        four_steps=four_steps and one_sided,
    )
    return [walks]


def overlap(terrain: Terrain) -> list[Family]:
    """The exact count of common neighbours, and what it leaves of either end's."""
    graph = terrain.graph

    def measure(pairs: Pairs) -> list[Array]:
        common, _ = shared_neighbors(
            graph.neighbors, graph.neighbors, graph.degree, pairs.sources, pairs.lists
        )
        source, target = (terrain.degree[end] for end in pairs.ends)
        union = source + target - common
        return [
            common,
            common > 0,
            source - common,
            target - common,
            common / source,
            common / target,
            common / union,
        ]

    return [PerPair(measure)]


def circles(terrain: Terrain, census: Census) -> list[Family]:
    """How deep both ends sit in the circle of each common neighbour.

    If links within a circle fell at random, two members would be linked in proportion to the product of
    their triangles in it, over all its triangles.
    """
    d, c = terrain.degree, TRIANGLES + 0.5
    total = terrain.node_sums(c[census.triangles]).clip(0.5)
    discounts = lanes(
        1 / total,
        total**-2,
        d**-2,
        d**-4,
        total / (d * d + 2),
        total**-0.5 * d**-0.5,
        total**-0.5 * d**-0.5,
        d**-0.5,
    )
    first = terrain.step(ONES, census.triangles, lanes(c, c**2, c, c**2, 1, c, 1, c < 1))
    second = terrain.step(discounts, census.triangles, lanes(c, c**2, c, c**2, 1, 1, c, c < 1))
    return [Walks(terrain, first, second)]


def similar_sources(terrain: Terrain, beam: int) -> list[Family]:
    """How like the source the target's neighbours are: people like you chose this."""
    d = terrain.degree
    root, rare = d**-0.5, inverse_root(terrain.node_sums(d[terrain.heads] ** -0.5))
    walks = Walks(
        terrain,
        terrain.step(lanes(root, root, root, root, rare, rare, 1 / d, 1)),
        terrain.step(lanes(1, 1, 1, 1, root, root, 1, 1)),
        terrain.step(lanes(1, 1, 1, root, 1, 1, 1, 1)),
        two_steps=not terrain.graph.bipartite,
        sharpening=(lanes(root, root, root, root, rare, rare, 1, 1 / d), (1, 2, 3, 1, 1, 2, 1, 1)),
        three_step_leads={4: 0.7},
        beam=beam,
        guide=4,
    )
    return [walks]


class SimilarTargets(Family):
    """How like the target the source's neighbours are: you chose things like this."""

    def __init__(self, terrain: Terrain, census: Census) -> None:
        peers = census.peers.step(terrain.degree)
        self._walks = Walks(terrain, terrain.step(), peers, peers, two_step_leads={1: 1.0, 4: 0.5})

    def view(self, sources: Ids) -> View:
        walks, size = self._walks, self._walks.terrain.size
        ahead, one = walks.view(sources), spread(Reach.start(sources), walks.first, size)
        # Peer lists are cut short, so the target's own list sees what its peers' lists miss.
        return View(
            lambda pairs: [*ahead.measure(pairs), meet(one, pairs.lists, size, walks.second)], ahead.leads
        )


def distance(terrain: Terrain) -> list[Family]:
    """The steps between the ends, and the sizes of their components."""
    from scipy.sparse.csgraph import connected_components

    links = terrain.graph.neighbors
    # The matrix is symmetric, so its strong components are its components, found without a transpose.
    # SciPy takes a stored zero for a link, and zeros that nobody writes to take no memory.
    matrix = terrain.graph.matrix(links, np.zeros(len(links.indices)))
    _, component = connected_components(matrix, connection="strong")
    size = np.bincount(component)[component]

    def measure(pairs: Pairs) -> list[Array]:
        source, target = pairs.ends
        joined = component[source] == component[target]
        steps = np.zeros(len(pairs), np.float32)
        found, _ = shortest_paths(links, links, source[joined], target[joined], _FURTHEST)
        steps[joined] = np.where(found, found, _FURTHEST + 1)
        return [
            steps,
            ~joined,
            np.minimum(size[source], size[target]),
            np.maximum(size[source], size[target]),
        ]

    return [PerPair(measure)]
