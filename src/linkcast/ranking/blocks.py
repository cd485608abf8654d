"""The block loop: the one way that any scorer is run over many sources or pairs."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from linkcast.arrays import Array, Floats, Ids, pack, run_starts, slices
from linkcast.graph import Pairs, Scored
from linkcast.kernels.pool import cut, map_blocks
from linkcast.memory import fits, require_memory
from linkcast.models.base import Scorer, checked

Result = TypeVar("Result")

_ROWS_PER_BLOCK = 500_000
_FIRST_ASK = 16
_BYTES_PER_BEST_LINK = 250
_SAMPLED_SOURCES = 4, 200


def score_pairs(scorer: Scorer, pairs: Pairs, label: str = "") -> Floats:
    blocks = [pairs.span(part.start, part.stop) for part in slices(len(pairs), scorer.block_pairs)]
    return checked(np.concatenate([np.empty(0), *map_blocks(scorer.score, blocks, label)]))


def score_loose(scorer: Scorer, source: Array, target: Array, label: str = "") -> Floats:
    """Scores for pairs in any order, in that order."""
    pairs, order = Pairs.group(source, target)
    scores = np.empty(len(pairs))
    scores[order] = score_pairs(scorer, pairs, label)
    return scores


def map_top(
    scorer: Scorer, sources: Ids, k: int, finish: Callable[[Scored], Result], label: str = ""
) -> Iterator[Result]:
    """`finish` of each block's top `k`, in the order of `sources`."""
    graph = scorer.graph
    k = max(1, min(k, len(graph.targets)))
    # A source costs more with its degree, but every source costs something.
    work = (1 + graph.degree[sources] * graph.size / max(graph.neighbors.indptr[-1], 1)) / 2
    blocks = cut(work, min(scorer.block_sources, max(_ROWS_PER_BLOCK // k, 1)))
    return map_blocks(lambda block: finish(scorer.top(sources[block], k)), blocks, label)


def top_targets(scorer: Scorer, sources: Ids, k: int, label: str = "") -> Scored:
    """Each source's `k` best targets, best first."""
    return Scored.concat(map_top(scorer, sources, k, lambda block: block, label))


def require_room(
    scorer: Scorer, sources: Ids, k: int, bytes_per_row: int, way_out: str, most: float = np.inf
) -> None:
    """Refuse to hold the top `k` of all these sources, or `most` of those rows, where they cannot fit."""
    k = max(1, min(k, len(scorer.graph.targets)))
    if fits(bytes_per_row * min(len(sources) * k, most)):
        return
    # Lists are often far shorter than allowed, as when a model reaches two steps only.
    size = min(np.clip(4 * _ROWS_PER_BLOCK // k, *_SAMPLED_SOURCES), len(sources))
    sample = np.random.default_rng(0).choice(sources, size, replace=False)
    listed = sum(map_top(scorer, sample, k, lambda block: len(block.scores)))
    rows = int(min(listed * len(sources) / size, most))
    require_memory(bytes_per_row * rows, f"Holding {rows:,} suggestions", way_out)


def top_overall(scorer: Scorer, sources: Ids, count: int, label: str = "") -> Scored:
    """The `count` best links from any of `sources`, best first, each a group of its own.

    Every source is asked for a few; only those whose last answer still made the list are asked for more.
    """
    way_out = "Lower --overall, or ask for each node's --top, which is written as it is found."
    require_room(scorer, sources, count, _BYTES_PER_BEST_LINK, way_out, most=count)
    best = _singles(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
    k = min(count, _FIRST_ASK)
    while len(sources):
        held, unfinished = [best], []
        for block in map_top(scorer, sources, k, lambda block: block, label):
            held.append(block)
            unfinished.append(block.where(block.pairs.places == k - 1))
            if len(held) * scorer.block_sources * k > 2 * count + _ROWS_PER_BLOCK:
                held = [_best_links(scorer, Scored.concat(held), count)]
        best = _best_links(scorer, Scored.concat(held), count)
        last = Scored.concat(unfinished)
        floor = best.scores[-1] if len(best.scores) == count else -np.inf
        sources = last.pairs.ends[0][last.scores > floor] if k < count else sources[:0]
        k = min(count, 4 * k)
    return best


def _best_links(scorer: Scorer, scored: Scored, count: int) -> Scored:
    """The best `count`, listing a link offered from both ends once, from the end that scores it higher."""
    source, target = scored.pairs.ends
    order = np.lexsort((pack(source, target), -scored.scores))
    links = scorer.graph.keys_of(source, target)[order]
    by_link = np.argsort(links, kind="stable")
    chosen = order[np.sort(by_link[run_starts(links[by_link])])[:count]]
    return _singles(source[chosen], target[chosen], scored.scores[chosen])


def _singles(source: Ids, target: Ids, scores: Floats) -> Scored:
    return Scored(Pairs(source, np.arange(len(source) + 1), target), scores)
