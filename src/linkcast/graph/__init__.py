"""The data that every layer shares: a graph, pairs of its nodes, and splits of its links."""

from linkcast.graph.build import build_graph
from linkcast.graph.clock import Clock
from linkcast.graph.graph import Graph, Reading, Rows
from linkcast.graph.nodes import Nodes, Side
from linkcast.graph.pairs import Pairs, Scored
from linkcast.graph.papers import Papers
from linkcast.graph.split import Split

__all__ = [
    "Clock",
    "Graph",
    "Nodes",
    "Pairs",
    "Papers",
    "Reading",
    "Rows",
    "Scored",
    "Side",
    "Split",
    "build_graph",
]
