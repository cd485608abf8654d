"""Binary search in sorted lists."""

import numpy as np

from linkcast.arrays import Csr, Ids, Offsets
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.prefetch import fetch_lists


@helper
def find(indices: Ids, start: int, stop: int, value: int) -> int:
    """The place of `value` in the sorted `indices[start:stop]`, or -1."""
    size = stop - start
    if size == 0:
        return -1
    while size > 1:
        half = size >> 1
        start = start + half if indices[start + half] <= value else start
        size -= half
    return start if indices[start] == value else -1


@helper
def count_common(lists: Csr, first: int, second: int) -> int:
    """How many values two rows share."""
    indptr, indices = lists
    if indptr[first + 1] - indptr[first] > indptr[second + 1] - indptr[second]:
        first, second = second, first
    count = 0
    for entry in range(indptr[first], indptr[first + 1]):
        count += find(indices, indptr[second], indptr[second + 1], indices[entry]) >= 0
    return count


@kernel
def _find_entries(lists: Csr, rows: Ids, values: Ids, entries: Offsets) -> None:
    for i in range(len(rows)):
        fetch_lists(lists.indptr, lists.indices, rows, i)
        entries[i] = find(lists.indices, lists.indptr[rows[i]], lists.indptr[rows[i] + 1], values[i])


def find_entries(lists: Csr, rows: Ids, values: Ids) -> Offsets:
    """The entry of each value in its row, or -1."""
    entries = np.empty(len(rows), np.int64)
    _find_entries(lists, rows, values, entries)
    return entries
