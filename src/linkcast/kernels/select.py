"""The best k of each list, by a heap whose root is the worst kept. Of equals, the lower number wins."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Ids, Offsets
from linkcast.kernels.integers import signed
from linkcast.kernels.jit import helper, kernel

LEAST_SCORE = 1e-305
"""Below any sum over walks, and above 0."""


class Best(NamedTuple):
    """Room for the results of a block. Row i fills the arrays from `indptr[i]`, after the row before it."""

    k: int
    indptr: Offsets
    nodes: Ids
    scores: Floats

    @classmethod
    def room(cls, rows: int, k: int, total: int | None = None) -> "Best":
        size = rows * k if total is None else min(rows * k, total)
        return cls(k, np.zeros(rows + 1, np.int64), np.empty(size, np.int32), np.empty(size))

    def filled(self) -> tuple[Csr, Floats]:
        end = self.indptr[-1]
        return Csr(self.indptr, self.nodes[:end]), self.scores[:end]


class Barred(NamedTuple):
    """What a source may not be offered, besides itself."""

    known: Csr
    is_target: np.ndarray


@helper
def _worse(score: float, node: int, other_score: float, other_node: int) -> bool:
    return (score < other_score) | ((score == other_score) & (node > other_node))


@helper
def _sink(nodes: Ids, scores: Floats, root: int, count: int, node: int, score: float) -> None:
    """Put an item in place of the root."""
    at = 0
    while 2 * at + 1 < count:
        child = 2 * at + 1
        left = root + child
        if child + 1 < count:
            child += _worse(scores[left + 1], nodes[left + 1], scores[left], nodes[left])
        if not _worse(scores[root + child], nodes[root + child], score, node):
            break
        nodes[root + at], scores[root + at] = nodes[root + child], scores[root + child]
        at = child
    nodes[root + at], scores[root + at] = node, score


@helper
def admit(best: Best, row: int, count: int, node: int, score: float) -> int:
    """Offer an item to a row that holds `count`; returns how many it holds now."""
    nodes, scores, root = best.nodes, best.scores, best.indptr[row]
    if count == best.k:
        if _worse(scores[root], nodes[root], score, node):
            _sink(nodes, scores, root, count, node, score)
        return count
    at = count
    while at:
        parent = root + (at - 1) // 2
        if not _worse(score, node, scores[parent], nodes[parent]):
            break
        nodes[root + at], scores[root + at] = nodes[parent], scores[parent]
        at = parent - root
    nodes[root + at], scores[root + at] = node, score
    return count + 1


@helper
def would_admit(best: Best, row: int, count: int, node: int, score: float) -> bool:
    root = best.indptr[row]
    return count < best.k or _worse(best.scores[root], best.nodes[root], score, node)


@helper
def bar(best: Best, row: int, count: int, least: float) -> float:
    """The score below which `admit` is not worth calling."""
    return best.scores[best.indptr[row]] if count == best.k else least


@helper
def close(best: Best, row: int, count: int) -> None:
    """Sort a row, best first, and start the next."""
    nodes, scores, root = best.nodes, best.scores, best.indptr[row]
    for last in range(count - 1, 0, -1):
        node, score = nodes[root + last], scores[root + last]
        nodes[root + last], scores[root + last] = nodes[root], scores[root]
        _sink(nodes, scores, root, last, node, score)
    best.indptr[row + 1] = root + count


@helper
def fill_row(lists: Csr, row: int, per_node: Array, value: float) -> None:
    """Set a value at each of one row's nodes, such as a source's known links."""
    for entry in range(lists.indptr[row], lists.indptr[row + 1]):
        per_node[lists.indices[entry]] = value


@kernel
def _best_of_each(lists: Csr, scores: Floats, best: Best) -> None:
    for row in range(len(lists.indptr) - 1):
        count, floor = signed(0), -np.inf
        for entry in range(lists.indptr[row], lists.indptr[row + 1]):
            if scores[entry] >= floor:
                count = admit(best, row, count, lists.indices[entry], scores[entry])
                floor = bar(best, row, count, floor)
        close(best, row, count)


def best_of_each(lists: Csr, scores: Floats, k: int) -> tuple[Csr, Floats]:
    """The `k` best items of each list, best first, and their scores."""
    best = Best.room(len(lists.indptr) - 1, k, len(scores))
    _best_of_each(lists, scores, best)
    return best.filled()
