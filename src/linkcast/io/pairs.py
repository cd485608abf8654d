"""Pairs to score and names to ask about, read as links are but with no row left out."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from linkcast.errors import LinkcastError, shown
from linkcast.graph import Graph
from linkcast.graph.nodes import column_of
from linkcast.io.files import is_file, open_file
from linkcast.io.options import Options
from linkcast.io.tabular import checks, vocabulary
from linkcast.io.tabular.frames import table_of_object
from linkcast.io.tabular.header import with_header, without_remarks
from linkcast.io.tabular.links import with_clean_ends
from linkcast.io.tabular.load import read_table, table_of_file
from linkcast.io.tabular.non_links import denied, label_column
from linkcast.io.tabular.roles import Roles, find_roles
from linkcast.io.tabular.table import Table
from linkcast.progress import warn


def read_pairs(data: Any, graph: Graph, *, are_links: bool = False) -> tuple[pl.Series, pl.Series]:
    """The two ends of each pair, in the given order, from a file, a frame, a list or an n × 2 array.

    With `are_links`, a row that is marked as no link is refused.
    """
    if isinstance(data, pl.DataFrame) and data.columns == ["source", "target"]:
        source, target = data.get_columns()
        if not source.has_nulls() and not target.has_nulls():
            return source, target
    table = read_table(data, "the pairs", Options())
    options = _as_in_graph(table, graph)
    table = without_remarks(
        with_header(table, options, "links", graph.nodes.names if not table.typed else None)
    )
    checks.check_not_printed(table)
    roles = find_roles(table, options, known=graph.nodes.names)
    checks.check_cells(table, roles)
    table = with_clean_ends(table, roles)
    if are_links:
        _check_all_are_links(table, roles)
    source, target = table.columns[roles.ends.source], table.columns[roles.ends.target]
    if (half := source.is_null() | target.is_null()).any():
        raise table.error(half.arg_true()[0], "a pair needs two names. Fill in the other, or remove the row.")
    _tell(table, bool(table.header) and not table.typed and roles.ends.evidence == "values")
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
    if (ends := graph.reading.end_columns) and {*ends} <= {*names} and not any(map(str.isdecimal, ends)):
        return Options(source=ends[0], target=ends[1])
    return Options()


def _check_all_are_links(table: Table, roles: Roles) -> None:
    if (place := label_column(table, roles, Options())) is not None:
        table.refuse(
            denied(table, place, Options()),
            place,
            "may mark this row as no link. Keep only the links here, and give the other rows as --negatives.",
        )


def _tell(table: Table, header_was_inferred: bool) -> None:
    left_out = [f"{cause} ({count:,})" for cause, count in table.skipped.items() if cause != "empty rows"]
    if header_was_inferred:
        left_out.insert(0, f"the header {', '.join(map(shown, (table.header or [])[:2]))}")
    if left_out:
        warn(f"{table.label}: left out {', '.join(left_out)}.")
