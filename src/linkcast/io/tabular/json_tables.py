"""JSON becomes a table. Numbers stay as they are spelt, like any cell of a text file."""

import json
import re
from dataclasses import replace
from typing import Any

import polars as pl

from linkcast.errors import LinkcastError
from linkcast.io.files import parsing
from linkcast.io.tabular.frames import names_columns, table_of_columns, table_of_records, table_of_rows
from linkcast.io.tabular.numbers import as_text
from linkcast.io.tabular.table import Table, tidied

_JSON = re.compile(
    rb'(?:\s*(?:#|//|```).*\n){0,20}\s*(?:\{\s*"[^"\n]*"\s*:'
    rb'|\[\s*[\[{]|\[\s*["\d][^\n\]]*,[^\n\]]*\] *(?:\n|$))'
)


def is_json(text: bytes) -> bool:
    return bool(_JSON.match(text))


def read_json(label: str, text: bytes) -> Table:
    """JSON lines of objects or of pairs, or one value that holds all the rows."""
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
        table = _table_of(whole, label)
    if any(isinstance(cell, list) for column in table.columns[:1] for cell in column.head(100)):
        raise LinkcastError(
            f"{label} holds lists where names should be. "
            'Give a line per link, such as {"source": "Ana", "target": "Bo"}.'
        )
    columns = [
        column if _is_nested(column) else tidied(as_text(column).to_frame())[0] for column in table.columns
    ]
    return replace(table, columns=columns, rows=pl.Series(numbers) if numbers else table.rows)


def _is_nested(column: pl.Series) -> bool:
    return column.dtype == pl.Object and any(isinstance(cell, list) for cell in column.head(1000))


def _table_of(whole: Any, label: str) -> Table:
    if isinstance(whole, dict):
        if whole.keys() >= {"columns", "data"}:  # pandas' orient='split'
            return replace(table_of_rows(whole["data"], label), header=list(map(str, whole["columns"])))
        if names_columns(whole) and all(isinstance(cells, list | dict) for cells in whole.values()):
            return table_of_columns(whole, label)
        # A web service wraps its records, as in {"count": 2, "data": [...]}.
        lists = [it for it in whole.values() if isinstance(it, list) and it]
        is_wrapped = len(lists) == 1 and isinstance(lists[0][0], dict) and not names_columns(whole)
        whole = lists[0] if is_wrapped else [whole]
    elif whole and not isinstance(whole[0], list | dict):
        whole = [whole]
    return (table_of_records if all(isinstance(row, dict) for row in whole) else table_of_rows)(whole, label)


def _json_line(label: str, number: int, line: str, decode: Any) -> Any:
    try:
        return decode(line)
    except json.JSONDecodeError as error:
        raise LinkcastError(
            f"{label}, row {number}: this is not JSON ({error.msg}). Correct or remove it."
        ) from None
