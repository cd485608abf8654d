"""A sheet of a workbook becomes a grid of cells."""

import io
import re
import zipfile

import polars as pl

from linkcast.errors import LinkcastError, did_you_mean
from linkcast.io import limits, vocabulary
from linkcast.io.delimited import trimmed
from linkcast.io.files import File, parsing
from linkcast.io.options import Options
from linkcast.io.table import Table, shown, tidied

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def is_workbook(file: File) -> bool:
    marks = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")
    return file.data.startswith(_OLD_EXCEL) or any(name in marks for name in file.members)


def read_workbook(file: File, options: Options) -> Table:
    """The sheet asked for; else the first whose header names the ends of links; else the first table."""
    import fastexcel

    with parsing(file.label, "a workbook"):
        _check_extent(file)
        book = fastexcel.read_excel(file.data)
        names = book.sheet_names
        sheets = {}
        for name in [_asked(file, names, options.sheet)] if options.sheet is not None else names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible" or options.sheet is not None:
                sheets[name] = sheet.to_polars()
    filled = [name for name, cells in sheets.items() if cells.height]
    if not filled:
        raise LinkcastError(f"{file.label} is empty: no sheet holds anything. Give a row per link.")
    name = max(filled, key=lambda name: (_names_ends(sheets[name]), sheets[name].width > 1))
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


def _names_ends(cells: pl.DataFrame) -> bool:
    return any(vocabulary.named_ends([cell or "" for cell in row]) for row in cells.head(30).iter_rows())


def _check_extent(file: File) -> None:
    """The parser lays out every cell between the corners, so one far cell could cost gigabytes."""
    for member in file.members:
        if member.startswith("xl/") and member.endswith(".xml") and "sheet" in member:
            with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
                sheet = archive.read(member)
            # Cells that only carry a style close at once, and take no room.
            cells = re.findall(rb"""<(?:\w+:)?c\b[^<>]*?\br=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""", sheet)
            if cells:
                letters = max({column for column, _ in cells}, key=lambda column: (len(column), column))
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[:9])))
                limits.check_cells(file.label, max(int(row) for _, row in cells), width, len(sheet))
