"""The lists that `predict` gives, continued far enough to see where their ties end."""

from functools import partial
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Floats, Ids, Mask
from linkcast.evaluation.ranks import NOT_OFFERED, Options
from linkcast.graph import Graph, Pairs, Scored
from linkcast.models import Scorer
from linkcast.ranking.blocks import map_top, top_targets

_DEEPEST = 4000


def depth_for(top: int) -> int:
    """How far down each list is read. A hidden link further down is a miss."""
    return max(50, 2 * top)


class Listing(NamedTuple):
    """Every hidden link of the tested sources, in the given order, then the non-links that were listed."""

    options: Options
    places: Floats
    """The order within a source: what `predict` lists comes before what a deeper search adds."""
    shipped: Mask
    """Whether `predict` lists each hidden link."""


def listing(scorer: Scorer, links: Scored, top: int) -> Listing:
    """How the scorer's lists treat `links`, the hidden links in key order with their scores."""
    graph, hidden = scorer.graph, links.pairs.keys
    sources = links.pairs.sources
    shipped = top_targets(scorer, sources, top, "Ranking")
    shipped_keys, shipped_source = shipped.pairs.keys, shipped.pairs.ends[0]
    # The score at which each list is cut. Targets of that score had as good a claim as the last one listed.
    cut = np.full(graph.size, np.nan)
    last = shipped.pairs.places == top - 1
    cut[shipped_source[last]] = shipped.scores[last]
    at_stake = np.zeros(graph.size, bool)
    at_stake[links.pairs.ends[0][links.scores == cut[links.pairs.ends[0]]]] = True

    parts, depth = [], depth_for(top)
    while len(sources):
        settle = partial(_settle, depth=depth, cut=cut, go_on=at_stake & (depth < _DEEPEST))
        blocks = list(map_top(scorer, sources, depth, settle, "Ranking deeper"))
        parts += [settled for settled, _ in blocks]
        sources, depth = np.concatenate([unsettled for _, unsettled in blocks]), min(4 * depth, _DEEPEST)
    deeper = Scored.concat(parts)
    deeper = deeper.where(~np.isin(deeper.pairs.keys, shipped_keys))

    listed = Scored.concat([shipped, deeper])
    source, keys = listed.pairs.ends[0], listed.pairs.keys
    first = (np.arange(len(keys)) < len(shipped_keys)) | (listed.scores == cut[source])
    level = np.unique(listed.scores, return_inverse=True)[1]
    places = (level + first * len(keys)).astype(float)

    is_hidden = np.isin(keys, hidden)
    found = np.searchsorted(hidden, keys[is_hidden])

    def links_first(values: Floats) -> Floats:
        of_links = np.full(len(hidden), NOT_OFFERED)
        of_links[found] = values[is_hidden]
        return np.concatenate([of_links, values[~is_hidden]])

    options = _options(graph, links.pairs, listed.pairs.where(~is_hidden), links_first(listed.scores))
    return Listing(options, links_first(places), np.isin(hidden, shipped_keys))


def _settle(block: Scored, depth: int, cut: Floats, go_on: Mask) -> tuple[Scored, Ids]:
    """The lists that are deep enough, and the sources to ask again.

    A full list may end in the middle of a tie. Where the cut lies in that tie and a hidden link does too, the
    source is asked for more; elsewhere the tie is left off, so that none of it is favoured for its name.
    """
    pairs = block.pairs
    floor = np.full(len(pairs.sources), -np.inf)
    full = pairs.sizes == depth
    floor[full] = block.scores[pairs.indptr[1:][full] - 1]
    at_cut = floor == cut[pairs.sources]
    again = at_cut & go_on[pairs.sources]
    keep = (block.scores > np.repeat(floor, pairs.sizes)) | np.repeat(at_cut, pairs.sizes)
    return block.where(keep & ~np.repeat(again, pairs.sizes)), pairs.sources[again]


def by_chance(graph: Graph, links: Pairs) -> Options:
    """Every legal target of each source in one tie."""
    others = Pairs(links.sources, np.arange(len(links.sources) + 1), links.sources)
    counts = np.concatenate([np.ones(len(links), np.int64), graph.option_counts(links.sources) - links.sizes])
    return _options(graph, links, others, np.zeros(len(counts)))._replace(counts=counts)


def _options(graph: Graph, links: Pairs, non_links: Pairs, scores: Floats) -> Options:
    source, target = Pairs.concat([links, non_links]).ends
    return Options(source, scores, np.arange(len(source)) < len(links), graph.keys_of(source, target))
