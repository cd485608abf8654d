"""Pairs to learn from, each with a graph that lacks the links among them."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Floats, Mask, as_ids, csr_of, slices
from linkcast.candidates import structural_candidates
from linkcast.graph import Graph, Pairs, Split
from linkcast.graph.labels import Labelled
from linkcast.graph.sampling import random_targets
from linkcast.graph.split import time_at
from linkcast.kernels.lookup import find_entries
from linkcast.kernels.pool import map_blocks

_FOLDS = 10
_PERIODS = ((0.8, None), (0.65, 0.85), (0.5, 0.7))
"""The shares of the rows at which each dated fold's hidden period starts and ends."""
_FEWEST_DATED_LINKS = 30
_MOST_SOURCES = 3000
_NEAR_PER_LINK, _FAR_PER_LINK = 2, 2
_SOURCES_PER_BLOCK = 200


class Examples(NamedTuple):
    graph: Graph
    pairs: Pairs
    is_link: Mask
    weights: Floats
    """How many pairs each stands for."""


def from_splits(graph: Graph, links: int, folds: int, rng: np.random.Generator) -> Iterator[Examples]:
    """About `links` links at most, and four times as many non-links, from up to `folds` splits."""
    for split in islice(_splits(graph, rng), folds):
        if links > 0 and len(split.hidden_keys):
            yield _examples(split, min(links, len(split.hidden_keys)), rng)
            links -= len(split.hidden_keys)
        if links <= 0:
            return


def from_labels(graph: Graph, given: Labelled, links: int, rng: np.random.Generator) -> Examples:
    """A sample of given labels, in the same proportions."""
    found = int(given.is_link.sum())
    wanted = min(links, found) * np.where(given.is_link, 1, _NEAR_PER_LINK + _FAR_PER_LINK)
    chance = np.minimum(wanted / np.where(given.is_link, found, len(given.pairs) - found), 1)
    keep = rng.random(len(chance)) < chance
    return Examples(graph, given.pairs.where(keep), given.is_link[keep], 1 / chance[keep])


def _splits(graph: Graph, rng: np.random.Generator) -> Iterator[Split]:
    """With dates, each period is learned from the time before it; without, each tenth from the rest."""
    cuts, links = set(), 0
    for start, end in _PERIODS:
        if (moment := time_at(graph, start)) is not None and moment not in cuts:
            cuts.add(moment)
            until = time_at(graph, end) if end else None
            split = Split.at_time(graph, moment, np.inf if until is None else until).without_newcomers()
            links += len(split.hidden_keys)
            if links >= _FEWEST_DATED_LINKS:
                yield split
    if links < _FEWEST_DATED_LINKS:
        yield from (split.without_newcomers() for split in Split.folds(graph, _FOLDS, rng))


def _examples(split: Split, count: int, rng: np.random.Generator) -> Examples:
    """Hidden links, non-links from the shortlists that `predict` ranks, and non-links from anywhere.

    Either kind of non-link alone would serve only the top of a list, or only random pairs. Weighted by
    their chances of being drawn, together they stand for all pairs.
    """
    graph = split.observed
    links = _thinned(split.hidden, count, rng)
    sources = as_ids(np.sort(rng.permutation(graph.sources)[: min(_MOST_SOURCES, count)]))
    stands_for = len(graph.sources) / len(sources)

    candidates = structural_candidates(graph)
    blocks = slices(len(sources), _SOURCES_PER_BLOCK)
    listed = Pairs.concat(map_blocks(lambda block: candidates(sources[block], 10), blocks))
    listed = listed.where(~split.hides(listed))
    near = _thinned(listed, _NEAR_PER_LINK * count, rng)
    far, far_weights = random_targets(
        graph, graph.targets, sources, -(-_FAR_PER_LINK * count // len(sources)), rng
    )
    unlisted = ~split.hides(far) & (find_entries(csr_of(np.sort(listed.keys), graph.size), *far.ends) < 0)

    pairs, order = Pairs.group(*Pairs.concat([links, near, far.where(unlisted)]).ends)
    weights = [
        np.full(len(links), len(split.hidden) / len(links)),
        np.full(len(near), stands_for * len(listed) / max(len(near), 1)),
        stands_for * far_weights[unlisted],
    ]
    return Examples(graph, pairs, order < len(links), np.concatenate(weights)[order])


def _thinned(pairs: Pairs, count: int, rng: np.random.Generator) -> Pairs:
    return pairs.where(rng.permutation(len(pairs)) < count)
