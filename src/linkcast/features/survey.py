"""Every group of features that a graph allows, measured together for a block of sources."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Array, Ids, Mask, Singles
from linkcast.features import evidence, likeness, structure
from linkcast.features.authorship import authorship
from linkcast.features.census import take_census
from linkcast.features.family import Family, Lead, View, side_by_side
from linkcast.features.position import diffusion, position
from linkcast.features.profiles import Profiles
from linkcast.features.terrain import Terrain
from linkcast.graph import Graph, Pairs

GROUPS = {
    "standing": "how well connected the two are",
    "paths": "short paths between them",
    "overlap": "their share of common neighbours",
    "circles": "how tight their common circles are",
    "similarity": "links of similar nodes",
    "distance": "their distance",
    "position": "their places in the whole graph",
    "diffusion": "long paths between them",
    "direction": "the directions of links",
    "reciprocity": "a link in reverse",
    "recency": "recent activity",
    "strength": "weights and repeats",
    "papers": "their papers and keywords",
    "attributes": "their own attributes",
    "likeness": "similar attributes",
    "surroundings": "the attributes of their neighbours",
}
"""Each group's name, and what it measures in a user's words."""

ATTRIBUTE_GROUPS = ("attributes", "likeness", "surroundings")


@dataclass(frozen=True)
class Plan:
    """Which groups to measure, and how much work a source may cost."""

    groups: tuple[str, ...]
    cap: int
    """The most links that a node keeps."""
    peers: int
    beam: int
    four_steps: bool = False
    dimensions: int = 0
    scales: int = 0

    @property
    def uses_attributes(self) -> bool:
        return any(group in ATTRIBUTE_GROUPS for group in self.groups)


def possible_groups(graph: Graph, profiles: Profiles | None) -> list[str]:
    needs = {
        "overlap": not graph.bipartite,
        "circles": not graph.bipartite,
        "direction": graph.directed,
        "reciprocity": graph.directed,
        "recency": graph.dated,
        "papers": graph.papers is not None,
        **dict.fromkeys(ATTRIBUTE_GROUPS, profiles is not None),
    }
    return [group for group in GROUPS if needs.get(group, True)]


class Surveyor:
    """A graph prepared for measuring. It is immutable, so threads may share it."""

    def __init__(self, graph: Graph, plan: Plan, profiles: Profiles | None = None) -> None:
        self.plan = plan
        self.terrain = terrain = Terrain(graph, plan.cap)
        census = take_census(terrain, plan.peers)
        builders: dict[str, Callable[[], list[Family]]] = {
            "standing": lambda: structure.standing(terrain, census),
            "paths": lambda: structure.paths(terrain, census, plan.beam, plan.four_steps),
            "overlap": lambda: structure.overlap(terrain),
            "circles": lambda: structure.circles(terrain, census),
            "similarity": lambda: [
                *structure.similar_sources(terrain, plan.beam),
                structure.SimilarTargets(terrain, census),
            ],
            "distance": lambda: structure.distance(terrain),
            "position": lambda: position(terrain, plan.dimensions),
            "diffusion": lambda: diffusion(terrain, plan.scales),
            "direction": lambda: evidence.direction(terrain, census, plan.beam),
            "reciprocity": lambda: [evidence.LinkBack(terrain, census)],
            "recency": lambda: evidence.recency(terrain, census, plan.beam),
            "strength": lambda: evidence.strength(terrain, plan.beam),
        }
        if (papers := graph.papers) is not None:
            builders["papers"] = lambda: authorship(terrain, papers)
        if profiles is not None:
            builders["attributes"] = lambda: likeness.own_attributes(profiles)
            builders["likeness"] = lambda: [likeness.OwnLikeness(terrain, profiles)]
            builders["surroundings"] = lambda: likeness.neighbors_likeness(terrain, profiles)
        self._families = [(group, family) for group in plan.groups for family in builders[group]()]

    def survey(self, sources: Ids) -> "Survey":
        return Survey([family.view(sources) for _, family in self._families])

    def columns(self) -> tuple[Array, Mask]:
        """Each feature's group, and whether it is signed."""
        nobody = Pairs.concat([])
        widths = [side_by_side(view.measure(nobody)).shape[1] for view in self.survey(nobody.sources).views]
        groups, families = zip(*self._families, strict=True)
        return np.repeat(groups, widths), np.repeat([family.signed for family in families], widths)


@dataclass(frozen=True)
class Survey:
    views: Sequence[View]

    def leads(self) -> list[Lead]:
        return [lead for view in self.views for lead in view.leads()]

    def measure(self, pairs: Pairs) -> Singles:
        """A row of features per pair. The pairs' sources must be the surveyed ones."""
        return side_by_side(block for view in self.views for block in view.measure(pairs))
