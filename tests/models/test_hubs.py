"""The shortcuts at hubs change no result."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import link_lists, numbered

import linkcast as lc
from linkcast.graph import Pairs
from linkcast.models import MODELS, resolve

TWO_STEP = [name for name, home in MODELS.items() if home.startswith("heuristics.neighbors")]
BY_TWINS = ["l3", "katz", "katz:max_length=4", "rooted_pagerank", "total_neighbors"]


def every_score(scorer):
    size = scorer.graph.size
    pairs, _ = Pairs.group(*np.divmod(np.arange(size * size), size))
    return scorer.score(pairs).reshape(size, size)


def assert_top_is_exact(scorer, k):
    """Targets, their order among equals, and scores to the last bit."""
    graph = scorer.graph
    scores = every_score(scorer) * (graph.matrix().toarray() + np.eye(graph.size) == 0)
    order = np.argsort(-scores, kind="stable")[:, :k]
    right = [(u, v, scores[u, v]) for u, row in enumerate(order) for v in row if scores[u, v] > 0]
    best = scorer.top(graph.sources, k)
    assert list(zip(*best.pairs.ends, best.scores, strict=True)) == right


def with_hubs(size, directed, weighted=False):
    """Hubs of every size, many leaves, and few other links."""
    rng = np.random.default_rng(size)
    links = np.column_stack([rng.integers(size, size=2 * size), rng.zipf(1.4, 2 * size) % size])
    weight = rng.integers(1, 3, len(links)).astype(float) if weighted else None
    return numbered(size, rng.permuted(links, axis=1), directed=directed, weight=weight)


@pytest.mark.parametrize("model", TWO_STEP)
@given(link_lists(14), st.booleans(), st.integers(1, 4), st.integers(1, 14))
def test_any_nodes_may_be_taken_for_hubs(model, case, directed, k, hubs):
    graph = numbered(*case, directed=directed)
    plain = every_score(resolve(model).fit(graph))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("linkcast.kernels.two_steps._FEWEST_HUB_LINKS", 1)
        patch.setattr("linkcast.kernels.two_steps._MOST_HUBS", hubs)
        scorer = resolve(model).fit(graph)
    scores = every_score(scorer)
    np.testing.assert_allclose(scores, plain, rtol=1e-14)
    assert directed or (scores == scores.T).all()
    assert_top_is_exact(scorer, k)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("model", [*TWO_STEP, "total_neighbors", "shortest_path", "rooted_pagerank"])
def test_top_is_exact_with_all_the_hubs_that_bits_can_hold(model, directed, monkeypatch):
    monkeypatch.setattr("linkcast.kernels.two_steps._FEWEST_HUB_LINKS", 2)
    assert_top_is_exact(resolve(model).fit(with_hubs(300, directed)), 7)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("model", [*BY_TWINS, "l3:weighted=true", "rooted_pagerank:weighted=true"])
def test_twins_get_what_each_would_alone(model, directed):
    scorer = resolve(model).fit(with_hubs(100, directed, weighted=True))
    sources = scorer.graph.sources
    together, scores = scorer.top(sources, 5), every_score(scorer)
    alone = [scorer.top(sources[[node]], 5) for node in sources]
    assert together.pairs.keys.tolist() == [key for it in alone for key in it.pairs.keys]
    assert together.scores.tolist() == [score for it in alone for score in it.scores]
    assert together.scores.tolist() == scores[together.pairs.ends].tolist()


def with_giants(model, graph):
    """Fitted as if every node with a link were a giant, as far as the table has room."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("linkcast.kernels.giants.giant_size", lambda links: 1)
        patch.setattr("linkcast.models.heuristics.long_walks.giant_size", lambda links: 1)
        return resolve(model).fit(graph)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "model", ["l3", "l3:weighted=true", "katz", "katz:max_length=2", "katz:max_length=5"]
)
def test_walks_through_giants_come_to_the_same_sums(model, directed):
    graph = with_hubs(300, directed, weighted=True)
    scorer = with_giants(model, graph)
    scores = every_score(scorer)
    np.testing.assert_allclose(scores, every_score(resolve(model).fit(graph)), rtol=1e-13)
    best = scorer.top(graph.sources, 7)
    assert best.scores.tolist() == scores[best.pairs.ends].tolist()
    assert graph.is_legal(*best.pairs.ends).all()
    assert len(set(best.pairs.keys)) == len(best.pairs)
    np.testing.assert_allclose(
        best.scores, resolve(model).fit(graph).top(graph.sources, 7).scores, rtol=1e-13
    )


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("model", ["katz:beta=0.5", "rooted_pagerank:tolerance=0.01,weighted=true"])
def test_the_search_past_giants_settles_ties_by_number(model, directed):
    assert_top_is_exact(with_giants(model, with_hubs(300, directed, weighted=True)), 7)


@pytest.mark.parametrize("tolerance", [0.03, 0.003, 1e-9])
def test_rooted_pagerank_keeps_its_tolerance_past_giants(tolerance):
    graph = with_hubs(300, directed=False)
    degree = np.maximum(graph.degree, 1)
    visits = 0.15 * np.linalg.inv(np.eye(graph.size) - 0.85 * (graph.matrix().toarray() / degree[:, None]))
    short = visits + visits.T - every_score(with_giants(f"rooted_pagerank:tolerance={tolerance}", graph))
    np.fill_diagonal(short, 0)
    assert (short > -1e-12).all()
    assert (short <= tolerance * (degree + degree[:, None])).all()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("model", ["l3", "l3:weighted=true", "katz:max_length=4", "katz:weighted=true"])
def test_a_dense_graph_s_sources_get_together_what_each_would_alone(model, directed, monkeypatch):
    monkeypatch.setattr("linkcast.kernels.floods._FEWEST_ENTRIES", 0)
    rng = np.random.default_rng(0)
    links = np.argwhere(rng.random((70, 70)) < 0.25 * (1 - np.eye(70)))
    graph = numbered(75, links, directed=directed, weight=rng.random(len(links)) ** 40)
    assert_top_is_exact(resolve(model).fit(graph), 7)


@pytest.mark.parametrize("k", [1, 4, 100])
def test_the_nearest_across_a_two_sided_graph(k):
    rng = np.random.default_rng(k)
    links = pl.DataFrame({"user": rng.integers(300, size=900), "item": 1000 + rng.zipf(1.3, 900) % 60})
    scorer = resolve("shortest_path").fit(graph := lc.read(links, bipartite=True))
    scores = every_score(scorer) * graph.is_target * (graph.matrix().toarray() == 0)
    right = [(u, v) for u in graph.sources for v in np.argsort(-scores[u], kind="stable")[:k] if scores[u, v]]
    assert list(zip(*scorer.top(graph.sources, k).pairs.ends, strict=True)) == right


@pytest.mark.parametrize(
    ("model", "score"), [("resource_allocation", 1e-5), ("jaccard", 1), ("katz", 0.0025)]
)
def test_a_star_s_leaves_are_offered_the_first_other_leaves(model, score):
    star = pl.DataFrame({"source": 0, "target": np.arange(1, 100_001)})
    top = lc.fit(star, model).predict(2, sources=[0, 1, 2, 77_777], details=False)
    assert top["target"].to_list() == [2, 3, 1, 3, 1, 2]
    assert top["score"].to_list() == pytest.approx([score] * 6)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", ["common_neighbors", "adamic_adar", "resource_allocation"])
def test_weighted_sums_pass_giants_with_the_same_scores(name, directed):
    graph, model = with_hubs(300, directed, weighted=True), f"{name}:weighted=true"
    plain, scorer = resolve(model).fit(graph), with_giants(model, graph)
    assert type(scorer) is not type(plain)
    np.testing.assert_allclose(every_score(scorer), every_score(plain), rtol=1e-13)
    np.testing.assert_allclose(scorer.top(graph.sources, 7).scores, plain.top(graph.sources, 7).scores, 1e-13)
