"""Node columns that were computed from the links, as Gephi and Cytoscape add them, known by their values.

Such a column was computed from all the links, hidden ones too, so it would carry those into every test.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from linkcast.arrays import Array, Floats
from linkcast.graph import Graph

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SAME_ORDER = 0.98
"""From this rank correlation on, a column is a measure under another name, scale or rounding."""
_FEWEST_NODES = 20
_SAMPLED_NODES = 500
_MOST_STEPS = 20_000_000
"""What one of the costlier measures may spend, in links followed."""


def without_derived_columns(graph: Graph) -> tuple[Graph, dict[str, str]]:
    """The graph without such columns, and the measure that each of them is."""
    table = graph.nodes.table
    if table is None or graph.size < _FEWEST_NODES:
        return graph, {}
    nodes = _sample(graph)
    columns = {it.name: it.gather(nodes) for it in table if it.dtype.is_numeric() and it.n_unique() > 1}
    found: dict[str, str] = {}
    for measure, values in _measures(graph, nodes) if columns else ():
        for name, column in columns.items():
            if name not in found and _agree(column, values, measure):
                found[name] = measure
    if not found:
        return graph, {}
    table = table.drop(list(found))
    return replace(graph, nodes=replace(graph.nodes, table=table if table.width else None)), found


def _sample(graph: Graph) -> Array:
    """Nodes of every degree, as many as can have their neighbourhoods searched."""
    nodes = np.random.default_rng(0).permutation(np.flatnonzero(graph.degree))[:_SAMPLED_NODES]
    steps = np.cumsum(graph.matrix(graph.neighbors)[nodes] @ graph.degree)
    return nodes[: max(int(np.searchsorted(steps, _MOST_STEPS)), _FEWEST_NODES)]


def _agree(column: pl.Series, values: Array, measure: str) -> bool:
    pair = pl.DataFrame({"given": column.cast(pl.Float64), "own": values.astype(float)}).drop_nulls()
    pair = pair.with_columns(pl.col("own").round_sig_figs(6)).filter(pl.col("own").is_not_nan())
    if pair.height < _FEWEST_NODES or min(it.n_unique() for it in pair) < 2:
        return False
    if measure == "betweenness":  # too costly to compute, but it is zero for just these nodes
        is_zero = pair["given"] == 0
        return bool((is_zero == (pair["own"] == 0)).all() and min(is_zero.sum(), (~is_zero).sum()) >= 5)
    return bool(abs(pair.select(pl.corr("given", "own", method="spearman")).item()) >= _SAME_ORDER)


def _measures(graph: Graph, nodes: Array) -> Iterator[tuple[str, Array]]:
    """Each measure's name and its values for these nodes. A name may come with several variants."""
    links = graph.matrix(graph.neighbors, np.ones(len(graph.neighbors.indices)))
    degree, rows = graph.degree[nodes], graph.rows
    yield "degree", degree
    for weights in (None, *[rows.weight] * (rows.weight is not None)):
        out, into = (np.bincount(end, weights, graph.size)[nodes] for end in (rows.source, rows.target))
        yield from (("degree", it) for it in (out, into, out + into))
    if graph.directed:
        out, into = graph.successors.sizes[nodes], graph.predecessors.sizes[nodes]
        yield from (("degree", it) for it in (out, into, out + into))
    own = links[nodes]
    yield "the neighbours' mean degree", own @ graph.degree / degree
    triangles = (own @ links).multiply(own).sum(axis=1) / 2
    open_pairs = degree * (degree - 1) / 2 - triangles
    yield "triangles", triangles
    yield "clustering", triangles / np.maximum(triangles + open_pairs, 1)
    yield "betweenness", open_pairs
    rounds = _MOST_STEPS // max(links.nnz, 1)
    if rounds >= 10:
        yield from ((name, values[nodes]) for name, values in _by_iteration(graph, links, min(rounds, 100)))
        yield from _by_distances(links, nodes, min(rounds, 100))


def _by_iteration(graph: Graph, links: "csr_array", rounds: int) -> Iterator[tuple[str, Floats]]:
    variants = [links, *([graph.matrix()] if graph.directed else [])]
    if graph.rows.weight is not None and (graph.rows.weight > 0).all():
        variants.append(graph.matrix(values=graph.link_totals(graph.rows.weight)))
    for matrix in variants:
        out, rank, vector = matrix.sum(axis=1), np.ones(graph.size), np.ones(graph.size)
        for _ in range(rounds):
            rank = 0.15 + 0.85 * (rank / np.where(out > 0, out, 1)) @ matrix
            vector += vector @ matrix
            vector /= vector.max()
        yield "PageRank", rank
        yield "eigenvector centrality", vector
    core, alive, level = np.zeros(graph.size), np.ones(graph.size, bool), 0
    for _ in range(10 * rounds):  # nodes with too few links among the rest are peeled off, level by level
        left = links @ alive
        level = max(level, left[alive].min())
        core[alive] = level
        if not (alive := alive & (left > level)).any():
            break
    yield "core number", core


def _by_distances(links: "csr_array", nodes: Array, searches: int) -> Iterator[tuple[str, Floats]]:
    """Exact for as many of the nodes as can be searched from, and NaN for the rest."""
    from scipy.sparse.csgraph import dijkstra

    searches = min(max(searches, _FEWEST_NODES), len(nodes))
    measures = np.full((4, len(nodes)), np.nan)
    for place, node in enumerate(nodes[:searches]):
        steps = dijkstra(links, indices=node, unweighted=True)
        steps = steps[np.isfinite(steps) & (steps > 0)]
        measures[:, place] = steps.mean(), steps.mean() / len(steps), (1 / steps).sum(), steps.max()
    return zip(("closeness", "closeness", "harmonic closeness", "eccentricity"), measures, strict=True)
