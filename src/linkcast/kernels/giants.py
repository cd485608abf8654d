"""Walks through the few nodes that link to much of the graph, taken once for all sources.

A walk stops at a giant and leaves a share there. What each share adds to each target stands in a table, so
a pair's part is one inner product. The best targets are found in a tree over the table's rows, whose every
branch holds the largest values below it, and so bounds their scores.
"""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Ids, Mask, as_ids
from linkcast.kernels.integers import node_id, node_index, signed
from linkcast.kernels.jit import helper
from linkcast.kernels.select import LEAST_SCORE, Barred, Best, admit, bar, fill_row, would_admit

_MOST_COLUMNS = 16
_FEWEST_LINKS = 1000
_RATIO = 32
"""A giant links to one node in so many, which bounds the table, and has so many times the mean degree."""
_LEAF = 16


class Giants(NamedTuple):
    rank: Array
    """Per node; -1 if it is no giant."""
    table: Floats
    """A row per node, and the same number of columns for each giant."""
    order: Ids
    """The targets that have any value, like ones together. Each leaf of the tree is a run of them."""
    peaks: Floats
    """Per branch, each column's largest value. The root is 1, and the children of i are 2i and 2i + 1."""
    firsts: Ids
    """Per branch, the lowest node, which would win a tie."""

    @classmethod
    def of(cls, nodes: Array, columns: list[Floats], is_target: Mask) -> "Giants":
        size = len(is_target)
        rank = np.full(size, -1, np.int8)
        rank[nodes] = np.arange(len(nodes))
        if not columns:
            return cls(rank, np.empty((size, 0)), as_ids([]), np.empty((0, 0)), as_ids([]))
        table = np.column_stack(columns)
        reached = np.flatnonzero(is_target & table.any(axis=1))
        linked = (table[reached, :: len(columns) // len(nodes)] > 0) @ (1 << np.arange(len(nodes)))
        order = as_ids(reached[np.lexsort((*table[reached].T, linked))])
        starts = np.arange(0, len(order), _LEAF)
        leaves = 1 << len(starts).bit_length()
        peaks, firsts = np.zeros((2 * leaves, len(columns))), np.full(2 * leaves, size, np.int32)
        for tree, values, best in (peaks, table[order], np.maximum), (firsts, order, np.minimum):
            tree[leaves : leaves + len(starts)] = best.reduceat(values, starts)
            for level in leaves >> np.arange(1, leaves.bit_length()):
                below = tree[2 * level : 4 * level]
                tree[level : 2 * level] = best(below[::2], below[1::2])
        return cls(rank, table, order, peaks, firsts)


def giant_size(links: Csr) -> int:
    """The fewest links of a giant."""
    size = len(links.indptr)
    return max(_FEWEST_LINKS, size // _RATIO, _RATIO * len(links.indices) // size)


def giant_nodes(links: Csr, columns_each: int) -> Array:
    """The largest giants that the table has room for."""
    sizes = links.sizes
    nodes = np.flatnonzero(sizes >= giant_size(links))
    return nodes[np.argsort(-sizes[nodes], kind="stable")[: _MOST_COLUMNS // columns_each]]


def row_of(links: Csr, weights: Floats, node: int) -> Floats:
    """The weight of a node's link to every node."""
    row = np.zeros(len(links.indptr) - 1)
    row[links.row(node)] = weights[links.indptr[node] : links.indptr[node + 1]] if len(weights) else 1
    return row


@helper
def part(rows: Floats, row: int, shares: Floats) -> float:
    """One order of addition for targets and for bounds, so that rounding never lifts one above the other."""
    total = 0.0
    for column in range(len(shares)):
        total += shares[column] * rows[row, column]
    return total


@helper
def any_left(shares: Floats) -> bool:
    total = 0.0
    for share in shares:
        total += share
    return total > 0


@helper
def _search(giants: Giants, shares: Floats, totals: Floats, best: Best, row: int) -> int:
    """Start a row with the best of the targets whose total is 0; returns how many it holds."""
    leaves, count = len(giants.firsts) // 2, signed(0)
    # `pending` has a bit for each branch above this one, set while its other child is still to be searched.
    branch, pending = signed(1), signed(0)
    while True:
        bound = part(giants.peaks, branch, shares)
        if bound > 0 and would_admit(best, row, count, giants.firsts[branch], bound):
            if branch < leaves:
                branch, pending = 2 * branch, 2 * pending + 1
                branch += part(giants.peaks, branch + 1, shares) > part(giants.peaks, branch, shares)
                continue
            start = (branch - leaves) * _LEAF
            for place in range(start, min(start + _LEAF, len(giants.order))):
                target = giants.order[place]
                score = part(giants.table, signed(target), shares)
                if score > 0 and not totals[target]:
                    count = admit(best, row, count, target, score)
        if not pending:
            return count
        while not pending & 1:
            branch, pending = branch >> 1, pending >> 1
        branch, pending = branch ^ 1, pending - 1


@helper
def choose(
    giants: Giants,
    shares: Floats,
    totals: Floats,
    touched: Ids,
    reached: int,
    barred: Barred,
    source: int,
    best: Best,
    row: int,
) -> int:
    """Fill a row with a source's best targets, and return how many. The totals are left at zero.

    The first `reached` nodes of `touched` score their totals, and all others the part of the giants.
    """
    fill_row(barred.known, source, totals, -1.0)
    count = _search(giants, shares, totals, best, row) if any_left(shares) else signed(0)
    floor = bar(best, row, count, LEAST_SCORE)
    for i in range(reached):
        target = node_index(touched[i])
        total, totals[target] = totals[target], 0
        if total >= floor and barred.is_target[target]:
            count = admit(best, row, count, node_id(target), total)
            floor = bar(best, row, count, floor)
    fill_row(barred.known, source, totals, 0.0)
    return count
