"""The network: features on a log scale, then a linear term plus two hidden layers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Mask, Singles, slices
from linkcast.kernels.dense import affine, bend

_WIDE, _NARROW = 64, 32
_SAMPLED_ROWS = 20_000
_ROWS_IN_CACHE = 1024
_PATH_POINTS = 16
_STEPS_PER_UNIT = 1024

Trace = tuple[Singles, ...]


class Scaling(NamedTuple):
    """Counts become log(1 + x / unit), so that sums can express products; then all is standardised."""

    per_unit: Singles
    """0 for the features that stay linear."""
    gain: Singles
    linear_gain: Singles
    shift: Singles

    @classmethod
    def fit(cls, parts: Sequence[Singles], signed: Mask) -> "Scaling":
        step = max(sum(map(len, parts)) // _SAMPLED_ROWS, 1)
        sample = np.concatenate([part[::step] for part in parts])
        columns = np.ascontiguousarray(sample.T)
        units = [np.quantile(column[column > 0], 0.25) if (column > 0).any() else 1 for column in columns]
        per_unit = np.where(signed, 0, 1 / np.maximum(units, 1e-20)).astype(np.float32)
        logs = np.where(signed, sample, np.log1p(sample * per_unit)).astype(np.float64)
        spread = logs.std(0)
        # A feature that never varied has no weight to trust, and a rare one should not be blown up.
        gain = np.where(spread > 1e-6, 1 / np.maximum(spread, 0.1), 0).astype(np.float32)
        return cls(per_unit, gain, gain * signed, (-logs.mean(0) * gain).astype(np.float32))

    def compact(self, features: Singles) -> Array:
        """Scaled, and in half the memory, for `expand` to restore. It overwrites `features`."""
        return np.rint(self.apply(features).clip(-31, 31) * _STEPS_PER_UNIT).astype(np.int16)

    @staticmethod
    def expand(compact: Array) -> Singles:
        return compact * np.float32(1 / _STEPS_PER_UNIT)

    def apply(self, features: Singles) -> Singles:
        """Scale in place."""
        for part in slices(len(features), _ROWS_IN_CACHE):
            rows = features[part]
            logs = rows * self.per_unit
            logs += 1
            np.log(logs, out=logs)
            logs *= self.gain
            logs += self.shift
            rows *= self.linear_gain
            rows += logs
        return features


class Line(NamedTuple):
    """A linear model that is trained as a `Network` is."""

    direct: Singles
    bias: Singles

    @classmethod
    def start(cls, inputs: int) -> tuple[Singles, "Line"]:
        weights = np.zeros(inputs + 1, np.float32)
        return weights, cls(weights[:-1], weights[-1:])

    def forward(self, inputs: Singles) -> tuple[Singles, Trace]:
        return inputs @ self.direct + self.bias, (inputs,)

    def backward(self, trace: Trace, slopes: Singles) -> tuple["Line", Singles]:
        return Line(slopes @ trace[0], slopes.sum(keepdims=True)), slopes


class Network(NamedTuple):
    direct: Singles
    first: Singles
    first_bias: Singles
    second: Singles
    second_bias: Singles
    last: Singles
    bias: Singles

    @staticmethod
    def shapes(inputs: int, members: int = 1) -> list[tuple[int, ...]]:
        wide, narrow = members * _WIDE, members * _NARROW
        return [(inputs,), (inputs, wide), (wide,), (wide, narrow), (narrow,), (narrow,), (1,)]

    @classmethod
    def start(cls, inputs: int, rng: np.random.Generator) -> tuple[Singles, "Network"]:
        """Random weights as one vector, and the network whose parts are views of it."""
        shapes = cls.shapes(inputs)
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        weights = np.zeros(ends[-1], np.float32)
        network = cls(*map(np.reshape, np.split(weights, ends[:-1]), shapes))
        for layer, spread in (
            (network.first, inputs**-0.5),
            (network.second, _WIDE**-0.5),
            (network.last, 0.05),
        ):
            layer[:] = rng.normal(0, spread, layer.shape)
        return weights, network

    def forward(self, inputs: Singles) -> tuple[Singles, Trace]:
        """The log-odds of each row, and what `backward` needs."""
        wide = affine(inputs, self.first, self.first_bias)
        wide_slopes = bend(wide)
        narrow = affine(wide, self.second, self.second_bias)
        narrow_slopes = bend(narrow)
        # Unlike `@`, einsum sums a row in the same order whatever the number of rows.
        logits = (
            np.einsum("ij,j->i", inputs, self.direct) + np.einsum("ij,j->i", narrow, self.last) + self.bias
        )
        return logits, (inputs, wide, wide_slopes, narrow, narrow_slopes)

    def backward(self, trace: Trace, slopes: Singles) -> tuple["Network", Singles]:
        """From a slope at each row's log-odds: the slope at every weight, and at the first layer's sums."""
        inputs, wide, wide_slopes, narrow, narrow_slopes = trace
        at_narrow = narrow_slopes * np.outer(slopes, self.last)
        at_wide = at_narrow @ self.second.T
        at_wide *= wide_slopes
        ones = np.ones(len(slopes), np.float32)
        layers = inputs.T @ at_wide, ones @ at_wide, wide.T @ at_narrow, ones @ at_narrow
        return Network(slopes @ inputs, *layers, slopes @ narrow, slopes.sum(keepdims=True)), at_wide

    @classmethod
    def mean(cls, members: Sequence["Network"], line: Line, share: float) -> "Network":
        """One wider network that scores as the line for this share, and as the members' mean for the rest."""
        from scipy.linalg import block_diag

        direct, first, first_bias, second, second_bias, last, bias = zip(*members, strict=True)
        each = (1 - share) / len(members)
        return cls(
            each * np.sum(direct, 0) + share * line.direct,
            np.hstack(first),
            np.hstack(first_bias),
            block_diag(*second),
            np.hstack(second_bias),
            each * np.hstack(last),
            each * np.sum(bias, 0) + share * line.bias,
        )

    def attribute(self, inputs: Singles) -> Singles:
        """Each input's share of a row's log-odds over those of the average example, which scaling puts at 0.

        These are integrated gradients (Sundararajan, Taly and Yan 2017), so the shares add up.
        """
        shares = np.full(len(inputs), 1 / _PATH_POINTS, np.float32)
        points = (np.arange(_PATH_POINTS, dtype=np.float32) + 0.5) / _PATH_POINTS
        at_wide = np.zeros((len(inputs), len(self.second)), np.float32)
        for point in points:
            at_wide += self.backward(self.forward(point * inputs)[1], shares)[1]
        return inputs * (self.direct + at_wide @ self.first.T)
