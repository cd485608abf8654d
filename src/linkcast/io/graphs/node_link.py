"""JSON that lists nodes and links, as NetworkX, D3, Cytoscape, Graphology and vis.js write it."""

import json
from typing import Any

from linkcast.graph.nodes import hashable
from linkcast.io.files import File, parsing
from linkcast.io.graphs.networks import Edge, links_of_graph_file
from linkcast.io.links import Links
from linkcast.io.options import Options


class _Integer(str):
    """A whole number as it is spelt. Unlike text, it may be a place in the list of nodes."""


def read(file: File, options: Options) -> Links:
    arcs: list[Edge] = []
    edges: list[Edge] = []
    with parsing(file.label, "node-link JSON"):
        whole = json.loads(file.text, parse_int=_Integer, parse_float=str)
        graph = next((whole[key] for key in ("elements", "graph") if "nodes" in whole.get(key, ())), whole)
        listed, rows = (
            [_flat(item) for item in graph.get(key, [])]
            for key in ("nodes", "links" if "links" in graph else "edges")
        )
        if "adjacency" in graph:  # NetworkX lists each node's neighbours, and an undirected link twice
            rows = _of_adjacency(listed, graph["adjacency"], both_ways=graph.get("directed") is not True)
        names = (
            ("from", "to") if rows and "from" in rows[0] and "source" not in rows[0] else ("source", "target")
        )
        keys = [key for key in ("id", "key", "name") if any(key in node for node in listed)]
        ends = [_id(row.pop(name), next(iter(keys), None)) for row in rows for name in names]
        named = {end for end in ends if type(end) is str}
        key = max(keys, key=lambda key: any(_id(it.get(key), key) in named for it in listed), default=None)
        ids = [_id(node.pop(key, str(place)), key) for place, node in enumerate(listed)] if key else []
        if _are_places(ends, ids, len(listed)):
            # Namesakes would become one node, so they go by their places, and their names label them.
            if not key or len(set(ids)) < len(ids):
                listed = (
                    [{"name": id, **node} for id, node in zip(ids, listed, strict=True)] if key else listed
                )
                ids = [str(place) for place in range(len(listed))]
            ends = [ids[int(end)] for end in ends]
        elif listed and not set(ends) <= set(ids) and not set(ends) & set(ids) and ends:
            raise ValueError(f"its links name {ends[0]!r}, which is no node's id, name or place")
        directed = True in (whole.get("directed"), graph.get("directed")) or whole.get("options", {}).get(
            "type"
        ) in ("directed", "mixed")
        for source, target, row in zip(ends[::2], ends[1::2], rows, strict=True):
            is_arc = directed and row.pop("undirected", False) is not True
            (arcs if is_arc else edges).append((_text(source), _text(target), _plain(row)))
        nodes = {_text(id): _plain(node) for id, node in zip(ids, listed, strict=False)}
    return links_of_graph_file(file.label, nodes, arcs, edges, options)


def _of_adjacency(nodes: list[Any], lists: list[Any], *, both_ways: bool) -> list[dict[str, Any]]:
    place_of = {hashable(node["id"]): place for place, node in enumerate(nodes)}
    return [
        {**link, "source": nodes[place]["id"], "target": target}
        for place, links in enumerate(lists)
        for link in links
        if place_of[hashable(target := link.pop("id"))] >= place or not both_ways
    ]


def _flat(item: Any) -> dict[str, Any]:
    """A node or link with its attributes beside its id, wherever its writer keeps them."""
    if not isinstance(item, dict):
        return {"id": item}
    item = (
        item["data"]
        if isinstance(item.get("data"), dict) and "id" not in item and "source" not in item
        else item
    )
    attributes = item.pop("attributes", {})
    return {**attributes, **item}


def _id(value: Any, key: str | None) -> Any:
    if isinstance(value, dict):  # D3 puts the node itself in place of its id once it has run
        value = value[key or "index"]
    return value.strip() if type(value) is str else hashable(value)


def _are_places(ends: list[Any], ids: list[Any], count: int) -> bool:
    """Whether links point at nodes by their place, as D3's do by default: they do unless they are ids."""
    are_ids = {(type(end), end) for end in ends} <= {(type(id), id) for id in ids}
    is_place = (type(end) is _Integer or not ids for end in ends)
    return not are_ids and all(is_place) and all(str(end).isdecimal() and int(end) < count for end in ends)


def _text(value: Any) -> Any:
    return str(value) if isinstance(value, _Integer) else value


def _plain(record: dict[str, Any]) -> dict[str, Any]:
    return {key: _text(value) for key, value in record.items()}
