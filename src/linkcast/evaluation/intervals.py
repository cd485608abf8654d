"""Intervals from a bootstrap that is paired between models and between repeats."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Floats

_TABLE_BITS = 12
_FEWEST_DRAWS, _MOST_DRAWS = 60, 300
_WEIGHTS_DRAWN, _WEIGHTS_AT_ONCE = 1_000_000, 50_000


class Bootstrap:
    """Draws each unit, a hidden link or a node, a Poisson number of times.

    The number is a hash of the unit's key. So every model meets the same draws, and a link that is
    hidden again in another repeat does not pass for fresh evidence.
    """

    def __init__(self, links: int, seed: int) -> None:
        self.draws = int(np.clip(_WEIGHTS_DRAWN // links, _FEWEST_DRAWS, _MOST_DRAWS))
        self._factors = np.random.default_rng([seed, 2]).integers(2**64, size=self.draws, dtype=np.uint64) | 1
        chances = np.cumprod(np.append(np.exp(-1), 1 / np.arange(1, 10)))
        quantiles = (np.arange(2**_TABLE_BITS) + 0.5) / 2**_TABLE_BITS
        self._poisson = np.searchsorted(np.cumsum(chances), quantiles).astype(float)

    def weights(self, *keys: Array) -> Iterator[list[Floats]]:
        """For each array of keys a matrix of weights, a row per draw, a few draws at a time.

        The very first row is all ones, and gives the estimate itself.
        """
        yield [np.ones((1, len(it))) for it in keys]
        hashes = [_scrambled(it) for it in keys]
        step = max(1, _WEIGHTS_AT_ONCE // sum(map(len, keys)))
        for start in range(0, self.draws, step):
            factors = self._factors[start : start + step, None]
            yield [self._poisson[(it * factors >> 64 - _TABLE_BITS).view(np.int64)] for it in hashes]


def _scrambled(keys: Array) -> Array:
    mixed = keys.astype(np.uint64) + 1
    for factor in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:  # SplitMix64's
        mixed = (mixed ^ mixed >> 29) * factor
    return mixed


class Interval(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Estimate:
    """A metric under resampling."""

    draws: Floats
    """A row per repeat: the value, then the value under each draw; NaN where a draw held nothing."""
    units: int
    """How many independent things one repeat averages over."""
    fits: Floats | None = None
    """Of a learner, such a row for each seed that it was trained with. They show its luck in training."""

    @property
    def value(self) -> float:
        return float(self.draws[:, 0].mean())

    def interval(self) -> Interval:
        """The 95% interval of a share."""
        value, margin = self.value, self._margin()
        if value < 1e-12 or value > 1 - 1e-12:
            margin = 3 / self.units  # every draw agrees, and the rule of three gives the other end
        return Interval(value, max(value - margin, 0), min(value + margin, 1))

    def minus(self, other: "Estimate") -> Interval:
        """The paired difference and its 95% interval."""
        ours, theirs = (it.draws if it.fits is None else it.fits for it in (self, other))
        learned = self.fits is not None or other.fits is not None
        gap = Estimate(self.draws - other.draws, self.units, ours - theirs if learned else None)
        value, margin = gap.value, gap._margin()
        return Interval(value, max(value - margin, -1), min(value + margin, 1))

    def _margin(self) -> float:
        from scipy.special import stdtrit

        draws = self.draws[:, 1:].mean(axis=0)
        draws = draws[~np.isnan(draws)]
        if self.units < 2 or len(draws) < 2:
            return np.inf
        sampling, luck, freedom = draws.var(ddof=1), 0.0, self.units - 1.0
        if (fits := self.fits) is not None and len(fits) > 1:
            # Resampling cannot see a learner's luck with its seed. The spread between fits holds that luck,
            # beside a part that resampling does see, and has one degree of freedom fewer than there are fits.
            between = fits[:, 0].var(ddof=1) / len(self.draws)
            seen = np.nanmean((fits[:, 1:] - fits[:, :1]).var(axis=0, ddof=1)) / len(self.draws)
            if (luck := between - seen) > 1e-18:  # Welch and Satterthwaite's approximation
                freedom = (sampling + luck) ** 2 / (
                    (sampling - min(seen, sampling)) ** 2 / freedom + between**2 / (len(fits) - 1)
                )
        return float(stdtrit(freedom, 0.975) * np.sqrt(sampling + max(luck, 0)))
