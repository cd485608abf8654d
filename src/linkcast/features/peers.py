"""Each node's most similar nodes, as something to walk on."""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Csr, Singles
from linkcast.features.terrain import SHADES, inverse_root, lanes
from linkcast.kernels.lanes import Step

_COSINE = np.linspace(0, 1, SHADES, dtype=np.float32) ** 2


class Peers(NamedTuple):
    """A list per node, best first, with each peer's cosine as a shade."""

    lists: Csr
    shades: Array

    @property
    def cosine(self) -> Singles:
        return _COSINE[self.shades]

    def step(self, degree: Singles) -> Step:
        """Peers weighed by powers of their cosine: plain, as shares of the node's total, or by its degree."""
        c = _COSINE
        share, sharp_share = (inverse_root(self.lists.sums(self.cosine**power)) ** 2 for power in (2, 4))
        palette = lanes(c, c**2, c**4, c**8, c**2, c**4, c, c**2)
        return Step(
            *self.lists, self.shades, palette, lanes(1, 1, 1, 1, share, sharp_share, 1 / degree, degree**-0.5)
        )


def shades_of(cosine: Array) -> Array:
    return np.rint(np.sqrt(cosine.clip(0, 1)) * (SHADES - 1)).astype(np.uint8)
