"""What node attributes say before any link is seen: an embedding, and each node's look-alikes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from linkcast.arrays import Array, Singles, csr_of, pack, run_starts
from linkcast.features.attributes import attribute_blocks, is_quantity, ranks
from linkcast.features.peers import Peers, shades_of
from linkcast.features.position import unit_rows
from linkcast.features.terrain import inverse_root
from linkcast.graph import Graph
from linkcast.kernels.pool import map_blocks
from linkcast.kernels.select import best_of_each

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NUMBERS = 2_500_000
"""The embedding holds about this many, so that large graphs get fewer dimensions."""
_FEWEST_DIMENSIONS, _MOST_DIMENSIONS = 48, 512
_SAMPLED_NODES = 10_000
_PEERS = 24
_LEAF = 1024
_TREES = 3


@dataclass(frozen=True, eq=False)
class Profiles:
    blocks: "list[csr_array]"
    """Each kind of attribute as TF-IDF rows of length 1."""
    quantities: list[Array]
    """The numeric columns, as ranks around 0; NaN where missing."""
    embedding: Singles
    """All blocks together, centred, on their principal axes; zeros for a node without attributes."""
    peers: Peers


def profiles_of(graph: Graph) -> Profiles | None:
    """Weights and axes come from present nodes alone: those yet to appear must not shape the model."""
    from scipy.sparse import hstack

    present, table = graph.present, graph.nodes.table
    blocks = [_tf_idf(block, present) for block in attribute_blocks(graph.nodes).values()]
    if not blocks:
        return None
    matrix = hstack(blocks, "csr", np.float32)
    described = np.diff(matrix.indptr) > 0
    known = np.flatnonzero(described & present)
    if len(known) < 2:
        return None
    rng = np.random.default_rng(0)
    sample = matrix[np.sort(rng.permutation(known)[:_SAMPLED_NODES])]
    mean = sample.mean(0).astype(np.float32)
    axes = _principal_axes(
        sample, mean, int(np.clip(_NUMBERS // graph.size, _FEWEST_DIMENSIONS, _MOST_DIMENSIONS)), rng
    )
    embedding = unit_rows((matrix @ axes - mean @ axes) * described[:, None])
    columns = () if table is None else table.iter_columns()
    quantities = [ranks(column) - 0.5 for column in columns if is_quantity(column)]
    return Profiles(blocks, quantities, embedding, _look_alikes(embedding, known, rng))


def _tf_idf(block: "csr_array", present: Array) -> "csr_array":
    """Rare terms count most. Columns that nearly every node has, as in an embedding, stay as they are."""
    holders = np.bincount(block[present].indices, minlength=block.shape[1])
    rarity = 1 + np.log((1 + present.sum()) / (1 + holders))
    weighted = block.astype(np.float64)
    weighted.data *= rarity[block.indices] / np.abs(weighted.data).max(initial=1e-300)
    weighted.data *= np.repeat(inverse_root(weighted.power(2).sum(1)), np.diff(block.indptr))
    return weighted.astype(np.float32)


def _principal_axes(sample: "csr_array", mean: Array, most: int, rng: np.random.Generator) -> Singles:
    """Up to `most` orthonormal axes, widest first, within a subspace that a randomised pass finds."""
    rows, columns = sample.shape
    if columns <= most:
        basis = np.eye(columns, dtype=np.float32)
    else:
        basis = rng.standard_normal((columns, min(most, rows)), np.float32)
        for _ in range(2):
            projected = sample @ basis - mean @ basis
            basis, _ = np.linalg.qr(sample.T @ projected - np.outer(mean, projected.sum(0)))
    projected = sample @ basis - mean @ basis
    axes = basis @ np.linalg.eigh(projected.T @ projected)[1][:, ::-1]
    # An axis's sign is arbitrary; fixing it lets a saved model read a newer graph's axes alike.
    return axes * np.where((axes**3).sum(0) < 0, np.float32(-1), np.float32(1))


def _look_alikes(embedding: Singles, nodes: Array, rng: np.random.Generator) -> Peers:
    """Near neighbours by cosine: exact within each leaf of a few random projection trees."""

    def search(leaf: Array) -> tuple[Array, Array]:
        cosine = embedding[leaf] @ embedding[leaf].T
        np.fill_diagonal(cosine, -1)
        best = np.argpartition(-cosine, min(_PEERS, len(leaf) - 1), 1)[:, :_PEERS]
        return pack(np.repeat(leaf, best.shape[1]), leaf[best].ravel()), np.take_along_axis(
            cosine, best, 1
        ).ravel()

    leaves = [
        leaf for _ in range(_TREES if len(nodes) > _LEAF else 1) for leaf in _leaves(embedding, nodes, rng)
    ]
    keys, cosine = map(np.concatenate, zip(*map_blocks(search, leaves), strict=True))
    order = np.argsort(keys, kind="stable")
    order = order[run_starts(keys[order]) & (cosine[order] > 0)]
    lists, best = best_of_each(csr_of(keys[order], len(embedding)), cosine[order].astype(np.float64), _PEERS)
    return Peers(lists, shades_of(best))


def _leaves(embedding: Singles, nodes: Array, rng: np.random.Generator) -> Iterator[Array]:
    if len(nodes) <= _LEAF:
        yield nodes
        return
    rows = embedding[nodes, :32]
    # A random mix of the rows points where they vary most.
    pivots = rows[rng.integers(len(rows), size=8)]
    order = np.argsort(rows @ (pivots[:4] - pivots[4:]).sum(0), kind="stable")
    for half in np.array_split(nodes[order], 2):
        yield from _leaves(embedding, half, rng)
