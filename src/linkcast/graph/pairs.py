"""Pairs of nodes grouped by source: the unit of all work."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Array, Csr, Floats, Ids, Offsets, as_ids, offsets_of, pack, run_starts, unpack


@dataclass(frozen=True, eq=False)
class Pairs:
    """`sources[i]` is paired with each of `targets[indptr[i]:indptr[i + 1]]`, which may be none."""

    sources: Ids
    indptr: Offsets
    targets: Ids

    @classmethod
    def group(cls, source: Array, target: Array) -> tuple["Pairs", Ids]:
        """Loose pairs grouped by source, and where in the input each grouped pair stood."""
        ordered, order = unpack(np.sort(pack(source, np.arange(len(source)))))
        return cls._of_ordered(ordered, as_ids(target[order])), order

    @classmethod
    def of_keys(cls, ordered_keys: Offsets) -> "Pairs":
        """The pairs that sorted (source, target) keys spell."""
        return cls._of_ordered(*unpack(ordered_keys))

    @classmethod
    def _of_ordered(cls, source: Ids, target: Ids) -> "Pairs":
        starts = np.flatnonzero(run_starts(source))
        return cls(source[starts], np.append(starts, len(source)), target)

    @classmethod
    def concat(cls, parts: Iterable["Pairs"]) -> "Pairs":
        parts = [cls.of_keys(np.empty(0, np.int64)), *parts]
        return cls(
            np.concatenate([part.sources for part in parts]),
            offsets_of(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.targets for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def lists(self) -> Csr:
        """The targets, a row per source, as kernels take them."""
        return Csr(self.indptr, self.targets)

    @property
    def sizes(self) -> Offsets:
        """How many pairs each source has."""
        return np.diff(self.indptr)

    @property
    def ends(self) -> tuple[Ids, Ids]:
        """The source and the target of each pair."""
        return np.repeat(self.sources, self.sizes), self.targets

    @property
    def keys(self) -> Offsets:
        """A key per ordered pair."""
        return pack(*self.ends)

    @property
    def places(self) -> Offsets:
        """Each pair's place among its source's pairs, from 0."""
        return np.arange(len(self)) - np.repeat(self.indptr[:-1], self.sizes)

    def where(self, keep: Array) -> "Pairs":
        """The pairs that a mask keeps. Every source stays."""
        return Pairs(self.sources, offsets_of(keep)[self.indptr], self.targets[keep])

    def span(self, start: int, stop: int) -> "Pairs":
        """Pairs `start` to `stop`, which may cut a source's group in two."""
        first = int(np.searchsorted(self.indptr, start, "right")) - 1
        last = int(np.searchsorted(self.indptr, stop))
        indptr = np.clip(self.indptr[first : last + 1], start, stop) - start
        return Pairs(self.sources[first:last], indptr, self.targets[start:stop])


@dataclass(frozen=True, eq=False)
class Scored:
    """Pairs and a score for each."""

    pairs: Pairs
    scores: Floats

    @classmethod
    def concat(cls, parts: Iterable["Scored"]) -> "Scored":
        parts = list(parts)
        scores = np.concatenate([np.empty(0), *(part.scores for part in parts)])
        return cls(Pairs.concat(part.pairs for part in parts), scores)

    def where(self, keep: Array) -> "Scored":
        return Scored(self.pairs.where(keep), self.scores[keep])
