"""Matrices, whose nodes are numbered and whose entries are links."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from linkcast.arrays import Array, distinct, pack
from linkcast.errors import LinkcastError
from linkcast.io import limits
from linkcast.io.layout import Layout
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular.frames import is_a
from linkcast.io.tabular.links import links_of_edges
from linkcast.io.tabular.table import Table

_WIDEST_PAIRS = 4
"""Two ends, a weight and a time."""


def is_matrix(data: Any, options: Options) -> bool:
    """Whether an array's entries are links, rather than its rows or columns being pairs."""
    if is_a(data, "scipy.sparse", "sparray") or is_a(data, "scipy.sparse", "spmatrix"):
        return True
    if (
        not isinstance(data, np.ndarray)
        or data.ndim != 2
        or data.dtype.kind not in "biuf"
        or options.ends_given
    ):
        return False
    rows, columns = data.shape
    if min(rows, columns) <= 2:
        return data.dtype.kind == "b"
    if columns > _WIDEST_PAIRS:
        return True
    return bool(np.isin(data, (0, 1)).all() or (rows == columns and (data == data.T).all()))


def links_of_matrix(label: str, matrix: Any, options: Options, names: tuple[pl.Series, ...] = ()) -> Links:
    """A link per entry that is not zero. `names` are those of the rows and of the columns."""
    from scipy.sparse import coo_array

    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise LinkcastError(f"{label} must be a two-dimensional matrix of real numbers.")
    entries = coo_array(matrix, dtype=np.float64, copy=True)
    entries.eliminate_zeros()
    return links_of_entries(label, entries.coords, {"weight": entries.data}, entries.shape, options, names)


def links_of_entries(
    label: str,
    ends: tuple[Array, Array],
    values: dict[str, Array],
    shape: tuple[int, int],
    options: Options,
    names: tuple[pl.Series, ...] = (),
    *,
    general: bool = False,
) -> Links:
    """A matrix is directed unless its links are all mirrored or all in one triangle.

    One that is declared `general` has not left a triangle out, so only mirrored links make it undirected.
    """
    source, target = (end.astype(np.int64) for end in ends)
    two_sided = bool(options.bipartite) or shape[0] != shape[1]
    check_size(label, shape, (source, target), options)
    if two_sided and (options.directed or options.bipartite is False):
        raise LinkcastError(
            f"{label} is {shape[0]} × {shape[1]}, so its rows and columns are two sides. Drop that flag."
        )
    if "weight" in values and (values["weight"] == 1).all():
        values = {role: column for role, column in values.items() if role != "weight"}
    mirrored = not two_sided and np.array_equal(
        distinct(pack(source, target)), distinct(pack(target, source))
    )
    triangular = not general and ((source <= target).all() or (source >= target).all())
    directed = not (two_sided or mirrored or triangular)
    keep = np.ones(len(source), bool)
    if mirrored and not (directed if options.directed is None else options.directed):
        unequal = values and _differ_by_direction(source, target, list(values.values()))
        keep = keep if unequal else source <= target

    row_names, column_names = names or (pl.int_range(size, eager=True) for size in shape)
    columns = [row_names.gather(source[keep]), column_names.gather(target[keep])]
    columns += [pl.Series(column[keep]) for column in values.values()]
    table = Table.of(label, columns, ["source", "target", *values])
    if "weight" in values and len(wrong := np.flatnonzero(~np.isfinite(values["weight"]))):
        raise LinkcastError(
            f"{label} has {values['weight'][wrong[0]]} between {row_names[int(source[wrong[0]])]!r} and "
            f"{column_names[int(target[wrong[0]])]!r}. Put 0 where there is no link."
        )
    links = links_of_edges(
        table, Options(time=options.time, weight=options.weight, time_format=options.time_format)
    )
    ids = pl.concat([row_names.rename(""), column_names.rename("")]) if two_sided else row_names
    return replace(
        links,
        directed=directed,
        bipartite=two_sided,
        nodes=ids.to_frame(),
        on_target_side=pl.Series(np.arange(len(ids)) >= shape[0]) if two_sided else None,
        layout=Layout(matrix_shape=shape, symmetric=None if two_sided else mirrored),
    )


def check_size(label: str, shape: tuple[int, int], ends: tuple[Array, Array], options: Options) -> None:
    """Refuse a matrix that declares far more nodes than its distinct links could need."""
    nodes = sum(shape) if options.bipartite or shape[0] != shape[1] else shape[0]
    limits.check_nodes(label, nodes, len(ends[0]))
    if nodes > limits.ALWAYS_NODES:
        limits.check_nodes(label, nodes, len(distinct(pack(*ends))))


def _differ_by_direction(source: Array, target: Array, values: list[Array]) -> bool:
    forward, backward = (np.lexsort([*values, pack(*ends)]) for ends in ((source, target), (target, source)))
    return not all(np.allclose(v[forward], v[backward], rtol=1e-12, equal_nan=True) for v in values)
