"""What an xlsx file's own XML tells, and fastexcel does not."""

import io
import re
import zipfile
from html import unescape

from linkcast.io import limits
from linkcast.io.files import File

_MERGED = rb'mergeCell ref="([A-Z]+)(\d+):\1(\d+)"'


def check_extent(file: File) -> None:
    """The parser lays out every cell between the corners, so one far cell could cost gigabytes."""
    for member in file.members:
        if member.startswith("xl/") and member.endswith(".xml") and "sheet" in member:
            sheet = _member(file, member)
            # Cells that only carry a style close at once, and take no room.
            cells = re.findall(rb"""<(?:\w+:)?c\b[^<>]*?\br=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""", sheet)
            if cells:
                letters = max({column for column, _ in cells}, key=lambda column: (len(column), column))
                limits.check_cells(
                    file.label, max(int(row) for _, row in cells), _number(letters), len(sheet)
                )


def _member(file: File, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        return archive.read(name)


def _number(letters: bytes) -> int:
    """1 for column A."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[:9])))


def merged_ranges(file: File, name: str) -> list[tuple[int, int, int]]:
    """The column, first and last row, from 0, of cells that a sheet merges downwards."""
    if "xl/workbook.xml" not in file.members:
        return []
    sheets = _elements(_member(file, "xl/workbook.xml"), "sheet")
    parts = _elements(_member(file, "xl/_rels/workbook.xml.rels"), "Relationship")
    ids = [sheet.get("id") for sheet in sheets if sheet.get("name") == name]
    paths = [
        f"xl/{part['Target'].removeprefix('/').removeprefix('xl/')}" for part in parts if part["Id"] in ids
    ]
    found = re.findall(_MERGED, _member(file, paths[0])) if paths and paths[0] in file.members else []
    return [(_number(letters) - 1, int(first) - 1, int(last) - 1) for letters, first, last in found]


def _elements(xml: bytes, tag: str) -> list[dict[str, str]]:
    """The attributes of each element of this name, without their prefixes."""
    elements = re.findall(rf"<(?:\w+:)?{tag}\s[^<]*", xml.decode(errors="replace"))
    return [{key: unescape(value) for key, value in re.findall(r'\b(\w+)="([^"]*)"', it)} for it in elements]
