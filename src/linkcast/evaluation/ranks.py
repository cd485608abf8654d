"""Where each hidden link stood among the options, with ties made explicit."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Array, Floats, Mask, Offsets, distinct, offsets_of, run_starts

NOT_OFFERED = -np.inf
"""The score of a hidden link that a model's list left out. Every metric counts it as a miss."""


class Options(NamedTuple):
    """Scored pairs, each in one list."""

    lists: Array
    scores: Floats
    is_link: Mask
    keys: Offsets
    """Equal for pairs that are the same link."""
    counts: Array | None = None
    """How many pairs of that score a non-link stands for, if not one."""

    @property
    def non_links(self) -> Array:
        return ~self.is_link * (1 if self.counts is None else self.counts)


@dataclass(frozen=True, eq=False)
class Ranks:
    """Per hidden link: how many non-links of its list scored higher, tied, and in all; the same for links."""

    above: Array
    tied: Array
    others: Array
    links_above: Array
    links_tied: Array
    """With the link itself, as is `links`."""
    links: Array
    offered: Mask

    @classmethod
    def of(cls, options: Options) -> "Ranks":
        """The ranks within each list, in the order in which the links stand in `options`."""
        order = np.lexsort((-options.scores, options.lists))
        new_list = run_starts(options.lists[order])
        place = np.empty(len(order), np.int64)
        place[order] = np.arange(len(order))
        place = place[options.is_link]
        list_start, list_stop = _run_around(new_list, place)
        tie_start, tie_stop = _run_around(new_list | run_starts(options.scores[order]), place)

        def tally(counts: Array) -> tuple[Array, Array, Array]:
            before = offsets_of(counts[order])
            return (
                before[tie_start] - before[list_start],
                before[tie_stop] - before[tie_start],
                before[list_stop] - before[list_start],
            )

        offered = options.scores[options.is_link] > NOT_OFFERED
        return cls(*tally(options.non_links), *tally(options.is_link), offered)

    def joined(self, keys: Offsets) -> "Ranks":
        """Each link against the non-links of all the lists that it stands in."""
        _, link = np.unique(keys, return_inverse=True)
        above, tied, others = (np.bincount(link, it)[link] for it in (self.above, self.tied, self.others))
        return replace(self, above=above, tied=tied, others=others)


def _run_around(starts: Mask, places: Array) -> tuple[Array, Array]:
    bounds = np.append(np.flatnonzero(starts), len(starts))
    after = np.searchsorted(bounds, places, "right")
    return bounds[after - 1], bounds[after]


class Pool:
    """All options as one list, sorted once so that it can be ranked again under any resampling."""

    def __init__(self, options: Options, units: Array) -> None:
        """`units` names, for each pair, what is resampled to draw it as a non-link."""
        from scipy.sparse import csr_array

        link, falling = options.is_link, -options.scores
        levels = distinct(falling[link])
        self.link_keys = options.keys[link]
        self._level = np.searchsorted(levels, falling[link])
        self._offered = options.scores[link] > NOT_OFFERED
        # Odd bins tie with a level of links; even bins lie between levels.
        rest = np.flatnonzero(~link)
        bins = np.searchsorted(levels, falling[rest]) + np.searchsorted(levels, falling[rest], "right")
        self.units, unit = np.unique(units[rest], return_inverse=True)
        shape = 2 * len(levels) + 1, len(self.units)
        self._non_links = csr_array((options.non_links[rest].astype(float), (bins, unit)), shape)
        self._links = csr_array((np.ones(len(self._level)), (self._level, np.arange(len(self._level)))))

    def ranks(self, link_weights: Floats | None = None, unit_weights: Floats | None = None) -> Ranks:
        """The ranks when each link and each unit is drawn this many times; by default once.

        Weights with a row per draw give ranks with a row per draw.
        """
        links, bins = (
            counts.sum(axis=1) if weights is None else (counts @ weights.T).T
            for counts, weights in ((self._links, link_weights), (self._non_links, unit_weights))
        )
        level = self._level
        each = np.ones(len(level))
        return Ranks(
            above=bins.cumsum(axis=-1).take(2 * level, axis=-1),
            tied=bins.take(2 * level + 1, axis=-1),
            others=each * bins.sum(axis=-1, keepdims=True),
            links_above=(links.cumsum(axis=-1) - links).take(level, axis=-1),
            links_tied=np.maximum(links, 1).take(level, axis=-1),
            links=each * np.maximum(links.sum(axis=-1, keepdims=True), 1),
            offered=self._offered,
        )
