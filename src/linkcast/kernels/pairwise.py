"""Losses over each source's pairs of a positive and a negative candidate, with their slopes."""

import numpy as np

from linkcast.arrays import Floats, Mask, Offsets
from linkcast.kernels.jit import kernel


@kernel
def _pairwise(
    scores: Floats,
    is_link: Mask,
    indptr: Offsets,
    weights: Floats,
    margin: float,
    width: float,
    slopes: Floats,
) -> float:
    total = 0.0
    for row in range(len(weights)):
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


def pairwise_loss(
    scores: Floats, is_link: Mask, indptr: Offsets, weights: Floats, margin: float, width: float
) -> tuple[float, Floats]:
    """The sum over sources, each by its weight, and its slope in each score.

    The loss is the squared hinge, which turns linear past `width`; at a width of 0 it is WMW's sigmoid.
    """
    slopes = np.zeros(len(scores))
    return _pairwise(scores, is_link, indptr, weights, float(margin), float(width), slopes), slopes
