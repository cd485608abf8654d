"""The only code that hides links, for tests and for training labels alike."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linkcast.arrays import Array, Floats, Ids, Mask, Offsets, both_ways, distinct, unpack
from linkcast.errors import LinkcastError
from linkcast.graph.graph import Graph, Reading
from linkcast.graph.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Split:
    """A graph that a model may see, and links that it lacks. Nodes keep their numbers."""

    observed: Graph
    hidden_keys: Offsets
    """The sorted keys of the hidden links, each once."""
    repeats: int = 0
    """Links of the hidden period that were already observed, and so are not there to be found."""

    @property
    def hidden_links(self) -> tuple[Ids, Ids]:
        """The two ends of each hidden link, once."""
        return unpack(self.hidden_keys)

    @cached_property
    def hidden(self) -> Pairs:
        """The hidden links as each source would be offered them: undirected ones from both ends."""
        return Pairs.of_keys(both_ways(self.hidden_keys) if self.observed.mutual else self.hidden_keys)

    def hides(self, pairs: Pairs) -> Mask:
        """Whether each pair is a hidden link."""
        return _among(self.observed.keys_of(*pairs.ends), self.hidden_keys)

    def without_newcomers(self) -> "Split":
        """Without the hidden links of nodes that the observed graph has never heard of."""
        source, target = self.hidden_links
        present = self.observed.present
        return replace(self, hidden_keys=self.hidden_keys[present[source] & present[target]])

    @classmethod
    def hiding(cls, graph: Graph, hide: Mask) -> "Split":
        """Hide the links that a mask over `graph.links` picks, with every row that mentions them."""
        if graph.mirrors is not None:
            hide = hide | hide[graph.mirrors]
        observed = replace(graph, rows=graph.rows[~hide[graph.link_of_row]], reading=Reading())
        return cls(observed, graph.link_keys[hide])

    @classmethod
    def at_random(cls, graph: Graph, share: float, rng: np.random.Generator) -> "Split":
        hide, links = np.zeros(graph.link_count, bool), independent_links(graph)
        hide[links[rng.choice(len(links), round(share * len(links)), replace=False, shuffle=False)]] = True
        return cls.hiding(graph, hide)

    @classmethod
    def folds(cls, graph: Graph, count: int, rng: np.random.Generator) -> Iterator["Split"]:
        """`count` splits that between them hide every link once."""
        fold = (rng.permutation(graph.link_count) % count).astype(np.min_scalar_type(count))
        if graph.mirrors is not None:
            fold = fold[np.minimum(graph.mirrors, np.arange(graph.link_count))]
        return (cls.hiding(graph, fold == index) for index in range(count))

    @classmethod
    def at_time(cls, graph: Graph, cut: float, until: float = np.inf) -> "Split":
        """Observe the rows before `cut`, and hide the new links from then up to and including `until`."""
        time = times_of(graph)
        # A node table has no dates, so it would betray who is yet to come.
        nodes = replace(graph.nodes, listed=np.zeros(graph.size, bool))
        # A row without a date may be from any time, so it is not known to lie in the past.
        past = time < cut if graph.rows.undated is None else (time < cut) & ~graph.rows.undated
        observed = replace(graph, nodes=nodes, rows=graph.rows[past], reading=Reading())
        later = graph.rows[(time >= cut) & (time <= until)]
        keys = distinct(graph.keys_of(later.source, later.target))
        known = _among(keys, observed.link_keys)
        return cls(observed, keys[~known], int(known.sum()))


def independent_links(graph: Graph) -> Array:
    """The places in `graph.links` to draw hidden links from: of two that are hidden together, the first."""
    places = np.arange(graph.link_count)
    return places if graph.mirrors is None else places[places <= graph.mirrors]


def last_time(graph: Graph) -> float:
    """The time of the latest row, but for a few that lie far beyond the rest, as a mistyped year does."""
    time = times_of(graph)
    few = max(2, len(time) // 1000)
    if len(time) < 50 * few:
        return float(time.max(initial=-np.inf))
    fifth = len(time) * 4 // 5
    ordered = np.partition(time, [fifth, len(time) - few - 1])
    tail = np.sort(ordered[-few - 1 :])
    # On a coarse clock the latest fifth may have one time, so a usual step also counts as near.
    step = np.diff(np.unique(ordered[: -few : len(time) // 10_000 + 1])).max(initial=0)
    gaps = np.flatnonzero(np.diff(tail) > max((tail[0] - ordered[fifth]) / 2, 2 * step))
    return float(tail[gaps[0] if len(gaps) else -1])


def times_of(graph: Graph) -> Floats:
    if graph.rows.time is None:
        raise LinkcastError("This needs dates, and the graph has none. Name their column with --time.")
    return graph.rows.time


def time_at(graph: Graph, share: float) -> float | None:
    """The time to cut at so that as near as possible to `share` of the rows come before it.

    None when the rows have no times, or all the same one.
    """
    if graph.rows.time is None:
        return None
    time, undated = graph.rows.time, graph.rows.undated
    times, counts = np.unique(time if undated is None else time[~undated], return_counts=True)
    before = np.cumsum(counts)[:-1]
    return float(times[1 + np.argmin(np.abs(before - share * counts.sum()))]) if len(before) else None


def _among(keys: Offsets, ordered: Offsets) -> Mask:
    if not len(ordered):
        return np.zeros(len(keys), bool)
    return ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys


def between(graph: Graph, since: float, until: float) -> Graph:
    """The graph of the rows from `since` up to and including `until`."""
    time = times_of(graph)
    return replace(graph, rows=graph.rows[(time >= since) & (time <= until)], reading=Reading())


def spanning_links(graph: Graph, rng: np.random.Generator) -> Mask:
    """A random spanning forest, as a mask over `graph.links`: while it stays, no component falls apart."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    cost = rng.permutation(graph.link_count) + 1.0
    forest = minimum_spanning_tree(coo_array((cost, graph.links), (graph.size, graph.size)))
    return np.isin(cost, forest.data)
