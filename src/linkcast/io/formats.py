"""Which reader an input goes to. A file is known by its contents, since extensions often mislead."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from linkcast.errors import LinkcastError
from linkcast.io.bibliography import bibtex, json_papers, tagged
from linkcast.io.bibliography.tables import links_of_paper_table
from linkcast.io.decoding import accented_words
from linkcast.io.files import File, expanded, folder_of, is_file, lines_of, open_file, streamed
from linkcast.io.graphs import (
    array_files,
    edge_lists,
    geometric,
    gml,
    matrices,
    matrix_market,
    networks,
    node_link,
    pajek,
    xml_graphs,
)
from linkcast.io.graphs.matrix_tables import links_of_matrix_table
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular.columnar import read_parts
from linkcast.io.tabular.frames import array_of_tensor, is_a, table_of_columns, table_of_object
from linkcast.io.tabular.header import with_profile
from linkcast.io.tabular.links import links_of_table
from linkcast.io.tabular.load import is_binary_table, table_of_file
from linkcast.io.tabular.table import Table

_OPENING_BYTES = 1 << 16
_READERS: dict[bytes, Callable[[File, Options], Links]] = {
    rb"\s*%%?MatrixMarket\s": matrix_market.read,
    rb"\s*<(?:\?xml|!--|!doctype|graphml|gexf|html)": xml_graphs.read,
    rb"(?:\s*[%*](?!vertices).*\n)*+\s*\*vertices\s": pajek.read,
    rb"(?:\s*(?:#|Creator\s|Version\s).*\n)*+\s*graph\s*\[": gml.read,
    rb'(?s)\s*\{(?=.*?"(?:nodes|links|edges)"\s*:\s*\[)': node_link.read,
    rb"(?:\s*%.*\n)*+\s*@[a-z]+\s*\{": bibtex.read,
    rb"(?:[^@\n]*\n){0,20}?@[a-z]+\{[^\n]*,\s*[\w-]+\s*=": bibtex.read,  # below an index's own heading
    rb"(?:.*\n){0,20}?TY {1,2}- ": tagged.read_ris,
    rb"(?:.*\n){0,20}?PMID- ": tagged.read_pubmed,
    rb"\s*(?:FN .*\s*VR .*\s*)?(?-i:PT [A-Z]\s*\n(?:AU|BE|CA|GP|TI) )": tagged.read_web_of_science,
}
_FOREIGN = {
    rb"(?:\s*(?://|#|/\*).*\n)*+\s*(?:strict\s+)?(?:di)?graph\b[^\n,;\t]*\n?\s*\{": "a Graphviz DOT file",
    rb"\s*dl[\s,]+n[rcm]?\s*=": "a UCINET DL file",
    rb"nodedef>": "a GDF file",
    rb"(?:c\b.*\n)*+p (?:edge|col|sp|max|min|tw) \d+ \d+": "a DIMACS file",
    rb"\s*\(tlp ": "a Tulip file",
    rb"\s*(?:#.*\n)*+LEDA\.GRAPH": "a LEDA file",
    rb"(?:\s*#.*\n)*+\s*@(?:prefix|base) ": "a Turtle file",
    rb"(?:\s*#.*\n)*+\s*(?:<\S+>|_:\S+) <\S+> .* \.\s*\n": "an N-Triples file",
    rb"(?:#.*\n)*+\S+ \d+\n(?:\S+ 0\n)*\S+ \{": "a multiline adjacency list",
    rb"\s*<table\b": "an HTML table",
    rb"(?:\s*(?:--|/\*).*\n)*+\s*(?:(?:CREATE|DROP) TABLE|INSERT INTO|BEGIN TRANS)": "an SQL script",
    rb"From \S+ .*\n[\w-]+: ": "a mailbox",
    rb"%PDF-": "a PDF document",
    rb"\{\\rtf": "a rich text document",
    rb"version https://git-lfs": "a Git LFS pointer to a file that is yet to be pulled",
}


def links_of(data: Any, options: Options) -> Links:
    if folder := folder_of(data):
        return _of_table(read_parts(folder), options)
    if isinstance(data, str | os.PathLike) and _holds_paper_lines(path := expanded(data), options):
        return json_papers.links_of_lines(str(data), lines_of(path), options)
    if is_file(data):
        return _of_file(open_file(data, options.encoding), options)
    if is_a(data, "networkx", "Graph"):
        return networks.links_of_networkx(data, options)
    if is_a(data, "igraph", "Graph"):
        return networks.links_of_igraph(data, options)
    if is_a(data, "torch_geometric.data.data", "BaseData"):
        return geometric.links_of_geometric(data, options)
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
        return json_papers.holds_paper_lines(stream.read(json_papers.OPENING_BYTES))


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
    if is_binary_table(file):
        return _of_table(table_of_file(file, options), options)
    links = _of_text(file, options)
    if file.encoding.lower().removesuffix("-sig") in ("ascii", "utf-8") or file.text.isascii():
        return links
    return links.deciding(encoding=file.encoding, accented_words=tuple(accented_words(file.text)))


def _of_text(file: File, options: Options) -> Links:
    if not options.ends_given and (links := json_papers.links_of_text(file, options)):
        return links
    opening = file.text[:_OPENING_BYTES]
    for pattern, kind in _FOREIGN.items():
        if re.match(pattern, opening, re.IGNORECASE):
            raise LinkcastError(
                f"{file.label} is {kind}, which linkcast does not read. "
                "Give GraphML, or CSV with a row per link or per paper."
            )
    for pattern, reader in _READERS.items():
        if re.match(pattern, opening, re.IGNORECASE):
            return reader(file, options).as_text()
    return edge_lists.links_of_text(file, options) or _of_table(table_of_file(file, options), options)


def _of_table(table: Table, options: Options) -> Links:
    table, profile = with_profile(table, options)
    if profile and profile.authors:
        if not options.an_end_given and (links := links_of_paper_table(table, options, profile)):
            return links
        table, profile = table.deciding(export=None), None
    if profile is None and (links := links_of_matrix_table(table, options)):
        return links
    return links_of_table(table, options, profile)
