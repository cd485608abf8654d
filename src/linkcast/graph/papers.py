"""The papers behind a co-author graph: who wrote each, when, and with which keywords."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Ids, Mask, Offsets, as_ids, offsets_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Papers:
    """Papers in order of time. A graph's rows are their pairs of authors, paper by paper."""

    authors: Csr
    """Each paper's distinct authors, as nodes."""
    words: Csr
    """Each paper's distinct keywords, as numbers."""
    time: Floats
    team: Ids
    """How many authors each paper has, those that a reduced graph leaves out included."""

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, places: Array) -> "Papers":
        authors, words = (_rows(lists, places) for lists in (self.authors, self.words))
        return Papers(authors, words, self.time[places], self.team[places])

    @property
    def pair_counts(self) -> Offsets:
        """How many rows each paper gives."""
        sizes = self.authors.sizes
        return sizes * (sizes - 1) // 2

    def pairs(self) -> tuple[Ids, Ids]:
        """The two ends of each row."""
        indptr, authors = self.authors
        # Each author is paired with the rest of the list, which is itself a row of ragged lists.
        later = np.repeat(indptr[1:], self.authors.sizes) - np.arange(1, len(authors) + 1)
        partner = np.repeat(np.arange(1, len(authors) + 1) - offsets_of(later)[:-1], later)
        partner += np.arange(len(partner))
        return np.repeat(authors, later), authors[partner]

    def per_row(self, per_paper: Array) -> Array:
        """A value per paper, such as `team`, as a value per row of the graph."""
        return np.repeat(per_paper, self.pair_counts)

    def counts(self, size: int, weight: Array | None = None) -> Floats:
        """How many papers each of `size` nodes wrote; with `weight`, the sum of that over them."""
        per_credit = None if weight is None else np.repeat(weight, self.authors.sizes)
        return np.bincount(self.authors.indices, per_credit, size).astype(np.float64)

    def keywords(self, size: int, weight: Array | None = None) -> "csr_array":
        """Nodes × words: in how many of a node's papers each word occurs, or the sum of their `weight`."""
        per_credit = None if weight is None else np.repeat(weight, self.authors.sizes)
        wrote = _matrix(self.authors, size, per_credit).T.tocsr()
        used = wrote @ _matrix(self.words, int(self.words.indices.max(initial=0)) + 1, None)
        used.sort_indices()
        return used

    def behind(self, row_times: Floats | None) -> "Papers | None":
        """The papers that rows of these times may tell of: those of the same span of time.

        None if rows were taken from within that span, since a paper's keywords and its number of
        authors would betray the pair that it lost.
        """
        if row_times is None:
            return None
        kept = self
        if len(row_times) != self.pair_counts.sum():
            first, last = row_times.min(initial=np.inf), row_times.max(initial=-np.inf)
            kept = self[np.flatnonzero((self.time >= first) & (self.time <= last))]
        return kept if np.array_equal(kept.per_row(kept.time), row_times) else None

    def among(self, keep: Mask) -> "Papers":
        """With only the authors that a mask over the nodes keeps."""
        indptr, authors = self.authors
        return replace(self, authors=Csr(offsets_of(keep[authors])[indptr], authors[keep[authors]]))


def _rows(lists: Csr, places: Array) -> Csr:
    indptr, entries = lists.entries(places)
    return Csr(indptr, as_ids(lists.indices[entries]))


def _matrix(lists: Csr, width: int, values: Array | None) -> "csr_array":
    from scipy.sparse import csr_array

    data = np.ones(len(lists.indices), np.float32) if values is None else values.astype(np.float32)
    return csr_array((data, lists.indices, lists.indptr.astype(np.int32)), (len(lists.indptr) - 1, width))
