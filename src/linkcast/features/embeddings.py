"""A short vector per node, from the links or from the attributes. A node with neither gets zeros."""

from typing import Any

import numpy as np

from linkcast.arrays import Array, Singles, as_ids
from linkcast.features.attributes import attribute_matrix
from linkcast.graph import Graph
from linkcast.kernels.node2vec import biased_walks, skip_gram
from linkcast.kernels.pool import serial_blas
from linkcast.kernels.simd import LANES

_WALKS_PER_NODE, _WALK_LENGTH, _WINDOW = 10, 20, 4
_WALKS_AT_ONCE = 4000
_RATE = 0.05


def spectral(graph: Graph, dimensions: int, seed: int) -> Singles:
    """The leading eigenvectors of the normalised adjacency matrix, each node's row at unit length.

    Degrees are raised by their mean, or every small component would claim an eigenvector of its own.
    """
    from scipy.sparse import diags_array

    linked = graph.degree > 0
    scale = diags_array((graph.degree + graph.degree[linked].mean()) ** -0.5)
    # The shift makes the largest eigenvalues the largest in magnitude too.
    shifted = scale @ graph.matrix(graph.neighbors) @ scale + diags_array(linked * 0.8)
    return _unit_rows(_leading(shifted, dimensions, seed, rounds=20)[0] * linked[:, None])


def node2vec(graph: Graph, dimensions: int, p: float, q: float, seed: int) -> Singles:
    """Ten walks of twenty nodes from each node, along links in either direction; rows at unit length."""
    rng = np.random.default_rng(seed)
    linked = graph.degree > 0
    # Columns that start at zero in both matrices stay so, and only pad the rows for the kernel.
    vectors, contexts = np.zeros((2, graph.size, -(-dimensions // LANES) * LANES), np.float32)
    vectors[:, :dimensions] = (rng.random((graph.size, dimensions)) - 0.5) / dimensions
    starts = as_ids(rng.permutation(np.repeat(np.flatnonzero(linked), _WALKS_PER_NODE)))
    noise = as_ids(np.repeat(np.arange(graph.size), np.round(2 * graph.degree**0.75).astype(int)))
    step = min(_WALKS_AT_ONCE, len(starts) // _WALKS_PER_NODE)
    for done in range(0, len(starts), step):
        walks = biased_walks(graph.neighbors, starts[done : done + step], _WALK_LENGTH, p, q, rng)
        rate = _RATE * (1 - done / len(starts))
        skip_gram(walks, rng.choice(noise, walks.size * 2 * _WINDOW), _WINDOW, rate, vectors, contexts)
    return _unit_rows((vectors + contexts)[:, :dimensions] * linked[:, None])


def attribute_vectors(graph: Graph, dimensions: int, seed: int) -> Singles:
    """The encoded attributes, or their leading singular directions where they have more columns than this."""
    matrix = attribute_matrix(graph.nodes)
    assert matrix is not None
    if matrix.shape[1] <= dimensions:
        return matrix.toarray()
    vectors, values = _leading(matrix, dimensions, seed, rounds=5)
    return (vectors * values).astype(np.float32)


def aligned(vectors: Singles, like: Singles) -> Singles:
    """`vectors` rotated as near as possible to `like`. An embedding is only defined up to a rotation."""
    from scipy.linalg import orthogonal_procrustes

    with serial_blas:
        return vectors @ orthogonal_procrustes(vectors, like)[0]


def _leading(matrix: Any, count: int, seed: int, rounds: int) -> tuple[Array, Array]:
    from sklearn.utils.extmath import randomized_svd

    with serial_blas:
        vectors, values, _ = randomized_svd(
            matrix, min(count, *matrix.shape), n_iter=rounds, random_state=seed
        )
    return vectors, values


def _unit_rows(vectors: Array) -> Singles:
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)).astype(np.float32)
