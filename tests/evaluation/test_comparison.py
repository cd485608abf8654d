"""Intervals, the verdict, and users' own models."""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from toys import KINDS, community, graph_of, link_lists, numbered

import linkcast as lc
from linkcast.evaluation.contest import Result
from linkcast.evaluation.intervals import Bootstrap, Estimate
from linkcast.evaluation.judging import FALSE_POSITIVE_RATES, Marks, cutoffs


def noise(graph, source, target):
    return np.sin(source * 12.9898 + target * 78.233)


def mean_of(values, keys, bootstrap):
    weights = np.vstack([rows for (rows,) in bootstrap.weights(keys)])
    return Estimate((weights @ values / weights.sum(axis=1))[None], len(keys))


def test_intervals_cover_the_truth_95_times_in_100():
    rng = np.random.default_rng(0)
    keys = np.arange(150) << 32
    intervals = [
        mean_of(rng.random(150) < 0.3, keys, Bootstrap(10**6, seed)).interval() for seed in range(300)
    ]
    assert 0.91 < np.mean([low < 0.3 < high for _, low, high in intervals]) < 0.98


def test_the_auc_interval_counts_the_luck_of_the_non_links_too():
    result = lc.compare(community(people=400), [noise], protocol="sampled")
    value, low, high = result.interval("noise")
    count = result.statistics["tested"]
    assert (high - low) / 2 == pytest.approx(1.96 * np.sqrt((2 * count + 1) / (12 * count**2)), rel=0.15)
    (trial,) = result.trials
    assert value == pytest.approx(roc_auc_score(trial.test.is_link, noise(None, *trial.test.pairs.ends)))


def test_repeats_narrow_an_interval_only_when_they_hide_other_links():
    def width(graph, repeats):
        _, low, high = lc.compare(graph, "l3", repeats=repeats).interval("l3")
        return high - low

    dated, plain = community(dated=True, people=300), community(people=300)
    assert width(dated, 4) == pytest.approx(width(dated, 1))
    assert width(plain, 4) < 0.85 * width(plain, 1)


@pytest.mark.parametrize(("repeats", "fits"), [(1, 3), (3, 3), (5, 5)])
def test_equal_learners_have_a_false_winner_about_once_in_twenty(repeats, fits):
    rng, keys = np.random.default_rng(0), np.arange(200) << 32
    weights = np.vstack([rows for (rows,) in Bootstrap(10**6, 0).weights(keys)])

    def learner():
        # Its luck in training moves all its results at once, which resampling the links cannot see.
        values = rng.normal(0.5, 0.2, (fits, 200)) + rng.normal(0, 0.03, (fits, 1))
        draws = values @ weights.T / weights.sum(axis=1)
        return Estimate(draws[:repeats], 200, draws)

    gaps = [learner().minus(learner()) for _ in range(1000)]
    assert 0.005 < np.mean([not low < 0 < high for _, low, high in gaps]) < 0.08


def test_a_close_call_is_trained_again_and_keeps_its_value():
    seeds = []

    class Lucky(lc.models.Model):
        def learn(self, graph, seed):
            seeds.append(seed)
            return {"seed": seed}

        def scorer(self, graph, state):
            return (lc.models.Popularity() if state["seed"] else lc.models.AdamicAdar()).fit(graph)

        def fit(self, graph, seed=0):
            scorer = self.scorer(graph, state := self.learn(graph, seed))
            scorer.state = state
            return scorer

    graph = community(people=150)
    result, steady = lc.compare(graph, {"it": Lucky()}), lc.compare(graph, {"it": "adamic_adar"})
    assert seeds == [0, 1, 2]
    assert result.interval("it").value == steady.interval("it").value
    assert (result.winner, steady.winner) == (None, "it")


def test_the_verdict_names_a_winner_only_when_the_paired_gap_is_clear():
    graph = community(people=300)
    clear = lc.compare(graph, ["adamic_adar", noise])
    assert (clear.winner, clear.headline) == ("adamic_adar", "adamic_adar is clearly the best on recall@10.")
    close = lc.compare(graph, ["adamic_adar", "resource_allocation", noise])
    assert close.winner is None
    assert set(close.leaders) == {"adamic_adar", "resource_allocation"}
    assert "too close to tell apart" in close.verdict
    gap, alone = close.difference(*close.leaders), close.interval("adamic_adar")
    assert gap.high - gap.low < 0.7 * (alone.high - alone.low)
    assert (
        "too few links"
        in lc.compare(graph_of("ab bc cd de ea ac bd ce df ef"), "l3", test_share=0.2).headline
    )


def test_the_grounds_cite_the_rival_that_is_too_close_and_not_the_runner_up():
    result = lc.compare(community(), [], protocol="sampled")
    spread = np.append(0, np.linspace(-0.1, 0.1, 50))[None]
    draws = {
        "best": 0.9 + spread,
        "steady": 0.89 + spread,
        "noisy": 0.85 - spread,
        "chance": 0.5 + 0 * spread,
    }
    results = {name: Result(Marks({"auc": Estimate(it, 100)}, {})) for name, it in draws.items()}
    result = replace(result, results=results)
    assert result.leaders == ["best", "noisy"]
    assert "best scores 0.900 and noisy 0.850" in result.grounds


@pytest.mark.parametrize("protocol", ["ranking", "sampled"])
def test_nothing_wins_on_a_random_graph(protocol):
    links = np.random.default_rng(0).integers(300, size=(2000, 2))
    graph = lc.read(np.vstack([links, links[:, ::-1]]))
    result = lc.compare(graph, ["adamic_adar", "decision_tree:features=l3+degrees"], protocol=protocol)
    assert "no model is clearly better than chance" in result.headline
    assert (result.table["auc"] - 0.5).abs().max() < 0.08


def test_the_table_has_a_row_per_model_as_spelt_and_the_baselines():
    table = lc.compare(community(), ["Katz:beta=0.01", "l3", "l3", "popularity", "chance"]).table
    assert sorted(table["model"]) == ["Katz:beta=0.01", "chance", "l3", "popularity"]
    assert table.columns[:4] == ["model", "auc", "auc_low", "auc_high"]
    assert table["recall@10"].is_sorted(descending=True)
    for metric in "auc", "source_auc", "ap", "mrr", "hits@1", "precision@10", "recall@10", "ndcg@10", "gap":
        assert (table[f"{metric}_low"] <= table[metric]).all()
        assert (table[metric] <= table[f"{metric}_high"]).all()


def test_chance_is_what_a_shuffle_would_get():
    result = lc.compare(community(people=400), [], protocol="hard", sample=30)
    assert result.interval("chance", "hits@10").value == pytest.approx(10 / 501)
    assert result.interval("chance").value == pytest.approx(sum(1 / np.arange(1, 502)) / 501)


@pytest.mark.parametrize("protocol", ["ranking", "sampled"])
def test_the_curves_agree_with_the_table(protocol):
    result = lc.compare(community(people=300), "l3", protocol=protocol, top=1)
    curves = result.marks["l3"].curves
    value = {name: result.interval("l3", name).value for name in ("auc", "ap", "precision@1")}
    assert np.trapezoid(curves["roc"], FALSE_POSITIVE_RATES) == pytest.approx(value["auc"], abs=0.003)
    assert np.nan_to_num(curves["precision_recall"]).mean() == pytest.approx(value["ap"], abs=0.01)
    assert (cutoffs(result.trials[0], 1)[0], curves["precision_at_k"][0]) == (
        1,
        pytest.approx(value["precision@1"]),
    )


def test_a_failing_model_loses_no_other_result():
    def broken(graph, source, target):
        raise RuntimeError("out of ideas")

    models = {"broken": broken, "nan": lambda graph, u, v: u * np.nan, "one": lambda graph, u, v: 1.0}
    result = lc.compare(community("bipartite"), {**models, "jaccard": "jaccard", "l3": "l3"}, repeats=2)
    assert set(result.marks) == {"l3", "popularity", "chance"}
    notes = dict(result.table.select("model", "note").iter_rows())
    assert notes["broken"] == "failed: RuntimeError: out of ideas"
    assert "NaN" in notes["nan"]
    assert "a score for each pair" in notes["one"]
    assert "cannot score bipartite" in notes["jaccard"]
    assert result.table["auc"].null_count() == 4


def test_own_functions_models_and_classifiers_join_on_the_same_graph():
    seen = []

    @dataclass(frozen=True)
    class Spy(lc.models.Model):
        def scorer(self, graph, state):
            seen.append(graph.link_keys)
            return lc.models.Popularity().fit(graph)

    def shared(graph, source, target):
        seen.append(graph.link_keys)
        links = graph.matrix()
        return (links[source] * links[target]).sum(axis=1)

    result = lc.compare(community(), [shared, "common_neighbors", Spy(), GaussianNB()], protocol="sampled")
    assert set(result.marks) == {"shared", "common_neighbors", "custom", "GaussianNB", "popularity", "chance"}
    assert result.difference("shared", "common_neighbors") == (0, 0, 0)
    assert {keys.tobytes() for keys in seen} == {result.trials[0].observed.link_keys.tobytes()}
    with pytest.raises(lc.LinkcastError, match="names a baseline"):
        lc.compare(community(), {"chance": shared})


def test_same_period_labels_reach_only_models_that_take_them_and_are_declared():
    graph, options = community(dated=True, people=300), {"protocol": "two-hop", "test_share": 0.4}
    past, same = (
        lc.compare(graph, ["logistic", "l3"], labels=it, **options) for it in ("past", "same-period")
    )
    assert past.interval("l3") == same.interval("l3")
    assert past.interval("logistic", "auc") != same.interval("logistic", "auc")
    assert "logistic (same-period labels)" in same.to_markdown()
    assert "same-period" not in past.to_markdown() + same.results["l3"].note
    assert same.metric == "precision@20"


@pytest.mark.filterwarnings("error")
@given(link_lists(most=9), st.sampled_from(KINDS), st.sampled_from(["ranking", "sampled", "hard"]))
def test_a_tiny_graph_gets_a_sound_table_or_a_message(drawn, kind, protocol):
    graph = numbered(*drawn, directed=kind == "directed", bipartite=kind == "bipartite")
    try:
        result = lc.compare(graph, ["katz", noise], protocol=protocol, test_share=0.4)
    except lc.LinkcastError as error:
        refusal = str(error)
    else:
        refusal, shares = None, result.table.drop("model", "seconds", "note", "^gap.*$").to_numpy()
        assert not result.failures
        assert ((shares > -1e-9) & (shares < 1 + 1e-9)).all()
    assert refusal is None or "too few links" in refusal or "so dense" in refusal


def test_threads_change_no_figure():
    tables = []
    for count in 1, 3:
        with lc.threads(count):
            tables.append(
                lc.compare(community(people=300), ["l3", "jaccard"], repeats=2).table.drop("seconds")
            )
    assert tables[0].equals(tables[1])


def test_no_model_is_timed_for_importing_its_library(tmp_path, monkeypatch):
    (tmp_path / "a_slow_library.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    loaded = []
    monkeypatch.setattr(
        "linkcast.evaluation.contest.working_seconds",
        lambda: loaded.append("a_slow_library" in sys.modules) or 0.0,
    )

    class Needy(lc.models.Jaccard):
        libraries = ("a_slow_library", "one_that_is_not_installed")

    assert not lc.compare(community(), [Needy()]).failures
    assert all(loaded)


def test_an_unknown_model_or_metric_is_named():
    result = lc.compare(community(), ["katz"])
    with pytest.raises(lc.LinkcastError, match="Did you mean 'katz'"):
        result.interval("kats")
    with pytest.raises(lc.LinkcastError, match=r"no metric 'AUC'\. Choose from .*auc"):
        result.difference("katz", "chance", "AUC")
    with pytest.raises(lc.LinkcastError, match="its own model="):
        lc.compare(community(), ["adamic_adar,katz"])
