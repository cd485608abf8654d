"""The lists that `predict` gives, continued far enough to see where their ties end."""

from functools import partial
from typing import NamedTuple

import numpy as np

from linkcast.arrays import Floats, Ids, Mask, Offsets, as_ids, csr_of
from linkcast.evaluation.ranks import NOT_OFFERED, Options
from linkcast.graph import Graph, Pairs, Scored
from linkcast.kernels.lookup import find_entries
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
    shipped = top_targets(scorer, links.pairs.sources, top, "Ranking")
    # The score at which each list is cut. Targets of that score had as good a claim as the last one listed.
    cut = np.full(graph.size, np.nan)
    last = shipped.where(shipped.pairs.places == top - 1)
    cut[last.pairs.ends[0]] = last.scores
    deeper, crowds = _deeper(scorer, links, shipped.pairs, cut, depth_for(top))

    listed = Scored.concat([shipped, deeper, Scored(_stand_ins(crowds.sources), cut[crowds.sources])])
    source, keys = listed.pairs.ends[0], listed.pairs.keys
    first = (np.arange(len(keys)) < len(shipped.pairs)) | (listed.scores == cut[source])
    places = np.unique(listed.scores, return_inverse=True)[1] + first * float(len(keys))
    is_hidden = np.isin(keys, hidden)
    found = np.searchsorted(hidden, keys[is_hidden])

    def links_first(values: Floats) -> Floats:
        of_links = np.full(len(hidden), NOT_OFFERED)
        of_links[found] = values[is_hidden]
        return np.concatenate([of_links, values[~is_hidden]])

    options = _options(
        graph, links.pairs, listed.pairs.where(~is_hidden), links_first(listed.scores), crowds.sizes
    )
    return Listing(options, links_first(places), np.isin(hidden, shipped.pairs.keys))


class _Crowds(NamedTuple):
    """Non-links that tie at a source's cut, counted and not kept: they can be most of the graph."""

    sources: Ids
    sizes: Offsets


def _deeper(scorer: Scorer, links: Scored, shipped: Pairs, cut: Floats, depth: int) -> tuple[Scored, _Crowds]:
    """What longer lists add to the shipped ones.

    A full list may end in the middle of a tie. Where the cut lies in that tie and a hidden link does too, the
    source is asked for more. A later tie is left off, so that none of it is favoured for its name.
    """
    hidden, known = (csr_of(np.sort(it.keys), len(cut)) for it in (links.pairs, shipped))
    at_stake = np.zeros(len(cut), bool)
    at_stake[links.pairs.where(links.scores == cut[links.pairs.ends[0]]).ends[0]] = True

    def settle(block: Scored, depth: int) -> tuple[Scored, Offsets, Mask]:
        pairs, ends = block.pairs, block.pairs.ends
        floor, full = np.full(len(pairs.sources), -np.inf), pairs.sizes == depth
        floor[full] = block.scores[pairs.indptr[1:][full] - 1]
        again = (floor == cut[pairs.sources]) & at_stake[pairs.sources] & (depth < _DEEPEST)
        at_cut = block.scores == cut[ends[0]]
        added = (at_cut | (block.scores > floor.repeat(pairs.sizes))) & ~again.repeat(pairs.sizes)
        added &= find_entries(known, *ends) < 0
        crowd = added & at_cut & (find_entries(hidden, *ends) < 0)
        return block.where(added & ~crowd), pairs.where(crowd).sizes, again

    parts: list[Scored] = []
    sources, sizes = links.pairs.sources, np.zeros(len(cut), np.int64)
    while len(sources):
        blocks = map_top(scorer, sources, depth, partial(settle, depth=depth), "Ranking deeper")
        added, crowds, again = zip(*blocks, strict=True)
        parts += added
        sizes[sources] = np.concatenate(crowds)
        sources, depth = sources[np.concatenate(again)], min(9 * depth, _DEEPEST)
    return Scored.concat(parts), _Crowds(as_ids(np.flatnonzero(sizes)), sizes[sizes > 0])


def by_chance(graph: Graph, links: Pairs) -> Options:
    """Every legal target of each source in one tie."""
    scores = np.zeros(len(links) + len(links.sources))
    return _options(
        graph, links, _stand_ins(links.sources), scores, graph.option_counts(links.sources) - links.sizes
    )


def _stand_ins(sources: Ids) -> Pairs:
    """A pair per source that is no link, to stand for many."""
    return Pairs(sources, np.arange(len(sources) + 1), sources)


def _options(graph: Graph, links: Pairs, non_links: Pairs, scores: Floats, last_counts: Offsets) -> Options:
    source, target = Pairs.concat([links, non_links]).ends
    counts = np.concatenate([np.ones(len(source) - len(last_counts), np.int64), last_counts])
    return Options(source, scores, np.arange(len(source)) < len(links), graph.keys_of(source, target), counts)
