"""Walks on a graph so dense that each covers it: many sources take the last step in one pass over the links.

That pass is in single precision, and only rules out the targets that its error cannot save. The others
get the very scores of `walks`.
"""

from typing import NamedTuple

import numpy as np

from linkcast.arrays import Csr, Floats, Ids, Singles, slices
from linkcast.kernels.dense import WIDTH
from linkcast.kernels.integers import node_id, signed
from linkcast.kernels.jit import kernel
from linkcast.kernels.select import LEAST_SCORE, Barred, Best, admit, bar, close
from linkcast.kernels.sparse import product
from linkcast.kernels.walks import Links, Walks, last_masses, pull

FEWEST_SOURCES = WIDTH // 4
_FEWEST_ENTRIES = 50_000
_UNDERFLOW = 1e-30


def is_flooded(walks: Walks, backward: Links) -> bool:
    """Whether a `Flood` applies, and pays: two steps must reach about half of the nodes."""
    size, entries = len(walks.through), len(backward.lists.indices)
    if walks.length < 3 or entries < _FEWEST_ENTRIES or 2 * entries**2 < size**3:
        return False
    return all((it.lists.sizes < walks.giant_size).all() for it in (walks.forward, backward))


@kernel
def _sift(backward: Links, masses: Floats, ceilings: Floats, best: Best) -> None:
    for row in range(len(masses)):
        count, floor = signed(0), LEAST_SCORE
        for target in range(masses.shape[1]):
            score = pull(backward, target, masses[row]) if ceilings[row, target] >= floor else 0.0
            if score >= floor:
                count = admit(best, row, count, node_id(target), score)
                floor = bar(best, row, count, floor)
        close(best, row, count)


class Flood(NamedTuple):
    walks: Walks
    backward: Links
    rows: Ids
    weights: Singles
    """Those of `backward`, over the `heaviest`."""
    heaviest: float

    @classmethod
    def of(cls, walks: Walks, backward: Links) -> "Flood":
        rows, heaviest = backward.lists.entry_rows, backward.weights.max() if len(backward.weights) else 1.0
        weights = backward.weights / heaviest if len(backward.weights) else np.ones(len(rows), np.float32)
        return cls(walks, backward, rows, weights.astype(np.float32, copy=False), heaviest)

    def top(self, barred: Barred, sources: Ids, k: int) -> tuple[Csr, Floats]:
        """As `top_walks`."""
        best, size = Best.room(len(sources), k), len(barred.is_target)
        error = (size + 4) * float(np.finfo(np.float32).eps)
        for part in slices(len(sources), WIDTH):
            masses = last_masses(self.walks, sources[part])
            largest = masses.max(axis=1, keepdims=True, initial=LEAST_SCORE)
            scaled = (masses / largest).T.astype(np.float32, order="C")
            scaled[scaled < _UNDERFLOW] = 0
            rough = product(self.rows, self.backward.lists.indices, self.weights, scaled, size)
            ceilings = (rough.T.astype(float, order="C") * (1 + error) + size * _UNDERFLOW) * barred.is_target
            known = barred.known.entries(sources[part])
            ceilings[known.entry_rows, barred.known.indices[known.indices]] = 0
            # Below this lie the targets that are sure to lose to k others.
            kth = np.partition(ceilings, -min(k, size), axis=1)[:, -min(k, size), None]
            ceilings[ceilings < kth * (1 - 2 * error) - 2 * size * _UNDERFLOW] = 0
            ceilings *= largest * self.heaviest
            _sift(self.backward, masses, ceilings, best._replace(indptr=best.indptr[part.start :]))
        return best.filled()
