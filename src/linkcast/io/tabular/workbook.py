"""A sheet of a workbook becomes a grid of cells."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from linkcast.arrays import Mask
from linkcast.errors import LinkcastError, did_you_mean
from linkcast.io.files import File, parsing
from linkcast.io.options import Options
from linkcast.io.tabular import vocabulary
from linkcast.io.tabular.delimited import trimmed
from linkcast.io.tabular.table import Table, shown, tidied
from linkcast.io.tabular.xlsx import check_extent, merged_ranges

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def is_workbook(file: File) -> bool:
    marks = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
    return file.data.startswith(_OLD_EXCEL) or any(name in marks for name in file.members)


def read_workbook(file: File, options: Options) -> Table:
    """The sheet asked for; else the first whose header names the ends of links; else the first table."""
    import fastexcel

    with parsing(file.label, "a workbook"):
        check_extent(file)
        book = fastexcel.read_excel(file.data)
        names = book.sheet_names
        sheets = {}
        for name in [_asked(file, names, options.sheet)] if options.sheet is not None else names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible" or options.sheet is not None:
                sheets[name] = _unmerged(sheet, merged_ranges(file, name))
    filled = [name for name, cells in sheets.items() if cells.height]
    if not filled:
        raise LinkcastError(f"{file.label} is empty: no sheet holds anything. Give a row per link.")
    name = max(filled, key=lambda name: (_header_row(sheets[name]) is not None, sheets[name].width > 1))
    cells = sheets[name]
    table = Table(file.label, tidied(cells), pl.int_range(1, cells.height + 1, eager=True))
    return trimmed(table.saying(f"The sheet is {shown(name)} (--sheet).") if len(names) > 1 else table)


def _asked(file: File, names: list[str], sheet: str | int) -> str:
    spelling = {str(place): name for place, name in enumerate(names, 1)} | {n.casefold(): n for n in names}
    if (name := spelling.get(str(sheet).casefold())) is None:
        raise LinkcastError(
            f"{file.label} has no sheet {sheet!r}.{did_you_mean(str(sheet), names)} "
            f"Its sheets are {', '.join(map(shown, names))}."
        )
    return name


def _header_row(cells: pl.DataFrame) -> int | None:
    """The place of the row near the top that names the ends of links, if one does."""
    rows = ([cell or "" for cell in row] for row in cells.head(30).iter_rows())
    return next((place for place, row in enumerate(rows) if vocabulary.named_ends(row)), None)


def _unmerged(sheet: Any, ranges: list[tuple[int, int, int]]) -> pl.DataFrame:
    """The cells, with a merged one's value in each of its rows: pandas writes a node's links so."""
    cells = sheet.to_polars()
    names = {column.absolute_index: column.name for column in sheet.selected_columns}
    body = (_header_row(cells) or 0) + 1  # a header that is two rows tall is no link
    covered: dict[int, Mask] = defaultdict(lambda: np.zeros(cells.height, bool))
    for column, first, last in ranges:
        if first >= body and column in names:
            covered[column][first + 1 : last + 1] = True
    rows = np.arange(cells.height)
    return cells.with_columns(
        cells[names[column]].gather(np.maximum.accumulate(rows * ~mask)) for column, mask in covered.items()
    )
