"""Every feature family that a graph allows, measured together for a block of sources."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Array, Ids, Singles
from linkcast.features import evidence, structure
from linkcast.features.census import take_census
from linkcast.features.terrain import Lead, Terrain, View
from linkcast.graph import Graph, Pairs


@dataclass(frozen=True)
class Plan:
    """Which features to measure, and how much work a source may cost."""

    groups: tuple[str, ...]
    cap: int
    peers: int
    beam: int
    onward: int


def groups_of(graph: Graph) -> tuple[str, ...]:
    allowed = {
        "standing": True,
        "paths": True,
        "similarity": True,
        "distance": True,
        "direction": graph.directed,
        "recency": graph.dated,
        "strength": graph.rows.weight is not None or len(graph.rows) > 1.02 * graph.link_count,
    }
    return tuple(group for group, holds in allowed.items() if holds)


class Surveyor:
    def __init__(self, graph: Graph, plan: Plan) -> None:
        self.terrain = terrain = Terrain(graph, plan.cap)
        census = take_census(terrain, plan.peers)
        peers = structure.peer_lanes(terrain, census.peers)
        builders = {
            "standing": lambda: [structure.standing(terrain, census)],
            "paths": lambda: [structure.paths(terrain, census, plan.beam, plan.onward)],
            "similarity": lambda: [
                structure.similar_sources(terrain, plan.beam),
                structure.similar_targets(terrain, peers),
            ],
            "distance": lambda: [structure.Distance(terrain)],
            "direction": lambda: evidence.direction(terrain, census, plan.beam),
            "recency": lambda: evidence.recency(terrain, peers, plan.beam),
            "strength": lambda: evidence.strength(terrain),
        }
        self.families = [(group, family) for group in plan.groups for family in builders[group]()]

    def survey(self, sources: Ids) -> "Survey":
        return Survey([family.view(sources) for _, family in self.families])

    def columns(self) -> list[tuple[str, bool]]:
        nobody = Pairs.concat([])
        return [
            (f"{group}", family.signed)
            for group, family in self.families
            for _ in range(_side_by_side(family.view(nobody.sources).measure(nobody)).shape[1])
        ]


@dataclass(frozen=True)
class Survey:
    views: Sequence[View]

    @property
    def leads(self) -> list[Lead]:
        return [lead for view in self.views for lead in view.leads]

    def measure(self, pairs: Pairs) -> Singles:
        return _side_by_side(block for view in self.views for block in view.measure(pairs))


def _side_by_side(blocks: Iterable[Array]) -> Singles:
    return np.concatenate(
        [block[:, None] if block.ndim == 1 else block for block in blocks], 1, dtype=np.float32
    )
