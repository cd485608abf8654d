"""What a workbook's own XML tells, and fastexcel does not."""

import io
import re
import zipfile
from collections import Counter
from html import unescape
from xml.parsers import expat

from linkcast.io import limits
from linkcast.io.files import File

_MERGED = rb'mergeCell ref="([A-Z]+)(\d+):\1(\d+)"'
_BYTES_PER_FILLED_CELL = 10
"""What a filled cell counts for against the limit on empty ones: about its size in a CSV file."""


def check_extent(file: File) -> None:
    """The parser lays out every cell between the corners, so one far cell could cost gigabytes.

    It also copies a shared text into each cell that refers to it.
    """
    if "content.xml" in file.members:
        _check_ods(file)
    texts = _member(file, "xl/sharedStrings.xml") if "xl/sharedStrings.xml" in file.members else b""
    lengths = [len(text) for text in re.split(rb"<(?:\w+:)?si[ />]", texts)[1:]]
    for member in file.members:
        if not (member.startswith("xl/") and member.endswith(".xml") and "sheet" in member):
            continue
        sheet = _member(file, member)
        # Cells that only carry a style close at once, and take no room.
        cells = re.findall(rb"""<(?:\w+:)?c\b(?:[^<>]*?\br=["']([A-Z]+)(\d+)["'])?[^<>]*(?<!/)>""", sheet)
        width = max(map(_number, {column for column, _ in cells}), default=0)
        height = max((int(row) for _, row in cells if row), default=0)
        if (b"", b"") in cells:  # a cell without an address follows the one before it
            rows = re.split(rb"<(?:\w+:)?row\b", sheet)
            width += max(len(re.findall(rb"<(?:\w+:)?c\b", row)) for row in rows)
            height = len(rows) + max(map(int, re.findall(rb"""row\b[^<>]*\br=["'](\d+)""", sheet)), default=0)
        limits.check_cells(file.label, height, width, _BYTES_PER_FILLED_CELL * len(cells))
        if max(lengths, default=0) * len(cells) > limits.unpacked_limit(len(file.data)):
            uses = Counter(map(int, re.findall(rb"""t=["']s["'][^<>]*>\s*<[^<>]*>\s*(\d+)""", sheet)))
            size = sum(count * length for text, length in enumerate(lengths) if (count := uses[text]))
            limits.check_unpacked(file.label, size, len(file.data))


def _check_ods(file: File) -> None:
    """In OpenDocument, one element may stand for any number of rows or cells that are alike."""
    row = column = height = width = filled = 0

    def start(tag: str, fields: dict[str, str]) -> None:
        nonlocal row, column, height, width, filled
        if tag == "table:table":
            row = height = width = 0
        elif tag == "table:table-row":
            row, column = row + int(fields.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(fields.get("table:number-columns-repeated", 1))
            if "office:value-type" in fields:
                height, width, filled = row, max(width, column), filled + 1
                limits.check_cells(file.label, height, width, _BYTES_PER_FILLED_CELL * filled)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(_member(file, "content.xml"), True)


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
