"""The one way in for every table, whether of links, nodes, pairs or names."""

from typing import Any

from linkcast.errors import LinkcastError
from linkcast.io.files import File, folder_of, is_file, open_file
from linkcast.io.options import Options
from linkcast.io.tabular import columnar
from linkcast.io.tabular.delimited import read_delimited
from linkcast.io.tabular.frames import table_of_object
from linkcast.io.tabular.json_tables import is_json, read_json
from linkcast.io.tabular.table import Table
from linkcast.io.tabular.workbook import is_workbook, read_workbook


def read_table(data: Any, label: str, options: Options, *, one_column: bool = False) -> Table:
    """The cells of a file or an object. `label` is what messages call an object."""
    if folder := folder_of(data):
        return columnar.read_parts(folder)
    if is_file(data):
        return table_of_file(open_file(data, options.encoding), options, one_column=one_column)
    return table_of_object(data, label, pairs=not one_column)


def is_binary_table(file: File) -> bool:
    return columnar.is_columnar(file) or bool(file.members) or is_workbook(file)


def table_of_file(file: File, options: Options, *, one_column: bool = False) -> Table:
    if columnar.is_columnar(file):
        return columnar.read_file(file)
    if is_workbook(file):
        return read_workbook(file, options, one_column=one_column)
    if members := file.members:
        raise LinkcastError(f"{file.label} is an archive of {len(members)} files. Unpack it and name one.")
    if is_json(file.text):
        return read_json(file.label, file.text)
    return read_delimited(file.label, file.text, options, one_column=one_column)
