import math

import networkx as nx
import numpy as np
import polars as pl
import pytest
from toys import all_pairs, community, graph_of

import linkcast as lc
from linkcast.features import link_features
from linkcast.features.link_features import NAMES, THIRTEEN, LinkFeatures, names_for
from linkcast.graph import Pairs


def test_each_feature_follows_its_definition(papers, monkeypatch):
    monkeypatch.setattr(link_features, "_ROOTED_TOLERANCE", 1e-9)
    monkeypatch.setattr(link_features, "_BLOCK", 7)
    papers = papers.head(90)
    graph = lc.read(papers)
    network = nx.Graph(zip(*(end.tolist() for end in graph.links), strict=True))
    rank = nx.pagerank(network, tol=1e-12, max_iter=999)
    walks = {u: nx.pagerank(network, personalization={u: 1}, tol=1e-12, max_iter=999) for u in network}
    own = [papers.filter(pl.col("authors").list.contains(name)).rows() for name in graph.nodes.names]
    words = [{word for title, _, _ in it for word in title.split()} for it in own]
    idle = {u: min((2002 - year) / 2 for _, team, year in own[u] if len(set(team)) > 1) for u in network}
    pairs, _ = Pairs.group(*np.array([(u, v) for u, v in all_pairs(graph.size) if u in rank and v in rank]).T)
    expected = []
    for u, v in zip(*(end.tolist() for end in pairs.ends), strict=True):
        common, joint = set(network[u]) & set(network[v]), [it for it in own[u] if it in own[v]]
        expected.append(
            [
                len(joint),
                len(own[u]) + len(own[v]),
                len(words[u]) + len(words[v]),
                len(words[u] & words[v]),
                len(words[u] & words[v]) / len(words[u] | words[v]),
                len(common),
                network.degree[u] + network.degree[v],
                len(common) / len(set(network[u]) | set(network[v])),
                sum(1 / math.log(network.degree[z]) for z in common),
                math.log(1 + sum(network.degree[z] for z in common)),
                network.degree[u] * network.degree[v],
                nx.clustering(network, u) + nx.clustering(network, v),
                (rank[u] + rank[v]) * len(network),
                walks[u][v] + walks[v][u],
                min(((2002 - year) / 2 for _, _, year in joint), default=1),
                idle[u] + idle[v],
            ]
        )
    np.testing.assert_allclose(LinkFeatures(graph, NAMES)(pairs), expected, rtol=1e-3, atol=1e-6)


def test_a_plain_edge_list_has_the_features_that_need_no_papers(graph):
    assert names_for(graph) == list(THIRTEEN)
    assert len(THIRTEEN) == 13
    assert len(names_for(community(), recency=True)) == 9
    assert LinkFeatures(graph_of("ab ba bc"))(Pairs.group(np.array([0]), np.array([1]))[0])[0, 0] == 2


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_the_standardised_table_follows_the_links(kind):
    graph = community(kind)
    features = LinkFeatures(graph)
    table, column = features.standardised(), features.names.index("preferential_attachment")
    logs = np.log1p(np.prod(graph.degree[np.array(graph.links)], axis=0))
    np.testing.assert_allclose(table[:, column], (logs - logs.mean()) / logs.std(), atol=1e-4)
    np.testing.assert_allclose([table.mean(0), table.std(0) - 1], 0, atol=1e-4)
    assert LinkFeatures(graph.with_strangers()).standardised().tolist() == table.tolist()
    assert not LinkFeatures(graph_of("ab bc ca")).standardised().any()
