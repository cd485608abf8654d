"""What the heuristics that sum over walks have in common."""

from dataclasses import dataclass, field

import numpy as np

from linkcast.arrays import Floats, Offsets
from linkcast.features.weights import link_weights, reversed_weights
from linkcast.graph import Graph
from linkcast.kernels.walks import Links
from linkcast.models.base import Model


@dataclass(frozen=True)
class Weighable(Model):
    """A heuristic in which a path can count for the product of its links' weights."""

    weighted: bool = field(default=False, kw_only=True)
    half_life: str | float | None = field(default=None, kw_only=True)

    def weights(self, graph: Graph) -> Floats:
        return link_weights(graph, self.weighted, self.half_life)


@dataclass(frozen=True)
class WalkSum(Weighable):
    """A sum over the walks from source to target."""

    symmetric = True

    def through(self, degree: Offsets) -> Floats:
        """What a walk is multiplied by at a node between its ends."""
        return np.ones(len(degree))

    def links(self, graph: Graph) -> tuple[Links, Links]:
        """The links out of each node, and those into it."""
        weights = self.weights(graph)
        return Links(graph.successors, weights), Links(graph.predecessors, reversed_weights(graph, weights))
