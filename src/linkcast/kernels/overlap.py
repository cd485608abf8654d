"""What two sorted lists share."""

import numpy as np

from linkcast.arrays import Csr, Floats, Ids
from linkcast.kernels import scratch
from linkcast.kernels.integers import node_index, signed, unsigned
from linkcast.kernels.jit import helper, kernel
from linkcast.kernels.lookup import find
from linkcast.kernels.select import fill_row

_SEARCH_RATIO = 16
"""A list so many times longer than the other is searched, not read."""


@helper
def list_shared(lists: Csr, row: int, marks: Ids, others: Csr, other: int, shared: Ids) -> int:
    """List in order what a row, whose items are marked 1, shares with a row of `others`; returns how many."""
    first, last = lists.indptr[row], lists.indptr[row + 1]
    start, stop = others.indptr[other], others.indptr[other + 1]
    # Writing every item and moving on only past shared ones spares a branch that cannot be foreseen.
    count = unsigned(0)
    if stop - start > _SEARCH_RATIO * (last - first):
        for entry in range(first, last):
            shared[count] = lists.indices[entry]
            count += unsigned(find(others.indices, start, stop, lists.indices[entry]) >= 0)
    else:
        for entry in range(unsigned(start), unsigned(stop)):
            shared[count] = item = node_index(others.indices[entry])
            count += unsigned(marks[item])
    return signed(count)


@kernel
def _shared_sums(
    lists: Csr, values: Floats, marks: Ids, shared: Ids, sources: Ids, targets: Csr, sums: Floats
) -> None:
    for row in range(len(sources)):
        source = signed(sources[row])
        fill_row(lists, source, marks, 1)
        for pair in range(targets.indptr[row], targets.indptr[row + 1]):
            for i in range(list_shared(lists, source, marks, lists, signed(targets.indices[pair]), shared)):
                for column in range(values.shape[1]):
                    sums[pair, column] += values[shared[i], column]
        fill_row(lists, source, marks, 0)


def shared_sums(lists: Csr, values: Floats, sources: Ids, targets: Csr) -> Floats:
    """For each pair of rows of `lists`, the sum of `values`' rows over the items that both hold."""
    sums, size = np.zeros((len(targets.indices), values.shape[1])), len(values)
    _shared_sums(lists, values, scratch.marks(size), scratch.node_list(size), sources, targets, sums)
    return sums


@kernel
def _share(graph: Csr, marks: Ids, first: Ids, second: Ids, shared: Csr) -> None:
    indptr = graph.indptr
    for pair in range(len(first)):
        few, many, at = signed(first[pair]), signed(second[pair]), shared.indptr[pair]
        if indptr[few + 1] - indptr[few] > indptr[many + 1] - indptr[many]:
            few, many = many, few
        fill_row(graph, few, marks, 1)
        shared.indptr[pair + 1] = at + list_shared(graph, few, marks, graph, many, shared.indices[at:])
        fill_row(graph, few, marks, 0)


def common_neighbors(graph: Csr, first: Ids, second: Ids) -> Csr:
    """The neighbours that each pair shares, in order."""
    indptr = graph.indptr
    most = np.minimum(indptr[first + 1] - indptr[first], indptr[second + 1] - indptr[second]).sum()
    shared = Csr(np.zeros(len(first) + 1, np.int64), np.empty(most + 1, np.int32))
    _share(graph, scratch.marks(len(indptr)), first, second, shared)
    return Csr(shared.indptr, shared.indices[: shared.indptr[-1]])
