"""Pajek's networks and projects. NetworkX's reader loses links from lists, and merges namesakes."""

import re
from collections.abc import Iterator

from linkcast.io import limits
from linkcast.io.files import File, parsing
from linkcast.io.graphs.networks import Edge, Record, links_of_graph_file
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular.delimited import split

_OTHER_OBJECTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_RELATION = re.compile(r'\*\w+\s*(?::\s*(\d+)|(\d+)\s*:)\s*(?:"(.*)")?')


def read(file: File, options: Options) -> Links:
    """The first network in the file."""
    nodes: dict[int, Record] = {}
    arcs: list[Edge] = []
    edges: list[Edge] = []
    entries: list[Edge] = []
    relation_names: dict[str, str] = {}
    section, relation, first_side, matrix_row = "", "", 0, 0
    for number, line in _first_network(file):
        cells = split(line, " ") if '"' in line else line.split()
        with parsing(f"{file.label}, row {number},", "Pajek"):
            if line.startswith("*"):
                section, matrix_row, relation = cells[0].lower().partition(":")[0], 0, ""
                if named := _RELATION.match(line):
                    relation = named[1] or named[2]
                    relation_names[relation] = named[3] or relation
                if section == "*vertices":
                    limits.check_nodes(file.label, int(cells[1]), len(file.text) // 100, described=True)
                    first_side = int(cells[2]) if len(cells) > 2 else 0
                    nodes = {node: {} for node in range(1, int(cells[1]) + 1)}
                continue
            own = cells.pop(0)[:-1] if cells[0].endswith(":") else relation
            typed = {"relation": relation_names.get(own, own)} if own else {}
            if section == "*vertices":
                nodes[_vertex(cells[0], nodes)] = {"label": cells[1]} if len(cells) > 1 and cells[1] else {}
            elif section == "*matrix":
                matrix_row += 1
                u, weights = _vertex(matrix_row, nodes), enumerate(map(float, cells), first_side + 1)
                entries += [(u, _vertex(v, nodes), {"weight": str(it), **typed}) for v, it in weights if it]
            elif section in ("*arcs", "*edges", "*arcslist", "*edgeslist"):
                u, rows = _vertex(cells[0], nodes), arcs if "arcs" in section else edges
                if section.endswith("list"):
                    rows += [(u, _vertex(v, nodes), typed) for v in cells[1:]]
                else:
                    weight = {"weight": cells[2]} if len(cells) > 2 and cells[2][:1] in "0123456789-." else {}
                    rows.append((u, _vertex(cells[1], nodes), weight | typed))
            else:
                raise ValueError(f"the section {section!r} is unknown")
    if _is_symmetric(entries) and not arcs and not options.directed:
        edges += [entry for entry in entries if entry[0] <= entry[1]]
    else:
        arcs += entries
    if first_side:
        nodes = {node: {**record, "bipartite": node > first_side} for node, record in nodes.items()}
    links = links_of_graph_file(file.label, nodes, arcs, edges, options)
    count = len(re.findall(rb"(?im)^\*network\b", file.text))
    return links.remarking(f"Of the project's {count} networks, the first is read.") if count > 1 else links


def _first_network(file: File) -> Iterator[tuple[int, str]]:
    """Its lines with their numbers. In a project, partitions and vectors have a *Vertices line as well."""
    inside, begun = True, False
    for number, line in enumerate(map(str.strip, file.text.decode().split("\n")), 1):
        word = line.partition(" ")[0].partition("\t")[0].lower()
        if word in ("*network", "*vertices", *_OTHER_OBJECTS):
            if begun:
                return
            inside = inside if word == "*vertices" else word == "*network"
            begun = inside and word == "*vertices"
        if begun and line and not line.startswith("%"):
            yield number, line


def _is_symmetric(entries: list[Edge]) -> bool:
    cells = {(u, v, *values.values()) for u, v, values in entries}
    return all((v, u, *values) in cells for u, v, *values in cells)


def _vertex(cell: str | int, nodes: dict[int, Record]) -> int:
    if (node := int(cell)) not in nodes:
        raise ValueError(f"vertex {node} is not among the {len(nodes):,} that *Vertices declares")
    return node
