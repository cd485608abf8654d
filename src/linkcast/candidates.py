"""Who is worth scoring: a short list of targets per source, from several generators."""

from collections.abc import Callable, Sequence

import numpy as np

from linkcast.arrays import Array, Floats, Ids, csr_of, offsets_of, pack, run_starts
from linkcast.features.evidence import activity, ages_of
from linkcast.features.family import Lead
from linkcast.features.survey import Plan, Surveyor
from linkcast.features.terrain import Terrain
from linkcast.graph import Graph, Pairs
from linkcast.graph.split import times_of
from linkcast.kernels.lanes import strongest

_POPULAR_SHARE = 0.3
_ACTIVE_SHARE = 0.8


def descending(graph: Graph, values: Array) -> Ids:
    """The targets, those of the highest value first."""
    return graph.targets[np.argsort(-values[graph.targets], kind="stable")]


def leading(graph: Graph, order: Ids, sources: Ids, depth: Array) -> Pairs:
    """For each source, the legal targets among the first `depth` of one list."""
    indptr = offsets_of(np.minimum(depth, len(order)))
    pairs = Pairs(sources, indptr, order[np.arange(indptr[-1]) - np.repeat(indptr[:-1], np.diff(indptr))])
    return pairs.where(graph.is_legal(*pairs.ends))


class Shortlister:
    """Joins the best of several leads with the most popular targets, so that no list is ever empty."""

    def __init__(self, terrain: Terrain, depth: int) -> None:
        self._terrain, self._depth = terrain, depth
        graph = terrain.graph
        self._popular = [(descending(graph, graph.predecessors.sizes), _POPULAR_SHARE)]
        if graph.dated:
            ages = ages_of(times_of(graph))
            self._popular += [
                (descending(graph, activity(graph, ages, half_life)), _ACTIVE_SHARE)
                for half_life in (0.01, 0.1)
            ]

    def shortlist(self, sources: Ids, leads: Sequence[Lead], k: int) -> tuple[Pairs, Floats]:
        """At least `k` legal targets per source where so many exist, and each one's best rank."""
        graph, depth = self._terrain.graph, self._depth * max(k, 10) // 10
        lists = []
        for reach, lane, share in leads:
            best = strongest(reach, lane, int(share * depth), sources, self._terrain.known)
            lists.append(Pairs(sources, *best.lists))
        for ranking, share in self._popular:
            count = max(k, int(share * depth))
            popular = leading(graph, ranking, sources, count + 1 + graph.successors.sizes[sources])
            lists.append(popular.where(popular.places < count))
        keys = np.concatenate([pack(it.lists.entry_rows, it.targets) for it in lists])
        order = np.argsort(keys)
        starts = np.flatnonzero(run_starts(keys[order]))
        ranks = np.minimum.reduceat(np.concatenate([it.places for it in lists])[order], starts) + 1.0
        return Pairs(sources, *csr_of(keys[order[starts]], len(sources))), ranks


def structural_candidates(graph: Graph) -> Callable[[Ids, int], Pairs]:
    """Candidates from short paths, similar nodes and popularity, for models that find none themselves."""
    surveyor = Surveyor(graph, Plan(("paths", "similarity"), cap=300, peers=24, beam=32))
    shortlister = Shortlister(surveyor.terrain, depth=30)
    return lambda sources, k: shortlister.shortlist(sources, surveyor.survey(sources).leads(), k)[0]
