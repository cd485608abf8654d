"""Pairs to score and names to ask about, read as links are but with no row left out."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from linkcast.errors import LinkcastError
from linkcast.graph import Graph
from linkcast.graph.nodes import column_of
from linkcast.io.files import is_file, open_file
from linkcast.io.options import Options
from linkcast.io.tabular import columns, vocabulary
from linkcast.io.tabular.frames import table_of_object
from linkcast.io.tabular.header import with_header
from linkcast.io.tabular.load import read_table, table_of_file
from linkcast.io.tabular.shapes import check_shape
from linkcast.io.tabular.table import Table, shown
from linkcast.progress import note


def read_pairs(data: Any, graph: Graph) -> tuple[pl.Series, pl.Series]:
    """The two ends of each pair, in the given order, from a file, a frame, a list or an n × 2 array."""
    if isinstance(data, pl.DataFrame) and data.columns == ["source", "target"]:
        source, target = data.get_columns()
        if not source.has_nulls() and not target.has_nulls():
            return source, target
    table = read_table(data, "the pairs", Options())
    options = _as_in_graph(table, graph)
    table = with_header(table, options, "links", graph.nodes.names if not table.typed else None)
    roles = columns.find_roles(table, options)
    table = columns.without_remarks(table, roles)
    check_shape(table, roles)
    table = columns.with_clean_ends(table, roles)
    source, target = table.columns[roles.source], table.columns[roles.target]
    if (half := source.is_null() | target.is_null()).any():
        raise table.error(half.arg_true()[0], "a pair needs two names. Fill in the other, or remove the row.")
    _tell(table, bool(table.header) and not table.typed and roles.by_position)
    return source, target


def read_names(data: Any, graph: Graph) -> pl.Series:
    """Names from a list, or from a file with one on each line or in its id column."""
    if not is_file(data):
        if isinstance(data, Iterable) and not hasattr(data, "columns"):
            return data if isinstance(data, pl.Series) else column_of(data)
        return _id_column(table_of_object(data, "the names"), graph)
    file = open_file(data)
    # 'Lima, Ana' on a line of its own is one name, if the graph says so.
    tables = [table_of_file(file, Options(separator=mark), one_column=True) for mark in (None, "\t")]
    tables = [with_header(table, Options(), "nodes", graph.nodes.names) for table in tables]
    table = max(tables, key=lambda table: _known(_id_column(table, graph), graph))
    names = _id_column(table, graph)
    if names.dtype == pl.String:
        is_remark = names.str.contains(r"^(?:# |```)") & pl.Series(graph.nodes.find(names, "source") < 0)
        table = table.without(is_remark, "comments")
    _tell(table, bool(table.header) and not table.typed and not vocabulary.named(table.header or [], "id"))
    if (names := _id_column(table, graph)).drop_nulls().is_empty():
        raise LinkcastError(f"{table.label} holds no names. Give one on each line.")
    return names.drop_nulls()


def _id_column(table: Table, graph: Graph) -> pl.Series:
    places = [*vocabulary.named(table.header or [], "id"), 0, min(1, table.width - 1)]
    return max((table.columns[place] for place in places), key=lambda column: _known(column, graph))


def _known(names: pl.Series, graph: Graph) -> int:
    return int(np.count_nonzero(graph.nodes.find(names.head(1000), "source") >= 0))


def _as_in_graph(table: Table, graph: Graph) -> Options:
    """Options that pick the columns which the graph's own table had its ends in, if this table has them."""
    names = table.header or ([] if table.typed else table.cells(0))
    for source in names[:30]:
        for target in names[:30]:
            if columns.ends_sentence(shown(source), shown(target)) in graph.reading.decisions:
                return Options(source=source, target=target)
    return Options()


def _tell(table: Table, header_was_inferred: bool) -> None:
    left_out = [f"{cause} ({count:,})" for cause, count in table.skipped.items() if cause != "empty rows"]
    if header_was_inferred:
        left_out.insert(0, f"the header {', '.join(map(shown, (table.header or [])[:2]))}")
    if left_out:
        note(f"{table.label}: left out {', '.join(left_out)}.")
