"""A matrix of features, with a row per node."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from linkcast.errors import LinkcastError, counted, shown
from linkcast.graph.nodes import comparable
from linkcast.io.files import is_file, open_file
from linkcast.io.graphs.array_files import load_matrix
from linkcast.io.links import Links
from linkcast.io.node_table import check_sides_apart
from linkcast.io.tabular.frames import array_of_tensor, is_a

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def with_features(links: Links, data: Any, bipartite: bool) -> Links:
    """The links with a feature matrix, whose rows follow their nodes, or else are the nodes 0, 1, 2, ..."""
    label = "the features"
    if is_file(data):
        file = open_file(data)
        label, data = file.label, load_matrix(file)
    features = feature_matrix(data, label)
    rows = features.shape[0]
    if links.nodes is None:
        links = replace(links, nodes=_numbered(links, rows, label).to_frame())
    elif links.nodes.height != rows:
        raise LinkcastError(
            f"{label} has {counted(rows, 'row')}, but {counted(links.nodes.height, 'node')} are listed. "
            "Give a row of features for each row of --nodes, in the same order."
        )
    if bipartite and links.on_target_side is None and links.nodes is not None:
        check_sides_apart(links, links.nodes.to_series(), label)
    return replace(links, features=features).remarking(
        f"Each node has {counted(features.shape[1], 'feature')}."
    )


def _numbered(links: Links, count: int, label: str) -> pl.Series:
    ids = pl.int_range(count, eager=True)
    for end in (links.source.unique(), links.target.unique()):
        end, numbers = comparable(end, ids)
        if len(strays := end.filter(~end.is_in(numbers.implode())).sort()):
            raise LinkcastError(
                f"{label} has rows for the nodes 0 to {count - 1}, but {links.label} has the node "
                f"{shown(strays[0])}. List the ids of its rows, in order, with --nodes."
            )
    return ids.cast(links.source.dtype, strict=False) if links.source.dtype in (pl.String, pl.Int32) else ids


def feature_matrix(data: Any, label: str) -> "csr_array":
    from scipy import sparse

    if is_a(data, "torch", "Tensor"):
        data = array_of_tensor(data)
    try:
        with np.errstate(over="ignore"):
            data = data if sparse.issparse(data) else np.asarray(data, np.float32)
            matrix = sparse.csr_array(
                data.reshape(-1, 1) if data.ndim == 1 else data, dtype=np.float32, copy=True
            )
    except (TypeError, ValueError) as error:
        raise LinkcastError(f"{label} must be a matrix of numbers with a row per node ({error}).") from None
    if len(wrong := np.flatnonzero(~np.isfinite(matrix.data))):
        row = int(np.searchsorted(matrix.indptr, wrong[0], "right")) - 1
        raise LinkcastError(
            f"{label} has {matrix.data[wrong[0]]} in row {row}, column {matrix.indices[wrong[0]]} (from 0). "
            "Fill it in, or give the attributes as a --nodes table, which may have gaps."
        )
    if not matrix.shape[1]:
        raise LinkcastError(f"{label} has no columns. Leave it out.")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
