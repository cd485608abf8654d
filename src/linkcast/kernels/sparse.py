"""Sparse matrices times dense ones, summed in the order of their entries whatever else is in the batch."""

import numpy as np

from linkcast.arrays import Csr, Ids, Singles
from linkcast.kernels.dense import WIDTH
from linkcast.kernels.jit import kernel
from linkcast.kernels.simd import LANES, load, multiply_add, splat, store


def widened(dense: Singles, multiple: int = WIDTH) -> Singles:
    """`dense`, contiguous, with as many columns of zeros as make its width a multiple that kernels take."""
    width = dense.shape[-1]
    if not width % multiple:
        return np.ascontiguousarray(dense)
    wide = np.zeros((*dense.shape[:-1], width + -width % multiple), np.float32)
    wide[..., :width] = dense
    return wide


@kernel
def _product(rows: Ids, columns: Ids, values: Singles, dense: Singles, out: Singles) -> None:
    """The sums stay in registers along each run of one row, so rows may come in any order."""
    vectors = dense.shape[1] // LANES
    start = 0
    while start < len(rows):
        row, entry = rows[start], start
        for at in range(0, vectors, 4):
            to, entry = row * vectors + at, start
            a, b, c, d = load(out, to), load(out, to + 1), load(out, to + 2), load(out, to + 3)
            while entry < len(rows) and rows[np.uint64(entry)] == row:
                value, source = splat(values[np.uint64(entry)]), columns[np.uint64(entry)] * vectors + at
                a = multiply_add(value, load(dense, source), a)
                b = multiply_add(value, load(dense, source + 1), b)
                c = multiply_add(value, load(dense, source + 2), c)
                d = multiply_add(value, load(dense, source + 3), d)
                entry += 1
            store(out, to, a)
            store(out, to + 1, b)
            store(out, to + 2, c)
            store(out, to + 3, d)
        start = entry


def product(rows: Ids, columns: Ids, values: Singles, dense: Singles, height: int) -> Singles:
    """The matrix of these entries times `dense`. Swapping `rows` and `columns` transposes it."""
    wide = widened(dense)
    out = np.zeros((height, wide.shape[1]), np.float32)
    _product(rows, columns, np.ascontiguousarray(values), wide, out)
    return np.ascontiguousarray(out[:, : dense.shape[1]])


@kernel
def _normalise(lists: Csr, scale: Singles, rows: Ids, columns: Ids, values: Singles) -> None:
    at = 0
    for row in range(len(scale)):
        rows[at], columns[at], values[at] = row, row, scale[row] * scale[row]
        at += 1
        for entry in range(lists.indptr[row], lists.indptr[row + 1]):
            column = lists.indices[entry]
            rows[at], columns[at], values[at] = row, column, scale[row] * scale[column]
            at += 1


def normalised_adjacency(lists: Csr) -> tuple[Ids, Ids, Singles]:
    """The rows, columns and values of A + I, each over √((d + 1)(d' + 1)) of its two ends."""
    scale = np.reciprocal(np.sqrt(lists.sizes + 1, dtype=np.float32))
    count = len(scale) + len(lists.indices)
    entries = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.float32)
    _normalise(lists, scale, *entries)
    return entries
