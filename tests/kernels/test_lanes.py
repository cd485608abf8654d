"""The vector kernels against dense NumPy."""

import numpy as np
import pytest
from hypothesis import given
from toys import all_pairs, link_lists, numbered

from linkcast.features.terrain import Terrain
from linkcast.graph import Pairs
from linkcast.kernels.dense import affine, bend, dots
from linkcast.kernels.lanes import Reach, meet, sharpen, spread, strongest


def singles(*shape):
    return np.random.default_rng(shape).uniform(0.5, 2, shape).astype(np.float32)


@given(link_lists())
def test_walks_equal_matrix_products_in_every_lane(case):
    size, terrain = case[0], Terrain(numbered(*case), cap=99)
    tails, heads, nodes = terrain.links.entry_rows, terrain.heads, terrain.graph.sources
    shades = ((tails + heads) % 3).astype(np.uint8)
    step = terrain.step(singles(size, 8), shades, singles(3, 8))
    matrices = np.zeros((8, size, size))
    matrices[:, tails, heads] = (step.leaving[tails] * step.palette[shades]).T
    pairs, _ = Pairs.group(*np.transpose(all_pairs(size)))

    def at_pairs(products):
        return products[(slice(None), *pairs.ends)].T

    two = spread(spread(Reach.start(nodes), step, size), step, size)
    np.testing.assert_allclose(meet(two, pairs.lists, size), at_pairs(matrices @ matrices), 1e-5)
    np.testing.assert_allclose(
        meet(two, pairs.lists, size, step), at_pairs(np.linalg.matrix_power(matrices, 3)), 1e-5
    )

    best = strongest(two, 5, 2, nodes, terrain.known)
    for node, row in enumerate((matrices @ matrices)[5] * (matrices[0] + np.eye(size) == 0)):
        kept = best.masses[best.indptr[node] : best.indptr[node + 1], 5]
        assert kept.tolist() == pytest.approx(sorted(row[row > 0], reverse=True)[:2], 1e-5)

    squarings = (0, 1, 2, 0, 0, 1, 0, 2)
    sharpen(two, step.leaving, squarings)
    right = (at_pairs(matrices @ matrices) * step.leaving[pairs.targets]) ** (2 ** np.array(squarings))
    np.testing.assert_allclose(meet(two, pairs.lists, size), right, 1e-4)


def test_a_hub_keeps_only_its_cap_and_sums_allow_for_that():
    terrain = Terrain(numbered(1001, [(0, leaf) for leaf in range(1, 1001)]), cap=50)
    assert terrain.links.sizes.tolist() == [50] + [1] * 1000
    assert 350 < terrain.links.row(0).mean() < 650
    assert terrain.node_sums(np.ones(1050))[0] == 1000


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_dense_kernels_equal_numpy(rows):
    inputs, weights, bias = singles(rows, 24), singles(24, 64), singles(64)
    np.testing.assert_allclose(affine(inputs, weights, bias), inputs @ weights + bias, 1e-5)
    order = np.arange(rows, dtype=np.int32)
    np.testing.assert_allclose(
        dots(inputs, inputs, order, order[::-1].copy()), (inputs * inputs[::-1]).sum(1), 1e-5
    )


def test_the_activation_returns_its_own_slope():
    grid = np.linspace(-6, 6, 601, dtype=np.float32)
    values = grid.copy()
    slopes = bend(values)
    np.testing.assert_allclose(values, grid * (1 + grid / np.sqrt(grid**2 + 4)) / 2, atol=1e-6)
    np.testing.assert_allclose(slopes[1:-1], np.gradient(values, grid)[1:-1], atol=1e-3)
