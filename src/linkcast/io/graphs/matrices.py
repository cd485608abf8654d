"""Matrices and PyTorch Geometric graphs, whose nodes are numbered and whose entries are links."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from linkcast.arrays import Array, distinct, pack
from linkcast.errors import LinkcastError
from linkcast.io import limits
from linkcast.io.files import File, parsing
from linkcast.io.links import Links, links_of_table
from linkcast.io.node_features import feature_matrix
from linkcast.io.options import Options
from linkcast.io.tabular.frames import array_of_tensor, is_a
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
    return _of_entries(label, entries.coords, {"weight": entries.data}, entries.shape, options, names)


def _of_entries(
    label: str,
    ends: tuple[Array, Array],
    values: dict[str, Array],
    shape: tuple[int, int],
    options: Options,
    names: tuple[pl.Series, ...] = (),
    directed: bool | None = None,
) -> Links:
    """Unless the input says whether it is `directed`, it is if some links are mirrored and others are not."""
    source, target = (end.astype(np.int64) for end in ends)
    limits.check_nodes(label, max(shape), len(source))
    two_sided = bool(options.bipartite) or shape[0] != shape[1]
    if two_sided and (options.directed or options.bipartite is False):
        raise LinkcastError(
            f"{label} is {shape[0]} × {shape[1]}, so its rows and columns are two sides. Drop that flag."
        )
    if "weight" in values and (values["weight"] == 1).all():
        values = {role: column for role, column in values.items() if role != "weight"}
    mirrored = not two_sided and np.array_equal(
        distinct(pack(source, target)), distinct(pack(target, source))
    )
    if directed is None:
        directed = not (two_sided or mirrored or (source <= target).all() or (source >= target).all())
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
    links = links_of_table(
        table, Options(time=options.time, weight=options.weight, time_format=options.time_format)
    )
    ids = pl.concat([row_names.rename(""), column_names.rename("")]) if two_sided else row_names
    shape_is = "has two sides" if two_sided else "is symmetric" if mirrored else "is not symmetric"
    return replace(
        links,
        directed=directed and not two_sided,
        bipartite=two_sided,
        nodes=ids.to_frame(),
        on_target_side=pl.Series(np.arange(len(ids)) >= shape[0]) if two_sided else None,
        decisions=(f"The input is a {shape[0]:,} × {shape[1]:,} matrix that {shape_is}.",),
    )


def _differ_by_direction(source: Array, target: Array, values: list[Array]) -> bool:
    forward, backward = (np.lexsort([*values, pack(*ends)]) for ends in ((source, target), (target, source)))
    return not all(np.allclose(v[forward], v[backward], rtol=1e-12, equal_nan=True) for v in values)


def read_matrix_market(file: File, options: Options) -> Links:
    """Nodes are named from 1, as in the file. A 'general' square matrix declares a direction."""
    with parsing(file.label, "MatrixMarket"):
        ends, weight, shape, general = _matrix_market(file)
    names = tuple(pl.int_range(1, size + 1, eager=True) for size in shape)
    return _of_entries(file.label, ends, {"weight": weight}, shape, options, names, general)


def _matrix_market(file: File) -> tuple[tuple[Array, Array], Array, tuple[int, int], bool]:
    """By `loadtxt`, since a damaged file can crash the interpreter inside SciPy's own reader."""
    banner, size_line, body = re.split(rb"\n(?:\s*%.*\n)*+\s*", file.text.strip() + b"\n\n", maxsplit=2)
    words, sizes = banner.lower().split(), [int(size) for size in size_line.split()]
    rows, columns = sizes[:2]
    general = not {b"symmetric", b"skew-symmetric", b"hermitian"} & set(words)
    numbers = np.loadtxt(io.BytesIO(body), comments="%", ndmin=2) if body.strip() else np.empty((0, 2))
    limits.check_nodes(file.label, max(rows, columns), len(numbers))
    # An array lists every entry, column by column; of a symmetric matrix, the lower half.
    whole = rows * columns if general else rows * (rows + 1) // 2
    declared = whole if b"array" in words else sizes[2]
    if len(numbers) != declared or min(rows, columns) < 1 or not (general or rows == columns):
        raise ValueError(
            f"it declares {rows:,} × {columns:,} with {declared:,} entries, and has {len(numbers):,}"
        )
    if b"array" in words:
        column, row = np.divmod(np.arange(declared), rows) if general else np.triu_indices(rows)
        numbers = np.column_stack([row + 1, column + 1, numbers[:, 0]])[numbers[:, 0] != 0]
    places = numbers[:, :2]
    if (
        wrong := ~((places >= 1) & (places <= [rows, columns]) & (places == np.floor(places))).all(axis=1)
    ).any():
        raise ValueError(f"entry {wrong.argmax() + 1:,} lies outside the {rows:,} × {columns:,} matrix")
    source, target = places.astype(np.int64).T - 1
    weight = numbers[:, 2] if numbers.shape[1] > 2 else np.ones(len(numbers))
    if not general:
        off = source != target
        source, target, weight = (
            np.r_[source, target[off]],
            np.r_[target, source[off]],
            np.r_[weight, weight[off]],
        )
    return (source, target), weight, (rows, columns), general


def links_of_geometric(data: Any, options: Options) -> Links:
    """`Data`, `TemporalData`, or `HeteroData` with one kind of link; `x` gives the features."""
    label, edges, sides = "the PyTorch Geometric graph", data, [data]
    if hasattr(data, "edge_types"):
        kinds = [kind for kind in data.edge_types if not kind[1].startswith("rev_")]
        if len(kinds) != 1:
            raise LinkcastError(
                f"{label} has {len(kinds)} kinds of link. Choose one with edge_type_subgraph."
            )
        edges, sides = data[kinds[0]], [data[side] for side in dict.fromkeys(kinds[0][::2])]
    if getattr(edges, "edge_index", None) is None:
        raise LinkcastError(f"{label} has no edge_index. Give it one.")
    source, target = array_of_tensor(edges.edge_index)
    shape = (sides[0].num_nodes or 0, sides[-1].num_nodes or 0)
    for end, size in zip((source, target), shape, strict=True):
        if len(end) and not 0 <= end.min() <= end.max() < size:
            raise LinkcastError(
                f"{label} has {size:,} nodes, but its edge_index names others. Set num_nodes."
            )
    values: dict[str, Array] = {}
    for role, keys in ("weight", ("edge_weight", "weight")), ("time", ("edge_time", "time", "t")):
        for key in (getattr(options, role), *keys):
            if (
                isinstance(key, str)
                and key in edges
                and tuple(edges[key].shape) in ((len(source),), (len(source), 1))
            ):
                values.setdefault(role, array_of_tensor(edges[key]).ravel())
    chosen: dict[str, Any] = {
        role: False if getattr(options, role) is False else None for role in ("time", "weight")
    }
    options = replace(options, bipartite=len(sides) == 2 or options.bipartite, **chosen)
    links = _of_entries(label, (source, target), values, shape, options)
    blocks = [getattr(side, "x", None) for side in sides]
    if all(x is None for x in blocks) or (links.bipartite and len(sides) == 1):
        return links
    from scipy.sparse import block_diag, csr_array

    parts = [
        csr_array((side.num_nodes, 0)) if x is None else feature_matrix(x, "x")
        for side, x in zip(sides, blocks, strict=True)
    ]
    return replace(links, features=csr_array(block_diag(parts, "csr")))
