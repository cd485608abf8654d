"""GML, through NetworkX's parser."""

import re

from linkcast.io.files import File, parsing
from linkcast.io.graphs.networks import links_of_graph_file
from linkcast.io.links import Links
from linkcast.io.options import Options


def read(file: File, options: Options) -> Links:
    import networkx as nx

    # NetworkX takes only ASCII, and repeated links only in a graph that announces them.
    text = file.text.decode().encode("ascii", "xmlcharrefreplace").decode()
    text = re.sub(r"(?m)^(\s*)multigraph\s+\d", r"\1", text, count=1)
    text = re.sub(r"(?m)^[ \t]*graph\s*\[", "graph [ multigraph 1", text, count=1)
    with parsing(file.label, "GML"):
        graph = nx.parse_gml(text, label=None)
    rows = list(graph.edges(data=True))
    arcs, edges = (rows, []) if graph.is_directed() else ([], rows)
    return links_of_graph_file(file.label, dict(graph.nodes(data=True)), arcs, edges, options)
