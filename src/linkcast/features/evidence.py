"""The features of graphs whose links have directions, dates, weights or repeats."""

import numpy as np

from linkcast.arrays import Array, Floats, Ids
from linkcast.features.census import Census
from linkcast.features.structure import peer_lanes
from linkcast.features.terrain import Family, Lead, PerNode, Terrain, View
from linkcast.features.walks import Walks
from linkcast.graph import Graph, Pairs
from linkcast.graph.split import times_of
from linkcast.kernels.lanes import Lanes

# In shares of the rows, so that a graph's own pace sets the scale.
_HALF_LIVES = (0.01, 0.05, 0.25)


def direction(terrain: Terrain, census: Census, beam: int) -> list[Family]:
    """Walks in each of the eight orientations of three steps, similarity by direction, and the link back."""
    graph, tails, heads = terrain.graph, terrain.tails, terrain.heads
    along, against = (rows > 0 for rows in terrain.row_sums())
    out_degree, in_degree = terrain.node_sums(along), terrain.node_sums(against)
    outs, ins = (np.maximum(degree, 1).astype(np.float32) for degree in (out_degree, in_degree))
    ahead = along * (outs[tails] * ins[heads]) ** -0.35
    behind = against * (ins[tails] * outs[heads]) ** -0.35
    steps = [terrain.lanes(*(behind if lane >> bit & 1 else ahead for lane in range(8))) for bit in range(3)]
    # Lane 0 follows the arrows for two steps; lane 2 goes out and comes back in.
    oriented = Walks(terrain, *steps, two_step_leads={0: 0.7, 2: 0.3})

    first = terrain.lanes(*[along * outs[tails] ** -0.5] * 4, *[against * ins[tails] ** -0.5] * 4)
    second = terrain.lanes(*[against * outs[heads] ** -0.5] * 4, *[along * ins[heads] ** -0.5] * 4)
    last, third = terrain.lanes(*[against, against, along, along] * 2), terrain.lanes(along)
    alike = Walks(terrain, first, second, last, (1, 2) * 4, {}, {0: 1.0}, beam=beam, third=third)

    families = [oriented, alike, PerNode(out_degree, in_degree, terrain.node_sums(along & against))]
    if census.in_peers is not None:
        peers = peer_lanes(terrain, census.in_peers)
        families += [Walks(terrain, terrain.lanes(*[along] * 8), peers, None, two_step_leads={1: 1.0})]
        families += [_LinkBack(graph, terrain.lanes(against * ins[heads]))]
    return families


class _LinkBack(Family):
    def __init__(self, graph: Graph, incoming: Lanes) -> None:
        self._graph, self._incoming = graph, incoming

    def view(self, sources: Ids) -> View:
        def measure(pairs: Pairs) -> list[Array]:
            return [self._graph.has_link(*pairs.ends[::-1])]

        return View(measure, [Lead(self._incoming.rows(sources), 0)])


def row_ages(graph: Graph) -> Floats:
    """For each row, the share of the rows that came later."""
    _, moment, counts = np.unique(times_of(graph), return_inverse=True, return_counts=True)
    return 1 - np.cumsum(counts)[moment] / max(len(moment), 1)


def activity(graph: Graph, ages: Floats, half_life: float) -> Floats:
    """Each node's rows, the recent ones counting most."""
    decayed = np.exp2(-ages / half_life)
    return np.bincount(graph.rows.source, decayed, graph.size) + np.bincount(
        graph.rows.target, decayed, graph.size
    )


def recency(terrain: Terrain, peers: Lanes, beam: int) -> list[Family]:
    """Walks over recent links, and how active each end has lately been."""
    graph, heads = terrain.graph, terrain.heads
    ages = row_ages(graph)
    # The root keeps a link of a thousand messages from drowning the others.
    fast, medium, slow = (
        np.sqrt(np.add(*terrain.row_sums(np.exp2(-2 * ages / it)))) + 1e-6 for it in _HALF_LIVES
    )
    walk, damp = terrain.across(terrain.degree**-0.5), terrain.across(terrain.degree**-0.25)
    both = [
        fast * damp,
        medium * damp,
        slow * damp,
        slow * terrain.across(terrain.node_sums(slow).clip(1e-9) ** -0.5),
    ]
    early = terrain.lanes(*both, fast * walk, medium * walk, walk, walk)
    late = terrain.lanes(*both, walk, walk, fast * walk, medium * walk)
    leads = {} if graph.bipartite else {1: 0.7, 3: 1.0}
    walks = Walks(terrain, early, late, late, (), leads, {1: 0.7}, beam=beam, guide=1)
    recent_picks = Walks(
        terrain, terrain.lanes(slow, medium, slow, medium, slow, medium, fast, fast), peers, None
    )

    newest, oldest = np.ones(graph.size), np.zeros(graph.size)
    for end in graph.rows.source, graph.rows.target:
        np.minimum.at(newest, end, ages)
        np.maximum.at(oldest, end, ages)
    rates = [activity(graph, ages, half_life) for half_life in (0.002, *_HALF_LIVES)]
    links = [terrain.node_sums(np.minimum(weights, 1)) for weights in (fast, medium, slow)]
    around = [terrain.node_sums(rate[heads]) / terrain.degree for rate in rates[1:3]]
    # Rows often run from whoever acted, even where the link itself has no direction.
    begun = [np.bincount(graph.rows.source, np.exp2(-ages / it), graph.size) for it in _HALF_LIVES[1:]]
    return [walks, recent_picks, PerNode(newest, oldest, *rates, *links, *around)]


def strength(terrain: Terrain) -> list[Family]:
    """Walks over heavy, light and repeated links. Weights count by rank, so their unit and sign do not matter."""
    weight = terrain.graph.rows.weight
    rows = np.add(*terrain.row_sums())
    repeats = np.sqrt(rows)
    rank = np.ones(len(rows))
    if weight is not None:
        ordered = np.sort(weight)
        ranks = (np.searchsorted(ordered, weight) + np.searchsorted(ordered, weight, "right")) / (
            2 * len(weight)
        )
        rank = np.add(*terrain.row_sums(ranks)) / rows
    kinds = [repeats, rank, rank**4, 1 - rank]
    totals = [terrain.node_sums(kind) for kind in kinds]
    damp = terrain.across(terrain.degree**-0.25)
    shares = [
        kind * terrain.across(total.clip(1e-9) ** -0.5) for kind, total in zip(kinds, totals, strict=True)
    ]
    links = terrain.lanes(*(kind * damp for kind in kinds), *shares)
    return [Walks(terrain, links, links, links), PerNode(*(total / terrain.degree for total in totals))]
