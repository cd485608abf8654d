"""The one way in for every table, whether of links, nodes, pairs or names."""

import io
import re
from dataclasses import replace
from typing import Any

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.io import limits
from linkcast.io.files import File, is_file, open_file, parsing
from linkcast.io.options import Options
from linkcast.io.tabular.delimited import read_delimited
from linkcast.io.tabular.frames import table_of_frame, table_of_object
from linkcast.io.tabular.json_tables import is_json, read_json
from linkcast.io.tabular.table import Table, shown
from linkcast.io.tabular.workbook import is_workbook, read_workbook

_PARQUET = b"PAR1\x15"  # with the first byte of a page, since PAR1 is also a protein
_ARROW = b"ARROW1\0"
_SAMPLE_BYTES = 10_000
_WORDS_SHOWN = 6


def read_table(data: Any, label: str, options: Options, *, one_column: bool = False) -> Table:
    """The cells of a file or an object. `label` is what messages call an object."""
    if is_file(data):
        return table_of_file(open_file(data, options.encoding), options, one_column=one_column)
    return table_of_object(data, label, pairs=not one_column)


def is_binary_table(file: File) -> bool:
    return file.data.startswith((_PARQUET, _ARROW)) or bool(file.members) or is_workbook(file)


def table_of_file(file: File, options: Options, *, one_column: bool = False) -> Table:
    if file.data.startswith(_PARQUET):
        with parsing(file.label, "Parquet"):
            rows = pl.scan_parquet(file.data).select(pl.len()).collect().item()
            size = 8 * rows * len(pl.read_parquet_schema(file.data))
            limits.check_unpacked(file.label, size, len(file.data))
            limits.check_room(file.label, size, rows)
            return table_of_frame(pl.read_parquet(file.data), file.label)
    if file.data.startswith(_ARROW):
        with parsing(file.label, "an Arrow file"):
            return table_of_frame(pl.read_ipc(io.BytesIO(file.data)), file.label)
    if is_workbook(file):
        return read_workbook(file, options)
    if members := file.members:
        raise LinkcastError(f"{file.label} is an archive of {len(members)} files. Unpack it and name one.")
    text, encoding = file.text, str(file.encoding)
    if is_json(text):
        return read_json(file.label, text)
    table = read_delimited(file.label, text, options, one_column=one_column)
    if encoding.lower().removesuffix("-sig") in ("ascii", "utf-8") or text.isascii():
        return table
    decision = f"The text is in {encoding}, which gives {_telling_words(text)} (--encoding)."
    return replace(table, decisions=(decision, *table.decisions))


def _telling_words(text: bytes) -> str:
    """A word for each accented letter, since a wrong code page still gets some letters right."""
    start = re.search(rb"[\x80-\xff]", text).start()  # type: ignore[union-attr]
    sample = text[max(0, start - 20) : start + _SAMPLE_BYTES].decode(errors="ignore")
    words = re.split(r'[\t-\r ,;|"]', sample)
    word_of = {letter: word for word in reversed(words) for letter in word if not letter.isascii()}
    telling = [word for word in dict.fromkeys(words) if word in word_of.values()]
    return ", ".join(map(shown, telling[:_WORDS_SHOWN]))
