"""The one way in for every table, whether of links, nodes, pairs or names."""

import io
import json
import re
from dataclasses import replace
from typing import Any

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.io import limits
from linkcast.io.delimited import read_delimited
from linkcast.io.files import File, is_file, open_file, parsing
from linkcast.io.frames import table_of_frame, table_of_object, table_of_records, table_of_rows
from linkcast.io.numbers import as_text
from linkcast.io.options import Options
from linkcast.io.table import Table, shown, tidied
from linkcast.io.workbook import is_workbook, read_workbook

_PARQUET = b"PAR1\x15"  # with the first byte of a page, since PAR1 is also a protein
_ARROW = b"ARROW1\0"
_JSON = re.compile(
    rb'(?:\s*(?:#|//|```).*\n){0,20}\s*(?:\{\s*"[^"\n]*"\s*:'
    rb'|\[\s*[\[{]|\[\s*["\d][^\n\]]*,[^\n\]]*\] *(?:\n|$))'
)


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
            limits.check_unpacked(
                file.label, 8 * rows * len(pl.read_parquet_schema(file.data)), len(file.data)
            )
            return table_of_frame(pl.read_parquet(file.data), file.label)
    if file.data.startswith(_ARROW):
        with parsing(file.label, "an Arrow file"):
            return table_of_frame(pl.read_ipc(io.BytesIO(file.data)), file.label)
    if is_workbook(file):
        return read_workbook(file, options)
    if members := file.members:
        raise LinkcastError(f"{file.label} is an archive of {len(members)} files. Unpack it and name one.")
    text, encoding = file.text, str(file.encoding)
    if _JSON.match(text):
        return _read_json(file.label, text)
    table = read_delimited(file.label, text, options, one_column=one_column)
    if encoding.lower().removesuffix("-sig") in ("ascii", "utf-8") or text.isascii():
        return table
    # Detection can err on short files, and a name shows at a glance whether it did.
    start = re.search(rb"[\x80-\xff]", text).start()  # type: ignore[union-attr]
    around = text[max(0, start - 20) : start + 40].decode(errors="ignore")
    word = next((word for word in re.split(r"[\t-\r ,;|\"]", around) if not word.isascii()), around)
    decision = f"The text is in {encoding}, which gives {shown(word)} (--encoding)."
    return replace(table, decisions=(decision, *table.decisions))


def _read_json(label: str, text: bytes) -> Table:
    """JSON lines, or one list, of objects or of pairs. Numbers stay as they are spelt, like any cell."""
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode
    lines = {number: line for number, line in enumerate(text.decode().split("\n"), 1) if line.strip()}
    lines = {number: line for number, line in lines.items() if not line.startswith(("#", "//", "```"))}
    numbers = None
    with parsing(label, "JSON"):
        try:
            whole = decode("\n".join(lines.values()))
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            numbers, whole = list(lines), [_json_line(label, *line, decode) for line in lines.items()]
        if isinstance(whole, dict) or (whole and not isinstance(whole[0], list | dict)):
            whole = [whole]
        table = (table_of_records if all(isinstance(row, dict) for row in whole) else table_of_rows)(
            whole, label
        )
    if any(isinstance(cell, list | dict) for column in table.columns[:2] for cell in column.head(100)):
        raise LinkcastError(
            f"{label} holds lists where names should be. "
            'Give a line per link, such as {"source": "Ana", "target": "Bo"}.'
        )
    cells = pl.DataFrame([as_text(column).rename(str(place)) for place, column in enumerate(table.columns)])
    return replace(table, columns=tidied(cells), rows=pl.Series(numbers) if numbers else table.rows)


def _json_line(label: str, number: int, line: str, decode: Any) -> Any:
    try:
        return decode(line)
    except json.JSONDecodeError as error:
        raise LinkcastError(
            f"{label}, row {number}: this is not JSON ({error.msg}). Correct or remove it."
        ) from None
