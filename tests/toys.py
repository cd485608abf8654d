"""Small graphs for tests."""

from functools import cache

import numpy as np
import polars as pl
from hypothesis import strategies as st

import linkcast as lc
from linkcast.graph import build_graph

KINDS = ("undirected", "directed", "bipartite")


def graph_of(text, **options):
    """'ab bc' is the path a - b - c."""
    links = text.split()
    return build_graph(
        pl.Series([link[0] for link in links]), pl.Series([link[1] for link in links]), **options
    )


def numbered(size, links, **options):
    """A graph in which node i is called i."""
    source, target = np.array(links, dtype=np.int64).reshape(-1, 2).T
    return build_graph(
        pl.Series(source), pl.Series(target), nodes=pl.DataFrame({"id": range(size)}), **options
    )


@cache
def community(kind="undirected", *, dated=False, people=90):
    """A synthetic graph that is just large enough to learn from, with the isolated node 'Loner'."""
    rows = lc.synthetic.collaborations(people, seed=3)
    time = rows["date"].cast(pl.Float64).to_numpy(writable=True) if dated else None
    return build_graph(
        rows["source"],
        rows["target"],
        time=time,
        directed=kind == "directed",
        bipartite=kind == "bipartite",
        nodes=pl.DataFrame({"id": ["Loner"]}),
    )


@st.composite
def link_lists(draw, most=12):
    """A node count and links among that many, with repeats, reversals and self-loops."""
    size = draw(st.integers(2, most))
    node = st.integers(0, size - 1)
    return size, draw(st.lists(st.tuples(node, node), min_size=1, max_size=3 * size))


def all_pairs(size):
    return [(u, v) for u in range(size) for v in range(size) if u != v]
