"""Inner products of embeddings: for given pairs, and each source's largest over all nodes."""

import numpy as np

from linkcast.arrays import Csr, Floats, Ids, Singles
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.lookup import find
from linkcast.kernels.pool import serial_blas
from linkcast.kernels.select import Barred, Best, admit, bar, close

_ROUGH_AT_ONCE = 1 << 22


@helper
def _inner(left: Singles, right: Singles, source: int, target: int) -> float:
    total = 0.0
    for i in range(left.shape[1]):
        total += np.float64(left[source, i]) * right[target, i]
    return total


@kernel
def _inner_products(left: Singles, right: Singles, source: Ids, target: Ids, out: Floats) -> None:
    for pair in range(len(out)):
        out[pair] = _inner(left, right, source[pair], target[pair])


def inner_products(left: Singles, right: Singles, source: Ids, target: Ids) -> Floats:
    """`left[source[i]] · right[target[i]]`, in double precision and a fixed order."""
    out = np.empty(len(source))
    _inner_products(left, right, source, target, out)
    return out


@kernel
def _sift(
    left: Singles, right: Singles, sources: Ids, rough: Singles, slack: Floats, barred: Barred, best: Best
) -> None:
    indptr, known = barred.known
    for row, source in enumerate(sources):
        count, floor = 0, -np.inf
        for target in range(len(right)):
            if rough[row, target] < floor or target == source or not barred.is_target[target]:
                continue
            if find(known, indptr[source], indptr[source + 1], target) < 0:
                count = admit(best, row, count, target, _inner(left, right, source, target))
                floor = bar(best, row, count, -np.inf) - slack[row]
        close(best, row, count)


def largest_products(
    left: Singles, right: Singles, longest: float, sources: Ids, barred: Barred, k: int
) -> tuple[Csr, Floats]:
    """Each source's `k` best targets by `inner_products`, given the length of the longest row of `right`.

    BLAS rounds by the shape of the block, so its products only rule out targets that its error cannot save.
    """
    best = Best.room(len(sources), k)
    step = max(_ROUGH_AT_ONCE // len(right), 8)
    for start in range(0, len(sources), step):
        block = sources[start : start + step]
        with serial_blas:
            rough = left[block] @ right.T
        error = left.shape[1] * float(np.finfo(np.float32).eps) * longest
        slack = error * np.linalg.norm(left[block].astype(np.float64), axis=1)
        _sift(left, right, block, rough, slack, barred, best._replace(indptr=best.indptr[start:]))
    return best.filled()
