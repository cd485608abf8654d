"""Where the ends lie in the whole graph, from its leading eigenvectors."""

import numpy as np

from linkcast.arrays import Array, Singles
from linkcast.features.family import Family, PerPair, per_node
from linkcast.features.terrain import Terrain
from linkcast.graph import Pairs
from linkcast.kernels.dense import dots
from linkcast.kernels.simd import LANES

_ROUNDS = 3
_PROBES = 48


def unit_rows(matrix: Array) -> Singles:
    """Rows of length 1, or 0, padded to the width that `dots` takes."""
    rows = np.zeros((len(matrix), -(-matrix.shape[1] // LANES) * LANES), np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    np.divide(matrix, np.maximum(lengths, 1e-12)[:, None], out=rows[:, : matrix.shape[1]])
    return rows


def position(terrain: Terrain, dimensions: int) -> list[Family]:
    """Low-rank reconstructions of the link, by a few rounds of subspace iteration."""
    graph, walk = terrain.graph, terrain.smoother(0)
    basis = np.random.default_rng(0).standard_normal((graph.size, dimensions), np.float32)
    for _ in range(_ROUNDS):
        basis = walk @ (walk @ (walk @ basis))
        squares, axes = np.linalg.eigh((basis.T @ basis).astype(np.float64))
        kept = squares > 1e-5 * squares.max()
        basis = basis @ (axes * kept / np.sqrt(np.where(kept, squares, 1))).astype(np.float32)
    values, axes = np.linalg.eigh(basis.T @ (walk @ basis))
    basis = basis @ axes
    plain, smooth = unit_rows(basis), unit_rows(basis * values**4)
    sides = [(plain * np.sign(values), plain), (smooth * np.sign(values), smooth)]
    sides += [(basis * (values * graph.present.sum() / dimensions).astype(np.float32), basis)]

    def measure(pairs: Pairs) -> list[Array]:
        return [np.arcsinh(3 * dots(left, right, *pairs.ends)) for left, right in sides]

    return [PerPair(measure, signed=True)]


def diffusion(terrain: Terrain, scales: int) -> list[Family]:
    """Noise left to spread for 3, 12, 48, ... steps: near nodes come to agree, and cut-off ones stay loud.

    On a sparse graph this sees far beyond the reach of short walks.
    """
    walk, stay = terrain.smoother(1), 1 / (terrain.graph.degree[:, None] + 1).astype(np.float32)
    heat = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (terrain.size, _PROBES))
    directions, loudness, done = [], [], 0
    for steps in (3 * 4**scale for scale in range(scales)):
        for _ in range(steps - done):
            heat = walk @ heat + stay * heat
        directions.append(unit_rows(heat))
        loudness.append(np.log(np.square(heat).mean(1) * stay[:, 0] + 1e-12))
        done = steps

    def measure(pairs: Pairs) -> list[Array]:
        ends = pairs.ends
        return [np.log(1.001 - dots(rows, rows, *ends)) for rows in directions]

    return [PerPair(measure, signed=True), per_node(*loudness, signed=True)]
