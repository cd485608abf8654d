"""Dense arithmetic in a fixed order. BLAS would round a row differently in batches of different sizes."""

import numpy as np

from linkcast.arrays import Ids, Singles
from linkcast.kernels.jit import kernel
from linkcast.kernels.simd import LANES, load, multiply_add, splat, store

WIDTH = 4 * LANES
"""A layer's outputs must be a multiple of this."""


@kernel
def _affine(inputs: Singles, weights: Singles, bias: Singles, outputs: Singles) -> None:
    """Two rows by four vectors at a time: eight sums in flight hide the latency of each."""
    vectors = weights.shape[1] // LANES
    for top in range(0, len(inputs), 2):
        low = min(top + 1, len(inputs) - 1)
        for at in range(0, vectors, 4):
            a, b, c, d = e, f, g, h = (
                load(bias, at),
                load(bias, at + 1),
                load(bias, at + 2),
                load(bias, at + 3),
            )
            for i in range(inputs.shape[1]):
                x, y, row = splat(inputs[top, i]), splat(inputs[low, i]), i * vectors + at
                p, q, r, s = (
                    load(weights, row),
                    load(weights, row + 1),
                    load(weights, row + 2),
                    load(weights, row + 3),
                )
                a, b, c, d = (
                    multiply_add(x, p, a),
                    multiply_add(x, q, b),
                    multiply_add(x, r, c),
                    multiply_add(x, s, d),
                )
                e, f, g, h = (
                    multiply_add(y, p, e),
                    multiply_add(y, q, f),
                    multiply_add(y, r, g),
                    multiply_add(y, s, h),
                )
            for place, (upper, lower) in enumerate(((a, e), (b, f), (c, g), (d, h))):
                store(outputs, top * vectors + at + place, upper)
                store(outputs, low * vectors + at + place, lower)


def affine(inputs: Singles, weights: Singles, bias: Singles) -> Singles:
    """`inputs @ weights + bias`."""
    outputs = np.empty((len(inputs), weights.shape[1]), np.float32)
    _affine(inputs, weights, bias, outputs)
    return outputs


@kernel
def _bend(values: Singles, slopes: Singles) -> None:
    half, four = np.float32(0.5), np.float32(4)
    for i in range(len(values)):
        x = values[i]
        inverse = half / np.sqrt(x * x + four)
        gate = half + x * inverse
        values[i], slopes[i] = x * gate, gate + four * four * x * inverse * inverse * inverse


def bend(values: Singles) -> Singles:
    """Apply x (1 + x / √(x² + 4)) / 2 in place, a SiLU without exponentials, and return its slopes."""
    slopes = np.empty_like(values)
    _bend(values.reshape(-1), slopes.reshape(-1))
    return slopes


@kernel
def _dots(left: Singles, right: Singles, first: Ids, second: Ids, parts: Singles) -> None:
    vectors = left.shape[1] // LANES
    for pair in range(len(first)):
        total = splat(0.0)
        for at in range(vectors):
            total = multiply_add(
                load(left, first[pair] * vectors + at), load(right, second[pair] * vectors + at), total
            )
        store(parts, 0, total)
        parts[LANES + pair] = (
            parts[0] + parts[1] + parts[2] + parts[3] + parts[4] + parts[5] + parts[6] + parts[7]
        )


def dots(left: Singles, right: Singles, first: Ids, second: Ids) -> Singles:
    """The inner product of `left[first[i]]` and `right[second[i]]`, rows being a multiple of eight wide."""
    parts = np.empty(LANES + len(first), np.float32)
    _dots(left, right, first, second, parts)
    return parts[LANES:]
