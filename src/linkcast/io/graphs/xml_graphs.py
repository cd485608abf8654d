"""GraphML and GEXF."""

import re
from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

from linkcast.io import limits
from linkcast.io.files import File, parsing
from linkcast.io.graphs.networks import Edge, links_of_graph_file
from linkcast.io.links import Links
from linkcast.io.options import Options


@dataclass
class _Element:
    tag: str
    fields: dict[str, str]
    directed: bool
    """Whether an edge at this place has a direction, unless it says otherwise."""
    text: list[str] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    """The attributes of a node or an edge."""
    starts: list[str | None] = field(default_factory=list)
    """When each of its spells begins; None for one that has no beginning."""


class _Gatherer:
    """Gathers the nodes and edges as the parser meets them, keeping no tree."""

    def __init__(self) -> None:
        self.nodes: dict[str, dict[str, Any]] = {}
        self.arcs: list[Edge] = []
        self.edges: list[Edge] = []
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self._titles: dict[tuple[str, str], str] = {}
        self._open: list[_Element] = []

    def start(self, tag: str, fields: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if not self._open and tag not in ("graphml", "gexf"):
            raise ValueError(f"it opens with <{tag}>")
        if len(self._open) >= limits.XML_DEPTH:
            raise ValueError(f"its elements nest deeper than the limit of {limits.XML_DEPTH}")
        element = _Element(tag, fields, bool(self._open) and self._open[-1].directed)
        self._open.append(element)
        if tag == "graph" and (default := fields.get("edgedefault", fields.get("defaultedgetype"))):
            element.directed = default == "directed"
        elif tag in ("key", "attribute"):
            for owner in self._owners_of(-1):
                self._titles[owner, fields["id"]] = (
                    fields.get("attr.name") or fields.get("title") or fields["id"]
                )
        elif tag == "node":
            own = {"label": fields["label"]} if "label" in fields else {}
            element.values = self.nodes.setdefault(fields["id"], self._defaults[tag] | own)
        elif tag == "edge":
            own = {"weight": fields["weight"]} if "weight" in fields else {}
            element.values = (
                self._defaults[tag] | own | ({"relation": fields["kind"]} if "kind" in fields else {})
            )
        elif tag == "attvalue":
            self._set(fields.get("for") or fields["id"], fields.get("value", ""))
        elif tag in ("spell", "slice", "timestamp") and (owner_element := self._owner()):
            owner_element.starts += _starts(fields) or [fields.get("value")]
        elif tag == "hyperedge":
            raise ValueError("it has hyperedges, which join more than two nodes")

    def end(self, _: str) -> None:
        element = self._open[-1]
        tag, text = element.tag, "".join(element.text).strip()
        if tag == "data":
            self._set(element.fields.get("key", ""), text)
        elif tag == "NodeLabel" and text and (owner := self._owner()):  # yEd, which may give a node several
            owner.values.setdefault("label", text)
        elif tag == "default" and self._open[-2].tag in ("key", "attribute") and text:
            for kind in self._owners_of(-2):
                self._defaults[kind][self._titles[kind, self._open[-2].fields["id"]]] = text
        elif tag == "edge":
            self._add_edge(element)
        self._open.pop()

    def text(self, text: str) -> None:
        if self._open[-1].tag in ("data", "NodeLabel", "default"):
            self._open[-1].text.append(text)

    def entity(self, name: str, *_: object) -> None:
        raise ValueError(f"it declares the entity {name!r}, and none is allowed")

    def _add_edge(self, element: _Element) -> None:
        """A row for each of the edge's spells."""
        fields, values = element.fields, element.values
        way = fields.get("directed", fields.get("type"))
        rows = (
            self.arcs
            if (element.directed if way is None else way in ("true", "1", "directed"))
            else self.edges
        )
        for start in element.starts or _starts(fields) or [None]:
            rows.append(
                (fields["source"], fields["target"], values | {"timestamp": start} if start else values)
            )

    def _owners_of(self, depth: int) -> list[str]:
        """Whom the key or attribute at this depth describes."""
        owner = self._open[depth].fields.get("for") or self._open[depth - 1].fields.get("class", "all")
        return [kind for kind in ("node", "edge") if owner in (kind, "all")]

    def _owner(self) -> _Element | None:
        """The node or edge that the present element is about. A nested graph's own data is about neither."""
        owner = next((it for it in reversed(self._open) if it.tag in ("node", "edge", "graph")), None)
        return owner if owner and owner.tag != "graph" else None

    def _set(self, key: str, value: str) -> None:
        if value and (owner := self._owner()):
            owner.values[self._titles.get((owner.tag, key), key)] = value


def _starts(fields: dict[str, str]) -> list[str | None]:
    """The times in an element's own attributes, in each spelling of GEXF 1.1 to 1.3."""
    if "timestamps" in fields:  # <[2019, 2021]>
        return re.findall(r"[^\s<>\[\],;]+", fields["timestamps"])
    if "intervals" in fields:  # <[2019, 2020]; [2022, 2023]>
        starts = re.findall(r"[\[(]\s*([^\s,]+)", fields["intervals"])
        return [None if start.lower().startswith("-inf") else start for start in starts]
    start = fields.get("timestamp") or fields.get("start") or fields.get("startopen")
    return [start] if start else []


def read(file: File, options: Options) -> Links:
    found, parser = _Gatherer(), expat.ParserCreate("utf-8")  # the text is decoded already, as it declares
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = found.start, found.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = found.text, found.entity
    with parsing(file.label, "GraphML or GEXF"):
        try:
            parser.Parse(file.text.lstrip(), True)
        except KeyError as missing:
            raise ValueError(f"an element on line {parser.CurrentLineNumber} lacks its {missing}") from None
    return links_of_graph_file(file.label, found.nodes, found.arcs, found.edges, options)
