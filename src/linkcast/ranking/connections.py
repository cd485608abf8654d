"""The few paths that best show how two nodes are connected."""

import numpy as np

from linkcast.arrays import Array, Csr, as_ids
from linkcast.graph import Graph
from linkcast.kernels.lookup import find_entries
from linkcast.kernels.paths import shortest_paths

Path = tuple[int, ...]

_MOST_STEPS = 12
# Paths through hubs say little, so the search for three-step ones stops after this many links.
_MOST_LINKS_TRIED = 20_000


def connecting_paths(
    graph: Graph, source: int, target: int, forward: Csr, backward: Csr, most: int
) -> list[Path]:
    """Up to `most` loop-free paths, ends included: the shortest first, then those through the least degrees.

    They have two or three steps; failing those, one shortest path of up to 12. A direct link is left out.
    """
    if source == target:
        return []
    firsts = forward.row(source)
    firsts = firsts[firsts != target]
    firsts = firsts[np.argsort(graph.degree[firsts], kind="stable")]
    shared = firsts[_holds(backward, target, firsts)]
    between: list[list[int]] = shared[:most, None].tolist()
    if len(between) < most:
        first, second = _onward(forward, firsts)
        closes = np.flatnonzero(_holds(backward, target, second) & (second != source))
        crowd = graph.degree[first[closes]] * graph.degree[second[closes]]
        chosen = closes[np.argsort(crowd, kind="stable")[: most - len(between)]]
        between += np.column_stack([first[chosen], second[chosen]]).tolist()
    if most and not between:
        ends = as_ids([source]), as_ids([target])
        (steps,), (inner,) = shortest_paths(forward, backward, *ends, _MOST_STEPS, _MOST_STEPS - 1)
        between = [inner[: steps - 1].tolist()] if steps > 1 else []
    return [(int(source), *nodes, int(target)) for nodes in between]


def arrows(graph: Graph, path: Path) -> str:
    """Which way each step's link runs: '>' along the path, '<' against it, '=' both, or '-' if undirected."""
    if not graph.directed:
        return "-" * (len(path) - 1)
    nodes = np.array(path)
    along, against = graph.has_link(nodes[:-1], nodes[1:]), graph.has_link(nodes[1:], nodes[:-1])
    return "".join("-><="[way] for way in along + 2 * against)


def _holds(lists: Csr, row: int, nodes: Array) -> Array:
    return find_entries(lists, np.full(len(nodes), row, np.int32), as_ids(nodes)) >= 0


def _onward(forward: Csr, nodes: Array) -> tuple[Array, Array]:
    """The two ends of the links that lead on from these nodes, as far as the budget goes."""
    entries = forward.entries(nodes, _MOST_LINKS_TRIED)
    return nodes[entries.entry_rows], forward.indices[entries.indices]
