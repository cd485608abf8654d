"""The sheets of a workbook that hold links become one grid of cells."""

import re
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import polars as pl

from linkcast.arrays import Mask
from linkcast.errors import LinkcastError, did_you_mean, listed, shown
from linkcast.io import limits
from linkcast.io.files import File, parsing
from linkcast.io.options import Options
from linkcast.io.tabular import vocabulary
from linkcast.io.tabular.delimited import trimmed
from linkcast.io.tabular.header import header_place, with_header
from linkcast.io.tabular.table import Table, tidied
from linkcast.io.tabular.workbook_xml import check_extent, merged_ranges

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_TOP_ROWS = 50
_OTHER_ROWS = re.compile(r"(?i)\b(?:non?\b|non.?(?:edge|link)|neg|false|removed|deleted|predict)")


def is_workbook(file: File) -> bool:
    marks = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
    return file.data.startswith(_OLD_EXCEL) or any(name in marks for name in file.members)


def read_workbook(file: File, options: Options, *, one_column: bool) -> Table:
    """The sheet asked for; else the first whose header names the ends of links; else the first table.

    The other sheets with the same header are taken too, unless `one_column` says that it lists nodes.
    """
    import fastexcel

    with parsing(file.label, "a workbook"):
        check_extent(file)
        book = fastexcel.read_excel(file.data)
        names, sheets, cells = book.sheet_names, {}, 0
        for name in [_asked(file, names, options.sheet)] if options.sheet is not None else names:
            sheet = _load(book, name, "string")
            cells += sheet.height * sheet.width
            limits.check_cells(file.label, cells // max(sheet.width, 1), sheet.width, len(file.data))
            if sheet.height and (sheet.visible == "visible" or options.sheet is not None):
                sheets[name] = _table(file, book, sheet, options)
    if not (sheets := {name: table for name, table in sheets.items() if _is_filled(table)}):
        raise LinkcastError(f"{file.label} is empty: no sheet holds anything. Give a row per link.")
    # A sheet of notes may come before the data, and is far shorter.
    longest = 0 if one_column else max(map(len, sheets.values()))
    first = max(
        sheets,
        key=lambda name: (
            _header_place(sheets[name], options) is not None,
            sheets[name].width > 1,
            4 * len(sheets[name]) > longest,
        ),
    )
    if len(names) == 1:
        return trimmed(sheets[first])
    alike = {} if one_column else _with_one_header(first, sheets, options)
    table, used = (_stacked(alike), tuple(alike)) if len(alike) > 1 else (trimmed(sheets[first]), (first,))
    return table.deciding(sheets=used, other_sheets=tuple(name for name in sheets if name not in used))


def _asked(file: File, names: list[str], sheet: str | int) -> str:
    spelling = {str(place): name for place, name in enumerate(names, 1)} | {n.casefold(): n for n in names}
    if (name := spelling.get(str(sheet).casefold())) is None:
        raise LinkcastError(
            f"{file.label} has no sheet {sheet!r}.{did_you_mean(str(sheet), names)} "
            f"Its sheets are {', '.join(map(shown, names))}."
        )
    return name


def _load(book: Any, name: str, dtype: str) -> Any:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _is_filled(table: Table) -> bool:
    return any(column.count() for column in table.columns)


def _table(file: File, book: Any, sheet: Any, options: Options) -> Table:
    cells = _with_exact_numbers(book, sheet)
    table = Table(file.label, tidied(cells), pl.int_range(1, cells.height + 1, eager=True))
    # A merged cell has its value in each of its rows: pandas writes a node's links so.
    place_of = {column.absolute_index: place for place, column in enumerate(sheet.selected_columns)}
    body = (_header_place(table, options) or 0) + 1  # a header that is two rows tall is no link
    covered: dict[int, Mask] = defaultdict(lambda: np.zeros(len(table), bool))
    for column, first, last in merged_ranges(file, sheet.name):
        if first >= body and column in place_of:
            covered[place_of[column]][first + 1 : last + 1] = True
    rows = np.arange(len(table))
    return table.with_columns(
        {
            place: table.columns[place].gather(np.maximum.accumulate(rows * ~mask))
            for place, mask in covered.items()
        }
    )


def _with_exact_numbers(book: Any, sheet: Any) -> pl.DataFrame:
    """The cells as text. fastexcel rounds a number to nine decimals, and makes up digits for a long one."""
    cells = sheet.to_polars()
    if _holds(cells, r"^-?(?:0|\d+\.\d+)$"):
        numbers = _load(book, sheet.name, "float").to_polars()
        cells = cells.select(
            pl.when(text.cast(pl.Float64, strict=False) != exact)
            .then(exact.cast(pl.String))
            .otherwise(text)
            .alias(text.name)
            for text, exact in zip(cells, numbers, strict=True)
        )
    if _holds(cells, long := r"^(\d)(\d{15,})$"):
        # Only a number has a truth value. It is shown as the spreadsheet does, so it cannot pass for an id.
        truths = _load(book, sheet.name, "boolean").to_polars()
        cells = cells.select(
            pl.when(text.str.contains(long) & truth.is_not_null())
            .then(text.str.replace(long, "$1.${2}E+") + (text.str.len_chars() - 1).cast(pl.String))
            .otherwise(text)
            .alias(text.name)
            for text, truth in zip(cells, truths, strict=True)
        )
    return cells


def _holds(cells: pl.DataFrame, pattern: str) -> bool:
    return any(column.str.contains(pattern).any() for column in cells)


def _header_place(table: Table, options: Options) -> int | None:
    return header_place([table.cells(row) for row in range(min(len(table), _TOP_ROWS))], options)


def _with_one_header(first: str, sheets: dict[str, Table], options: Options) -> dict[str, Table]:
    """The sheets that have the first one's columns, each under its header.

    Where the columns name the ends, a sheet may also have more of them, or fewer.
    """
    headed = {name: with_header(trimmed(table), options, "links") for name, table in sheets.items()}
    keys = {name: {*map(vocabulary.plain, table.header or [])} - {""} for name, table in headed.items()}
    named = {name for name, table in sheets.items() if _header_place(table, options) is not None}
    alike = {
        name: headed[name]
        for name, own in keys.items()
        if (own and own == keys[first])
        or ({name, first} <= named and (own < keys[first] or own > keys[first]))
    }
    if len(alike) > 1 and (odd := next((name for name in alike if _OTHER_ROWS.search(name)), None)):
        raise LinkcastError(
            f"{sheets[first].label}: the sheets {listed([*map(shown, alike)], 12)} have one header, but "
            f"{shown(odd)} may not hold known links. Choose one with --sheet."
        )
    return alike


def _stacked(sheets: dict[str, Table]) -> Table:
    """One grid under one header, in which each sheet's columns are matched by their names."""
    titles: dict[str, str] = {}
    parts, starts, start = [], [], 0
    for name, table in sheets.items():
        cells: dict[str, pl.Series] = {}
        for place, column in enumerate(table.columns):
            key = vocabulary.plain(table.name(place))
            key = f"{key} {place}" if not key or key in cells else key
            cells[key], titles[key] = column, titles.get(key, table.name(place))
        parts.append(pl.DataFrame({"#": table.rows + start, **cells}))
        starts.append((start, name))
        start += table.rows[-1] if len(table) else 0
    first = next(iter(sheets.values()))
    header = pl.DataFrame(
        {"#": first.layout.first_row, **{key: [title or None] for key, title in titles.items()}}
    )
    rows, *columns = pl.concat([header, *parts], how="diagonal_relaxed").get_columns()
    skipped = sum((Counter(table.skipped) for table in sheets.values()), Counter[str]())
    return trimmed(Table(first.label, columns, rows, skipped=dict(skipped), sheet_starts=tuple(starts)))
