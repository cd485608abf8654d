"""What `predict` says beside the scores: overall lists, reasons, probabilities and the back-test."""

from datetime import timedelta

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.optimize import isotonic_regression
from toys import KINDS, community, graph_of, numbered

import linkcast as lc
from linkcast.ranking.calibration import Calibration, isotonic


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [1, 30, 400, 10**6])
def test_overall_is_the_best_of_all_lists_with_each_link_once(kind, count):
    predictor = lc.fit(community(kind), "l3")
    every = predictor.predict(1000, details=False)
    if kind == "undirected":
        every = every.filter(pl.col("source") < pl.col("target"))
    overall = predictor.predict(overall=count, details=False)
    assert overall["score"].to_list() == pytest.approx(every["score"].sort(descending=True)[:count].to_list())
    assert overall["rank"].to_list() == list(range(1, len(overall) + 1))


@pytest.mark.parametrize(
    ("links", "options", "model", "reason"),
    [
        ("ap aq ar as pz qz rz sz py", {}, "adamic_adar", "4 shared: q, r, s and 1 more"),
        ("ab bc cz", {}, "katz", "3 steps away, via b then c"),
        ("ab bc cd de ef fz", {}, "shortest_path", "6 steps away"),
        ("ap bp bz", {"bipartite": True}, "l3", "3 steps away, via p then b"),
        # The shared neighbour y lies against the arrows, so the score never used it.
        ("ab bc cz ay zy", {"directed": True}, "katz", "3 steps away, via b then c"),
        ("ab bz cz dz", {}, "popularity", "popular: 3 links"),
    ],
)
def test_a_reason_cites_what_the_score_used(links, options, model, reason):
    top = lc.fit(graph_of(links, **options), model).predict(sources="a")
    assert top.filter(target="z")["reason"].item() == reason


def test_explain_names_the_paths():
    explanation = lc.fit(graph_of("ab bz ac cd dz"), "katz:beta=0.1").explain("a", "z")
    assert explanation.paths == [("a", "b", "z"), ("a", "c", "d", "z")]
    assert (explanation.score, explanation.probability) == (pytest.approx(0.011), None)
    assert "a - c - d - z" in str(explanation)


def test_calibration_recovers_known_chances_from_a_weighted_sample():
    rng = np.random.default_rng(0)
    scores = rng.normal(-5, 2, 400_000)
    chance = 1 / (1 + np.exp(-scores))
    is_link = rng.random(len(scores)) < chance
    kept = is_link | (scores >= -4) | (rng.random(len(scores)) < 0.1)
    weights = np.where(is_link | (scores >= -4), 1.0, 10.0)
    calibration = Calibration.fit(scores[kept], is_link[kept], weights[kept], -4)
    probe = np.array([-6.0, -4, -2, 0, 1])
    np.testing.assert_allclose(calibration(probe), 1 / (1 + np.exp(-probe)), rtol=0.15)


def test_a_link_that_is_surely_missing_gets_a_high_probability():
    # In cliques every absent pair is a missing link, though only half of them are ones that a back-test hid.
    links = np.array(nx.caveman_graph(40, 12).edges)
    known = links[np.random.default_rng(0).random(len(links)) > 0.1]
    assert lc.fit(numbered(480, known), "jaccard").predict()["probability"].mean() > 0.85


def test_the_back_test_counts_by_hand():
    # Fifteen paths a - b - c that all close later, and one newcomer, who cannot count.
    past = [(3 * n + end, 3 * n + 1) for n in range(15) for end in (0, 2)]
    future = [*((3 * n, 3 * n + 2) for n in range(15)), (0, 45)]
    graph = numbered(46, past + future, time=np.repeat([1.0, 2.0], [30, 16]))
    backtest = lc.fit(graph, "adamic_adar").backtest
    assert (backtest.sources, backtest.recall) == (45, 1)
    assert backtest.hits_low < backtest.hits == pytest.approx(2 / 3)
    assert backtest.chance_hits == pytest.approx(2 / 3 * 10 / 43)
    assert backtest.hidden == "15 new links dated 2"
    assert backtest.chance_of == "the link appears within 1 time step, if that period is like the last"
    assert (backtest.surest, backtest.surest_hits, backtest.newcomers) == (15, 15, 1)
    assert backtest.headline == "Of the 15 surest suggestions, 15 came true within 1 time step."


def test_a_random_graph_shows_no_skill():
    graph = numbered(600, np.random.default_rng(0).integers(600, size=(5000, 2)))
    backtest = lc.fit(graph, "auto:effort=0.1").backtest
    assert backtest.hits_low < backtest.chance_hits * 1.2


def test_a_learner_s_calibration_follows_the_scale_of_its_final_fit():
    class Shifted(lc.models.Scorer):
        def score(self, pairs):
            return lc.models.AdamicAdar().fit(self.graph).score(pairs) + self.state["shift"]

    class Shifting(lc.models.Model):
        def learn(self, graph, seed):
            return {"shift": float(graph.link_count)}

        def scorer(self, graph, state):
            return Shifted(graph, state)

    chances = lc.fit(community(people=300), Shifting()).predict()["probability"]
    assert chances.max() > 3 * chances.min()


@pytest.mark.parametrize("top", ["Ana", ["Ana"], 2.5, None, 0])
def test_a_top_that_is_no_count_is_refused(top):
    with pytest.raises(lc.LinkcastError, match="top must be a whole number"):
        lc.fit(community(), "jaccard").predict(top)


def test_sources_may_be_one_name_or_a_table():
    model = lc.fit(numbered(4, [(0, 1), (1, 2), (2, 3)]), "jaccard")
    for sources in 0, np.int32(0), [0], pl.DataFrame({"id": [0]}):
        assert model.predict(sources=sources, details=False)["target"].to_list() == [2]


def test_a_horizon_may_be_a_timedelta():
    rows = lc.synthetic.collaborations(90)
    by_text, by_delta = (lc.fit(rows, "jaccard", horizon=it) for it in ("400 days", timedelta(400)))
    assert by_text.backtest == by_delta.backtest is not None


@pytest.mark.parametrize("size", [1, 2, 5, 40])
def test_isotonic_regression_equals_scipy_s(size):
    rng = np.random.default_rng(size)
    values, weights = 10 ** (np.linspace(-8, 0, size) + rng.normal(0, 2, size)), 10 ** rng.uniform(0, 9, size)
    np.testing.assert_allclose(
        isotonic(values, weights), isotonic_regression(values, weights=weights).x, 1e-12
    )
