"""Each node's most similar nodes, as something to walk on."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Singles, slices
from linkcast.features.terrain import SHADES, inverse_root, lanes
from linkcast.kernels.lanes import Step

_COSINE = np.linspace(0, 1, SHADES, dtype=np.float32) ** 2
_ENTRIES_AT_ONCE = 10_000_000


class Peers(NamedTuple):
    """A list per node, best first, with each peer's cosine as a shade."""

    lists: Csr
    shades: Array

    def cosines(self, power: int) -> Singles:
        return (_COSINE**power)[self.shades]

    def totals(self, power: int) -> Singles:
        """Each node's sum of a power of its peers' cosines."""
        return self.lists.sums(self.cosines(power))

    def votes(self) -> Floats:
        """Each node's sum of the squared cosines with which others list it."""
        votes, squares = np.zeros(len(self.lists.indptr) - 1), _COSINE**2
        for part in slices(len(self.shades), _ENTRIES_AT_ONCE):  # bincount widens both of its inputs
            votes += np.bincount(self.lists.indices[part], squares[self.shades[part]], len(votes))
        return votes

    def step(self, degree: Singles) -> Step:
        """Peers weighed by powers of their cosine: plain, as shares of the node's total, or by its degree."""
        c = _COSINE
        share, sharp_share = (inverse_root(self.totals(power)) ** 2 for power in (2, 4))
        palette = lanes(c, c**2, c**4, c**8, c**2, c**4, c, c**2)
        return Step(
            *self.lists, self.shades, palette, lanes(1, 1, 1, 1, share, sharp_share, 1 / degree, degree**-0.5)
        )


def shades_of(cosine: Array) -> Array:
    return np.rint(np.sqrt(cosine.clip(0, 1)) * (SHADES - 1)).astype(np.uint8)
