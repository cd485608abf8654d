"""The classifiers against the libraries that train them, and what they learn from."""

from collections import Counter
from functools import cache

import networkx as nx
import numpy as np
import polars as pl
import pytest
import xgboost
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from toys import KINDS, community, graph_of, numbered

import linkcast as lc
from linkcast.features.embeddings import aligned
from linkcast.graph import Pairs
from linkcast.kernels.node2vec import biased_walks
from linkcast.models import resolve
from linkcast.models.classifiers.base import log_odds
from linkcast.models.classifiers.examples import from_splits
from linkcast.models.classifiers.pair_features import PairFeatures
from linkcast.models.classifiers.trees import boosted_trees

SIX = ("logistic", "random_forest:trees=10", "xgboost:trees=40", "svm", "decision_tree", "knn")

RNG = np.random.default_rng(0)
# Few distinct values, so that many rows lie exactly at a threshold.
INPUTS = RNG.normal(size=(600, 4)).round(1).astype(np.float32)
IS_LINK = INPUTS[:, 0] * INPUTS[:, 1] + INPUTS[:, 2] + RNG.normal(size=600) > 0.5
WEIGHTS = RNG.uniform(0.5, 2, 600)


def scores_of(spelling, rows=INPUTS):
    model = resolve(spelling)
    return model.decider(model.train(INPUTS, IS_LINK, WEIGHTS, 0), 4)(rows)


@pytest.mark.parametrize(
    ("spelling", "oracle"),
    [
        ("logistic:c=0.5", LogisticRegression(C=0.5, tol=1e-8)),
        ("svm:c=2", SVC(C=2, gamma=0.1 / 4)),
        ("svm:c=2,kernel=linear", SVC(C=2, kernel="linear")),
    ],
)
def test_margins_are_scikit_learns(spelling, oracle):
    expected = oracle.fit(INPUTS, IS_LINK, WEIGHTS).decision_function(INPUTS)
    assert scores_of(spelling) == pytest.approx(expected, abs=2e-3)


def test_a_tree_as_arrays_scores_as_scikit_learns():
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=6, min_samples_leaf=5, random_state=0)
    tree.fit(INPUTS, IS_LINK, WEIGHTS)
    rows = np.vstack([INPUTS, np.tile(tree.tree_.threshold[:, None], 4).astype(np.float32)])
    assert scores_of("decision_tree:depth=6,leaf=5", rows) == pytest.approx(
        log_odds(tree.predict_proba(rows)[:, 1])
    )


def test_boosted_trees_as_arrays_score_as_xgboosts():
    rows = xgboost.DMatrix(INPUTS, IS_LINK, nthread=1)
    booster = xgboost.train({"objective": "binary:logistic", "base_score": 0.5, "nthread": 1}, rows, 20)
    decide = resolve("xgboost").decider({**boosted_trees(booster), "bias": np.zeros(1)}, 4)
    assert decide(INPUTS) == pytest.approx(booster.predict(rows, output_margin=True), abs=1e-5)


def test_neighbours_vote_by_weight_and_nearness():
    rows, model = RNG.normal(size=(50, 4)).astype(np.float32), resolve("knn:k=7")
    oracle = KNeighborsClassifier(7, weights=lambda distance: 1 / (distance + 0.1)).fit(INPUTS, IS_LINK)
    found = model.decider(model.train(INPUTS, IS_LINK, np.ones(600), 0), 4)(rows)
    assert found == pytest.approx(log_odds(oracle.predict_proba(rows)[:, 1]), abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dated", [False, True])
def test_examples_are_absent_from_the_graph_of_their_features_and_stand_for_all_pairs(kind, dated):
    graph = community(kind, dated=dated, people=300)
    folds = list(from_splits(graph, 10**6, 2, np.random.default_rng(0)))
    assert len(folds) == 2
    for seen, pairs, is_link, weights in folds:
        source, target = pairs.ends
        assert not seen.has_link(source, target).any()
        assert graph.has_link(source[is_link], target[is_link]).all()
        assert weights.sum() == pytest.approx(seen.option_counts(seen.sources).sum(), rel=0.1)


def test_features_by_hand():
    nodes = pl.DataFrame({"id": list("abcd"), "text": ["red fox", "blue hen", "red hen", "blue fox"]})
    graph, vectors = graph_of("ab bc cd bd", nodes=nodes), np.arange(8, dtype=np.float32).reshape(4, 2)
    names, operators = (
        ["jaccard", "degrees", "spectral", "attribute_similarity"],
        ["hadamard", "mean", "l1", "l2"],
    )
    counts, others = PairFeatures(graph, names, operators, {"spectral": vectors})(
        Pairs.group(*np.array([[2], [0]]))[0]
    )
    assert counts.tolist() == [[1 / 2, 1, 2]]
    assert others[0] == pytest.approx([0, 5, 2, 3, 4, 4, 16, 16, 1 / 2])


@cache
def teams():
    """Links fall within eight teams, which an attribute names."""
    rng = np.random.default_rng(0)
    source = rng.integers(160, size=700)
    links = pl.DataFrame({"source": source, "target": source // 20 * 20 + rng.integers(20, size=700)})
    return lc.read(links, nodes=pl.DataFrame({"id": range(160), "team": [f"t{i // 20}" for i in range(160)]}))


@pytest.mark.parametrize(
    "model",
    [
        *SIX,
        "logistic:features=spectral,dimensions=8",
        "logistic:features=node2vec,operators=l1+l2,dimensions=12,q=2",
        "logistic:features=attribute_similarity",
        "decision_tree:features=attribute_average,leaf=3",
        KNeighborsClassifier(),
    ],
    ids=str,
)
def test_each_classifier_and_feature_finds_planted_teams(model):
    result = lc.compare(teams(), {"it": model}, protocol="sampled")
    assert result.interval("it").value > 0.88


def test_embeddings_do_not_see_the_links_that_they_are_trained_to_find():
    """On a random graph an embedding that had seen them would make its inner product a strong feature."""
    graph = lc.read(np.random.default_rng(0).integers(150, size=(900, 2)))
    scorer = resolve("logistic:features=spectral").fit(graph)
    source, target = np.triu_indices(graph.size, 1)
    scores = scorer.score(Pairs.group(source, target)[0])
    assert roc_auc_score(graph.has_link(source, target), scores) < 0.7


def test_a_rotated_embedding_is_turned_back():
    vectors = INPUTS[:40]
    rotation = np.linalg.qr(INPUTS[50:54])[0]
    assert aligned(vectors @ rotation, like=vectors) == pytest.approx(vectors, abs=1e-4)


def test_walks_go_back_by_one_over_p_and_away_by_one_over_q():
    graph = numbered(4, [(0, 1), (1, 2), (0, 2), (1, 3)])
    walks = biased_walks(graph.neighbors, np.zeros(20_000, np.int32), 3, 0.5, 4, np.random.default_rng(0))
    third = Counter(walks[walks[:, 1] == 1, 2].tolist())
    assert [third[node] / third.total() for node in (0, 2, 3)] == pytest.approx(
        np.divide([2, 1, 0.25], 3.25), abs=0.02
    )
    assert all(nx.is_path(nx.Graph(zip(*graph.links, strict=True)), walk) for walk in walks[:50])


@pytest.mark.parametrize("spelling", [*SIX, "logistic:features=spectral"])
def test_a_damaged_state_is_refused_before_any_kernel_sees_it(spelling):
    model, graph = resolve(spelling), community(people=40)
    state = model.fit(graph).state
    assert (
        len(model.scorer(graph.with_strangers(), state).score(Pairs.group(*np.array([[0], [graph.size]]))[0]))
        == 1
    )
    for key, array in state.items():
        if array.size and not key.startswith("history/"):
            damages = [
                array[:0],
                array.astype(np.float16),
                array + 10**6 if array.dtype.kind == "i" else array * np.nan,
            ]
            for damaged in damages + [array * 0] * (key == "children"):
                with pytest.raises(lc.LinkcastError, match="Fit the model again"):
                    model.scorer(graph, {**state, key: damaged})


def test_a_saved_classifier_scores_the_same(tmp_path):
    fitted = lc.fit(community(people=40), "xgboost:features=jaccard+spectral,trees=10")
    fitted.save(tmp_path / "m.linkcast")
    assert lc.load(tmp_path / "m.linkcast").predict().equals(fitted.predict())
    assert set(fitted.scorer.history) == {"training loss", "validation loss"}


@pytest.mark.parametrize(
    ("model", "kind", "message"),
    [
        ("logistic:features=jacard", "undirected", "Did you mean 'jaccard'"),
        ("logistic:features=jaccard", "bipartite", "Use l3"),
        ("knn:features=attribute_average", "undirected", "Give nodes= or features="),
        ("svm:c=0", "undirected", "c must be above 0"),
        (LinearRegression(), "undirected", "no decision_function"),
        (LogisticRegression, "undirected", "Give an instance"),
    ],
)
def test_bad_settings_name_the_way_out(model, kind, message):
    with pytest.raises(lc.LinkcastError, match=message):
        lc.fit(community(kind), model)


def test_logistic_on_jaccard_meets_the_article(data):
    with np.load(data / "cora" / "article-split.npz") as split:
        graph = numbered(int(split["nodes"]), split["train_0"])
        result = lc.compare(
            graph, "logistic:features=jaccard", test=split["test_pos_0"], negatives=split["test_neg_0"]
        )
    assert result.interval("logistic:features=jaccard").value == pytest.approx(0.6958, abs=5e-5)
