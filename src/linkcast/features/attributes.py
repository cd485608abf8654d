"""Node attributes as numbers: categories, words and quantities become columns of one sparse matrix."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from linkcast.graph import Nodes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEVELS = 8
# Chinese and Japanese are written without spaces, so there each character stands for a word.
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w&&[^\p{Han}\p{Hiragana}\p{Katakana}]]+"


def attribute_matrix(nodes: Nodes) -> "csr_array | None":
    """The feature matrix and the encoded node table side by side; None if they tell nothing."""
    from scipy.sparse import hstack

    blocks = list(attribute_blocks(nodes).values())
    return hstack(blocks, "csr", np.float32) if blocks else None


def attribute_blocks(nodes: Nodes) -> dict[str, "csr_array"]:
    """A matrix per column of the node table that tells nodes alike, and the feature matrix under ''."""
    blocks = {} if nodes.features is None else {"": nodes.features}
    for column in () if nodes.table is None else nodes.table.iter_columns():
        blocks[column.name] = _levels(column) if is_quantity(column) else _terms(column)
    return {name: block for name, block in blocks.items() if block.nnz}


def is_quantity(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.dtype.is_temporal()


def ranks(column: pl.Series) -> np.ndarray:
    """A quantity by its rank from 0 to 1, so that its unit and outliers do not matter; NaN if missing."""
    values = column.to_physical().cast(pl.Float64).fill_nan(None)
    return ((values.rank() - 0.5) / max(values.count(), 1)).to_numpy()


def _levels(column: pl.Series) -> "csr_array":
    """Each value shared between the two levels around it, so that near values overlap.

    Numbers are often codes for categories, so where they repeat each value has a column of its own too.
    """
    from scipy.sparse import csr_array, hstack

    position = ranks(column) * (_LEVELS - 1)
    rows = np.flatnonzero(~np.isnan(position))
    above, level = np.modf(position[rows])
    places = np.tile(rows, 2), np.concatenate([level, level + 1]).astype(int)
    levels = csr_array((np.concatenate([1 - above, above]), places), (len(column), _LEVELS), np.float32)
    return hstack([levels, _terms(column.cast(pl.String))], "csr") if _repeats(column) else levels


def _repeats(column: pl.Series) -> bool:
    return column.drop_nulls().n_unique() <= column.count() / 5


def _terms(column: pl.Series) -> "csr_array":
    """A column per category, or per word of free text, that at least two nodes have."""
    from scipy.sparse import csr_array

    term = pl.col("term")
    if column.dtype.is_nested():
        terms = term.cast(pl.List(pl.String))
    else:
        text = term.cast(pl.String).str.strip_chars().str.to_lowercase()
        terms = pl.concat_list(text) if _repeats(column) else text.str.extract_all(_WORD)
    found = (
        pl.DataFrame({"term": column})
        .select(terms)
        .with_row_index("node")
        .explode("term")
        .filter(term != "")
        .unique()
        .filter(pl.len().over("term") > 1)
        .select("node", term.rank("dense") - 1)
    )
    places = found["node"].to_numpy(), found["term"].to_numpy()
    return csr_array((np.ones(len(found), np.float32), places), (len(column), found["term"].n_unique()))
