"""Graphs that list their nodes and links with attributes: NetworkX's, igraph's, and those of graph files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from linkcast.arrays import Array, Mask
from linkcast.errors import LinkcastError, did_you_mean, shown
from linkcast.io.links import Links
from linkcast.io.node_features import feature_matrix
from linkcast.io.node_table import attributes, sides_of
from linkcast.io.options import Options
from linkcast.io.tabular.frames import table_of_records
from linkcast.io.tabular.links import links_of_edges
from linkcast.io.tabular.numbers import as_text
from linkcast.io.tabular.table import Table, all_match

Record = Mapping[str, Any]
Edge = tuple[Any, Any, Record]

# Where a drawing put a node tells which links it has, hidden ones too.
_DRAWING = ("x", "y", "z", "r", "g", "b", "size", "color", "graphics")


def both_ways(edges: list[Edge]) -> list[Edge]:
    return edges + [(v, u, values) for u, v, values in edges if u != v]


def links_of_networkx(graph: Any, options: Options) -> Links:
    edges = list(graph.edges(data=True))
    if options.directed and not graph.is_directed():
        edges = both_ways(edges)
    nodes = dict(graph.nodes(data=True))
    return links_of_network("the NetworkX graph", nodes, edges, graph.is_directed(), options)


def links_of_igraph(graph: Any, options: Options) -> Links:
    nodes = {vertex.index: vertex.attributes() for vertex in graph.vs}
    edges = [(edge.source, edge.target, edge.attributes()) for edge in graph.es]
    if options.directed and not graph.is_directed():
        edges = both_ways(edges)
    if options.name_by is None:  # igraph keeps ids in an attribute
        own = next((key for key in ("name", "_nx_name") if key in graph.vs.attributes()), None)
        options = replace(options, name_by=own)
    return links_of_network("the igraph graph", nodes, edges, graph.is_directed(), options)


def links_of_graph_file(
    label: str, nodes: Mapping[Any, Record], arcs: list[Edge], edges: list[Edge], options: Options
) -> Links:
    """`arcs` have a direction and `edges` have none. Among arcs, an edge leads both ways."""
    if arcs and options.directed is not False and not options.bipartite:
        edges = both_ways(edges)
    return links_of_network(label, nodes, arcs + edges, bool(arcs), options, drawn=True)


def links_of_network(
    label: str,
    nodes: Mapping[Any, Record],
    edges: Sequence[Edge],
    directed: bool,
    options: Options,
    *,
    drawn: bool = False,
) -> Links:
    """`drawn` is for files from drawing programs, whose ids are mere numbers and whose values are text."""
    nodes = {**nodes, **{end: {} for edge in edges for end in edge[:2] if end not in nodes}}
    number = {id: place for place, id in enumerate(nodes)}
    source, target = (np.array([number[edge[end]] for edge in edges], np.int64) for end in (0, 1))
    about = table_of_records([{None: id, **record} for id, record in nodes.items()] or [{None: None}], label)
    about = replace(about, typed=not drawn, header=["id", *(about.header or [])[1:]])
    ids, named_in = _names(about, options, drawn)

    sides, side_place = sides_of(about, strict=False) if options.bipartite is not False else (None, None)
    if sides is not None and not options.bipartite and (sides.gather(source) == sides.gather(target)).any():
        sides, side_place = None, None
    if sides is not None or options.bipartite:
        on_target = _two_colours(source, target, len(ids)) if sides is None else sides.to_numpy()
        if len(inside := np.flatnonzero(on_target[source] == on_target[target])):
            u, v = (shown(ids[int(end[inside[0]])]) for end in (source, target))
            raise LinkcastError(
                f"{label} is not two-sided: {u} and {v} are linked, on one side. Drop --bipartite."
            )
        turn = on_target[source]
        source, target, sides = (
            np.where(turn, target, source),
            np.where(turn, source, target),
            pl.Series(on_target),
        )

    values = table_of_records([edge[2] for edge in edges], label)
    columns = [ids.gather(source), ids.gather(target), *values.columns]
    table = Table.of(label, columns, ["source", "target", *(values.header or [])])
    links = links_of_edges(table, options)

    vectors = [place for place in range(1, about.width) if _holds_vectors(about.columns[place])]
    unused = {0, named_in, side_place, *vectors}
    unused |= {place for place, name in enumerate(about.header or []) if drawn and name.lower() in _DRAWING}
    frame, remarks = attributes(
        ids, about, [place for place in range(about.width) if place not in unused], options
    )
    stacked = [np.array([np.asarray(cell) for cell in about.columns[place]]) for place in vectors]
    return replace(
        links,
        directed=directed and sides is None,
        bipartite=sides is not None,
        nodes=frame,
        on_target_side=sides,
        features=feature_matrix(np.hstack(stacked), f"{label}'s node vectors") if stacked else None,
    ).deciding(named_by=about.name(named_in) if named_in else None, remarks=tuple(remarks))


def _names(about: Table, options: Options, drawn: bool) -> tuple[pl.Series, int]:
    """What to call the nodes, and the column that it comes from."""
    header, ids = about.header or [], about.columns[0]
    if options.name_by is not None:
        if options.name_by not in header:
            raise LinkcastError(
                f"{about.label}: no node has {options.name_by!r}.{did_you_mean(options.name_by, header)} "
                f"--name-by takes one of {', '.join(map(shown, header[:20]))}."
            )
        places = [header.index(options.name_by)]
    elif drawn and all_match(as_text(ids), r"^[a-z]?\d+(?:\.0|(?:::n\d+)*)$"):
        places = [
            place for key in ("label", "name") for place, name in enumerate(header) if name.lower() == key
        ]
        places = [p for p in places if as_text(about.columns[p]).drop_nulls().n_unique() > 0.5 * len(ids)]
    else:
        places = []
    if not places or not places[0]:
        return ids, 0
    names = about.columns[places[0]]
    text = as_text(names)
    if not text.is_unique().all() or text.has_nulls():
        # Namesakes stay two nodes, and a node without a name keeps its id.
        names = text.zip_with(~text.is_duplicated(), text + " (" + as_text(ids) + ")").fill_null(as_text(ids))
        if not names.is_unique().all():
            return ids, 0
    return names, places[0]


def _two_colours(source: Array, target: Array, size: int) -> Mask:
    """Which nodes are targets, where the input does not say: each component follows its first link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # Each node stands twice, once for each side; a link joins unlike copies of its ends.
    ends = np.concatenate([source, source + size]), np.concatenate([target + size, target])
    count, part = connected_components(
        coo_array((np.ones(len(ends[0])), ends), (2 * size,) * 2), directed=False
    )
    first_link = np.full(count, len(source))
    np.minimum.at(first_link, part[source], np.arange(len(source)))
    return first_link[part[size:]] < first_link[part[:size]]


def _holds_vectors(column: pl.Series) -> bool:
    if column.dtype != pl.Object:
        return False
    try:
        shapes = {np.asarray(cell, np.float32).shape for cell in column}
    except (TypeError, ValueError):
        return False
    return len(shapes) == 1 and len(shapes.pop()) == 1
