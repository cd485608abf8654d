"""The features of co-author graphs that come with their papers."""

import numpy as np

from linkcast.arrays import Array, Csr, Ids, as_ids
from linkcast.features.evidence import ages_of
from linkcast.features.family import Family, View, per_node
from linkcast.features.terrain import SHADES, Terrain, inverse_root, lanes
from linkcast.graph.papers import Papers
from linkcast.kernels.lanes import Reach, Step, meet, spread
from linkcast.kernels.select import best_of_each

_HALF_LIVES = (0.05, 0.25, np.inf)
_MOST_WORDS = 64


def authorship(terrain: Terrain, papers: Papers) -> list[Family]:
    """How much each end writes, in what teams and in which place of the author list, and on what."""
    size, ages, team = terrain.size, ages_of(papers.time), papers.team.astype(float)
    authors, paper = papers.authors.indices, papers.authors.entry_rows
    place = np.arange(len(authors)) - papers.authors.indptr[paper]
    leads, closes = place == 0, (place == papers.authors.sizes[paper] - 1) & (place > 0)
    decays = [np.exp2(-ages / half_life) + 1e-3 for half_life in _HALF_LIVES]
    columns = [papers.counts(size, decay) for decay in decays]
    total = np.maximum(columns[1], 1e-9)
    columns += [papers.counts(size, decays[1] * team) / total]
    columns += [np.bincount(authors, decays[1][paper] * role, size) / total for role in (leads, closes)]
    return [per_node(*columns), *(_SharedWords(terrain, papers, decay) for decay in decays[::2])]


class _SharedWords(Family):
    """The overlap of the two authors' most telling keywords, under several weightings."""

    def __init__(self, terrain: Terrain, papers: Papers, paper_weights: Array) -> None:
        used = papers.keywords(terrain.size, paper_weights)
        self._size = max(terrain.size, used.shape[1])
        holders = np.bincount(used.indices, minlength=self._size)
        rarity = np.log((1 + terrain.graph.present.sum()) / (1 + holders)).astype(np.float32)
        every = Csr(used.indptr.astype(np.int64), as_ids(used.indices))
        words, weights = best_of_each(
            every, np.sqrt(used.data, dtype=float) * rarity[used.indices], _MOST_WORDS
        )
        shares = weights * inverse_root(words.sums(weights**2))[words.entry_rows]
        shades = np.rint(shares.clip(0, 1) * (SHADES - 1)).astype(np.uint8)
        share = np.linspace(0, 1, SHADES)
        self._out = Step(*words, shades, lanes(share, share**2, 1, share, 1, 1, share, 1), lanes(*[1] * 8))
        by_word = lanes(1, 1, 1, 1, 1, rarity**2, 1 / (holders + 1), 1 / (holders + 1))
        self._back = Step(*words, shades, lanes(share, share**2, 1, 1, share, 1, share, 1), by_word)

    def view(self, sources: Ids) -> View:
        words = spread(Reach.start(sources), self._out, self._size)
        return View(lambda pairs: [meet(words, pairs.lists, self._size, self._back)])
