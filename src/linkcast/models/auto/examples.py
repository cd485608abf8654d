"""Training examples: links hidden from the graph that their features come from, and weighted non-links."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import partial
from itertools import islice

import numpy as np

from linkcast.arrays import (
    Array,
    Csr,
    Ids,
    Mask,
    Offsets,
    Singles,
    as_ids,
    csr_of,
    distinct,
    pack,
    run_starts,
    slices,
)
from linkcast.candidates import Shortlister
from linkcast.features.survey import Surveyor
from linkcast.graph import Graph, Pairs, Split
from linkcast.graph.sampling import random_targets
from linkcast.graph.split import time_at
from linkcast.kernels.pool import map_blocks

_FOLDS = 10
_EARLIEST, _LATEST, _PERIOD = 0.4, 0.92, 0.25
_SURE_RANKS = 2.0
_RANDOM_TARGETS = 4
_MOST_LINKS = 12
_IDLE_SHARE = 0.15
_BLOCK = 128


@dataclass(frozen=True)
class Examples:
    """Rows of features, grouped by source."""

    features: Array
    is_link: Mask
    offered: Mask
    """Whether the candidate stage lists the pair."""
    weights: Singles
    """How many of its source's pairs each row stands for."""
    sizes: Offsets
    """The rows of each source."""
    source_weights: Singles
    """How many sources each source stands for."""

    @classmethod
    def concat(cls, parts: list["Examples"]) -> "Examples":
        return cls(*(np.concatenate([getattr(part, it.name) for part in parts]) for it in fields(cls)))


def random_splits(graph: Graph, count: int, rng: np.random.Generator) -> Iterator[Split]:
    """Folds of a tenth, dealt anew when they run out."""
    for start in range(0, count, _FOLDS):
        yield from islice(Split.folds(graph, _FOLDS, rng), count - start)


def past_periods(graph: Graph, count: int) -> list[tuple[float, float]]:
    """Up to `count` cuts in time, each with the last time of the period that labels it."""
    periods = {}
    for share in _LATEST - (_LATEST - _EARLIEST) * np.arange(1, count + 1) / max(count, 6):
        end = share * (1 + _PERIOD)
        cut, stop = time_at(graph, share), time_at(graph, end)
        if cut is not None and stop is not None:
            periods[cut] = np.inf if end >= 1 else max(cut, float(np.nextafter(stop, -np.inf)))
    return list(periods.items())


def draw_examples(
    split: Split, surveyor: Surveyor, depth: int, most: int, rng: np.random.Generator
) -> list[Examples]:
    """Examples from up to `most` sources with hidden links, and from a weighted few without."""
    graph, hidden = split.observed, split.hidden
    links = csr_of(hidden.keys, graph.size)
    idle = graph.sources[links.sizes[graph.sources] == 0]
    chosen = rng.permutation(hidden.sources)[:most]
    chosen_idle = rng.permutation(idle)[: int(np.ceil(_IDLE_SHARE * len(chosen)))]
    sources = np.sort(np.concatenate([chosen, chosen_idle]))
    drawer = _Drawer(
        surveyor,
        Shortlister(surveyor.terrain, depth),
        links,
        pool=as_ids(distinct(np.concatenate([graph.targets, hidden.targets]))),
        idle_weight=len(idle) / max(len(chosen_idle), 1) * len(chosen) / max(len(hidden.sources), 1),
    )
    blocks = [sources[part] for part in slices(len(sources), _BLOCK)]
    jobs = [partial(drawer.draw, *job) for job in zip(blocks, rng.spawn(len(blocks)), strict=True)]
    return list(map_blocks(lambda job: job(), jobs, "Gathering examples"))


@dataclass(frozen=True)
class _Drawer:
    surveyor: Surveyor
    shortlister: Shortlister
    hidden: Csr
    pool: Ids
    idle_weight: float

    def draw(self, sources: Ids, rng: np.random.Generator) -> Examples:
        """Hidden links, candidates by their rank, and random targets; each weighs one over its chance."""
        survey = self.surveyor.survey(sources)
        listed, ranks = self.shortlister.shortlist(sources, survey.leads(), 10)
        entries = self.hidden.entries(sources)
        links = Pairs(sources, entries.indptr, self.hidden.indices[entries.indices])
        far, far_weights = random_targets(
            self.surveyor.terrain.graph, self.pool, sources, _RANDOM_TARGETS, rng
        )

        keys = [pack(pairs.lists.entry_rows, pairs.targets) for pairs in (links, listed, far)]
        chance = np.minimum(
            np.concatenate([_MOST_LINKS / np.repeat(links.sizes, links.sizes), _SURE_RANKS / ranks]), 1
        )
        weights = np.concatenate([1 / chance, far_weights])
        drawn = np.append(rng.random(len(chance)) < chance, np.ones(len(far), bool))
        # A pair belongs to the first of the three that lists it, drawn there or not.
        every = np.concatenate(keys)
        order = np.argsort(every, kind="stable")
        order = order[run_starts(every[order]) & drawn[order]]

        pairs = Pairs(sources, *csr_of(every[order], len(sources)))
        filled = pairs.sizes > 0
        return Examples(
            features=survey.measure(pairs),
            is_link=order < len(links),
            offered=np.isin(every[order], keys[1], assume_unique=True),
            weights=weights[order].astype(np.float32),
            sizes=pairs.sizes[filled],
            source_weights=np.where(links.sizes > 0, 1, self.idle_weight).astype(np.float32)[filled],
        )
