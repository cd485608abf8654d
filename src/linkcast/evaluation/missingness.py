"""Whether a graph can lack as many links as the user assumes, judged by how surely hidden ones are found.

Links that were missing all along look like hidden ones, and count as wrong. So they cap a back-test's hit
rate, and a rate above that cap shows that fewer are missing, or that they do not go missing one by one.
"""

import numpy as np

from linkcast.arrays import Floats, Mask
from linkcast.evaluation.holdout import HIDDEN_SHARE
from linkcast.ranking.calibration import countable

_FEWEST = 15
_SURE, _LIKELY = 2.2, 0.7
"""In standard errors: to reject the assumed share, and then to estimate another."""
_GROUPED = 0.5


def plausible_missing(right: Mask, missing: float) -> float:
    """`missing`, or a lower share if the suggestions, which are `right` from the surest down, rule it out."""
    if _lower_bounds(right, _SURE).max(initial=0) <= countable(missing, HIDDEN_SHARE):
        return missing
    rate = _lower_bounds(right, _LIKELY).max()
    return min(float(f"{HIDDEN_SHARE * (1 - rate) / (rate + HIDDEN_SHARE * (1 - rate)):.2g}"), missing)


def comes_in_groups(right: Mask, findable: int, missing: float) -> bool:
    """Whether most of the `findable` hidden links are found at a rate well above the cap."""
    cap = countable(missing, HIDDEN_SHARE)
    too_sure = np.flatnonzero(_lower_bounds(right, 3) > cap + 0.15 * (1 - cap))
    return bool(len(too_sure)) and right[: too_sure[-1]].sum() > _GROUPED * findable


def _lower_bounds(right: Mask, errors: float) -> Floats:
    """Wilson's lower bound on the hit rate of the first 1, 2, 3, ... suggestions; 0 for the first few."""
    tried = np.arange(1.0, len(right) + 1)
    rate, square = np.cumsum(right) / tried, errors**2 / tried
    spread = np.sqrt(square * rate * (1 - rate) + square**2 / 4)
    return np.where(tried >= _FEWEST, (rate + square / 2 - spread) / (1 + square), 0)
