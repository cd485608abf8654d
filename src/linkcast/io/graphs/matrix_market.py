"""MatrixMarket files."""

import io
import re

import numpy as np
import polars as pl

from linkcast.arrays import Array
from linkcast.io import limits
from linkcast.io.files import File, parsing
from linkcast.io.graphs.matrices import check_size, links_of_entries
from linkcast.io.links import Links
from linkcast.io.options import Options


def read(file: File, options: Options) -> Links:
    """Nodes are named from 1, as in the file."""
    with parsing(file.label, "MatrixMarket"):
        ends, weight, shape, general = _entries(file)
    check_size(file.label, shape, ends, options)
    names = tuple(pl.int_range(1, size + 1, eager=True) for size in shape)
    return links_of_entries(file.label, ends, {"weight": weight}, shape, options, names, general=general)


def _entries(file: File) -> tuple[tuple[Array, Array], Array, tuple[int, int], bool]:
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
