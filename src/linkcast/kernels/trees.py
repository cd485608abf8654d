"""Decision trees as flat arrays, whichever library grew them."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Floats, Ids, Singles
from linkcast.kernels.jit import kernel

_ROWS_AT_ONCE = 16


class Trees(NamedTuple):
    """A row goes to the first child where its feature is at most the threshold. A leaf is its own child."""

    roots: Ids
    feature: Ids
    threshold: Singles
    children: Ids
    value: Floats


@kernel
def _sum_leaves(trees: Trees, rows: Singles, at: Ids, sums: Floats) -> None:
    """Several rows descend together, so that none waits on a branch that cannot be predicted."""
    for root in trees.roots:
        for start in range(0, len(rows), len(at)):
            count = min(len(at), len(rows) - start)
            for i in range(count):
                at[i] = root
            moved = True
            while moved:
                moved = False
                for i in range(count):
                    node = np.uint32(at[i])
                    right = rows[start + i, np.uint32(trees.feature[node])] > trees.threshold[node]
                    at[i] = trees.children[node, np.uint32(right)]
                    moved |= at[i] != node
            for i in range(count):
                sums[start + i] += trees.value[at[i]]


def sum_leaves(trees: Trees, rows: Singles) -> Floats:
    """For each row, the sum of the leaves that it reaches."""
    sums = np.zeros(len(rows))
    _sum_leaves(trees, rows, np.empty(_ROWS_AT_ONCE, np.int32), sums)
    return sums
