"""Columns of numbers, however a locale writes them."""

import polars as pl

from linkcast.arrays import Floats
from linkcast.errors import LinkcastError
from linkcast.io.tabular.table import Table, blank

_GROUPED = {
    ".": r"^[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:[eE][-+]?\d+)?$",
    ",": r"^[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:[eE][-+]?\d+)?$",
}


def to_numbers(column: pl.Series, decimal: str | None) -> tuple[pl.Series, str | None]:
    """The numbers, null where there is none, and the decimal mark, or None if '1,234' leaves it open."""
    if decimal not in (None, *_GROUPED):
        raise LinkcastError(f"--decimal takes '.' or ',', not {decimal!r}.")
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
        return column.cast(pl.Float64).fill_nan(None), "."
    text = as_text(column)
    direct = text.cast(pl.Float64, strict=False)
    if decimal != "," and direct.null_count() == text.null_count():
        return direct.fill_nan(None), "."
    text = text.str.normalize("NFKC").str.replace("\u2212", "-").str.replace_all(r"(\d)[ '’](\d{3})", "$1$2")
    text = text.str.replace_all(r"(\d{3})[ '’](\d{3})", "$1$2")
    text = text.str.replace(r"^(-?)[$€£¥] ?(\d)", "$1$2").str.replace(r"(\d) ?[$€£¥%]$", "$1")
    readings = {mark: _read_with(text, mark) for mark in ([decimal] if decimal else _GROUPED)}
    mark = max(readings, key=lambda mark: readings[mark].count())
    is_open = (
        not decimal
        and readings[","].count() == readings["."].count()
        and (readings[","] != readings["."]).any()
    )
    return readings[mark], None if is_open else mark


def _read_with(text: pl.Series, mark: str) -> pl.Series:
    digits = text.str.replace_all("," if mark == "." else ".", "", literal=True).str.replace(",", ".")
    return digits.cast(pl.Float64, strict=False).set(
        ~text.str.contains(_GROUPED[mark]).fill_null(False), None
    )


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Object or column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(
            column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String
        )
    return column.cast(pl.String)


def refuse_open_mark(table: Table, place: int) -> None:
    table.refuse(
        as_text(table.columns[place]).str.contains(",", literal=True),
        place,
        "may have a decimal comma or a thousands comma. Say which mark is the decimal one with --decimal.",
    )


def read_weights(table: Table, place: int, decimal: str | None) -> tuple[Table, Floats]:
    """The table with what was decided about its weights, and a weight per row."""
    column = table.columns[place]
    weights, mark = to_numbers(column, decimal)
    way_out = "Correct it, or leave weights out with --weight none."
    if weights.has_nulls():
        table.refuse(weights.is_null() & ~blank(as_text(column)), place, f"is not a number. {way_out}")
    # Sums and products of weights must stay finite in single precision.
    table.refuse(weights.abs() > 1e30, place, f"is infinite, or too large to compute with. {way_out}")
    if mark is None:
        refuse_open_mark(table, place)
    table = table.deciding(
        weight=table.column_name(place), decimal_comma=mark == ",", rows_without_weight=weights.null_count()
    )
    return table, weights.fill_null(1.0).to_numpy(writable=True)
