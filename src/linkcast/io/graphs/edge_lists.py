"""Text with links on each line that is no table: Cytoscape's SIF, and NetworkX's default edge list."""

import re
from dataclasses import replace

import polars as pl

from linkcast.io import limits
from linkcast.io.files import File
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular import vocabulary
from linkcast.io.tabular.links import links_of_edges, links_of_table
from linkcast.io.tabular.table import NUMBER, Table

_OPENING_BYTES = 1 << 16
_ATTRIBUTES = r"""(\{(?:['"].*)?\})\s*$"""
_PYTHON_VALUE = r"""'([^']*)'|"([^"]*)"|(?:np\.\w+|Timestamp)\('?([^')]*)|([^,}]*)"""


def links_of_text(file: File, options: Options) -> Links | None:
    """The links of a file if it is in one of these formats, else None."""
    if options.an_end_given or options.header:
        return None
    lines = file.text[:_OPENING_BYTES].decode(errors="ignore").split("\n")
    lines = [line.strip() for line in (lines[:-1] if len(file.text) > _OPENING_BYTES else lines)]
    if not (lines := [line for line in lines if line and not line.startswith("#")]):
        return None
    first = re.match(rf"[^{{]+([ \t,;|]){_ATTRIBUTES}", lines[0])
    if first and all(re.search(_ATTRIBUTES, line) for line in lines):
        return _of_networkx(file, first[1], options)
    mark = "\t" if b"\t" in file.text[:_OPENING_BYTES] else None
    rows = [[cell for cell in line.split(mark) if cell] for line in lines]
    return _of_sif(file, mark, options) if options.separator is None and _is_sif(file, rows) else None


def _lines(file: File) -> Table:
    """A table whose only column is each line that is not empty or a comment."""
    limits.check_room(file.label, 3 * len(file.text), file.text.count(b"\n"))
    lines = pl.scan_lines(b"\n" + file.text, name="line").slice(1).collect().to_series().str.strip_chars()
    table = Table.of(file.label, [lines], ["line"])
    return table.without(lines.str.starts_with("# ") | (lines == ""), "empty rows and comments")


def _of_networkx(file: File, mark: str, options: Options) -> Links:
    """Lines such as "0 1 {'weight': 2}". A pattern per attribute is far faster than parsing each line."""
    table = _lines(file)
    table = table.without(
        table.columns[0].str.starts_with("#") & ~table.columns[0].str.ends_with("}"), "comments"
    )
    code = f"\\x{ord(mark):02x}"
    parts = table.columns[0].str.extract_groups(f"^([^{code}]+){code}([^{code}]+){code}{_ATTRIBUTES}")
    source, target, attributes = parts.struct.unnest().get_columns()
    table.refuse(
        source.is_null(),
        0,
        "is not two names and their attributes. If a name holds the separator, write the list again with "
        "another delimiter.",
    )
    keys = attributes.gather_every(len(table) // 10_000 + 1).str.extract_all(r"[{ ]'[\w ]+': ").explode()
    names = [key[2:-3] for key in keys.drop_nulls().unique(maintain_order=True).head(100)]
    names = list(dict.fromkeys([*names, *(["weight"] if b"'weight': " in file.text else [])]))
    values = [
        pl.select(
            pl.coalesce(attributes.str.extract_groups(rf"'{name}': (?:{_PYTHON_VALUE})").struct.unnest())
        ).to_series()
        for name in names
    ]
    table = replace(table, columns=[source, target, *values], header=["source", "target", *names])
    return links_of_edges(table.deciding(export="NetworkX's edge list"), options)


def _is_sif(file: File, rows: list[list[str]]) -> bool:
    """Whether each line is a source, a type of link and any number of targets.

    With one target on every line it is a table of triples, unless its name says that the middle is a type.
    """
    typed = [row for row in rows if len(row) > 2]
    if not typed or any(len(row) == 2 for row in rows) or vocabulary.named_ends(rows[0]):
        return False
    if re.search(r"(?i)\.sif(?:\.\w+)?$", file.label):
        return not vocabulary.named(rows[0], "relation")
    types = {row[1] for row in typed}
    sources, targets = {row[0] for row in rows}, {cell for row in typed for cell in row[2:]}
    further = [cell for row in typed for cell in row[3:]]
    return (
        len({len(row) for row in typed}) > 1
        and 2 * len(types) <= len(typed)
        and all(re.fullmatch(r"[^\W\d][\w.:-]*", it) for it in types)
        and not types & (sources | targets)
        and len(sources & targets) >= len(sources) / 5
        and (bool(re.match(NUMBER, typed[0][0])) or not all(re.match(NUMBER, cell) for cell in further))
    )


def _of_sif(file: File, mark: str | None, options: Options) -> Links:
    """Tabs part the cells if the file has any, and else spaces do. A name alone is a node without links."""
    lines = _lines(file)
    cells = lines.columns[0].str.extract_all(r"[^\t ](?:[^\t]*[^\t ])?" if mark else r"\S+")
    lines.refuse(cells.list.len() == 2, 0, "has a source and a type, but no target. Correct or remove it.")
    frame = pl.DataFrame(
        {
            "row": lines.rows,
            "source": cells.list.first(),
            "relation": cells.list.get(1, null_on_oob=True),
            "target": cells.list.slice(2),
        }
    )
    alone = frame.filter(pl.col("relation").is_null())["source"]
    rows, *columns = frame.drop_nulls("relation").explode("target", empty_as_null=True).get_columns()
    table = replace(lines, columns=columns, rows=rows, header=["source", "relation", "target"])
    links = links_of_table(table, replace(options, list_separator=options.list_separator or "none"), None)
    links = links.deciding(export="SIF", source=None, target=None, relation=links.layout.relation and 2)
    return replace(links, nodes=alone.to_frame()) if len(alone) else links
