"""Data frames, arrays and lists become tables. Their ids keep their types."""

import sys
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

import numpy as np
import polars as pl

from linkcast.errors import LinkcastError
from linkcast.graph.nodes import column_of
from linkcast.io import limits
from linkcast.io.tabular.table import Table
from linkcast.io.tabular.vocabulary import named, names_an_end

_ONLY_COLUMNS = (
    "a dictionary must hold columns of one length, such as 'source' and 'target'. "
    "For a dictionary of neighbours, give networkx.Graph(it)."
)


def is_a(data: object, module: str, name: str) -> bool:
    """Whether `data` is of a library's class, without importing a library that the caller has not."""
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], name))


def array_of_tensor(tensor: Any) -> Any:
    from scipy.sparse import coo_array

    tensor = tensor.detach().cpu()
    tensor = tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor
    if str(tensor.layout) == "torch.strided":
        return tensor.numpy()
    tensor = tensor.to_sparse_coo().coalesce()
    return coo_array((tensor.values().numpy(), tuple(tensor.indices().numpy())), tuple(tensor.shape))


def table_of_object(data: Any, label: str, *, pairs: bool = False) -> Table:
    """With `pairs`, a long array of two rows holds a pair in each column, as PyTorch Geometric's do."""
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if is_a(data, "torch", "Tensor"):
        data = array_of_tensor(data)
    if is_a(data, "pandas", "DataFrame"):
        columns = [_pandas_column(data.iloc[:, place]) for place in range(data.shape[1])]
        has_names = any(isinstance(name, str) for name in data.columns)
        return _table(label, columns, [str(name) for name in data.columns] if has_names else None)
    if is_a(data, "pandas", "Series") or is_a(data, "pandas", "Index"):
        return _table(label, [_pandas_column(data)], None)
    if isinstance(data, pl.Series):
        return _table(label, [data], None)
    if isinstance(data, pl.DataFrame) or hasattr(data, "__arrow_c_stream__"):
        return table_of_frame(data if isinstance(data, pl.DataFrame) else pl.DataFrame(data), label)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return table_of_frame(pl.DataFrame(data), label)
    if isinstance(data, np.ndarray) and data.ndim in (1, 2):
        if pairs and data.ndim == 2 and data.shape[0] == 2 < data.shape[1]:
            data = data.T
        limits.check_columns(label, data.shape[1] if data.ndim == 2 else 1)
        return _table(label, [column_of(column) for column in np.atleast_2d(np.asarray(data).T)], None)
    if isinstance(data, Mapping):
        if not names_columns(data):
            raise LinkcastError(f"{label}: {_ONLY_COLUMNS}")
        return table_of_columns(data, label)
    if isinstance(data, Iterable) and not isinstance(data, bytes | np.ndarray):
        return table_of_rows(list(data), label)
    raise LinkcastError(
        f"{label} cannot be read from a {type(data).__name__}. Give a path, a data frame or a list of pairs."
    )


def table_of_frame(frame: pl.DataFrame, label: str) -> Table:
    return _table(label, frame.get_columns(), frame.columns)


def table_of_rows(rows: list[Any], label: str) -> Table:
    """Pairs, longer tuples, records, or NetworkX's (u, v, attributes)."""
    if rows and all(isinstance(row, Mapping) for row in rows):
        return table_of_records(rows, label)
    for number, row in enumerate(rows, 1):
        if isinstance(row, str) or not isinstance(row, Sequence | np.ndarray) or len(row) != len(rows[0]):
            raise LinkcastError(
                f"{label}, row {number}: {row!r:.60} is not a pair like the others. "
                "Give a list such as [('Ana', 'Bo'), ('Bo', 'Cy')]."
            )
    if rows and len(rows[0]) == 3 and all(isinstance(row[2], Mapping) for row in rows):
        return table_of_edges(rows, label)
    columns = [column_of(cells) for cells in zip(*rows, strict=True)] if rows else [column_of([])] * 2
    return _table(label, columns, getattr(rows[0], "_fields", None) if rows else None)


def table_of_records(records: Sequence[Mapping[Any, Any]], label: str) -> Table:
    keys = list({key: None for record in records for key in record})
    limits.check_cells(label, len(records), len(keys), 4 * sum(map(len, records)))
    return _table(label, [column_of([record.get(key) for record in records]) for key in keys], map(str, keys))


def table_of_edges(edges: Sequence[Sequence[Any]], label: str) -> Table:
    """Triples of two ends and a mapping of attributes."""
    attributes = table_of_records([edge[2] for edge in edges], label)
    ends = [column_of([edge[end] for edge in edges]) for end in (0, 1)]
    return _table(label, [*ends, *attributes.columns], ["source", "target", *(attributes.header or [])])


def names_columns(data: Mapping[Any, Any]) -> bool:
    """Whether the keys name columns, and not nodes as in a dictionary of neighbours."""
    names = [str(name) for name in data]
    return bool(names_an_end(names, 0) or named(names, "id"))


def table_of_columns(data: Mapping[Any, Any], label: str) -> Table:
    """Each column is a list or, as pandas writes it, a mapping from the rows' labels."""
    columns = list(data.values())
    if all(isinstance(cells, Mapping) for cells in columns):
        rows = {row: None for cells in columns for row in cells}
        limits.check_cells(label, len(rows), len(columns), 4 * sum(map(len, columns)))
        columns = [[cells.get(row) for row in rows] for cells in columns]
    sizes = {
        len(cells) if isinstance(cells, Sized) and not isinstance(cells, str) else -1 for cells in columns
    }
    if len(sizes) != 1 or -1 in sizes:
        raise LinkcastError(f"{label}: {_ONLY_COLUMNS}")
    return _table(label, [column_of(cells) for cells in columns], map(str, data))


def _pandas_column(series: Any) -> pl.Series:
    try:
        if series.dtype != object:
            return pl.Series(series)
    except (ImportError, TypeError, ValueError, pl.exceptions.PolarsError):
        pass  # without PyArrow, only NumPy's types convert directly
    return column_of([None if missing else cell for cell, missing in zip(series, series.isna(), strict=True)])


def _table(label: str, columns: list[pl.Series], header: Iterable[str] | None) -> Table:
    columns = [column.fill_nan(None) if column.dtype.is_float() else column for column in columns]
    return Table.of(label, columns, None if header is None else list(header))
