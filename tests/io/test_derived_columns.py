"""Node columns that were computed from the links are known by their values, and left out."""

import networkx as nx
import numpy as np
import polars as pl
import pytest

import linkcast as lc

PEER = nx.powerlaw_cluster_graph(300, 2, 0.5, seed=0)
PEER.add_edges_from(nx.gnm_random_graph(300, 300, seed=0).edges)
LINKS = pl.DataFrame(list(PEER.edges), ["source", "target"], orient="row")
AGES = np.random.default_rng(0).integers(18, 80, 300)


def read_with(values):
    return lc.read(LINKS, nodes=pl.DataFrame({"id": range(300), "x": values, "age": AGES}))


@pytest.mark.parametrize(
    "measure",
    [
        nx.degree_centrality,
        nx.triangles,
        nx.clustering,
        nx.pagerank,
        nx.closeness_centrality,
        nx.harmonic_centrality,
        nx.betweenness_centrality,
        nx.eigenvector_centrality_numpy,
        nx.eccentricity,
        nx.core_number,
        nx.average_neighbor_degree,
    ],
    ids=lambda it: it.__name__,
)
def test_a_measure_is_left_out_under_any_name_and_scale(measure):
    values = measure(PEER)
    with pytest.warns(lc.LinkcastWarning, match="'x'"):
        graph = read_with([100 * values[node] for node in range(300)])
    assert graph.nodes.table.columns == ["age"]


def test_an_attribute_that_merely_goes_with_degree_is_kept():
    degree = np.array([PEER.degree[node] for node in range(300)])
    income = degree * np.random.default_rng(1).lognormal(0, 0.4, 300)
    assert read_with(income).nodes.table.columns == ["x", "age"]
