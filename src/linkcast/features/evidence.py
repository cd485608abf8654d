"""The features of graphs whose links have directions, dates, weights or repeats."""

import numpy as np

from linkcast.arrays import Array, Floats, Ids
from linkcast.features.census import AHEAD, BEHIND, Census
from linkcast.features.family import Family, Lead, View, Walks, per_node
from linkcast.features.terrain import SHADES, Terrain, inverse_root, lanes
from linkcast.graph import Graph
from linkcast.graph.split import times_of
from linkcast.kernels.lanes import ONES, Reach, sharpen, spread

# Ages and half-lives are shares of the rows, so that a graph's own pace sets the scale.
_HALF_LIVES = (0.01, 0.05, 0.25)
_AGES = np.linspace(0, 1, SHADES) ** 2
_LEVELS = 16


def direction(terrain: Terrain, census: Census, beam: int) -> list[Family]:
    """Walks in the eight orientations of three steps, and similarity by outgoing or incoming links."""
    graph, arrows = terrain.graph, census.arrows
    outs, ins = inverse_root(graph.successors.sizes), inverse_root(graph.predecessors.sizes)
    # Bit i of a lane says whether its step i goes against the arrow.
    against = [[lane >> step & 1 for lane in range(8)] for step in range(3)]
    ways, leaves, arrives = (AHEAD, BEHIND), (outs**0.7, ins**0.7), (ins**0.7, outs**0.7)
    discounts = [
        lanes(*(arrives[a] * leaves[b] for a, b in zip(*against[at : at + 2], strict=True))) for at in (0, 1)
    ]
    oriented = Walks(
        terrain,
        terrain.step(ONES, arrows, lanes(*(ways[bit] for bit in against[0]))),
        terrain.step(discounts[0], arrows, lanes(*(ways[bit] for bit in against[1]))),
        terrain.step(discounts[1], arrows, lanes(*(ways[1 - bit] for bit in against[2]))),
        two_step_leads={0: 0.7, 2: 0.3},
    )
    norms = lanes(*[outs] * 4, *[ins] * 4)
    alike = Walks(
        terrain,
        terrain.step(norms, arrows, lanes(*[AHEAD] * 4, *[BEHIND] * 4)),
        terrain.step(ONES, arrows, lanes(*[BEHIND] * 4, *[AHEAD] * 4)),
        terrain.step(ONES, arrows, lanes(*[BEHIND, BEHIND, AHEAD, AHEAD] * 2)),
        sharpening=(norms, (1, 2) * 4),
        three_step_leads={0: 1.0},
        beam=beam,
        third=terrain.step(ONES, arrows, lanes(AHEAD)),
    )
    outward = terrain.step(ONES, arrows, lanes(*[AHEAD] * 8))
    similar_targets = Walks(terrain, outward, census.in_peers.step(terrain.degree), two_step_leads={1: 1.0})
    returned = terrain.node_sums(AHEAD[arrows] * BEHIND[arrows])
    degrees = graph.successors.sizes, graph.predecessors.sizes
    return [oriented, alike, similar_targets, per_node(*degrees, *(returned / (it + 1) for it in degrees))]


class LinkBack(Family):
    """Whether the target already links to the source."""

    def __init__(self, terrain: Terrain, census: Census) -> None:
        self._terrain = terrain
        self._inward = terrain.step(ONES, census.arrows, lanes(BEHIND))
        self._popularity = lanes(terrain.graph.predecessors.sizes + 1)

    def view(self, sources: Ids) -> View:
        def leads() -> list[Lead]:
            followers = spread(Reach.start(sources), self._inward, self._terrain.size)
            sharpen(followers, self._popularity)
            return [Lead(followers, 0)]

        return View(lambda pairs: [self._terrain.graph.has_link(*pairs.ends[::-1])], leads)


def ages_of(times: Floats) -> Floats:
    """For each time, the share of them that came later."""
    _, moment, counts = np.unique(times, return_inverse=True, return_counts=True)
    return 1 - np.cumsum(counts)[moment] / max(len(moment), 1)


def activity(graph: Graph, ages: Floats, half_life: float) -> Floats:
    """Each node's rows, the recent ones counting most."""
    decayed = np.exp2(-ages / half_life)
    return np.add(*(np.bincount(end, decayed, graph.size) for end in (graph.rows.source, graph.rows.target)))


def recency(terrain: Terrain, census: Census, beam: int) -> list[Family]:
    """Walks over recent links, and how active each end has lately been."""
    graph, d, ages = terrain.graph, terrain.degree, ages_of(times_of(terrain.graph))
    shades = np.rint(np.sqrt(terrain.per_link(np.minimum, ages, 1)) * (SHADES - 1)).astype(np.uint8)
    fast, medium, slow = (np.exp2(-_AGES / half_life) + 1e-4 for half_life in _HALF_LIVES)
    recent_links = [terrain.node_sums(decay.astype(np.float32)[shades]) for decay in (fast, medium, slow)]
    discounts = lanes(d**-0.5, d**-0.5, d**-0.5, 1 / (recent_links[2] + 0.5), *[1 / d] * 4)
    late = terrain.step(discounts, shades, lanes(fast, medium, slow, slow, 1, 1, fast, medium))
    walks = Walks(
        terrain,
        terrain.step(ONES, shades, lanes(fast, medium, slow, slow, fast, medium, 1, 1)),
        late,
        late,
        two_steps=not graph.bipartite,
        two_step_leads={1: 0.7, 3: 1.0},
        three_step_leads={1: 0.7},
        beam=beam,
        guide=1,
    )
    lately = terrain.step(ONES, shades, lanes(medium, slow, medium, slow, slow, medium, fast, medium))
    like_recent_picks = Walks(terrain, lately, census.peers.step(d), two_step_leads={1: 0.3})

    newest, oldest = np.ones(graph.size), np.zeros(graph.size)
    for end in graph.rows.source, graph.rows.target:
        np.minimum.at(newest, end, ages)
        np.maximum.at(oldest, end, ages)
    rates = [activity(graph, ages, half_life) for half_life in (0.002, *_HALF_LIVES)]
    # Old friends who keep in touch are one thing, and the pace of making new ones another.
    begun = terrain.per_link(np.maximum, ages, 0)
    new_links = [terrain.node_sums(np.exp2(-begun / half_life)) for half_life in _HALF_LIVES]
    time = times_of(graph)
    elapsed = (time.max(initial=-np.inf) - time) / max(np.ptp(time) if len(time) else 0, 1e-300)
    rates += [activity(graph, elapsed, half_life) for half_life in _HALF_LIVES]
    around = [terrain.node_sums(rate[terrain.heads]) / d for rate in rates[1:3]]
    # A floor spares the logarithm the range of a dormant node's ever smaller rate.
    paces: list[Array] = [*rates, *recent_links, *new_links, *around]
    levels = [np.maximum(pace, 0.01) for pace in paces]
    return [walks, like_recent_picks, per_node(newest, oldest, *levels)]


def strength(terrain: Terrain, beam: int) -> list[Family]:
    """Walks over heavy, light and repeated links. Weights count by rank, so their unit does not matter."""
    rows, d = terrain.graph.rows, terrain.degree
    repeats = terrain.per_link(np.add, np.ones(len(rows)), 0)
    papers, ranks = terrain.graph.papers, np.full(len(rows), 0.5)
    # The smaller a team, the closer its members.
    weight = rows.weight if papers is None else papers.per_row(1 / papers.team)
    if weight is not None:
        ordered = np.sort(weight)
        ranks = np.add(*(np.searchsorted(ordered, weight, side) for side in ("left", "right"))) / (
            2 * len(rows)
        )
    repeat_level = np.minimum(np.rint(2 * np.log2(repeats)), _LEVELS - 1)
    rank_level = np.rint(terrain.per_link(np.add, ranks, 0) / repeats * (_LEVELS - 1))
    shades = (repeat_level * _LEVELS + rank_level).astype(np.uint8)

    level, rank = np.divmod(np.arange(SHADES), _LEVELS)
    rank = (rank + 0.5) / _LEVELS
    kinds = [2 ** (level / 4), rank, rank**4, 1 - rank]
    totals = [terrain.node_sums(kind.astype(np.float32)[shades]) for kind in kinds]
    palette = lanes(*kinds, *kinds)
    onward = terrain.step(lanes(*[d**-0.5] * 4, *(inverse_root(it) ** 2 for it in totals)), shades, palette)
    walks = Walks(
        terrain,
        terrain.step(ONES, shades, palette),
        onward,
        onward,
        two_steps=not terrain.graph.bipartite,
        two_step_leads={6: 0.7},
        three_step_leads={6: 0.7} if terrain.graph.bipartite else {},
        beam=beam,
        guide=6,
    )
    return [walks, per_node(*(total / d for total in totals))]
