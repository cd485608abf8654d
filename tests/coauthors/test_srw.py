import literal
import networkx as nx
import numpy as np
import pytest
from toys import community

import linkcast as lc
from linkcast.features.link_features import THIRTEEN, LinkFeatures
from linkcast.graph import Pairs
from linkcast.graph.labels import Labelled
from linkcast.models import resolve
from linkcast.models.lessons import Lesson, judged
from linkcast.models.srw import Objective


def lesson_of(graph):
    lesson = Lesson.from_past(graph, 12, np.random.default_rng(0))
    features = LinkFeatures(lesson.graph).standardised()
    return lesson, features, np.random.default_rng(1).normal(0, 0.3, features.shape[1] + 1)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("loss=hinge", 0.25**2 + 1.5**2),
        ("loss=huber,width=1", 0.25**2 + (2 * 1.5 - 1)),
        ("loss=wmw", sum(1 / (1 + np.exp(-gap / 0.5)) for gap in (-1, -0.25, 1))),
    ],
)
def test_losses_by_hand(settings, expected):
    labelled = Labelled.of((np.array([0]), np.array([1])), (np.zeros(3, int), np.arange(2, 5)))
    for balance, couples in ("false", 1), ("true", 3):
        model = resolve(f"srw:margin=0.5,balance={balance},{settings}")
        assert model.ranking_loss(labelled).of(np.array([1, 0, 0.75, 2]))[0] == pytest.approx(
            expected / couples
        )


def test_validation_metrics_by_hand():
    pairs, _ = Pairs.group(np.repeat([0, 1], [30, 3]), np.arange(33))
    is_link = np.isin(np.arange(33), [0, 25, 31])
    scores = np.r_[10 - np.arange(30.0), -1, -2, -3]
    assert judged(Labelled(pairs, is_link), scores) == pytest.approx((1 / 20, ((28 + 4) / 56 + 1 / 2) / 2))


@pytest.mark.parametrize("kind", ["undirected", "directed"])
@pytest.mark.parametrize("strength", ["logistic", "exponential"])
def test_scores_are_pagerank_by_strength_over_the_candidates(kind, strength):
    lesson, features, weights = lesson_of(community(kind))
    model = lc.models.SRW(strength=strength, tolerance=1e-13)
    shares = Objective(model, lesson.graph, features, lesson.training).scoring(weights)(lesson.training.pairs)
    odds = np.exp(features @ weights[:-1] + weights[-1])
    network = literal.network_of(lesson.graph, odds if strength == "exponential" else odds / (1 + odds))
    expected = []
    for row, source in enumerate(lesson.training.pairs.sources):
        visits = nx.pagerank(network, 0.7, {source: 1}, weight="x", tol=1e-14, max_iter=999)
        near = [node for node, steps in nx.shortest_path_length(network, source).items() if steps == 2]
        expected += [visits[it] / sum(map(visits.get, near)) for it in lesson.training.pairs.lists.row(row)]
    np.testing.assert_allclose(shares, expected, rtol=1e-6, atol=1e-10)


@pytest.mark.parametrize("kind", ["undirected", "directed"])
@pytest.mark.parametrize(
    "settings",
    [
        "loss=hinge,balance=false,tolerance=1e-13",
        "loss=huber,strength=exponential,tolerance=1e-13",
        "loss=wmw,margin=0.01,tolerance=1e-13",
        "loss=wmw,strength=exponential,tolerance=0.01",
    ],
)
def test_the_adjoint_gradient_matches_finite_differences(kind, settings):
    lesson, features, weights = lesson_of(community(kind))
    objective = Objective(resolve(f"srw:penalty=1e-4,{settings}"), lesson.graph, features, lesson.training)
    steps = 1e-6 * np.eye(len(weights))
    differences = [(objective(weights + step)[0] - objective(weights - step)[0]) / 2e-6 for step in steps]
    np.testing.assert_allclose(objective(weights)[1], differences, atol=1e-5 * np.abs(differences).max())


def test_the_adjoint_gradient_matches_the_iteration_per_weight(graph):
    lesson, features, weights = lesson_of(graph)
    model = resolve("srw:loss=hinge,balance=false,penalty=0,tolerance=1e-13")
    examples = literal.training_set(lesson.training)
    expected = literal.srw_gradient(lesson.graph, features, examples, weights, 0.3, 0.01, 1e-13)
    found = Objective(model, lesson.graph, features, lesson.training)(weights)[1] * len(examples)
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("settings", ["optimizer=lbfgs", "optimizer=descent,loss=hinge,balance=false"])
def test_training_lowers_the_loss_and_keeps_the_best_step(graph, settings):
    model = resolve(f"srw:epochs=5,recency=false,penalty=0.01,{settings}")
    predictor = lc.fit(graph, model)
    losses, merits = (predictor.scorer.history[it] for it in ("training loss", "validation precision@20"))
    assert (np.diff(losses) < 0).all()
    assert list(predictor.scorer.weights) == [*THIRTEEN, "constant"]

    lesson = Lesson.from_past(graph, model.sources, np.random.default_rng(0))
    scores = model.scorer(lesson.graph, predictor.scorer.state).score(lesson.validation.pairs)
    assert judged(lesson.validation, scores)[0] == pytest.approx(merits.max(), abs=1e-5)


def test_explain_lists_the_weights(graph):
    text = repr(lc.fit(graph, "srw:epochs=2,rooted=true").explain("A0", "A5"))
    assert "rooted_pagerank" in text
    assert "link_age" in text


@pytest.mark.parametrize("model", ["srw:epochs=2", "slpps:epochs=1"])
def test_saved_models_score_the_same_and_refuse_a_damaged_state(graph, model, tmp_path):
    predictor, pairs = lc.fit(graph, model), [("A0", "A5"), ("A1", "A6"), ("A2", "Nobody")]
    predictor.save(tmp_path / "m.linkcast")
    assert lc.load(tmp_path / "m.linkcast").score(pairs).tolist() == predictor.score(pairs).tolist()
    lc.fit(graph, model).save(tmp_path / "again.linkcast")
    assert (tmp_path / "m.linkcast").read_bytes() == (tmp_path / "again.linkcast").read_bytes()
    state = predictor.scorer.state
    for other, damage in (graph, {"features": state["features"][1:]}), (community(), {}):
        with pytest.raises(lc.LinkcastError, match=r"Fit (it|the model) again"):
            predictor.model.scorer(other, {**state, **damage})
