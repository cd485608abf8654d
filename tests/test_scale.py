"""What large and dense graphs do differently, tried on small ones, and the use of a model by many threads."""

import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from toys import community, numbered

import linkcast as lc
from linkcast.api import predictor
from linkcast.evaluation import backtest
from linkcast.graph import Pairs
from linkcast.models.auto.budget import budget_for

QUICK = "auto:effort=0.1"


def random_graph(size, links):
    return numbered(size, np.random.default_rng(0).integers(size, size=(links, 2)))


@pytest.fixture
def restless_threads():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.usefixtures("restless_threads")
def test_a_loaded_model_gives_many_threads_what_it_gives_one(tmp_path):
    lc.fit(community(dated=True), QUICK).save(tmp_path / "m.linkcast")
    names = community().nodes.names.to_list()

    def ask(model, name):
        other = next(it for it in names if it != name)
        rows = model.predict(sources=[name]).rows()
        return (
            rows,
            model.score([(name, other), (name, "A stranger")]).tolist(),
            model.explain(name, other).reason,
        )

    alone, shared = lc.load(tmp_path / "m.linkcast"), lc.load(tmp_path / "m.linkcast")
    with ThreadPoolExecutor(16) as pool:
        together = list(pool.map(ask, [shared] * 48, names))
    assert together == [ask(alone, name) for name in names[:48]]


def test_threads_that_ask_at_once_share_one_back_test():
    model = lc.fit(community(), "katz")
    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(lambda _: model.backtest, range(8))
    assert first is not None
    assert all(it is first for it in others)


@pytest.mark.parametrize("model", [QUICK, lc.Tuned("katz", trials=2)])
def test_a_huge_graph_s_scorer_makes_room_for_the_back_test_and_returns_unchanged(model, monkeypatch):
    usual = lc.fit(community(), model).predict()
    monkeypatch.setattr(predictor, "_MOST_LINKS_FOR_TWO_SCORERS", 0)
    fitted = lc.fit(community(), model)
    first = weakref.ref(fitted.scorer)
    assert fitted.predict().equals(usual)
    assert first() is None


def test_a_scorer_beside_another_shares_its_survey_and_scores_as_its_own():
    model, graph = lc.models.Auto(effort=0.1), community()
    first, state = model.fit(graph, 0), model.learn(graph, 1)
    pairs, _ = Pairs.group(np.arange(20), np.arange(20) + 30)
    beside = model.scorer_beside(first, state)
    assert beside.surveyor is first.surveyor
    assert (beside.score(pairs) == model.scorer(graph, state).score(pairs)).all()

    other = lc.models.Auto(effort=0.1, without=("circles",)).learn(graph, 1)
    assert (model.scorer_beside(first, other).score(pairs) == model.scorer(graph, other).score(pairs)).all()


def test_the_back_test_takes_fewer_sources_where_each_has_many_hidden_links(monkeypatch):
    monkeypatch.setattr(backtest, "_ENOUGH_HIDDEN", 3000)
    sparse, dense = (lc.fit(random_graph(1500, links), "popularity").backtest for links in (10_000, 40_000))
    assert (sparse.sources, dense.sources) == (1500, 1000)


def test_auto_rehearses_on_fewer_folds_of_a_dense_graph():
    sparse, dense = (budget_for(random_graph(2000, links), ["paths"], 1) for links in (40_000, 600_000))
    assert (sparse.splits, dense.splits) == (16, 2)


def test_a_misspelt_name_is_matched_among_many():
    nodes = [(f"user {number}", f"user {number + 1}") for number in range(30_000)]
    model = lc.fit([*nodes, ("Wilhelmina", "user 0")], "popularity")
    for slip in "wilhelmine", "Vilhelmina":
        with pytest.raises(lc.LinkcastError, match="Did you mean 'Wilhelmina'"):
            model.predict(sources=[slip])
