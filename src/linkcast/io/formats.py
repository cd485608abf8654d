"""Which reader an input goes to. A file is known by its contents, since extensions often mislead."""

import io
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from linkcast.errors import LinkcastError
from linkcast.io.bibliography import json_papers
from linkcast.io.bibliography.tables import links_of_paper_table
from linkcast.io.files import File, expanded, is_file, lines_of, open_file, parsing, streamed
from linkcast.io.graphs import array_files, graph_files, matrices, networks
from linkcast.io.graphs.matrix_tables import links_of_matrix_table
from linkcast.io.links import Links, links_of_table
from linkcast.io.options import Options
from linkcast.io.tabular.frames import array_of_tensor, is_a, table_of_columns, table_of_object
from linkcast.io.tabular.header import with_header
from linkcast.io.tabular.load import is_binary_table, table_of_file
from linkcast.io.tabular.table import Table

_OPENING_BYTES = 1 << 16
_PAPER_OPENING_BYTES = 1 << 20
_READERS: dict[bytes, Callable[[File, Options], Links]] = {
    rb"\s*%%?MatrixMarket\s": matrices.read_matrix_market,
    rb"\s*<(?:\?xml|!--|!doctype|graphml|gexf|html)": graph_files.read_xml,
    rb"(?:\s*%.*\n)*+\s*(?:\*network.*\n(?:\s*%.*\n)*+\s*)?\*vertices\s": graph_files.read_pajek,
    rb"(?:\s*(?:#|Creator\s|Version\s).*\n)*+\s*graph\s*\[": graph_files.read_gml,
    rb'(?s)\s*\{(?=.*?"(?:nodes|links|edges)"\s*:\s*\[)': graph_files.read_node_link,
}
_FOREIGN = {
    rb"(?:\s*(?://|#).*\n)*+\s*(?:strict\s+)?(?:di)?graph\b[^\n,;\t]*\n?\s*\{": "a Graphviz DOT file",
    rb"\s*dl[\s,]+n[rcm]?\s*=": "a UCINET DL file",
    rb"nodedef>": "a GDF file",
    rb"(?:c\b.*\n)*+p (?:edge|col|sp|max|min|tw) \d+ \d+": "a DIMACS file",
    rb"\s*\(tlp ": "a Tulip file",
    rb"\s*(?:#.*\n)*+LEDA\.GRAPH": "a LEDA file",
    rb"%PDF-": "a PDF document",
    rb"\{\\rtf": "a rich text document",
    rb"(?:\s*%.*\n)*+\s*@[a-z]+\s*\{": "a BibTeX file",
    rb"\s*TY  - ": "a RIS file",
    rb"version https://git-lfs": "a Git LFS pointer to a file that is yet to be pulled",
}


def links_of(data: Any, options: Options) -> Links:
    if isinstance(data, str | os.PathLike) and _holds_paper_lines(path := expanded(data), options):
        records = json_papers.records_of_lines(str(data), lines_of(path))
        return json_papers.links_of_records(str(data), records, options)
    if is_file(data):
        return _of_file(open_file(data, options.encoding), options)
    if is_a(data, "networkx", "Graph"):
        return networks.links_of_networkx(data, options)
    if is_a(data, "igraph", "Graph"):
        return networks.links_of_igraph(data, options)
    if is_a(data, "torch_geometric.data.data", "BaseData"):
        return matrices.links_of_geometric(data, options)
    if is_a(data, "torch", "Tensor"):
        data = array_of_tensor(data)
    if matrices.is_matrix(data, options):
        return matrices.links_of_matrix("the matrix", data, options)
    if is_a(data, "pandas", "DataFrame") and _index_holds_ids(data):
        data = data.rename(columns=str).reset_index(allow_duplicates=True)
    if isinstance(data, Mapping) and options.ends_given:
        return _of_table(table_of_columns(data, "the data"), options)
    return _of_table(table_of_object(data, "the data", pairs=True), options)


def _holds_paper_lines(path: Path, options: Options) -> bool:
    """Whether to stream the file. A pipe can be read only once, so it is read whole, as other formats are."""
    if options.encoding or options.ends_given or not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113
        return False
    with streamed(path) as stream:
        return json_papers.holds_paper_lines(stream.read(_PAPER_OPENING_BYTES))


def _index_holds_ids(frame: Any) -> bool:
    """As it does in an adjacency matrix, a cross table, or the result of grouping by both ends."""
    index, names = frame.index, frame.columns
    if len(index) > 2 and len(index) == len(names) and set(index) == set(names):
        return True
    return index.nlevels > 1 or (index.name is not None and (names.name is not None or len(names) == 1))


def _of_file(file: File, options: Options) -> Links:
    if "linkcast.json" in file.members:
        raise LinkcastError(
            f"{file.label} is a saved model, not a table of links. With a name that ends in .linkcast, give "
            "it alone in place of GRAPH, or as --model beside a newer table. In Python, use lc.load."
        )
    if array_files.holds_array(file):
        array = array_files.load_matrix(file)
        if matrices.is_matrix(array, options):
            return matrices.links_of_matrix(file.label, array, options).as_text()
        return _of_table(table_of_object(array, file.label, pairs=True), options).as_text()
    if not is_binary_table(file):
        opening = file.text[:_OPENING_BYTES]
        if not options.ends_given and (links := _of_papers(file, options)):
            return links
        for pattern, reader in _READERS.items():
            if re.match(pattern, opening, re.IGNORECASE):
                return reader(file, options).as_text()
        for pattern, kind in _FOREIGN.items():
            if re.match(pattern, opening, re.IGNORECASE):
                raise LinkcastError(
                    f"{file.label} is {kind}, which linkcast does not read. "
                    "Give GraphML, or CSV with a row per link or per paper."
                )
    return _of_table(table_of_file(file, options), options)


def _of_papers(file: File, options: Options) -> Links | None:
    opening = file.text[:_PAPER_OPENING_BYTES]
    if json_papers.holds_paper_lines(opening):
        records = json_papers.records_of_lines(file.label, io.BytesIO(file.text))
        return json_papers.links_of_records(file.label, records, options)
    if json_papers.holds_paper_list(opening):
        with parsing(file.label, "JSON"):
            papers = json.loads(file.text)
        return json_papers.links_of_records(file.label, enumerate(papers, 1), options, "item")
    return None


def _of_table(table: Table, options: Options) -> Links:
    if links := links_of_paper_table(table, options):
        return links
    table = with_header(table, options, "links")
    return links_of_matrix_table(table, options) or links_of_table(table, options)
