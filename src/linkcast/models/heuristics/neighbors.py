"""Heuristics on common neighbours.

N(x) is the neighbours of x, d(x) their number, and c = |N(u) ∩ N(v)|. On a directed graph a common
neighbour z lies on a path u → z → v, and d counts distinct neighbours in either direction.
"""

from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Floats, Offsets
from linkcast.kernels.walks import Divisor
from linkcast.models.heuristics.walks import WalkSum


@dataclass(frozen=True)
class _TwoStep(WalkSum):
    # Nodes of different sides share no neighbour, so every score would be zero.
    kinds = ("undirected", "directed")


class CommonNeighbors(_TwoStep):
    """The number of common neighbours, c (Newman 2001)."""

    name = "common_neighbors"


class AdamicAdar(_TwoStep):
    """The sum of 1 / ln d(z) over common neighbours z (Adamic and Adar 2003).

    On the path a - b - c, the pair (a, c) scores 1 / ln 2.
    """

    name = "adamic_adar"

    def through(self, degree: Offsets) -> Floats:
        return 1 / np.log(np.maximum(degree, 2))


class ResourceAllocation(_TwoStep):
    """The sum of 1 / d(z) over common neighbours z (Zhou, Lü and Zhang 2009)."""

    name = "resource_allocation"

    def through(self, degree: Offsets) -> Floats:
        return 1 / degree


class Jaccard(_TwoStep):
    """Common neighbours over all neighbours of either end, c / |N(u) ∪ N(v)|."""

    name = "jaccard"
    divisor = Divisor.UNION


class Salton(_TwoStep):
    """The cosine of the two neighbourhoods, c / √(d(u) d(v))."""

    name = "salton"
    divisor = Divisor.GEOMETRIC_MEAN


class Sorensen(_TwoStep):
    """Common neighbours over the mean degree, 2c / (d(u) + d(v))."""

    name = "sorensen"
    divisor = Divisor.MEAN


class HubPromoted(_TwoStep):
    """Common neighbours over the smaller degree (Ravasz et al. 2002)."""

    name = "hub_promoted"
    divisor = Divisor.MIN


class HubDepressed(_TwoStep):
    """Common neighbours over the larger degree (Zhou, Lü and Zhang 2009)."""

    name = "hub_depressed"
    divisor = Divisor.MAX


class LeichtHolmeNewman(_TwoStep):
    """Common neighbours over the product of the degrees (Leicht, Holme and Newman 2006)."""

    name = "leicht_holme_newman"
    divisor = Divisor.PRODUCT
