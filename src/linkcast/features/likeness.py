"""The features of graphs whose nodes have attributes."""

import numpy as np

from linkcast.arrays import Array, Ids, Singles
from linkcast.features.family import Family, Lead, PerPair, View, Walks, per_node
from linkcast.features.position import unit_rows
from linkcast.features.profiles import Profiles
from linkcast.features.terrain import Terrain, inverse_root, lanes
from linkcast.graph import Pairs
from linkcast.kernels.dense import dots
from linkcast.kernels.lanes import Reach, spread

# Beyond these, columns count only through the embedding.
_MOST_COLUMNS = 16
_MOST_TERMS_PER_NODE = 200
_SAMPLED_NODES = 64
_ALIKE_WEIGHT = 0.7
# How many rounds of smoothing the source and the target have had. -1 is the neighbours' mean alone.
_DEPTHS = ((-1, 0), (0, -1), (1, 1), (0, 2), (2, 0), (2, 2), (1, 4), (4, 1), (4, 4))


class OwnLikeness(Family):
    """How alike the two ends are, over all attributes and in each column."""

    signed = True

    def __init__(self, terrain: Terrain, profiles: Profiles) -> None:
        self._size, self._profiles = terrain.size, profiles
        self._peers = profiles.peers.step(terrain.degree)
        self._cosine = _Cosine(profiles.embedding, profiles.embedding, terrain)

    def view(self, sources: Ids) -> View:
        return View(
            self._measure, lambda: [Lead(spread(Reach.start(sources), self._peers, self._size), 1, 0.6)]
        )

    def _measure(self, pairs: Pairs) -> list[Array]:
        source, target = pairs.ends
        columns = self._cosine(source, target)
        for block in self._profiles.blocks[:_MOST_COLUMNS]:
            if block.nnz <= _MOST_TERMS_PER_NODE * block.shape[0]:
                columns.append(block[source].multiply(block[target]).sum(1))
        for rank in self._profiles.quantities[:_MOST_COLUMNS]:
            columns.append(np.nan_to_num(np.abs(rank[source] - rank[target]), nan=1 / 3))
        return columns


def own_attributes(profiles: Profiles) -> list[Family]:
    """What kind of node each end is: its quantities, and its place on the widest axes."""
    quantities = map(np.nan_to_num, profiles.quantities[:_MOST_COLUMNS])
    terms = np.log1p(sum(np.diff(block.indptr) for block in profiles.blocks))
    return [per_node(terms, *quantities, *profiles.embedding[:, :4].T, signed=True)]


def neighbors_likeness(terrain: Terrain, profiles: Profiles) -> list[Family]:
    """How alike the ends' surroundings are, and the walks that mix links with look-alikes."""
    smoothed = _smoothed(terrain, profiles)
    cosines = [_Cosine(smoothed[first], smoothed[second], terrain) for first, second in _DEPTHS]
    # Which attributes go with which across links: that need not be like with like.
    affinity = smoothed[0].T @ smoothed[-1]
    cosines += [_Cosine(unit_rows(smoothed[depth] @ affinity), smoothed[depth], terrain) for depth in (0, 2)]

    def measure(pairs: Pairs) -> list[Array]:
        ends = pairs.ends
        return [column for cosine in cosines for column in cosine(*ends)]

    peers, links = profiles.peers.step(terrain.degree), terrain.step()
    shared = terrain.step(lanes(*[terrain.degree**-0.5] * 8))
    return [
        Walks(terrain, peers, shared, peers, two_step_leads={1: 0.6}),
        Walks(terrain, links, peers, shared, two_step_leads={1: 0.4}),
        PerPair(measure, signed=True),
    ]


def _smoothed(terrain: Terrain, profiles: Profiles) -> dict[int, Singles]:
    """The embedding after each wanted number of rounds of averaging with the neighbours."""
    links, stay = terrain.smoother(1), 1 / (terrain.degree[:, None] + 1)
    # Look-alikes count as weak links, which matter where a node has few real ones.
    peers, likeness = profiles.peers.lists, profiles.peers.cosines(3)
    share = _ALIKE_WEIGHT * stay[:, 0] * inverse_root(peers.sums(likeness)) ** 2
    mixed = links + terrain.graph.matrix(peers, likeness * share[peers.entry_rows])
    rows, wanted = profiles.embedding, {depth for pair in _DEPTHS for depth in pair}
    found = {-1: unit_rows(links @ rows)}
    for depth in range(max(wanted) + 1):
        rows = unit_rows(mixed @ rows + stay * rows) if depth else rows
        if depth in wanted:
            found[depth] = rows
    return found


class _Cosine:
    """A cosine, and how far it stands out from each end's cosines to other nodes."""

    def __init__(self, left: Singles, right: Singles, terrain: Terrain) -> None:
        self._left, self._right = left, right
        rng, graph = np.random.default_rng(0), terrain.graph
        self._usual = []
        for rows, others, pool in (left, right, graph.targets), (right, left, graph.sources):
            cosines = rows @ others[rng.permutation(pool)[:_SAMPLED_NODES]].T
            self._usual.append((cosines.mean(1), 1 / np.maximum(cosines.std(1), 0.01)))

    def __call__(self, source: Ids, target: Ids) -> list[Array]:
        cosine = dots(self._left, self._right, source, target)
        ends = zip((source, target), self._usual, strict=True)
        return [cosine, *(np.arcsinh((cosine - mean[end]) * gain[end]) for end, (mean, gain) in ends)]
