"""What every registered model must do. Its declared capabilities select the checks."""

from dataclasses import fields, replace
from functools import cache

import numpy as np
import pytest
from toys import KINDS, community, graph_of

import linkcast as lc
from linkcast.graph import Pairs
from linkcast.models import model_classes, resolve
from linkcast.ranking.blocks import score_loose, top_targets

# Settings that only make training shorter, for the models that have them.
QUICK = {"epochs": 2, "effort": 0.1}


def quick(kind):
    return replace(kind(), **{it.name: QUICK[it.name] for it in fields(kind) if it.name in QUICK})


MODELS = [quick(kind) for kind in model_classes()]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
every_case = pytest.mark.parametrize(
    ("model", "kind"),
    [pytest.param(model, kind, id=f"{model.name}-{kind}") for model in MODELS for kind in model.kinds],
)


@cache
def fitted(model, kind):
    return lc.fit(community(kind), model)


def some_pairs(graph, count=120):
    rng = np.random.default_rng(0)
    source, target = rng.choice(graph.sources[:25], count), rng.choice(graph.targets, count)
    return source[source != target], target[source != target]


@every_case
def test_scores_ignore_order_batch_block_size_and_threads(model, kind, monkeypatch):
    scorer = fitted(model, kind).scorer
    source, target = some_pairs(scorer.graph)
    whole = score_loose(scorer, source, target)
    assert np.isfinite(whole).all()
    assert np.ptp(whole) > 0
    assert score_loose(scorer, source[::-1], target[::-1])[::-1].tolist() == whole.tolist()
    assert [scorer.score(Pairs.group(source[[i]], target[[i]])[0])[0] for i in range(4)] == whole[:4].tolist()
    monkeypatch.setattr(scorer, "block_pairs", 17)
    for count in (1, 3):
        with lc.threads(count):
            assert score_loose(scorer, source, target).tolist() == whole.tolist()


@every_case
def test_suggestions_are_legal_ranked_and_scored_as_pairs_are(model, kind, monkeypatch):
    scorer = fitted(model, kind).scorer
    graph, sources = scorer.graph, scorer.graph.sources[:12]
    top = top_targets(scorer, sources, 5)
    source, target = top.pairs.ends
    assert 0 < top.pairs.sizes.max() <= 5
    assert len(set(top.pairs.keys)) == len(top.pairs)
    assert (source != target).all()
    assert not graph.matrix().toarray()[source, target].any()
    assert graph.nodes.on("target")[target].all()
    assert (np.diff(top.scores)[top.pairs.places[1:] > 0] <= 0).all()
    assert score_loose(scorer, source, target).tolist() == top.scores.tolist()

    monkeypatch.setattr(scorer, "block_sources", 3)
    with lc.threads(3):
        assert top_targets(scorer, sources, 5).pairs.keys.tolist() == top.pairs.keys.tolist()


@pytest.mark.parametrize(
    "model", [model for model in MODELS if model.symmetric], ids=lambda model: model.name
)
def test_symmetric_where_declared(model):
    scorer = fitted(model, "undirected").scorer
    source, target = some_pairs(scorer.graph)
    assert score_loose(scorer, source, target) == pytest.approx(score_loose(scorer, target, source), rel=1e-9)


@every_case
def test_isolated_nodes_and_strangers_are_scored(model, kind):
    predictor = fitted(model, kind)
    somebody = predictor.graph.nodes.names[int(predictor.graph.targets[0])]
    pairs = [("Loner", somebody), ("Nobody", somebody), ("Loner", "No one"), ("Nobody", "No one")]
    assert np.isfinite(predictor.score(pairs)).all()
    assert len(predictor.predict(3, sources=["Loner"], details=False)) <= 3


@every_model
def test_the_same_seed_gives_the_same_model_on_any_threads(model):
    first = fitted(model, model.kinds[0]).scorer
    with lc.threads(1):
        second = model.fit(community(model.kinds[0]))
    pairs = some_pairs(first.graph)
    assert score_loose(first, *pairs).tolist() == score_loose(second, *pairs).tolist()


@every_model
def test_a_tiny_graph_is_scored_or_clearly_refused(model):
    triangle = graph_of("ab bc ca ba cb ac", directed=model.kinds[0] == "directed")
    try:
        outcome = str(len(lc.fit(triangle, model).predict()))
    except lc.LinkcastError as error:
        outcome = str(error)
    assert outcome == "0" or "too few" in outcome or "too small" in outcome


@pytest.mark.parametrize(
    ("model", "kind"),
    [(model, kind) for model in MODELS for kind in KINDS if kind not in model.kinds],
    ids=str,
)
def test_other_kinds_of_graph_are_refused_with_a_way_out(model, kind):
    with pytest.raises(lc.LinkcastError, match=f"{model.name} cannot score {kind} graphs. Use"):
        lc.fit(community(kind), model)


@every_model
def test_spelling_round_trips(model):
    assert resolve(model.spec) == model
    assert getattr(lc.models, type(model).__name__) is type(model)
