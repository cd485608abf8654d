"""Columns of names become a graph of numbered nodes."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from linkcast.arrays import Floats
from linkcast.errors import LinkcastError
from linkcast.graph.clock import Clock
from linkcast.graph.graph import Graph, Reading, Rows
from linkcast.graph.nodes import Nodes, comparable

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def build_graph(
    source: pl.Series,
    target: pl.Series,
    *,
    weight: Floats | None = None,
    time: Floats | None = None,
    clock: Clock = Clock.STEPS,
    directed: bool = False,
    bipartite: bool = False,
    nodes: pl.DataFrame | None = None,
    features: "csr_array | None" = None,
    reading: Reading | None = None,
) -> Graph:
    """The graph of clean columns. `nodes` has ids first; `features` has a row for each of its rows.

    Nodes are numbered by name, so that the order of the input's rows changes no result.
    """
    if directed and bipartite:
        raise LinkcastError("A graph is directed or bipartite, not both: keep --bipartite alone.")
    source, target = comparable(source, target)
    listed = source.clear() if nodes is None else nodes.to_series()
    if listed.dtype != source.dtype:
        (source, listed), (target, _) = comparable(source, listed), comparable(target, listed)
    if bipartite:
        left, right = _in_order(source, listed.filter(~listed.is_in(target.implode()))), _in_order(target)
        names = pl.concat([left, right])
        on_target_side = np.arange(len(names)) >= len(left)
    else:
        names, on_target_side = _in_order(source, target, listed), None
    everyone = Nodes(names, np.zeros(len(names), bool), on_target_side)
    rows = Rows(everyone.find(source, "source"), everyone.find(target, "target"), weight, time)

    reading = reading or Reading()
    loops = rows.source == rows.target
    if loops.any():
        everyone.listed[rows.source[loops]] = True
        rows = rows[~loops]
        reading = replace(reading, skipped={**reading.skipped, "self-loops": int(loops.sum())})
    if nodes is not None:
        everyone = _with_attributes(everyone, listed, nodes[:, 1:], features)
    return Graph(everyone, rows, directed, None if time is None else clock, reading)


def _in_order(*columns: pl.Series) -> pl.Series:
    """Distinct names, shorter first, which orders numbers alike whether they come as text or not."""
    names = pl.concat([column.rename("name") for column in columns]).unique()
    if names.dtype != pl.String:
        return names.sort()
    return names.to_frame().sort(pl.col("name").str.len_bytes(), "name").to_series()


def _with_attributes(
    nodes: Nodes, ids: pl.Series, table: pl.DataFrame, features: "csr_array | None"
) -> Nodes:
    """Line the attribute rows up with the nodes; nodes without a row get empty ones."""
    row = nodes.names.replace_strict(ids, pl.int_range(len(ids), eager=True), default=len(ids)).to_numpy()
    if features is not None:
        features = features.astype(np.float32)
        features.resize((len(ids) + 1, features.shape[1]))
        features = features[row]
    return replace(
        nodes,
        listed=nodes.listed | (row < len(ids)),
        table=pl.concat([table, table.clear(1)])[row] if table.width else None,
        features=features,
    )
