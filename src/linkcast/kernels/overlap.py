"""Sums over what two sorted lists share."""

import numpy as np

from linkcast.arrays import Csr, Floats, Ids
from linkcast.kernels import scratch
from linkcast.kernels.jit import kernel
from linkcast.kernels.lookup import find


@kernel
def _shared_sums(lists: Csr, values: Floats, marks: Ids, sources: Ids, targets: Csr, sums: Floats) -> None:
    indptr, indices = lists
    for row in range(len(sources)):
        first, last = indptr[sources[row]], indptr[sources[row] + 1]
        for entry in range(first, last):
            marks[indices[entry]] = 1
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            start, stop = indptr[targets.indices[pair]], indptr[targets.indices[pair] + 1]
            search = stop - start > 16 * (last - first)
            for entry in range(first, last) if search else range(start, stop):
                item = indices[entry]
                if find(indices, start, stop, item) >= 0 if search else marks[item] != 0:
                    for column in range(values.shape[1]):
                        sums[pair, column] += values[item, column]
        for entry in range(first, last):
            marks[indices[entry]] = 0


def shared_sums(lists: Csr, values: Floats, sources: Ids, targets: Csr) -> Floats:
    """For each pair of rows of `lists`, the sum of `values`' rows over the items that both hold."""
    sums = np.zeros((len(targets.indices), values.shape[1]))
    _shared_sums(lists, values, scratch.marks(len(values)), sources, targets, sums)
    return sums
