"""What `srw` and `slpps` learn from: the nodes two steps from some sources, and which got linked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from linkcast.arrays import Array, Floats, Ids, Mask, offsets_of
from linkcast.errors import LinkcastError
from linkcast.graph import Graph, Pairs, Split
from linkcast.graph.labels import Labelled, Labels
from linkcast.graph.split import time_at
from linkcast.graph.two_hops import two_hops
from linkcast.kernels.paths import shared_neighbors

TOP = 20

_PAST_SHARE = 0.6
_HIDDEN_SHARE = 0.2
_TRIANGLES = 3
_ENOUGH_SOURCES = 200
_FEWEST_IN_TIME = 30
_FEWEST_SOURCES = 2
_WATCHED_SOURCES = 150
_CANDIDATES_PER_SOURCE = 1000
"""On average. Where sources have more, fewer of them are used."""


@dataclass(frozen=True, eq=False)
class Lesson:
    graph: Graph
    """The graph that lacks the links to be learned."""
    training: Labelled
    validation: Labelled

    @classmethod
    def given(cls, graph: Graph, labels: Labels, most: int, rng: np.random.Generator) -> "Lesson":
        """Up to `most` of the labelled sources that have both links and non-links."""
        parts = []
        for part, share in zip(labels, (0.75, 0.25), strict=True):
            rows = rng.permutation(np.flatnonzero(_mixed(part)))[: max(int(share * most), 1)]
            parts.append(some_sources(part, np.sort(rows)))
        if not all(len(part.pairs) for part in parts):
            raise _too_few()
        return cls(graph, *parts)

    @classmethod
    def from_past(cls, graph: Graph, most: int, rng: np.random.Generator) -> "Lesson":
        """A dated graph's later rows label its earlier ones. Failing that, links are hidden at random."""
        for split, fewest in _splits(graph, rng):
            pairs = Pairs.concat(two_hops(split.observed, _active(split, most, rng)))
            labelled = Labelled(pairs, split.hides(pairs))
            rows = np.flatnonzero(_mixed(labelled))
            if len(rows) >= fewest:
                held = -(-len(rows) // 4)
                parts = (some_sources(labelled, part) for part in (rows[held:], rows[:held]))
                return cls(split.observed, *parts)
        raise _too_few()


def _splits(graph: Graph, rng: np.random.Generator) -> Iterator[tuple[Split, int]]:
    if (cut := time_at(graph, _PAST_SHARE)) is not None:
        yield Split.at_time(graph, cut), _FEWEST_IN_TIME
    yield Split.at_random(graph, _HIDDEN_SHARE, rng), _FEWEST_SOURCES


def _active(split: Split, most: int, rng: np.random.Generator) -> Ids:
    """Nodes whose hidden links close three triangles, or one if those are few, in random order."""
    graph, hidden = split.observed, split.hidden
    shared, _ = shared_neighbors(
        graph.successors, graph.predecessors, graph.degree, hidden.sources, hidden.lists
    )
    closed = hidden.where(shared > 0).sizes
    least = _TRIANGLES if (closed >= _TRIANGLES).sum() >= _ENOUGH_SOURCES else 1
    sources = rng.permutation(hidden.sources[closed >= least])[:most]
    reach = np.minimum((graph.matrix() @ graph.successors.sizes)[sources], graph.size)
    affordable = np.searchsorted(np.cumsum(reach), most * _CANDIDATES_PER_SOURCE)
    return sources[: max(int(affordable), _FEWEST_IN_TIME)]


def _too_few() -> LinkcastError:
    return LinkcastError(
        "The graph has too few triangles to learn from: this model ranks the nodes two steps away, "
        "and needs links that close such paths. Use auto."
    )


def _mixed(labelled: Labelled) -> Mask:
    links = link_counts(labelled)
    return (links > 0) & (links < labelled.pairs.sizes)


def link_counts(labelled: Labelled) -> Array:
    """How many of each source's pairs are links."""
    return np.diff(offsets_of(labelled.is_link)[labelled.pairs.indptr])


def some_sources(labelled: Labelled, rows: Array) -> Labelled:
    """The pairs of the sources at these places."""
    pairs = labelled.pairs
    indptr, places = pairs.lists.entries(rows)
    return Labelled(Pairs(pairs.sources[rows], indptr, pairs.targets[places]), labelled.is_link[places])


def judged(labelled: Labelled, scores: Floats) -> tuple[float, float]:
    """The mean over sources of precision@20, and of AUC. Of equal scores the lower target comes first."""
    if not np.isfinite(scores).all():
        return np.nan, np.nan
    pairs, links = labelled.pairs, link_counts(labelled)
    rows = pairs.lists.entry_rows
    # One sort of integers: the source's row, then the bits of the score, turned so that they descend.
    bits = scores.astype(np.float32).view(np.int32).astype(np.int64)
    keys = (rows.astype(np.int64) << 32) - np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)
    is_link = labelled.is_link[np.argsort(keys, kind="stable")]
    places = pairs.places[is_link]
    above = np.bincount(rows[is_link], places, len(links)) - links * (links - 1) / 2
    return (places < TOP).sum() / TOP / len(links), 1 - np.mean(above / (links * (pairs.sizes - links)))


class Examiner:
    """Judges each round on the validation sources and, to show overfitting, on some training ones."""

    def __init__(self, lesson: Lesson) -> None:
        watched = np.arange(len(lesson.training.pairs.sources))
        watched = watched[:: -(-len(watched) // _WATCHED_SOURCES)]
        self._parts = {"training": some_sources(lesson.training, watched), "validation": lesson.validation}
        self._rounds: dict[str, list[tuple[float, float]]] = {part: [] for part in self._parts}

    def merit(self, score: Callable[[Pairs], Floats]) -> float:
        """Validation precision@20, with a trace of AUC to settle ties: on short lists all orders tie."""
        for part, labelled in self._parts.items():
            self._rounds[part].append(judged(labelled, score(labelled.pairs)))
        precision, auc = self._rounds["validation"][-1]
        return precision + 1e-6 * auc

    @property
    def curves(self) -> dict[str, Floats]:
        """As a model's state holds them."""
        return {
            f"history/{part} {metric}": np.array(rounds)[:, column]
            for column, metric in enumerate((f"precision@{TOP}", "AUC"))
            for part, rounds in self._rounds.items()
        }
