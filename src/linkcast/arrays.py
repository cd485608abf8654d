"""Array types and the few array idioms that every layer needs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Mask = NDArray[np.bool_]


class Csr(NamedTuple):
    """Ragged lists: row i holds `indices[indptr[i]:indptr[i + 1]]`. A place in `indices` is an entry."""

    indptr: Offsets
    indices: Ids

    @property
    def sizes(self) -> Offsets:
        """The length of each row."""
        return np.diff(self.indptr)

    @property
    def entry_rows(self) -> Ids:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.indptr) - 1, dtype=np.int32), self.sizes)

    def entries(self, rows: Array, most: int | None = None) -> "Csr":
        """For each of these rows, the places of its entries, until `most` are listed in all."""
        starts = self.indptr[rows]
        indptr = offsets_of(self.indptr[rows + 1] - starts)
        if most is not None:
            indptr = np.minimum(indptr, most)
        return Csr(indptr, np.repeat(starts - indptr[:-1], np.diff(indptr)) + np.arange(indptr[-1]))

    def sums(self, values: Array) -> Singles:
        """Each row's sum of a value per entry."""
        totals, filled = np.zeros(len(self.indptr) - 1, np.float32), self.sizes > 0
        totals[filled] = np.add.reduceat(values, self.indptr[:-1][filled], dtype=np.float32)
        return totals

    def row(self, index: int) -> Ids:
        return self.indices[self.indptr[index] : self.indptr[index + 1]]


def as_ids(values: ArrayLike) -> Ids:
    """Node numbers in the one dtype and layout that kernels are compiled for."""
    return np.require(values, np.int32, ["C", "W"])


def offsets_of(sizes: Array) -> Offsets:
    """Where each run starts when runs of these sizes are laid end to end, then where the last ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def slices(count: int, size: int) -> list[slice]:
    """`count` items in runs of `size`, the last perhaps shorter."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def run_starts(ordered: Array) -> Mask:
    """True where a value differs from the one before it."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def distinct(values: Array) -> Array:
    """The sorted distinct values; on large integer arrays many times faster than `np.unique`."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def pack(high: Array, low: Array) -> Offsets:
    """One 64-bit key per pair of non-negative 32-bit numbers, which sorts as the pair does."""
    keys = high.astype(np.int64)
    keys <<= 32
    keys |= low
    return keys


def unpack(keys: Offsets) -> tuple[Ids, Ids]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def both_ways(keys: Offsets) -> Offsets:
    """The keys of these pairs and of their reverses, sorted."""
    both = np.concatenate([keys, keys])
    both[len(keys) :] <<= 32
    both[len(keys) :] |= keys >> 32
    both.sort()
    return both


def csr_of(ordered_keys: Offsets, rows: int) -> Csr:
    """The lists that sorted (row, column) keys spell."""
    indptr = np.searchsorted(ordered_keys, np.arange(rows + 1, dtype=np.int64) << 32)
    return Csr(indptr.astype(np.int64, copy=False), ordered_keys.astype(np.int32))
