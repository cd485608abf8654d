"""`read`: whatever holds a graph becomes a `Graph`."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linkcast import datasets, progress
from linkcast.errors import LinkcastError, counted, shown
from linkcast.graph import Graph, Reading, build_graph
from linkcast.graph.nodes import all_ascii, loosely
from linkcast.graph.reduction import Reduction, without_absent
from linkcast.io import limits
from linkcast.io.bibliography.papers import Bibliography
from linkcast.io.derived_columns import without_derived_columns
from linkcast.io.files import is_file
from linkcast.io.formats import links_of
from linkcast.io.joining import joined
from linkcast.io.links import Links
from linkcast.io.node_features import with_features
from linkcast.io.node_table import with_node_table
from linkcast.io.options import Column, Options, declined

_NO_LOSS = (
    *("comments", "title rows", "empty rows", "empty rows and comments", "ruled lines", "size lines"),
    *("repeated headers", "rows of totals", "nodes left out"),
)
"""Rows that were never meant as links, or that the caller asked to leave out."""


def read(
    data: Any,
    *,
    source: Column = None,
    target: Column = None,
    time: Column = None,
    weight: Column = None,
    relation_column: Column = None,
    link_if: Column = None,
    directed: bool | None = None,
    bipartite: bool | None = None,
    nodes: Any = None,
    features: Any = None,
    header: bool | None = None,
    time_format: str | None = None,
    separator: str | None = None,
    list_separator: str | None = None,
    na_values: str | Sequence[str] | None = None,
    undated: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    name_by: str | None = None,
    min_degree: int | None = None,
    cohort: bool | None = None,
) -> Graph:
    """Read a graph from a file, several files, a data frame, a list of pairs, a matrix or another library.

    Parameters
    ----------
    data
        A path, '-' for standard input, an open file, a list of paths, a folder of Parquet parts, a data set's
        name, or an object.
    source, target, time, weight, relation_column : str or int, optional
        A column's name, or its position from 1. By default they are found by name or by their values.
        For the last three, False uses no column.
    link_if : str or int, optional
        A column that is positive or true in the rows that are links. False takes every row for a link.
    directed, bipartite : bool, optional
        By default what the input declares or its columns' names show, else neither.
    nodes : optional
        A table of nodes: ids first, then any attributes.
    features : optional
        A matrix with a row for each row of `nodes`. Without `nodes`, row i is node i.
    header, separator, encoding, decimal, sheet : optional
        The layout of a file, by default found from its contents.
    time_format : str, optional
        A pattern such as '%d/%m/%Y', or 'unix', 'unix-ms', 'year', 'excel' or 'steps'.
    list_separator : str, optional
        The mark between several targets or authors in one cell, or 'none'.
    na_values : list of str, optional
        The words that stand for a missing end. With an empty list, only an empty cell does.
    undated : {'skip', 'earliest'}, optional
        Leave out rows without a date, or count them as known from the start. By default their links are
        kept, but stay out of every test by date.
    name_by : str, optional
        In a graph file, the attribute that names the nodes, or 'id'.
    min_degree, cohort : optional
        Keep only the nodes with so many links, and those of the first year. A back-test or a comparison
        applies them to its own past, since a count of all links would betray the hidden ones.

    Returns
    -------
    Graph
        Its `reading` says what was decided, and which rows gave no link.

    Raises
    ------
    LinkcastError
        If the input does not show what it means. The message names the option that settles it.

    Examples
    --------
    >>> import linkcast as lc
    >>> lc.read([{"user": 1, "item": 1}, {"user": 1, "item": 2}])
    <Graph: 3 nodes, 2 links, bipartite>
    """
    given = locals()
    options = Options(**{it.name: given[it.name] for it in fields(Options)})
    reduction = Reduction(min_degree, cohort)
    if isinstance(data, str) and data.lower() in datasets.NAMES and not Path(data).is_file():
        data = datasets.load(data)
    if isinstance(data, Graph):
        agrees = directed in (None, data.directed) and bipartite in (None, data.bipartite)
        if (
            not agrees
            or options != Options(directed=directed, bipartite=bipartite)
            or nodes is not None
            or features is not None
        ):
            raise LinkcastError(
                "This is a graph already, so it takes no options. Give them where it is read."
            )
        return _reduced(data, reduction)
    if isinstance(data, Iterator) and not is_file(data):  # such as the paths of a glob
        data = list(data)
    several = isinstance(data, list | tuple) and len(data) > 0 and all(map(is_file, data))
    links = joined([links_of(part, options) for part in (data if several else [data])])
    if time_format is not None and time is None and links.time is None:
        raise LinkcastError(
            f"{links.label} has no column of times that --time-format could apply to. Name it with --time."
        )
    if links.bibliography is not None:
        links = _with_authors(links, links.bibliography, options)

    undecided = bipartite is None and not links.bipartite and links.bibliography is None
    if bipartite is None:
        bipartite = links.bipartite and not directed
        links = links.remarking("The input has two sides (--no-bipartite).") if bipartite else links
    if directed is None:
        directed = links.directed and not bipartite
        links = links.remarking("The input's links have a direction (--undirected).") if directed else links
    if nodes is not None:
        links = with_node_table(links, nodes, options, bipartite)
    if features is not None:
        links = with_features(links, features, bipartite)
    graph = build_graph(
        links.source,
        links.target,
        weight=links.weight,
        time=links.time,
        clock=links.clock,
        undated=links.undated,
        relation=links.relation,
        directed=directed,
        bipartite=bipartite,
        nodes=links.nodes,
        on_target_side=links.on_target_side,
        features=links.features,
        reading=_reading(links),
        papers=None if links.bibliography is None else links.bibliography.papers(),
    )
    if not len(graph.rows):
        causes = ", ".join(f"{cause}: {count:,}" for cause, count in graph.reading.skipped.items())
        advice = "Give a row per link, such as 'Ana,Bo', and check --source, --target and --no-header."
        advice = advice if links.bibliography is None else "A link takes a paper with two authors."
        raise LinkcastError(f"{links.label} is empty of links{f' ({causes})' if causes else ''}. {advice}")
    graph, derived = without_derived_columns(graph)
    graph = _reduced(graph, reduction)
    doubts = [
        *_on_derived(derived),
        *_on_lookalikes(graph.nodes.names),
        *(_on_sides(graph) if undecided else ()),
    ]
    lost = [f"{cause} ({count:,})" for cause, count in graph.reading.skipped.items() if cause not in _NO_LOSS]
    losses = [f"{links.label}: left out {', '.join(lost)}."] if lost else []
    if graph.rows.undated is not None and (count := int(graph.rows.undated.sum())):
        losses.append(f"{links.label}: rows without a time ({count:,}) stay out of every test by date.")
    for message in [*losses, *doubts]:
        progress.warn(message, summarised=True)
    return _remarking(graph, *doubts)


def _reading(links: Links) -> Reading:
    layout = links.layout
    names = tuple(end for end in (layout.source, layout.target) if isinstance(end, str))
    return Reading(links.skipped, layout.sentences(), names if len(set(names)) == 2 else ())


def _remarking(graph: Graph, *remarks: str) -> Graph:
    return replace(graph, reading=replace(graph.reading, decisions=(*graph.reading.decisions, *remarks)))


def _reduced(graph: Graph, reduction: Reduction) -> Graph:
    if not reduction:
        return graph
    reduced, remark = reduction(graph)
    skipped = {**graph.reading.skipped, "nodes left out": len(graph.rows) - len(reduced.rows)}
    return _remarking(
        replace(
            without_absent(reduced),
            reading=replace(graph.reading, skipped=skipped, unreduced=(graph, reduction)),
        ),
        remark,
    )


def _with_authors(links: Links, papers: Bibliography, options: Options) -> Links:
    if options.directed or options.bipartite or not (options.weight is None or declined(options.weight)):
        raise LinkcastError(
            f"{links.label} is a bibliography, whose links join co-authors. "
            "Leave out --directed, --bipartite and --weight."
        )
    limits.check_room(links.label, 0, int((papers.team * (papers.team - 1) // 2).sum()))
    said = f"This is a bibliography of {counted(len(papers.team), 'paper')}, with a row per pair of authors."
    return replace(links, source=papers.names(by_id=options.name_by == "id")).remarking(said)


def _on_derived(measure_of: dict[str, str]) -> Iterator[str]:
    if columns := ", ".join(f"{shown(name)} ({measure})" for name, measure in measure_of.items()):
        yield f"Not used, since the links themselves give it: {columns}. --features would use it."


def _on_sides(graph: Graph) -> Iterator[str]:
    is_source = np.zeros(graph.size, bool)
    for rows in (100_000, len(graph.rows)):  # most graphs have a node at both ends within their first rows
        is_source[graph.rows.source[:rows]] = True
        if is_source[graph.rows.target[:rows]].any():
            return
    if len(graph.rows) >= 50:
        yield "No node stands at both ends. If the ends are two kinds of node, give --bipartite."


def _on_lookalikes(names: pl.Series) -> Iterator[str]:
    """Names stay as spelt, so two that only a no-break space or a curly quote tells apart get a mention."""
    if all_ascii(names):
        return
    names = names.unique(maintain_order=True)
    if len(twins := names.filter(loosely(names).is_duplicated())):
        first, second = twins.filter(loosely(twins) == loosely(twins)[0]).head(2)
        yield (
            f"{len(twins):,} names differ from another only in the kind of space, quote or dash, such as "
            f"{shown(first)} and {shown(second)}. They are separate nodes; spell them alike if they are one."
        )
