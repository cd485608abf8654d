"""What a column's cells tell about it, whatever its name."""

from typing import Literal

import polars as pl

from linkcast.io.tabular.numbers import as_text, to_numbers
from linkcast.io.tabular.table import blank
from linkcast.io.tabular.times import share_of_dates

Kind = Literal["empty", "integer", "decimal", "date", "text"]

_SAMPLE_ROWS = 2000
_NEARLY_ALL = 0.95


def sample(column: pl.Series, rows: int = _SAMPLE_ROWS) -> pl.Series:
    """The filled cells of rows from the whole length of a column, as text: files are often sorted."""
    return as_text(column.gather_every(len(column) // rows + 1)).drop_nulls()


def joined(*columns: pl.Series) -> pl.Series:
    """The cells of several columns as one column of text."""
    return pl.concat([as_text(column).rename("") for column in columns])


def kind(column: pl.Series) -> Kind:
    """What nearly all of a column's values are."""
    if column.dtype.is_temporal():
        return "date"
    cells = sample(column, 300)
    if (cells := cells.filter(~blank(cells))).is_empty():
        return "empty"
    if cells.str.contains(r"^[-+]?\d+(?:\.0+)?$|^[1-9]e\+\d\d$").sum() >= _NEARLY_ALL * len(cells):
        return "integer"
    if to_numbers(cells, None)[0].count() >= _NEARLY_ALL * len(cells):
        return "decimal"
    return "date" if share_of_dates(cells) > 0.5 else "text"


def distinct(column: pl.Series) -> int:
    """How many different values a sample of the column has."""
    return sample(column).n_unique()


def largest(column: pl.Series) -> int:
    """The largest whole number in a sample of the column."""
    return int(sample(column).cast(pl.Int64, strict=False).fill_null(0).to_numpy().max(initial=0))


def never_repeats(column: pl.Series) -> bool:
    return all(part.drop_nulls().is_unique().all() for part in (sample(column), as_text(column)))


def share_among(values: pl.Series, column: pl.Series) -> float:
    """The share of a few values that occur anywhere in a column."""
    if values.is_empty():
        return 0.0
    met = (text := as_text(column)).filter(text.is_in(values.implode())).unique()
    return float(values.is_in(met.implode()).sum()) / len(values)


def overlap(first: pl.Series, second: pl.Series) -> float:
    """The share of one column's different values that the other has too: the larger of the two shares."""
    values = [sample(column).unique() for column in (first, second)]
    values = [some.filter(~blank(some)) for some in values]
    return max(share_among(values[0], second), share_among(values[1], first))


def counts_rows(column: pl.Series) -> bool:
    """Whether a column goes up by one in each row."""
    numbers = as_text(column.head(_SAMPLE_ROWS)).cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and bool((numbers.diff() == 1).all())
