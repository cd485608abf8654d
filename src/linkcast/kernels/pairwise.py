"""Losses over each source's pairs of a positive and a negative candidate, with their slopes."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Floats, Mask, Offsets
from linkcast.kernels.jit import helper, kernel


class RankingLoss(NamedTuple):
    """The squared hinge, which turns linear past `width`; at a width of 0 it is WMW's sigmoid."""

    is_link: Mask
    indptr: Offsets
    weights: Floats
    """Per source."""
    margin: float
    width: float

    def of(self, scores: Floats) -> tuple[float, Floats]:
        """The sum over sources, each by its weight, and its slope in each score."""
        slopes = np.zeros(len(scores))
        return _pairwise(self, scores, slopes), slopes


@helper
def add_loss(terms: RankingLoss, row: int, scores: Floats, slopes: Floats, total: float) -> float:
    """Add one source's slopes, and return `total` plus its loss."""
    is_link, indptr, weights, margin, width = terms
    for positive in range(indptr[row], indptr[row + 1]):
        if not is_link[positive]:
            continue
        for negative in range(indptr[row], indptr[row + 1]):
            if is_link[negative]:
                continue
            gap = scores[negative] - scores[positive]
            if width == 0:
                loss = 1 / (1 + np.exp(-gap / margin))
                slope = loss * (1 - loss) / margin
            else:
                excess = max(gap + margin, 0.0)
                bent = min(excess, width)
                loss, slope = bent * (2 * excess - bent), 2 * bent
            total += weights[row] * loss
            slopes[negative] += weights[row] * slope
            slopes[positive] -= weights[row] * slope
    return total


@kernel
def _pairwise(terms: RankingLoss, scores: Floats, slopes: Floats) -> float:
    total = 0.0
    for row in range(len(terms.weights)):
        total = add_loss(terms, row, scores, slopes, total)
    return total
