"""GraphML, GEXF, GML, Pajek and node-link JSON."""

import json
import re
from typing import Any
from xml.parsers import expat

from linkcast.graph.nodes import hashable
from linkcast.io import limits
from linkcast.io.files import File, parsing
from linkcast.io.graphs.networks import Edge, Record, both_ways, links_of_network
from linkcast.io.links import Links
from linkcast.io.options import Options
from linkcast.io.tabular.delimited import split


def _links(
    file: File, nodes: dict[Any, Any], arrows: list[Edge], lines: list[Edge], options: Options
) -> Links:
    """Among links that have a direction, one that has none leads both ways."""
    if arrows and options.directed is not False and not options.bipartite:
        lines = both_ways(lines)
    return links_of_network(file.label, nodes, arrows + lines, bool(arrows), options, drawn=True)


class _Xml:
    """Gathers the nodes and edges of GraphML or GEXF as the parser meets them, keeping no tree."""

    def __init__(self) -> None:
        self.nodes: dict[str, dict[str, Any]] = {}
        self.arrows: list[Edge] = []
        self.lines: list[Edge] = []
        self.defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self._open: list[tuple[str, dict[str, str]]] = []
        self._owners: list[tuple[str, dict[str, Any]]] = []
        self._titles: dict[tuple[str, str], str] = {}
        self._text: list[str] = []
        self._directed = False

    def start(self, tag: str, fields: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if not self._open and tag not in ("graphml", "gexf"):
            raise ValueError(f"it opens with <{tag}>")
        if len(self._open) >= limits.XML_DEPTH:
            raise ValueError(f"its elements nest deeper than the limit of {limits.XML_DEPTH}")
        self._open.append((tag, fields))
        self._text.clear()
        if tag == "graph":
            self._directed = fields.get("edgedefault", fields.get("defaultedgetype")) == "directed"
        elif tag in ("key", "attribute"):
            for owner in self._owners_of(-1):
                self._titles[owner, fields["id"]] = (
                    fields.get("attr.name") or fields.get("title") or fields["id"]
                )
        elif tag == "node":
            own = {"label": fields["label"]} if "label" in fields else {}
            self._owners.append((tag, self.nodes.setdefault(fields["id"], {**self.defaults[tag], **own})))
        elif tag == "edge":
            values = self.defaults[tag] | {
                k: fields[k] for k in ("weight", "start", "timestamp") if k in fields
            }
            way = fields.get("directed", fields.get("type"))
            edges = (
                self.arrows
                if (self._directed if way is None else way in ("true", "directed"))
                else self.lines
            )
            edges.append((fields["source"], fields["target"], values))
            self._owners.append((tag, values))
        elif tag == "attvalue":
            self._set(fields.get("for") or fields["id"], fields.get("value", ""))
        elif tag == "hyperedge":
            raise ValueError("it has hyperedges, which join more than two nodes")

    def end(self, _: str) -> None:
        tag, fields = self._open[-1]
        text = "".join(self._text).strip()
        if tag == "data":
            self._set(fields.get("key", ""), text)
        elif tag == "NodeLabel" and self._owners and text:  # yEd
            self._owners[-1][1]["label"] = text
        elif tag == "default" and self._open[-2][0] in ("key", "attribute") and text:
            for owner in self._owners_of(-2):
                self.defaults[owner][self._titles[owner, self._open[-2][1]["id"]]] = text
        elif tag in ("node", "edge"):
            self._owners.pop()
        self._text.clear()
        self._open.pop()

    def text(self, text: str) -> None:
        self._text.append(text)

    def entity(self, name: str, *_: object) -> None:
        raise ValueError(f"it declares the entity {name!r}, and none is allowed")

    def _owners_of(self, depth: int) -> list[str]:
        """Whom the key or attribute at this depth describes."""
        owner = self._open[depth][1].get("for") or self._open[depth - 1][1].get("class", "all")
        return [kind for kind in ("node", "edge") if owner in (kind, "all")]

    def _set(self, key: str, value: str) -> None:
        if self._owners and value:
            kind, values = self._owners[-1]
            values[self._titles.get((kind, key), key)] = value


def read_xml(file: File, options: Options) -> Links:
    found, parser = _Xml(), expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = found.start, found.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = found.text, found.entity
    with parsing(file.label, "GraphML or GEXF"):
        try:
            parser.Parse(file.text.lstrip(), True)
        except KeyError as missing:
            raise ValueError(f"an element on line {parser.CurrentLineNumber} lacks its {missing}") from None
    return _links(file, found.nodes, found.arrows, found.lines, options)


def read_gml(file: File, options: Options) -> Links:
    import networkx as nx

    # NetworkX takes only ASCII, and repeated links only in a graph that announces them.
    text = file.text.decode().encode("ascii", "xmlcharrefreplace").decode()
    text = re.sub(r"(?m)^(\s*)multigraph\s+\d", r"\1", text, count=1)
    text = re.sub(r"(?m)^[ \t]*graph\s*\[", "graph [ multigraph 1", text, count=1)
    with parsing(file.label, "GML"):
        graph = nx.parse_gml(text, label=None)
    edges = list(graph.edges(data=True))
    arrows, lines = (edges, []) if graph.is_directed() else ([], edges)
    return _links(file, dict(graph.nodes(data=True)), arrows, lines, options)


def read_node_link(file: File, options: Options) -> Links:
    """As NetworkX, D3 and Cytoscape write it. Nodes without ids are known by their place."""
    with parsing(file.label, "node-link JSON"):
        whole = json.loads(file.text, parse_int=str, parse_float=str)
        graph = whole.get("elements", whole)
        listed, rows = (
            [item.get("data", item) for item in graph.get(key, [])]
            for key in ("nodes", "links" if "links" in graph else "edges")
        )
        edges: list[Edge] = [(_id(row.pop("source")), _id(row.pop("target")), row) for row in rows]
        ends = {end for edge in edges for end in edge[:2]}
        key = next(
            (key for key in ("id", "name") if any(_id(node.get(key)) in ends for node in listed)), None
        )
        nodes = {_id(node.pop(key)) if key else str(place): node for place, node in enumerate(listed)}
    arrows, lines = (edges, []) if whole.get("directed") is True else ([], edges)
    return _links(file, nodes, arrows, lines, options)


def _id(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else hashable(value)


def read_pajek(file: File, options: Options) -> Links:
    """Sections of space-separated rows. NetworkX's reader loses links from lists and merges namesakes."""
    nodes: dict[int, Record] = {}
    arrows: list[Edge] = []
    lines: list[Edge] = []
    section, first_side, matrix_row = "", 0, 0
    for number, line in enumerate(file.text.decode().split("\n"), 1):
        cells = split(line, " ") if '"' in line else line.split()
        if not cells or cells[0].startswith("%"):
            continue
        with parsing(f"{file.label}, row {number},", "Pajek"):
            if cells[0].startswith("*"):
                section, matrix_row = cells[0].lower(), 0
                if nodes and section in ("*network", "*vertices", "*partition", "*vector", "*permutation"):
                    break  # a project file goes on with other things
                if section == "*vertices":
                    limits.check_nodes(file.label, int(cells[1]), len(file.text) // 100, described=True)
                    first_side = int(cells[2]) if len(cells) > 2 else 0
                    nodes = {node: {} for node in range(1, int(cells[1]) + 1)}
            elif section == "*vertices":
                nodes[_vertex(cells[0], nodes)] = {"label": cells[1]} if len(cells) > 1 and cells[1] else {}
            elif section == "*matrix":
                matrix_row += 1
                entries = enumerate(map(float, cells), first_side + 1)
                u = _vertex(matrix_row, nodes)
                arrows += [(u, _vertex(v, nodes), {"weight": weight}) for v, weight in entries if weight]
            elif section in ("*arcs", "*edges", "*arcslist", "*edgeslist"):
                u, edges = _vertex(cells[0], nodes), arrows if "arcs" in section else lines
                if section.endswith("list"):
                    edges += [(u, _vertex(v, nodes), {}) for v in cells[1:]]
                else:
                    weighted = len(cells) > 2 and cells[2][:1] in "0123456789-."
                    edges.append((u, _vertex(cells[1], nodes), {"weight": cells[2]} if weighted else {}))
            else:
                raise ValueError(f"the section {section!r} is unknown")
    if first_side:
        nodes = {node: {**record, "bipartite": node > first_side} for node, record in nodes.items()}
    return _links(file, nodes, arrows, lines, options)


def _vertex(cell: str | int, nodes: dict[int, Record]) -> int:
    if (node := int(cell)) not in nodes:
        raise ValueError(f"vertex {node} is not among the {len(nodes):,} that *Vertices declares")
    return node
