"""Heuristics against NetworkX, matrix powers and hand-worked values."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import all_pairs, graph_of, link_lists, numbered

import linkcast as lc
from linkcast.models import MODELS

HEURISTICS = [name for name, home in MODELS.items() if home.startswith("heuristics.")]


def peer(size, links, directed=False):
    graph = nx.empty_graph(size, nx.DiGraph if directed else nx.Graph)
    graph.add_edges_from((u, v) for u, v in links if u != v)
    return graph


def score_matrix(graph, model):
    pairs = all_pairs(graph.size)
    matrix = np.zeros((graph.size, graph.size))
    matrix[tuple(np.transpose(pairs))] = lc.fit(graph, model).score(pairs)
    return matrix


def off_diagonal(matrix):
    return np.where(np.eye(len(matrix), dtype=bool), 0, matrix)


@pytest.mark.parametrize(
    ("model", "oracle"),
    [
        ("adamic_adar", nx.adamic_adar_index),
        ("resource_allocation", nx.resource_allocation_index),
        ("jaccard", nx.jaccard_coefficient),
        ("preferential_attachment", nx.preferential_attachment),
    ],
)
@given(link_lists())
def test_equals_networkx(model, oracle, case):
    pairs = all_pairs(case[0])
    right = [score for *_, score in oracle(peer(*case), pairs)]
    assert lc.fit(numbered(*case), model).score(pairs) == pytest.approx(right)


@given(link_lists(), st.booleans(), st.booleans())
def test_equals_matrix_powers(case, directed, weighted):
    size, links = case
    weights = np.random.default_rng(0).uniform(0.5, 3, len(links))
    graph = numbered(size, links, directed=directed, weight=weights)
    a = np.zeros((size, size))
    np.add.at(a, tuple(np.transpose(links)), weights)
    a = off_diagonal(a if directed else a + a.T)
    a = a if weighted else (a > 0).astype(float)
    either = (a + a.T > 0).astype(float)
    d = np.maximum(either.sum(1), 1)
    du, dv, two = d[:, None], d[None, :], a @ a
    union = either.sum(1)[:, None] + either.sum(1) - either @ either
    formulas = {
        "common_neighbors:": two,
        "adamic_adar:": a / np.log(np.maximum(dv, 2)) @ a,
        "resource_allocation:": a / dv @ a,
        "jaccard:": two / np.maximum(union, 1),
        "salton:": two / np.sqrt(du * dv),
        "sorensen:": 2 * two / (du + dv),
        "hub_promoted:": two / np.minimum(du, dv),
        "hub_depressed:": two / np.maximum(du, dv),
        "leicht_holme_newman:": two / (du * dv),
        "l3:": a @ (a / np.sqrt(du * dv)) @ a,
        "katz:beta=0.2,max_length=2,": 0.2 * a + 0.04 * two,
        "katz:beta=0.2,max_length=5,": sum(np.linalg.matrix_power(0.2 * a, n) for n in range(1, 6)),
    }
    for model, right in formulas.items():
        ours = score_matrix(graph, f"{model}weighted={weighted}")
        np.testing.assert_allclose(ours, off_diagonal(right), err_msg=model)
    np.testing.assert_allclose(score_matrix(graph, "total_neighbors"), off_diagonal(union))


@given(link_lists(8), st.booleans(), st.booleans())
def test_rooted_pagerank_equals_networkx(case, directed, weighted):
    size, network = case[0], peer(*case, directed)
    weights = 1.0 + np.arange(network.number_of_edges()) % 3
    nx.set_edge_attributes(network, dict(zip(network.edges, weights, strict=True)), "weight")
    key = "weight" if weighted else None
    visits = np.array(
        [
            list(nx.pagerank(network, 0.7, {u: 1}, tol=1e-12, max_iter=500, weight=key).values())
            for u in network
        ]
    )
    graph = numbered(size, list(network.edges), directed=directed, weight=weights)
    ours = score_matrix(graph, f"rooted_pagerank:restart=0.3,tolerance=1e-12,weighted={weighted}")
    np.testing.assert_allclose(ours, off_diagonal(visits if directed else visits + visits.T), atol=1e-8)


@given(link_lists(), st.booleans())
def test_shortest_path_equals_networkx(case, directed):
    right = off_diagonal(1 / np.maximum(nx.floyd_warshall_numpy(peer(*case, directed)), 1))
    np.testing.assert_allclose(score_matrix(numbered(*case, directed=directed), "shortest_path"), right)


@pytest.mark.parametrize("model", HEURISTICS)
@given(link_lists(), st.booleans(), st.integers(1, 4))
def test_fused_top_equals_scoring_every_pair(model, case, directed, k):
    graph = numbered(*case, directed=directed or model in ("alternating_l3", "undirected_l3", "reciprocity"))
    scores = score_matrix(graph, model) * (graph.matrix().toarray() == 0)
    top = lc.fit(graph, model).predict(k, details=False)
    for source, row in enumerate(scores):
        given_ = top.filter(source=source)
        assert given_["score"].to_list() == pytest.approx(sorted(row[row > 0], reverse=True)[:k])
        assert given_["score"].to_list() == row[given_["target"].to_numpy()].tolist()


@pytest.mark.parametrize("model", ["adamic_adar", "jaccard", "total_neighbors"])
def test_a_hub_is_searched_to_the_same_result(model):
    graph = numbered(102, [(0, leaf) for leaf in range(1, 101)] + [(101, 7), (101, 50)])
    right = {"adamic_adar": 2 / np.log(2), "jaccard": 2 / 100, "total_neighbors": 100}[model]
    assert lc.fit(graph, model).score([(101, 0), (0, 101)]) == pytest.approx([right, right])


def test_katz_by_hand():
    # From a to b: one walk of two steps and two of three.
    graph = graph_of("am mb ap pq qb ar rs sb")
    assert lc.fit(graph, "katz:beta=0.1").score([("a", "b")]) == pytest.approx([0.012])


def test_half_life_halves_old_rows():
    graph = graph_of("ab bc", time=np.array([0.0, 4.0]))
    assert lc.fit(graph, "common_neighbors:half_life=2").score([("a", "c")]) == pytest.approx([0.25])


@pytest.mark.parametrize("model", ["katz:max_length=20,", "l3:", "jaccard:", "rooted_pagerank:"])
@pytest.mark.parametrize("weight", [1e-300, 1e300])
def test_extreme_weights_stay_finite_and_positive(model, weight):
    graph = graph_of("ab bc cd db", weight=np.full(4, weight), time=np.array([0, 1e9, 0, 0.0]))
    scores = lc.fit(graph, f"{model}weighted=true,half_life=1").predict(details=False)["score"]
    assert len(scores) == 4
    assert (scores.is_finite() & (scores > 0)).all()


def test_weighted_refuses_weights_that_are_not_positive():
    with pytest.raises(lc.LinkcastError, match="1 row of zero or negative weight"):
        lc.fit(graph_of("ab bc", weight=np.array([1.0, -2.0])), "katz:weighted=true")


@given(link_lists())
def test_directed_heuristics_equal_their_matrix_forms(case):
    graph = numbered(*case, directed=True)
    links = nx.to_numpy_array(peer(*case, directed=True), range(graph.size))
    out, into = np.maximum(links.sum(axis=1), 1), np.maximum(links.sum(axis=0), 1)
    paths = (links / np.sqrt(into)) @ (links.T / np.sqrt(out)) @ links
    rate = (1 + (links * links.T).sum(axis=1)) / (2 + links.sum(axis=1))
    both = np.maximum(links, links.T)
    damped = both / np.sqrt(np.maximum(both.sum(axis=0), 1))
    for model, right in {
        "alternating_l3": paths,
        "alternating_l3:power=1": (links / into) @ (links.T / out) @ links,
        "undirected_l3": damped @ damped @ both,
        "reciprocity": links.T * rate,
    }.items():
        np.testing.assert_allclose(
            score_matrix(graph, model) * (1 - links), off_diagonal(right) * (1 - links)
        )


def test_recent_popularity_by_hand():
    graph = graph_of("ax bx cy dz ez", time=np.array([0.0, 1, 3, 2, 3]))
    scores = lc.fit(graph, "popularity:half_life=1").score([("e", "x"), ("e", "y"), ("a", "z")])
    assert scores == pytest.approx([1 / 8 + 1 / 4, 1, 1 / 2 + 1])
