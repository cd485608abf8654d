"""From the names that a user asks about to the numbers of nodes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from linkcast import progress
from linkcast.arrays import Ids, as_ids
from linkcast.errors import LinkcastError, counted
from linkcast.graph import Graph
from linkcast.graph.nodes import column_of
from linkcast.io import read_names


def find_pair(graph: Graph, source: Any, target: Any) -> tuple[int, int]:
    first, second = (
        graph.nodes.require(column_of([source]), "source"),
        graph.nodes.require(column_of([target]), "target"),
    )
    if first[0] == second[0]:
        raise LinkcastError(f"{source!r} is at both ends. Name two different nodes.")
    return int(first[0]), int(second[0])


def find_sources(graph: Graph, names: Iterable[Any] | None) -> Ids:
    """The nodes with these names, once each, in the order given; every source for None."""
    if names is None:
        return graph.sources
    listed = [names] if np.isscalar(names) else names
    found = graph.nodes.require(read_names(listed, graph), "source")
    return as_ids(found[np.sort(np.unique(found, return_index=True)[1])])


def find_ends(
    graph: Graph, first: pl.Series, second: pl.Series, count_links: bool = False
) -> tuple[Ids, Ids]:
    """The pairs' ends as nodes of the graph `with_strangers`."""
    source, target = graph.nodes.find(first, "source"), graph.nodes.find(second, "target")
    known = (source >= 0) & (target >= 0)
    if count_links and (linked := int(graph.has_link(source[known], target[known]).sum())):
        progress.warn(f"Already linked: {counted(linked, 'pair')}.")
    if not known.all():
        names = {*first.filter(source < 0).to_list(), *second.filter(target < 0).to_list()}
        progress.warn(
            f"Not in the graph{' on that side' if graph.bipartite else ''}, so scored as nodes without "
            f"links: {counted(len(names), 'name')}, such as {min(map(str, names))!r}."
        )
        source[source < 0], target[target < 0] = graph.size, graph.size + 1
    return source, target
