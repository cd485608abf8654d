"""GraphML for Gephi: the known links and the predicted ones, told apart by `predicted`."""

import re
from collections.abc import Iterable, Iterator
from typing import IO
from xml.sax.saxutils import escape

import numpy as np
import polars as pl

from linkcast.arrays import Array
from linkcast.errors import LinkcastError
from linkcast.graph import Graph, Side

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graphml(frames: Iterable[pl.DataFrame], file: IO[bytes], graph: Graph | None) -> None:
    rows = pl.concat(frames)
    if graph is None or not {"source", "target"} <= set(rows.columns):
        raise LinkcastError("GraphML holds links, and this result is not a list of links. Write it as .csv.")
    file.writelines(f"{line}\n".encode() for line in _lines(rows, graph))


def _lines(rows: pl.DataFrame, graph: Graph) -> Iterator[str]:
    names = graph.nodes.labels(np.arange(graph.size)).to_list()
    sides: list[Side] = ["target" if on else "source" for on in ~graph.nodes.on("source")]
    source, target = (_numbers(rows[side], side, graph, names, sides) for side in ("source", "target"))
    values = rows.drop("source", "target")

    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    keys = [("node", "label", "string"), *[("node", "side", "string")] * graph.bipartite]
    keys += [("edge", "predicted", "boolean"), *(("edge", c.name, _type(c.dtype)) for c in values)]
    for owner, name, kind in keys:
        yield f'<key id="{_text(name)}" for="{owner}" attr.name="{_text(name)}" attr.type="{kind}"/>'
    yield f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">'
    for number, (name, side) in enumerate(zip(names, sides, strict=True)):
        yield f'<node id="n{number}">{_data(label=name, side=side if graph.bipartite else None)}</node>'
    known = _data(predicted="false")
    for u, v in zip(*(end.tolist() for end in graph.links), strict=True):
        yield f'<edge source="n{u}" target="n{v}">{known}</edge>'
    # Gephi would merge the two directions of an undirected pair, and add up their scores.
    links = graph.keys_of(source, target)
    first = pl.Series(links).is_first_distinct().to_numpy() & ~np.isin(links, graph.link_keys)
    for u, v, wanted, cells in zip(source, target, first, values.iter_rows(named=True), strict=False):
        if wanted:
            yield f'<edge source="n{u}" target="n{v}">{_data(predicted="true", **cells)}</edge>'
    yield "</graph>\n</graphml>"


def _numbers(column: pl.Series, side: Side, graph: Graph, names: list[str], sides: list[Side]) -> Array:
    """The node of each name. One that the graph lacks is added to `names` and `sides`."""
    numbers = graph.nodes.find(column, side).copy()
    added = {(name, sides[n]): n for n, name in enumerate(names[graph.size :], graph.size)}
    side = side if graph.bipartite else "source"
    for place in np.flatnonzero(numbers < 0).tolist():
        numbers[place] = added.setdefault((str(column[place]), side), len(names))
        if numbers[place] == len(names):
            names.append(str(column[place]))
            sides.append(side)
    return numbers


def _type(dtype: pl.DataType) -> str:
    return "double" if dtype.is_float() else "long" if dtype.is_integer() else "string"


def _data(**values: object) -> str:
    return "".join(
        f'<data key="{_text(key)}">{_text(v)}</data>' for key, v in values.items() if v is not None
    )


def _text(value: object) -> str:
    return escape(_NOT_XML.sub("\ufffd", str(value)), {'"': "&quot;", "\r": "&#13;"})
