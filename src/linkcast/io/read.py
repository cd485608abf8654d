"""`read`: whatever holds a graph becomes a `Graph`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linkcast import datasets
from linkcast.errors import LinkcastError, counted
from linkcast.graph import Graph, Reading, build_graph
from linkcast.graph.nodes import all_ascii, comparable, loosely
from linkcast.graph.reduction import Reduction, without_absent
from linkcast.io.bibliography.papers import Bibliography
from linkcast.io.files import is_file
from linkcast.io.formats import links_of
from linkcast.io.links import Links
from linkcast.io.node_features import with_features
from linkcast.io.node_table import with_node_table
from linkcast.io.options import Column, Options
from linkcast.io.tabular.table import shown

_GAPS = (
    "NULL",
    "null",
    "NA",
    "N/A",
    "#N/A",
    "NaN",
    "nan",
    "None",
    "<NA>",
    "\\N",
    "#REF!",
    "#NAME?",
    "#VALUE!",
)


def read(
    data: Any,
    *,
    source: Column = None,
    target: Column = None,
    time: Column = None,
    weight: Column = None,
    directed: bool | None = None,
    bipartite: bool | None = None,
    nodes: Any = None,
    features: Any = None,
    header: bool | None = None,
    time_format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    name_by: str | None = None,
    min_degree: int | None = None,
    cohort: bool | None = None,
) -> Graph:
    """Read a graph from a file, several files, a data frame, a list of pairs, a matrix or another library.

    Args:
        data: A path, '-' for standard input, an open file, a list of paths, a data set's name, or an object.
        source, target, time, weight: A column's name or its position from 1. By default they are found
            by name. `time=False` and `weight=False` use no column.
        directed, bipartite: By default what the input declares, else neither.
        nodes: A table of nodes: ids first, then any attributes.
        features: A matrix with a row for each row of `nodes`; without `nodes`, row i is node i.
        header, separator, encoding, decimal, sheet: The layout of a file, by default found from its contents.
        time_format: A pattern such as '%d/%m/%Y', or 'unix', 'unix-ms', 'year', 'excel' or 'steps'.
        name_by: In a graph file, the attribute that names the nodes, or 'id'.
        min_degree, cohort: Keep only the nodes with so many links, and those of the first year. To judge
            models on such a graph, give these to `compare` instead, which applies them to the past alone.

    What was decided, and which rows gave no link, is in the result's `reading`.
    """
    layout = (header, separator, encoding, decimal, time_format, sheet, name_by)
    options = Options(source, target, time, weight, *layout, directed, bipartite)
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
    links = _joined([links_of(part, options) for part in (data if several else [data])])
    if time_format is not None and time is None and links.time is None:
        raise LinkcastError(
            f"{links.label} has no column of times that --time-format could apply to. Name it with --time."
        )
    if links.bibliography is not None:
        links = _with_authors(links, links.bibliography, options)

    if bipartite is None:
        bipartite = links.bipartite and not directed
        links = links.saying("The input has two sides (--no-bipartite).") if bipartite else links
    if directed is None:
        directed = links.directed and not bipartite
        links = links.saying("The input's links have a direction (--undirected).") if directed else links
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
        directed=directed,
        bipartite=bipartite,
        nodes=links.nodes,
        on_target_side=links.on_target_side,
        features=links.features,
        reading=Reading(links.skipped, links.decisions),
        papers=None if links.bibliography is None else links.bibliography.papers(),
    )
    if not len(graph.rows):
        causes = ", ".join(f"{cause}: {count:,}" for cause, count in graph.reading.skipped.items())
        raise LinkcastError(
            f"{links.label} is empty of links{f' ({causes})' if causes else ''}. "
            "Give a row per link, such as 'Ana,Bo', and check --source, --target and --no-header."
        )
    graph = _reduced(graph, reduction)
    remarks = (*_on_gaps(graph.nodes.names), *_on_lookalikes(graph.nodes.names))
    return replace(graph, reading=Reading(graph.reading.skipped, (*graph.reading.decisions, *remarks)))


def _reduced(graph: Graph, reduction: Reduction) -> Graph:
    if not reduction:
        return graph
    reduced, remark = reduction(graph)
    skipped = {**graph.reading.skipped, "nodes left out": len(graph.rows) - len(reduced.rows)}
    return replace(without_absent(reduced), reading=Reading(skipped, (*graph.reading.decisions, remark)))


def _with_authors(links: Links, papers: Bibliography, options: Options) -> Links:
    if options.directed or options.bipartite or options.weight not in (None, False, "none"):
        raise LinkcastError(
            f"{links.label} is a bibliography, whose links join co-authors. "
            "Leave out --directed, --bipartite and --weight."
        )
    said = f"This is a bibliography of {counted(len(papers.team), 'paper')}, with a row per pair of authors."
    names = papers.names(by_id=options.name_by == "id")
    return replace(links, source=names, decisions=(said, *links.decisions))


def _on_gaps(names: pl.Series) -> Iterator[str]:
    """Names stay as spelt, so a program's word for a missing value is a node, and gets a mention."""
    if names.dtype == pl.String and len(gaps := names.filter(names.is_in(_GAPS)).unique().sort()):
        yield (
            f"Read as a name: {', '.join(map(shown, gaps))}. "
            "Where that stands for a missing value, empty the cell, and its row is skipped."
        )


def _on_lookalikes(names: pl.Series) -> Iterator[str]:
    """So do two names that only a no-break space or a curly quote tells apart."""
    if all_ascii(names):
        return
    names = names.unique(maintain_order=True)
    if len(twins := names.filter(loosely(names).is_duplicated())):
        first, second = twins.filter(loosely(twins) == loosely(twins)[0]).head(2)
        yield (
            f"{len(twins):,} names differ from another only in the kind of space, quote or dash, such as "
            f"{shown(first)} and {shown(second)}. They are separate nodes; spell them alike if they are one."
        )


def _joined(parts: list[Links]) -> Links:
    """The links of several files as one."""
    first = parts[0]
    if len(parts) == 1:
        return first
    _check_all_links(parts)
    for part in parts:
        traits = {
            "layout": (part.bibliography is None) == (first.bibliography is None),
            "times": (part.time is None, part.clock) == (first.time is None, first.clock),
            "weights": (part.weight is None) == (first.weight is None),
            "direction or sides": (part.directed, part.bipartite) == (first.directed, first.bipartite),
        }
        if unlike := [trait for trait, same in traits.items() if not same]:
            raise LinkcastError(
                f"{first.label} and {part.label} differ in their {unlike[0]}. Give them alike."
            )
        if part.nodes is not None:
            raise LinkcastError(f"{part.label} is a whole graph, with its own nodes. Give it alone.")
    ends = comparable(*(end.rename("name") for part in parts for end in (part.source, part.target)))
    weight, time = (
        None if getattr(first, name) is None else np.concatenate([getattr(part, name) for part in parts])
        for name in ("weight", "time")
    )
    papers = [part.bibliography for part in parts if part.bibliography is not None]
    return replace(
        first,
        label=", ".join(part.label for part in parts),
        source=pl.concat(ends[::2]),
        target=pl.concat(ends[1::2]),
        weight=weight,
        time=time,
        bibliography=Bibliography.concat(papers) if papers else None,
        skipped=dict(sum((Counter(part.skipped) for part in parts), Counter())),
        decisions=(
            f"The rows of {len(parts):,} files are joined.",
            *dict.fromkeys(decision for part in parts for decision in part.decisions),
        ),
    )


def _check_all_links(parts: list[Links]) -> None:
    """A node table or an earlier output that is given without its flag would pass for more links."""
    results = [part for part in parts if part.is_result]
    if 0 < len(results) < len(parts):
        raise LinkcastError(
            f"{results[0].label} holds scores, which would be joined to the links as if they were true. "
            "To write to that file, give it as --out."
        )
    label_of = {part.heading: part.label for part in parts if part.heading is not None}
    if len(label_of) > 1:
        first, second, *_ = label_of.values()
        raise LinkcastError(
            f"{first} and {second} differ in their columns. A table of nodes goes to --nodes; "
            "if both hold links, give their positions with --source and --target."
        )
